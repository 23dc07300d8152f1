"""How long each row's interval lasts, where rows are missing or the step changes."""

import numpy as np
import pandas as pd

# Months, and the days of a clock change, differ from their neighbours by less than this.
_UNEVENNESS = 0.12


def seconds_from_start(times: pd.Index) -> np.ndarray:
    """An index of times, or of elapsed seconds, as seconds after its first entry."""
    elapsed = times.values - times.values[:1]
    return elapsed / np.timedelta64(1, "s") if isinstance(times, pd.DatetimeIndex) else elapsed


def interval_lengths_s(times: pd.Index) -> np.ndarray:
    """The distance to the next row, or the step in use at the time if a gap follows.

    >>> interval_lengths_s(pd.Index([0.0, 60, 120, 300, 360, 420])).tolist()
    [60.0, 60.0, 60.0, 60.0, 60.0, 60.0]
    """
    distances = np.diff(seconds_from_start(times))
    if len(distances) == 0:
        return np.full(len(times), np.nan)
    if np.ptp(distances) == 0:
        return np.full(len(times), distances[0])
    nearby = pd.Series(distances).rolling(25, center=True, min_periods=1)
    usual = nearby.quantile(0.5, interpolation="lower").to_numpy()
    return np.append(np.where(distances > usual * (1 + _UNEVENNESS), usual, distances), usual[-1])


def between_readings(values: np.ndarray) -> np.ndarray:
    """The empty rows of a column that is logged less often than the rest. They lack nothing.

    >>> between_readings(np.array([1, np.nan] * 6 + [np.nan, np.nan])).tolist()[-4:]
    [False, True, False, True]
    """
    known = np.flatnonzero(np.isfinite(values))
    strides = np.diff(known)
    stride = int(np.median(strides)) if len(strides) >= 5 else 1
    if stride == 1 or np.mean(strides == stride) < 0.8:
        return np.zeros(len(values), bool)
    rows = np.arange(len(values))
    latest = known[np.maximum(np.searchsorted(known, rows, side="right") - 1, 0)]
    return (rows - latest) % stride != 0


def own_rows(values: pd.Series) -> pd.Series:
    """A column at its own step."""
    return values[~between_readings(values.to_numpy(float))]
