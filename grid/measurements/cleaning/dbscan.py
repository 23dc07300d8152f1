"""The pieces of the two-stage method: DBSCAN in one dimension, and a seasonal decomposition."""

import numpy as np
import pandas as pd

from grid.measurements.cleaning.clock import Clock

EPSILON = 0.5
MIN_POINTS = 5
_BINS_PER_EPSILON = 4
_FARTHEST_BIN = 2000
_FEWEST_PERIODS = 4


def in_main_clusters(
    scaled: np.ndarray, slices: np.ndarray, min_points: int, *, least_share: float
) -> np.ndarray:
    """Whether each value lies in a cluster that holds `least_share` of its slice, or more.

    A second large cluster is a habit, such as the weekend, and no anomaly.

    Values are rounded to a quarter of epsilon, and the slices are laid end to end for a single run.
    """
    bins = np.round(np.clip(scaled * _BINS_PER_EPSILON / EPSILON, -_FARTHEST_BIN, _FARTHEST_BIN))
    bin_of_value, positions = pd.factorize(bins + slices * 4.0 * _FARTHEST_BIN, sort=True)
    labels = _clusters(positions, np.bincount(bin_of_value), min_points)[bin_of_value]
    cluster_sizes = np.bincount(labels + 1)[labels + 1]
    return (labels >= 0) & (cluster_sizes >= least_share * np.bincount(slices)[slices])


def _clusters(positions: np.ndarray, counts: np.ndarray, min_points: int) -> np.ndarray:
    """DBSCAN's labels, or -1. On a line it needs no search: a neighbourhood is a stretch."""
    below = np.append(0, np.cumsum(counts))
    firsts = np.searchsorted(positions, positions - _BINS_PER_EPSILON)
    stops = np.searchsorted(positions, positions + _BINS_PER_EPSILON, "right")
    cores = positions[below[stops] - below[firsts] >= min_points]
    if not len(cores):
        return np.full(len(positions), -1)
    labels = np.cumsum(np.diff(cores, prepend=cores[0]) > _BINS_PER_EPSILON)
    nearest = np.searchsorted((cores[1:] + cores[:-1]) / 2, positions)
    return np.where(np.abs(cores[nearest] - positions) <= _BINS_PER_EPSILON, labels[nearest], -1)


def moving_average(values: np.ndarray, clock: Clock) -> np.ndarray:
    """Two-sided, over a day; over a week where the rows are days."""
    window = clock.rows_in(86_400) if clock.slots_per_day > 1 else 7
    return pd.Series(values).rolling(window, center=True, min_periods=1).mean().to_numpy()


def weekly_season(values: np.ndarray, clock: Clock) -> np.ndarray:
    """The usual distance from the moving average in each slot of the week.

    With too few weeks every day gets the same season, and with too few days there is none.
    """
    slots_per_week = 7 * clock.slots_per_day
    days = len(np.unique(clock.day))
    if days < _FEWEST_PERIODS:
        return np.zeros(slots_per_week)
    is_weekly = days >= 7 * _FEWEST_PERIODS
    slot, slots = (
        (clock.week_slot, slots_per_week) if is_weekly else (clock.day_slot, clock.slots_per_day)
    )
    season = pd.Series(values - moving_average(values, clock)).groupby(slot).median()
    return np.resize(season.reindex(range(slots)).ffill().bfill().to_numpy(), slots_per_week)
