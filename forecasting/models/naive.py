"""The forecasts to beat. They repeat raw measurements."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forecasting.features import Encoder
from forecasting.lesson import Lesson
from forecasting.models.forecaster import Forecaster, Watcher, watch_nothing
from forecasting.task import DAY_S
from grid.errors import GridLensError
from grid.workspace.files import write_model


class _Season(BaseModel):
    steps: int


class Persistence(Forecaster):
    """Repeats the last `season` rows, which for persistence is one."""

    season = 1

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        """There is nothing to learn."""

    def predict(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        return repeat_season(encoder.history.measured, origins, steps, self.season)

    def save(self, folder: Path) -> None:
        write_model(folder / "season.json", _Season(steps=self.season))

    def load(self, folder: Path) -> None:
        self.season = _Season.model_validate_json((folder / "season.json").read_bytes()).steps


class SeasonalNaive(Persistence):
    """Repeats a day ago or a week ago, whichever does better on validation."""

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        if not lesson.may_validate:
            return
        encoding, measured = lesson.encoder.encoding, lesson.encoder.history.measured
        seasons = [round(days * DAY_S / encoding.step_s) for days in (1, 7)]
        seasons = [season for season in seasons if 1 < season <= lesson.rows]
        if not seasons:
            raise GridLensError("It needs a whole day or week before the validation span.")
        origins = lesson.coming_origins
        actual = measured[origins[:, None] + 1 + np.arange(lesson.steps)]
        weights = lesson.target_weights / encoding.change_scales[: measured.shape[1]]

        def error(season: int) -> float:
            forecast = repeat_season(measured, origins, lesson.steps, season)
            return float(np.nansum(np.abs(forecast - actual) * weights))

        self.season = min(seasons, key=error)


def repeat_season(measured: np.ndarray, origins: np.ndarray, steps: int, season: int) -> np.ndarray:
    """Where the value to repeat is missing, the one a season before it serves, or else the last.

    >>> repeat_season(np.array([[1.0], [2.0], [3.0], [np.nan]]), np.array([3]), 3, 2).ravel()
    array([3., 2., 3.])
    """
    table = pd.DataFrame(measured[: origins.max() + 1])
    held = table.groupby(table.index % season).ffill().fillna(table.ffill()).to_numpy()
    return held[np.maximum(origins[:, None] + 1 - season + np.arange(steps) % season, 0)]
