"""The day or week that losses are shown for: the coming one if there is a forecast."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forecasting.losses.prediction import METHOD_TITLES, Method, Prediction
from forecasting.losses.sources import latest_predictions
from grid.errors import GridLensError
from grid.network.study import Study

# A week of seconds would be too much to solve and to draw, so finer data is shown as means.
_FINEST_SHOWN_STEP_S = 60


@dataclass(frozen=True)
class Period:
    # The placed columns as power: expected if there are predictions, and otherwise measured.
    loads: pd.DataFrame
    predictions: dict[Method, Prediction] = field(default_factory=dict)
    # From one local midnight to another, for as many days as were asked for.
    is_whole_days: bool = False
    # The dataset has changed since the forecast was made.
    is_stale: bool = False

    @property
    def is_forecast(self) -> bool:
        return bool(self.predictions)

    @property
    def title(self) -> str:
        first, last = self.loads.index[[0, -1]]
        if not self.is_whole_days:
            return f"in the steps from {_date(first)} {first:%H:%M} to {_date(last)} {last:%H:%M}"
        if first.date() == last.date():
            return f"on {_date(first)}"
        return f"from {_date(first)} to {_date(last)}"


def coming_loads(study: Study, days: int) -> pd.DataFrame:
    """Those of `coming_period`, without the time that reading the other methods takes."""
    return coming_period(study, days, ["nodal"]).loads


def coming_period(study: Study, days: int, methods: Collection[Method] = METHOD_TITLES) -> Period:
    predictions, is_stale = latest_predictions(study, days, methods)
    if not predictions:
        return _last_measured(study, days)
    times = next(iter(predictions.values())).future.index
    whole = whole_days(times, days)
    times = times[whole[0]] if whole else times[times < times[0] + pd.Timedelta(days=days)]
    covering = {
        method: prediction.leads(prediction.future.index.slice_indexer(times[0], times[-1]))
        for method, prediction in predictions.items()
        if times.isin(prediction.future.index).all()
    }
    same_steps = {name: p for name, p in covering.items() if len(p.future) == len(times)}
    loads = same_steps["nodal"].future if study.has_loads else pd.DataFrame(index=times)
    return Period(loads, same_steps, is_whole_days=bool(whole), is_stale=is_stale)


def whole_days(times: pd.DatetimeIndex, days: int) -> list[slice]:
    """Each run of `days` local days that `times` cover from midnight to midnight, in order.

    >>> whole_days(pd.date_range("2024-01-01 18:00", periods=9, freq="6h"), 1)
    [slice(1, 5, None), slice(5, 9, None)]
    """
    if len(times) < 2:
        return []
    step = pd.Series(times[1:] - times[:-1]).median()
    padded = times.insert(0, times[0] - step).append(times[-1:] + step)
    dates = padded.tz_localize(None).to_numpy().astype("datetime64[D]")
    starts = np.flatnonzero(dates[1:] > dates[:-1]).tolist()
    return [
        slice(start, end)
        for start, end in zip(starts, starts[days:], strict=False)
        if dates[end + 1] - dates[start + 1] == np.timedelta64(days, "D")
    ]


def _last_measured(study: Study, days: int) -> Period:
    table = study.read()
    end = table.dropna().index.max() if len(table.dropna()) else table.last_valid_index()
    if end is None:
        raise GridLensError("The placed columns hold no values. Choose others under Placement.")
    recent = table.loc[end - pd.Timedelta(days=days + 2) : end]
    if study.step_s < _FINEST_SHOWN_STEP_S:
        recent = recent.resample(pd.Timedelta(seconds=_FINEST_SHOWN_STEP_S)).mean()
    if whole := whole_days(recent.index, days):
        return Period(recent.iloc[whole[-1]], is_whole_days=True)
    return Period(recent[recent.index > end - pd.Timedelta(days=days)])


def _date(instant: pd.Timestamp) -> str:
    return f"{instant:%a} {instant.day} {instant:%b %Y}"
