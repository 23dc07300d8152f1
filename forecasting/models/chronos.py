"""Chronos-2, a pretrained model that forecasts all targets jointly without fitting."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from chronos import Chronos2Pipeline

from forecasting.features import Encoder
from forecasting.history import History
from forecasting.lesson import Lesson
from forecasting.models.forecaster import Forecaster, Watcher, watch_nothing
from grid.errors import GridLensError

_HUB_NAME = "amazon/chronos-2"
_USUAL_CONTEXT_ROWS, _MAX_CONTEXT_ROWS = 1024, 2048
_CONTEXT_DAYS = 42


class Chronos(Forecaster):
    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        """It comes trained."""

    def predict(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        encoding = encoder.encoding
        wanted = _CONTEXT_DAYS * encoding.day_steps if steps > 24 else 0
        rows = int(np.clip(wanted, _USUAL_CONTEXT_ROWS, _MAX_CONTEXT_ROWS))
        inputs = [_inputs(encoder.history, origin + 1, rows, steps) for origin in origins]
        pipeline = _pipeline(os.environ.get("GRIDLENS_CHRONOS") or _HUB_NAME)
        medians, _ = pipeline.predict_quantiles(inputs, steps, quantile_levels=[0.5])
        forecast = np.stack([median[..., 0].numpy().T for median in medians])
        return np.maximum(forecast, encoding.floors)

    def save(self, folder: Path) -> None:
        """Its weights stay in the hub's cache, or in the operator's folder."""

    def load(self, folder: Path) -> None:
        """See `save`."""


def _inputs(history: History, end: int, rows: int, steps: int) -> dict[str, Any]:
    past = slice(max(end - rows, 0), end)
    ahead = {str(number): column for number, column in enumerate(history.ahead.T)}
    return {
        "target": history.sound[past].T,
        "past_covariates": {name: column[past] for name, column in ahead.items()},
        "future_covariates": {name: column[end : end + steps] for name, column in ahead.items()},
    }


@cache
def _pipeline(hub_name_or_folder: str) -> Chronos2Pipeline:
    try:
        return Chronos2Pipeline.from_pretrained(hub_name_or_folder, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise GridLensError(
            f'Chronos-2 cannot be loaded from "{hub_name_or_folder}". Without access to the '
            "Hugging Face hub, set GRIDLENS_CHRONOS to a folder that holds a copy."
        ) from error
