"""What surrounds every architecture: the other inputs, the shortcuts and the output."""

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from forecasting.features import Features
from forecasting.models.architectures import Architecture
from forecasting.task import Recipe

_DROPOUT = 0.1
_MAX_PATCHES = 6
OUTLINE_POINTS = 12
SHORTCUT = "shortcut"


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
    return inputs | ({"ahead": features.ahead} if features.ahead.size else {})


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
    # The network says how far to trust yesterday's path, last week's and the rest.
    trust = _from_zero(path_count, x)
    # Solved exactly, which gradient steps would only approach noisily.
    linear = layers.Dense(reach, kernel_initializer="zeros", name=SHORTCUT, trainable=False)(
        inputs["flat"]
    )
    change = _from_zero(reach, x) + linear * (1 + _from_zero(1, x))
    change = change + ops.einsum("blp,bp->bl", inputs["paths"], trust)
    if "ahead" in inputs:
        change = change + _effect_of_known_inputs(inputs["ahead"], x)
    return keras.Model(inputs, change)


def _effect_of_known_inputs(ahead: KerasTensor, state: KerasTensor) -> KerasTensor:
    """The same small network at every lead: weather acts alike whenever it comes."""
    x = layers.Dense(32)(ahead) + ops.expand_dims(layers.Dense(32)(state), 1)
    return ops.squeeze(_from_zero(1, layers.Concatenate()([ops.gelu(x), ahead])), -1)


def _from_zero(units: int, x: KerasTensor) -> KerasTensor:
    return layers.Dense(units, kernel_initializer="zeros")(x)
