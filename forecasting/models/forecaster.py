"""The interface of every model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from forecasting.features import Encoder, Features
from forecasting.lesson import Lesson, every_series

_EXAMPLE_LEADS_AT_ONCE = 200_000
_EXAMPLES_AT_ONCE = 10_000


class Epoch(BaseModel, frozen=True):
    """A point of a learning curve. Errors are absolute, in units of the series' usual change."""

    training_error: float
    validation_error: float | None = None


# Told the share of a fit that is done, and the epoch that just ended if there is one.
Watcher = Callable[[float, Epoch | None], None]


def watch_nothing(fraction: float, epoch: Epoch | None) -> None:
    """The `Watcher` of a fit that nobody follows."""


class Forecaster(ABC):
    # What it computes on, for the run's record.
    device = "CPU"

    @abstractmethod
    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        """Learn from the lesson. A model that has learnt before is brought up to date."""

    @abstractmethod
    def predict(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        """[origin, step, target], from each of the ascending origins and the rows before it."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path) -> None: ...


class ChangeForecaster(Forecaster):
    """A model that predicts each series' change from its last value."""

    @abstractmethod
    def predict_changes(self, features: Features) -> np.ndarray:
        """[example, lead]"""

    def predict(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        """Steps beyond the encoding's reach are forecast from the forecasts before them."""
        size = min(_EXAMPLE_LEADS_AT_ONCE // steps, _EXAMPLES_AT_ONCE)
        parts = np.array_split(
            origins,
            min(len(origins) * encoder.history.target_count // max(size, 1) + 1, len(origins)),
        )
        return np.concatenate([self._roll(encoder, part, steps) for part in parts])

    def _roll(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        forecasts = self._one_pass(encoder, origins)
        while (done := forecasts.shape[1]) < steps:
            further = self._one_pass(encoder.continued(origins, forecasts), origins + done)
            forecasts = np.concatenate([forecasts, further], axis=1)
        return forecasts[:, :steps]

    def _one_pass(self, encoder: Encoder, origins: np.ndarray) -> np.ndarray:
        origin, series = every_series(origins, encoder.history.target_count)
        values = encoder.values(
            self.predict_changes(encoder.features(origin, series)), origin, series
        )
        return values.reshape(len(origins), -1, encoder.encoding.reach).transpose(0, 2, 1)
