"""Spans in which a signal stands still: a stuck meter, a dropout to zero, or an idle plant."""

import numpy as np
import pandas as pd

from grid.measurements.cleaning.clock import DAY_S, HOUR_S, Clock
from grid.measurements.cleaning.levels import HABIT, Levels
from grid.measurements.cleaning.runs import equal_runs, rows_of, true_runs

SHORTEST_STUCK_S = 1.5 * HOUR_S
_CHANCE = 1e-6
_RECENT_RUNS = 16
_SHORTEST_IDLE_ROWS = 6
_HABITUAL_ZERO_SHARE = 0.1


def find_stuck(values: np.ndarray, clock: Clock, fit_rows: int, *, hindsight: bool) -> np.ndarray:
    """Repeats of a value, clear of zero, that go on too long to be chance.

    A coarse meter repeats itself often, and a plant at its limit holds the same value again and
    again. Neither is stuck. The first value of a run is taken to be true.
    """
    starts, lengths = equal_runs(values)
    is_learnt = (starts + lengths <= fit_rows) & (values[starts] != 0)
    if is_learnt.sum() < _RECENT_RUNS:
        return np.zeros(len(values), bool)
    usual_length = np.median(lengths[is_learnt])
    is_plateau = lengths[is_learnt] > max(clock.rows_in(2 * HOUR_S), 4)
    if is_plateau.mean() > (0.005 if is_plateau.sum() >= 20 else 0.1):
        # A schedule or a rating, which is meant to stand still.
        return np.zeros(len(values), bool)
    is_longer = (lengths > usual_length) & (values[starts] != 0)
    recent = pd.Series(is_longer).rolling(_RECENT_RUNS, min_periods=1).sum().shift(fill_value=0)
    repeat_chance = np.maximum((recent.to_numpy() - 1) / _RECENT_RUNS, is_longer[is_learnt].mean())
    repeats = np.log(_CHANCE) / np.log(np.clip(repeat_chance, 1e-3, 0.99))
    needed = np.maximum(np.ceil(usual_length * (1 + repeats)), clock.rows_in(SHORTEST_STUCK_S))
    is_held = is_learnt & (lengths >= max(2 * usual_length + 1, clock.rows_in(HOUR_S / 2)))
    held, times_held = np.unique(values[starts[is_held]], return_counts=True)
    most = Levels.of(values[:fit_rows]).most
    is_set_point = np.isin(values[starts], held[(times_held >= HABIT) & (np.abs(held) < 2 * most)])
    is_idle = np.abs(values[starts]) <= 0.01 * most
    is_stuck = (lengths >= needed) & ~is_idle & ~is_set_point
    first = starts + (1 if hindsight else needed.astype(int) - 1)
    return rows_of(first[is_stuck], (starts + lengths)[is_stuck], len(values))


def find_dropouts(
    values: np.ndarray, clock: Clock, fit_rows: int, *, hindsight: bool
) -> np.ndarray:
    """Zeros that a signal falls into from afar, at a time of day when it is seldom zero."""
    is_zero = values == 0
    learnt = values[:fit_rows][~is_zero[:fit_rows]]
    is_mostly_zero = len(learnt) < max(0.25 * fit_rows, 2)
    if is_mostly_zero or not is_zero.any():
        return np.zeros(len(values), bool)
    starts, stops = true_runs(is_zero)
    levels = Levels.of(learnt)
    usual_step = np.quantile(np.abs(np.diff(learnt)), 0.95)
    reach = 0 if levels.is_steady else max(2 * usual_step, 0.1 * levels.most)
    distance = np.abs(values[np.maximum(starts - 1, 0)])
    if hindsight:
        after = np.abs(values[np.minimum(stops, len(values) - 1)])
        distance = np.where(starts == 0, after, distance)
        distance = np.where(stops == len(values), distance, np.minimum(distance, after))
    # A flow may cross zero, but one that is hardly ever zero does not rest there.
    is_seldom_zero = is_zero[:fit_rows].mean() < 0.02 and not levels.is_intermittent
    rests = is_seldom_zero & (stops - starts >= HABIT) & (distance > 0.005 * levels.most)
    is_dropout = (distance > reach) | rests
    is_dropout &= ~_is_habit(is_zero, clock, fit_rows)[clock.day_slot[starts]]
    if not hindsight:
        starts = np.where(distance > reach, starts, starts + HABIT - 1)
    elif not levels.is_steady:
        # A plant that often runs low, and then stands for a day or more, is shut down.
        is_dropout &= (stops - starts) * clock.step_s < DAY_S
    return rows_of(starts[is_dropout], stops[is_dropout], len(values))


def _is_habit(is_zero: np.ndarray, clock: Clock, fit_rows: int) -> np.ndarray:
    """For each slot of the day, whether zero is common then, as for a solar plant at night."""
    is_zero, slots = is_zero[:fit_rows].copy(), clock.slots_per_day
    starts, stops = true_runs(is_zero)
    if len(starts) < HABIT:
        return np.zeros(slots, bool)
    # One or two long outages make no habit.
    for run in np.argsort(stops - starts)[1 - HABIT :]:
        is_zero[starts[run] + clock.rows_in(DAY_S) : stops[run]] = False
    rows = np.bincount(clock.day_slot[:fit_rows], minlength=slots)
    zeros = np.bincount(clock.day_slot[:fit_rows], is_zero, minlength=slots)
    is_often_zero = is_zero.mean() >= _HABITUAL_ZERO_SHARE
    # A plant that often stops may stop at an odd hour too.
    share = _HABITUAL_ZERO_SHARE / 5 if is_often_zero else _HABITUAL_ZERO_SHARE
    is_known = rows >= HABIT / _HABITUAL_ZERO_SHARE
    return np.where(is_known, zeros >= np.maximum(share * rows, 2), is_often_zero)


def find_idle(values: np.ndarray) -> np.ndarray:
    """Spans at or next to zero. `values` holds NaN for faults, so these are no dropouts."""
    sound = values[np.isfinite(values)]
    most = Levels.of(sound).most if len(sound) else 0
    starts, stops = true_runs(np.abs(values) <= 0.02 * most)
    is_long = stops - starts >= _SHORTEST_IDLE_ROWS
    return rows_of(starts[is_long], stops[is_long], len(values))
