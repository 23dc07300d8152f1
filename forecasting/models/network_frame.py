"""What surrounds every architecture: the other inputs, the shortcuts and the output."""

import keras
import numpy as np
from keras import KerasTensor, layers, ops
from numpy.typing import ArrayLike

from forecasting.features import Features
from forecasting.models.architectures import Architecture
from forecasting.task import Recipe

_DROPOUT = 0.1
_MAX_PATCHES = 6
OUTLINE_POINTS = 12
# Layers that training leaves alone. The gain scales all that the network adds to its shortcuts.
SHORTCUT, AHEAD_SHORTCUT, GAIN = "shortcut", "ahead_shortcut", "gain"


def network_inputs(features: Features) -> dict[str, np.ndarray]:
    count, window, _ = features.recent.shape
    patch = -(-window // _MAX_PATCHES)
    recent = np.pad(features.recent, ((0, 0), (-window % patch, 0), (0, 0)), mode="edge")
    inputs = {
        # asinh tames spikes, and leaves ordinary values nearly as they are.
        "window": np.arcsinh(recent).reshape(count, recent.shape[1] // patch, -1),
        "flat": features.flat(OUTLINE_POINTS),
        "paths": features.paths,
    }
    return inputs | ({"ahead": features.shared()} if features.ahead.size else {})


def build_network(
    architecture: Architecture, example: dict[str, np.ndarray], recipe: Recipe
) -> keras.Model:
    """Every output layer starts at zero, so an untrained network is its linear shortcut."""
    inputs = {name: keras.Input(part.shape[1:], name=name) for name, part in example.items()}
    _, reach, path_count = inputs["paths"].shape
    tamed = 2 * ops.arcsinh(inputs["flat"] / 2)
    x = layers.Concatenate()([architecture(inputs["window"]), tamed])
    x = layers.Dense(recipe.units, activation=recipe.activation)(x)
    x = layers.Dropout(_DROPOUT)(x)
    x = x + layers.Dense(recipe.units, activation=recipe.activation)(x)
    # Solved exactly, which gradient steps would only approach noisily.
    linear = _set_from_outside(reach, SHORTCUT, inputs["flat"])
    # The network says how far to trust yesterday's path, last week's and the rest.
    trust = _from_zero(path_count, x)
    correction = _from_zero(reach, x) + ops.einsum("blp,bp->bl", inputs["paths"], trust)
    if "ahead" in inputs:
        linear = linear + ops.squeeze(_set_from_outside(1, AHEAD_SHORTCUT, inputs["ahead"]), -1)
        correction = correction + _effect_of_known_inputs(inputs["ahead"], x)
    correction = ops.expand_dims(correction + linear * _from_zero(1, x), -1)
    return keras.Model(inputs, linear + ops.squeeze(_set_from_outside(1, GAIN, correction), -1))


def set_layer(model: keras.Model, name: str, kernel: ArrayLike, bias: ArrayLike = 0.0) -> None:
    layer = model.get_layer(name)
    layer.set_weights([np.reshape(kernel, layer.kernel.shape), np.full(layer.units, bias)])


def _set_from_outside(units: int, name: str, x: KerasTensor) -> KerasTensor:
    start = "ones" if name == GAIN else "zeros"
    return layers.Dense(units, kernel_initializer=start, name=name, trainable=False)(x)


def _effect_of_known_inputs(ahead: KerasTensor, state: KerasTensor) -> KerasTensor:
    """The same small network at every lead: weather acts alike whenever it comes."""
    x = layers.Dense(32)(ahead) + ops.expand_dims(layers.Dense(32)(state), 1)
    return ops.squeeze(_from_zero(1, layers.Concatenate()([ops.gelu(x), ahead])), -1)


def _from_zero(units: int, x: KerasTensor) -> KerasTensor:
    return layers.Dense(units, kernel_initializer="zeros")(x)
