"""Spikes: values that leave the signal by a jump it never makes, and soon come back.

Two stages of DBSCAN learn what is usual. Being unusual is not enough: a heat wave or a holiday
arrives gradually, and a load transfer stays.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.measurements.cleaning.clock import DAY_S, HOUR_S, Clock
from grid.measurements.cleaning.dbscan import MIN_POINTS, in_main_clusters, weekly_season
from grid.measurements.cleaning.levels import BRIEF_ROWS, Levels, lasting

_FEWEST_ROWS = 24
_LONG_ROWS = 12
# A spike's jump is this many times the largest usual one, and at least this share of the level.
_MARGIN = 1.5
_SMALLEST_JUMP = 0.3


@dataclass(frozen=True)
class SpikeLimits:
    # The usual values in each slot of the day.
    low: np.ndarray
    high: np.ndarray
    season: np.ndarray
    levels: Levels
    # For a steady signal, a share of the value that it jumps from.
    jump: float

    def jump_from(self, values: np.ndarray) -> np.ndarray:
        return self.jump * _level(values, self.levels)


def learn_limits(values: np.ndarray, clock: Clock) -> SpikeLimits | None:
    """`values` has no NaN. None if they are too few or too alike to tell what is usual."""
    if len(values) < _FEWEST_ROWS:
        return None
    levels = Levels.of(values)
    is_usual, low, high = _usual_by_time_of_day(values, clock)
    season = weekly_season(np.where(is_usual, values, lasting(values)), clock)
    adjusted = values - season[clock.week_slot]
    usual = _largest_usual(np.diff(adjusted) / _level(values[:-1], levels))
    if levels.is_steady:
        switching, smallest = _switching_share(values, adjusted, clock, levels), _SMALLEST_JUMP
    else:
        switching, smallest = _switching_size(values, levels), _SMALLEST_JUMP * levels.most
    jump = max(_MARGIN * usual, _MARGIN * switching, smallest)
    return SpikeLimits(low, high, season, levels, jump) if jump > 0 else None


def _switching_share(
    values: np.ndarray, adjusted: np.ndarray, clock: Clock, levels: Levels
) -> float:
    """The real steps of a steady signal: brief ones that it often makes, or a few that last."""
    level = _level(lasting(values)[:-1], levels)
    is_next = np.diff(clock.elapsed_s) < 1.5 * clock.step_s
    brief, long = (
        np.abs(np.diff(lasting(adjusted, rows))) / level * is_next
        for rows in (BRIEF_ROWS, _LONG_ROWS)
    )
    return max(np.quantile(brief, 0.995), np.sort(long)[-MIN_POINTS])


def _switching_size(values: np.ndarray, levels: Levels) -> float:
    """A plant that switches can, on any day, make a brief run at its full power."""
    smooth = lasting(values)
    if not levels.is_intermittent:
        smooth = np.clip(smooth, -2 * levels.most, 2 * levels.most)
    steps = np.sort(np.abs(smooth[BRIEF_ROWS:] - smooth[:-BRIEF_ROWS]))
    return steps[-1 if levels.is_intermittent else -2 * MIN_POINTS]


@dataclass(frozen=True)
class _Signal:
    """Each row against the limits."""

    values: np.ndarray
    # Less the weekly season.
    adjusted: np.ndarray
    # The size of the jump into the row, and the largest that is allowed out of it.
    jump: np.ndarray
    allowed: np.ndarray
    is_unusual: np.ndarray

    def leaves_at(self, start: int, is_spike: np.ndarray) -> bool:
        """A jump back to where the signal lately was ends a dip, and starts nothing."""
        before = slice(max(start - 2 * BRIEF_ROWS, 0), start)
        recent = np.median(self.adjusted[before][~is_spike[before]])
        return bool(abs(self.adjusted[start] - recent) >= self.allowed[start - 1] / 2)

    def stay_away(self, start: int, longest: int) -> tuple[int, bool]:
        """For how many rows it stays away, up to `longest`, and whether it then jumps back."""
        ahead, allowed = slice(start, start + longest + 1), self.allowed[start - 1]
        distance = np.abs(self.adjusted[ahead] - self.adjusted[start - 1])
        jumps_back = (distance <= allowed) & (self.jump[ahead] > allowed * 2 / 3)
        rows = _leading(~jumps_back & (distance > allowed / 3))
        if rows == len(distance):
            # The record may end before a spike does.
            return min(rows, longest), rows <= min(longest, BRIEF_ROWS)
        stop = start + rows
        last, following = np.abs(self.values[[stop - 1, stop]] - self.values[start - 1])
        # The signal itself may have moved on meanwhile. Then the size of the jump back tells.
        is_back = following < last / 2 or self.jump[stop] > 0.4 * self.jump[start]
        return rows, bool(is_back and self.jump[stop] > allowed / 2)


def find_spikes(
    values: np.ndarray, clock: Clock, limits: SpikeLimits, *, hindsight: bool
) -> np.ndarray:
    """Without hindsight nobody knows whether a value will come back, so each jump is suspect."""
    adjusted = values - limits.season[clock.week_slot]
    jumps = np.minimum(np.abs(np.diff(values)), np.abs(np.diff(adjusted)))
    is_unusual = (values < limits.low[clock.day_slot]) | (values > limits.high[clock.day_slot])
    signal = _Signal(values, adjusted, np.append(0, jumps), limits.jump_from(values), is_unusual)
    steps_apart = np.maximum(np.diff(clock.elapsed_s) / clock.step_s, 1)
    is_jump = jumps > signal.allowed[:-1] * np.sqrt(steps_apart)
    if clock.slots_per_day == 1:
        # From day to day a holiday is a jump too, but only to a weekend's level.
        is_jump &= is_unusual[1:]
    is_spike = np.zeros(len(values), bool)
    resume = _opening_spike_rows(values, limits) if hindsight else 0
    is_spike[:resume] = True
    for start in (np.flatnonzero(is_jump) + 1).tolist():
        if start > resume and signal.leaves_at(start, is_spike):
            longest = _longest_rows(signal, start, clock, limits.levels, hindsight=hindsight)
            rows, jumps_back = signal.stay_away(start, longest)
            if jumps_back or not hindsight:
                resume = start + rows
                is_spike[start:resume] = True
    return is_spike


def _longest_rows(
    signal: _Signal, start: int, clock: Clock, levels: Levels, *, hindsight: bool
) -> int:
    """A steady signal's spike may last longer, the more so while it is unusual for the hour."""
    if not levels.is_steady:
        return BRIEF_ROWS
    usual_s, unusual_s = (6 * HOUR_S, DAY_S) if hindsight else (0, 6 * HOUR_S)
    unusual = _leading(signal.is_unusual[start : start + clock.rows_in(unusual_s)])
    return max(BRIEF_ROWS, min(clock.rows_in(usual_s), _LONG_ROWS), unusual)


def _opening_spike_rows(values: np.ndarray, limits: SpikeLimits) -> int:
    """The first values have no predecessor, so they are judged by those that follow."""
    following = np.median(values[: 4 * BRIEF_ROWS])
    rows = _leading(np.abs(values[:BRIEF_ROWS] - following) > limits.jump_from(following))
    is_abrupt = abs(values[rows] - values[rows - 1]) > limits.jump_from(values[rows])
    return rows if is_abrupt else 0


def _usual_by_time_of_day(
    values: np.ndarray, clock: Clock
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Stage one: which values are in their slice's main clusters, and the bounds of those."""
    slices = clock.day_slot
    if len(values) < 4 * MIN_POINTS * clock.slots_per_day:
        slices = np.zeros_like(slices)
    centred = values - pd.Series(values).groupby(slices).transform("median").to_numpy()
    is_usual = in_main_clusters(centred / _spread(centred), slices, MIN_POINTS, least_share=0.1)
    usual = pd.Series(values[is_usual]).groupby(slices[is_usual])
    slots = range(clock.slots_per_day)
    low, high = (bound.reindex(slots).ffill().bfill() for bound in (usual.min(), usual.max()))
    return is_usual, low.to_numpy(), high.to_numpy()


def _largest_usual(jumps: np.ndarray) -> float:
    """Stage two: the edge of the main cluster of the residual's changes from row to row."""
    # Five stray points make a cluster too easily in a long record.
    min_points = max(MIN_POINTS, len(jumps) // 2000)
    sizes = np.abs(jumps)
    one_slice = np.zeros(len(jumps), int)
    is_usual = in_main_clusters(sizes / _spread(jumps), one_slice, min_points, least_share=0.02)
    return float(sizes[is_usual].max() if is_usual.any() else sizes.max())


def _spread(deviations: np.ndarray) -> float:
    """A standard deviation that the farthest values do not sway."""
    sizes = np.abs(deviations[deviations != 0])
    return float(np.quantile(sizes, 0.9) / 1.645) if len(sizes) else 1.0


def _level(values: np.ndarray, levels: Levels) -> np.ndarray:
    if not levels.is_steady:
        return np.ones_like(values)
    # At the dead of night even a small load is a large share.
    return np.maximum(np.abs(values), max(levels.least, levels.most / 4))


def _leading(mask: np.ndarray) -> int:
    """How many values are True before the first that is not."""
    return len(mask) if mask.all() else int(mask.argmin())
