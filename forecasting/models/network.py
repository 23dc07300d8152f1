"""Training a Keras network: a short cosine schedule, and a shorter one to bring it up to date."""

from forecasting.models.tensorflow_start import Device, network_device, tf  # isort: skip

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import keras
import numpy as np
from keras import KerasTensor, ops

from forecasting.features import Features
from forecasting.lesson import Examples, Lesson
from forecasting.models import architectures
from forecasting.models.forecaster import ChangeForecaster, Epoch, Watcher, watch_nothing
from forecasting.models.network_frame import (
    AHEAD_SHORTCUT,
    GAIN,
    OUTLINE_POINTS,
    SHORTCUT,
    build_network,
    network_inputs,
    set_layer,
)
from forecasting.models.ridge import Ridge
from forecasting.task import Recipe

_STEPS_PER_EXECUTION = 25
_MAX_EPOCH_EXAMPLES, _MAX_EPOCH_STEPS = 51_200, 2_000
_UPDATE_SHARE = 0.3
_GAINS = (1.0, 0.8, 0.6, 0.4, 0.2)
# Set by pass over the examples, so that a short history is held back as much as a long one.
_DECAY_PER_PASS = 0.3
# Seeding is global in Keras, and models are built on several threads.
_BUILDING = threading.Lock()


class Network(ChangeForecaster):
    model: keras.Model | None = None

    def __init__(self, architecture: str, device: Device | None = None) -> None:
        self._name, self._device = architecture, device or network_device()
        self.device = self._device.description
        self._ridge = Ridge(OUTLINE_POINTS)

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        recipe, check = lesson.recipe, lesson.validation_examples()
        share = 1.0 if self.model is None else _UPDATE_SHARE
        gain = 1.0 if self.model is None else self.model.get_layer(GAIN).get_weights()[0]
        epochs = max(round(recipe.epochs * share), 1)
        cosine = np.cos(np.pi / 2 * (np.arange(epochs) + 0.5) / epochs) ** 2

        def report(epoch: int, loss: float) -> None:
            error = None if check is None else self.error(check)
            watch((epoch + 1) / epochs, Epoch(training_error=loss, validation_error=error))

        with tf.device(self._device.name):
            self._train(lesson, recipe.learning_rate * share * cosine, report)
        set_layer(self.model, GAIN, gain if check is None else self._best_gain(check))

    def _best_gain(self, check: Examples) -> float:
        """On a short history a network learns noise too, and a part of its correction is best."""
        linear = self._ridge.predict_changes(check.features)
        correction = self.predict_changes(check.features) - linear
        return min(_GAINS, key=lambda gain: check.error(linear + gain * correction))

    def errors_by_rate(self, lesson: Lesson, rates: np.ndarray, watch: Watcher) -> list[float]:
        """The validation error after a few steps at each learning rate in turn."""
        check, errors = lesson.validation_examples(), list[float]()
        assert check is not None

        def report(epoch: int, _loss: float) -> None:
            errors.append(self.error(check))
            watch((epoch + 1) / len(rates), None)

        with tf.device(self._device.name):
            self._train(lesson, rates, report, steps=_STEPS_PER_EXECUTION, decay_per_pass=0.0)
        return errors

    def _train(
        self,
        lesson: Lesson,
        rates: np.ndarray,
        report: Callable[[int, float], None],
        steps: int | None = None,
        decay_per_pass: float = _DECAY_PER_PASS,
    ) -> None:
        """One epoch at each rate."""
        examples, recipe = lesson.examples(), lesson.recipe
        inputs = network_inputs(examples.features)
        if self.model is None:
            with _BUILDING:
                keras.utils.set_random_seed(recipe.seed + sum(self._name.encode()))
                self._use(build_network(getattr(architectures, self._name), inputs, recipe))
        assert self.model is not None
        self._ridge.fit(lesson)
        weights = self._ridge.weights
        set_layer(self.model, SHORTCUT, weights[:-1], weights[-1])
        set_layer(self.model, GAIN, 1.0)
        if "ahead" in inputs:
            set_layer(self.model, AHEAD_SHORTCUT, self._ridge.effects)
        if not self.model.compiled:
            self._batch_size = recipe.batch_size or self._device.batch_size(len(examples))
            decay_per_step = decay_per_pass * min(self._batch_size / len(examples), 0.25)
            compile_network(self.model, recipe, self._device, decay_per_step / recipe.learning_rate)
        steps = steps or _epoch_steps(len(examples), self._batch_size, recipe.effort)
        self.model.fit(
            _batches(inputs, examples, (len(rates) * steps, self._batch_size), recipe.seed),
            epochs=len(rates),
            steps_per_epoch=steps,
            shuffle=False,
            verbose=0,
            callbacks=[
                keras.callbacks.LearningRateScheduler(lambda epoch: float(rates[epoch])),
                keras.callbacks.LambdaCallback(
                    on_epoch_end=lambda epoch, logs: report(epoch, logs["loss"])
                ),
            ],
        )

    def error(self, examples: Examples) -> float:
        return examples.error(self.predict_changes(examples.features))

    def predict_changes(self, features: Features) -> np.ndarray:
        inputs = network_inputs(features)
        with tf.device(self._device.name):
            tensors = {name: tf.constant(part, tf.float32) for name, part in inputs.items()}
            return self._graph()(tensors).numpy()

    def save(self, folder: Path) -> None:
        assert self.model is not None
        self._ridge.save(folder)
        # A bare copy, without the optimiser's state, which is twice the weights' size.
        keras.Model(self.model.input, self.model.output).save(folder / "network.keras")

    def load(self, folder: Path) -> None:
        self._ridge.load(folder)
        with tf.device(self._device.name):
            self._use(keras.saving.load_model(folder / "network.keras", compile=False))

    def _use(self, model: keras.Model) -> None:
        self.model = model
        # One graph for any batch size; `model.predict` spends 50 ms a call on its own set-up.
        signature = {name: tf.TensorSpec(part.shape) for name, part in model.input.items()}
        forward = tf.function(model, input_signature=[signature], autograph=False)
        # Looking the graph up at each call takes a third of a recursive step's time in TensorFlow.
        self._graph = cache(forward.get_concrete_function)


def compile_network(
    model: keras.Model, recipe: Recipe, device: Device, weight_decay: float
) -> None:
    def loss(measured: KerasTensor, predicted: KerasTensor) -> KerasTensor:
        size = ops.abs(ops.where(ops.isnan(measured), 0.0, ops.nan_to_num(measured) - predicted))
        if recipe.loss == "squared":
            size = size**2
        elif recipe.loss == "huber":
            size = ops.where(size < 1, size**2 / 2, size - 0.5)
        return ops.mean(size, axis=-1)

    model.compile(
        keras.optimizers.AdamW(
            recipe.learning_rate, weight_decay=weight_decay, epsilon=recipe.epsilon
        ),
        loss,
        # XLA cannot compile the fused recurrent kernels that a GPU uses.
        jit_compile=not device.is_gpu,
        steps_per_execution=_STEPS_PER_EXECUTION,
    )


def _epoch_steps(example_count: int, batch_size: int, effort: float) -> int:
    steps = min(min(example_count, _MAX_EPOCH_EXAMPLES) / batch_size, _MAX_EPOCH_STEPS) * effort
    return max(round(steps / _STEPS_PER_EXECUTION), 1) * _STEPS_PER_EXECUTION


def _batches(
    inputs: dict[str, np.ndarray], examples: Examples, shape: tuple[int, int], seed: int
) -> tf.data.Dataset:
    """Shuffled batches, `shape` in count and size. With one size, XLA compiles once."""
    with tf.device("CPU:0"):
        tensors = tf.nest.map_structure(tf.constant, (inputs, examples.changes, examples.weights))
    random, needed = np.random.default_rng([seed, len(examples)]), shape[0] * shape[1]
    passes = [random.permutation(len(examples)) for _ in range(-(-needed // len(examples)))]
    order = np.concatenate(passes)[:needed].reshape(shape)

    def gather(batch: tf.Tensor) -> object:
        return tf.nest.map_structure(lambda tensor: tf.gather(tensor, batch), tensors)

    gather = tf.autograph.experimental.do_not_convert(gather)
    return tf.data.Dataset.from_tensor_slices(order).map(gather).repeat()
