"""A bank's effect on P, from the steps at switching. Equal load cannot give it: that is equal P."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.quality.capacitor.events import known_median, usual_change
from grid.quality.capacitor.log import BankLog
from grid.quality.capacitor.matching import Estimate
from grid.quality.capacitor.uncertainty import median_interval

# A bank's losses and the voltage it adds cannot move P by more than this share of P and of Q.
_LARGEST_SHARE = 0.04
_TREND_ROWS = 3


@dataclass(frozen=True)
class PowerStep:
    estimate: Estimate
    # The bank switches because the load changes, so the steps in P are the load's.
    follows_load: bool = False


def active_power_step(events: pd.DataFrame, log: BankLog, states: np.ndarray) -> PowerStep:
    events = events.dropna(subset=["delta_p"])
    if events.empty:
        return PowerStep(Estimate())
    p, rows = log.values("p"), events["row"].to_numpy()
    signs = np.sign(events["to_step"] - events["from_step"]).to_numpy()
    spare = 0 if _switches_between_rows(events, log) else 1
    offsets = np.array([-1 - spare - _TREND_ROWS, -1 - spare, spare, spare + _TREND_ROWS])
    before, across, after = np.diff(p[np.clip(rows[:, None] + offsets, 0, len(p) - 1)]).T
    # The bank is switched in as the load rises, so the load's own trend is taken out.
    trend = np.nan_to_num(before + after) / (2 * _TREND_ROWS) * (1 + 2 * spare)
    steps = signs * (across - trend)
    steps = steps[np.isfinite(steps)]
    if not len(steps):
        return PowerStep(Estimate())
    value, low, high = median_interval(steps, usual_change(p, 1 + 2 * spare))

    level = known_median(np.abs(p[rows]))
    switched = np.nan_to_num(known_median(events["delta_q"].abs())) / log.p_to_q
    largest = _LARGEST_SHARE * (level + switched)
    doubt = _association(p - value * (states > 0), states) * float(np.mean(np.abs(steps - value)))
    low, high = min(low, low - doubt), max(high, high - doubt)
    if abs(value) <= largest or low <= 0 <= high:
        return PowerStep(Estimate(value, low, high, level))
    value = known_median(steps[np.abs(steps) <= largest])
    return PowerStep(Estimate(value, -largest, largest, level), follows_load=True)


def _association(load: np.ndarray, states: np.ndarray) -> float:
    """From -1 to 1, how far the bank is on at high load.

    The further it is, the more of the load's own jumps fall on the switchings, to one side.
    """
    sample = slice(None, None, 1 + len(load) // 50_000)
    rank, states = pd.Series(load[sample]).rank(pct=True), states[sample]
    difference = rank[states > 0].mean() - rank[states == 0].mean()
    return float(np.clip(np.nan_to_num(difference) / 0.25, -1, 1))


def _switches_between_rows(events: pd.DataFrame, log: BankLog) -> bool:
    """Whether Q makes its whole step from one row to the next, and no row holds part of it."""
    q, rows = log.values("q"), events["row"].to_numpy()
    return known_median(np.abs(q[rows] - q[rows - 1])) > 0.9 * known_median(events["delta_q"].abs())
