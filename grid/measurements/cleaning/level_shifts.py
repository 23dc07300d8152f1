"""Lasting steps in a load's daily mean, which may be load transfers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

# Three weeks outlast a holiday or a heat wave. A short record has to do with less.
_LASTING_DAYS = 21
_FEWEST_DAYS = 7
_SMALLEST_SHARE = 0.1
_STANDARD_DEVIATIONS = 5
# Most of the step is made within this many days.
_ABRUPT_DAYS = 3
_PEERS = 3


@dataclass(frozen=True)
class LevelShift:
    column: str
    # The first day at the new level, as a label of the daily table.
    day: int
    size: float


def find_level_shifts(daily: pd.DataFrame) -> list[LevelShift]:
    """`daily` holds each load's means, by day number.

    The weather moves neighbouring loads together, so what each shares with the ones most like it
    is taken out first.
    """
    level = daily.abs().mean()
    is_usable = (daily.count() >= 3 * _FEWEST_DAYS) & ((daily.abs() > 0).sum() > daily.count() / 2)
    if not is_usable.any():
        return []
    relative = (daily / level).loc[:, is_usable]
    relative = relative.apply(_without_weekdays)
    changes = relative.interpolate().diff().fillna(0)
    likeness = changes.corr()
    shifts = []
    for name, own in relative.items():
        own = own.dropna()
        if relative.shape[1] <= _PEERS:
            found = _steps(own.to_numpy(), _STANDARD_DEVIATIONS)
        else:
            peers = likeness[name].drop(name).nlargest(_PEERS).index
            shared_change = changes[peers].median(axis=1)
            # A step that they all make is the weather, unless it is very sharp.
            alone = _steps(_less_shared(own, shared_change).to_numpy(), _STANDARD_DEVIATIONS)
            alone = [(row, size) for row, size in alone if _is_own(own.to_numpy(), row, size)]
            found = alone or _steps(own.to_numpy(), 2 * _STANDARD_DEVIATIONS)
        shifts += [LevelShift(name, own.index[row], size * level[name]) for row, size in found]
    return shifts


def _without_weekdays(means: pd.Series) -> pd.Series:
    weekly = means.rolling(7, center=True, min_periods=4).mean()
    return means - (means - weekly).groupby(means.index % 7).transform("median").fillna(0)


def _less_shared(own: pd.Series, shared_change: pd.Series) -> pd.Series:
    shared = shared_change.cumsum()[own.index]
    change = shared.diff()
    power = (change**2).sum()
    return own - shared * ((own.diff() * change).sum() / power if power else 0)


def _is_own(means: np.ndarray, row: int, size: float) -> bool:
    """A load that stood still while its peers moved has made no step."""
    before, after = means[max(row - _LASTING_DAYS, 0) : row], means[row : row + _LASTING_DAYS]
    at_once = after[:_ABRUPT_DAYS].mean() - before[-_ABRUPT_DAYS:].mean()
    return bool(min((np.median(after) - np.median(before)) / size, at_once / size) > 0.3)


def _steps(means: np.ndarray, deviations_needed: float) -> list[tuple[int, float]]:
    days = min(_LASTING_DAYS, len(means) // 3)
    windows = sliding_window_view(means, 2 * days)
    before, after = windows[:, :days], windows[:, days:]
    size = np.median(after, axis=1) - np.median(before, axis=1)
    deviations = np.hstack([side - np.median(side, 1, keepdims=True) for side in (before, after)])
    spread = np.quantile(np.abs(deviations), 0.8, axis=1) / 1.28
    at_once = np.median(after[:, :_ABRUPT_DAYS], 1) - np.median(before[:, -_ABRUPT_DAYS:], 1)
    is_step = np.abs(size) > np.maximum(_SMALLEST_SHARE, deviations_needed * spread)
    is_step &= at_once * np.sign(size) > 0.7 * np.abs(size)
    sharpness = np.abs(after[:, :_ABRUPT_DAYS].sum(1) - before[:, -_ABRUPT_DAYS:].sum(1)) * is_step
    steps = []
    while sharpness.any():
        best = int(sharpness.argmax())
        steps.append((best + days, float(size[best])))
        sharpness[max(best - days // 2, 0) : best + days // 2] = 0
    return steps
