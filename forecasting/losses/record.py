"""The stored result of the latest loss backtest, a day and a week ahead."""

import hashlib
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forecasting.losses.prediction import Method
from forecasting.losses.scoring import Score
from grid.network.study import Study
from grid.workspace.files import read_model, write_model


class Backtest(BaseModel, frozen=True):
    created: datetime
    days: int
    gap_hours: float
    dataset_version: str
    # See `basis_of`.
    basis: str
    is_metered: bool
    scores: tuple[Score, ...]
    # The test span.
    times: tuple[datetime, ...]
    actual_mw: tuple[float | None, ...]

    def score(self, method: Method, *, cleaned: bool) -> Score | None:
        """Seasonal naive knows only raw data, so it answers for both."""
        own = (score for score in self.scores if score.method == method)
        return next((s for s in own if s.cleaned == cleaned or method == "seasonal_naive"), None)

    def series(self, values: tuple[float | None, ...], zone: str | None) -> pd.Series:
        is_zoned = self.times[0].tzinfo is not None
        index = pd.DatetimeIndex(pd.to_datetime(self.times, utc=is_zoned))
        return pd.Series(
            np.array(values, float), index.tz_convert(zone or "UTC") if is_zoned else index
        )


def basis_of(study: Study) -> str:
    """Changes whenever the same measurements would give other losses."""
    settings, key = study.settings, study.network_key
    parts = (
        key,
        study.placement.model_dump_json(include={"links"}),
        settings.metering.model_dump_json(exclude={"is_chosen"}),
        sorted(settings.of_network(key).no_load_kw.items()),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def latest_backtest(study: Study, days: int) -> Backtest | None:
    return read_model(_path(study, days), Backtest)


def store_backtest(study: Study, backtest: Backtest) -> None:
    write_model(_path(study, backtest.days), backtest)


def _path(study: Study, days: int) -> Path:
    name = f"{study.network_key}-{days}d.json"
    return study.store.folder(study.dataset) / "losses" / "backtests" / name
