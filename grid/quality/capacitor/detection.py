"""Finds a bank's switchings from the steps in Q and voltage, in a log that has no state column.

A bank leaves steps of one size that go up and down in turn, and that the active power does not
explain. Stages are found one after another, each in what the earlier ones leave.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from grid.quality.capacitor.basis import day_fraction, load_knots
from grid.quality.capacitor.decoding import (
    Noise,
    allow_split_steps,
    jump_scores,
    likeliest_states,
    load_curves,
    load_regimes,
    robust_fit,
)
from grid.quality.capacitor.log import BankLog

_MIN_ROWS = 30
_MAX_STAGES, _REFINEMENTS = 8, 4
# A smaller step, against the peak apparent power, is some appliance's own filter.
_MIN_SIZE_SHARE = 0.05
_MIN_SIZE_KVAR = 1.0


@dataclass(frozen=True)
class _Stage:
    size: float
    is_on: np.ndarray
    # The jumps in supplied Q that the load does not explain, and their noise, as fitted for it.
    jumps: np.ndarray
    noise: Noise

    @cached_property
    def rows(self) -> np.ndarray:
        """The jump that each switching lies in."""
        return np.flatnonzero(np.diff(self.is_on))

    @property
    def signs(self) -> np.ndarray:
        return 2 * self.is_on[self.rows + 1] - 1

    @property
    def split_share(self) -> float:
        return float(np.mean(np.abs(self.jumps[self.rows]) < 0.8 * self.size))

    def whole_jumps(self) -> np.ndarray:
        """Each switching's jump towards "on", with the part that fell on a neighbouring row."""
        padded = np.pad(self.jumps, 1)
        before, own, after = (self.signs * padded[self.rows + side] for side in range(3))
        split = own + np.maximum(before, after)
        return np.where(np.abs(split - self.size) < np.abs(own - self.size) / 2, split, own)

    def around(self) -> np.ndarray:
        return np.clip(np.add.outer(self.rows, [-1, 0, 1]), 0, len(self.is_on) - 2).ravel()


def detect_steps(log: BankLog) -> np.ndarray | None:
    """The step in service on each row, from 0 up, or None if no bank switches.

    Rows that lack P or Q get NaN.
    """
    p, q = log.p_like_q(), log.values("q")
    valid = np.isfinite(p) & np.isfinite(q)
    if valid.sum() < _MIN_ROWS or np.ptp(q[valid]) == 0:
        return None
    apparent = np.hypot(p, q)[valid]
    # The peak of a few rows together, which a meter's stray reading does not set.
    peak = np.median(apparent[: len(apparent) // 9 * 9].reshape(-1, 9), axis=1).max()
    smallest = _MIN_SIZE_SHARE * float(peak)
    smallest = max(smallest, _MIN_SIZE_KVAR / (log.factor("q", "kvar") or np.inf))
    voltage, day = log.values("v")[valid], day_fraction(log.times[valid])
    search = _Search(p[valid], q[valid], voltage, day, smallest)
    while len(search.stages) < _MAX_STAGES and (stage := search.next_stage()) is not None:
        search.accept(stage)
    if not search.stages:
        return None
    steps = np.full(len(p), np.nan)
    steps[valid] = _step_numbers(search.stages)
    return steps


def _step_numbers(stages: list[_Stage]) -> np.ndarray:
    """Ranks the total in service. Totals that are nearly equal are the same step."""
    total = np.sum([stage.size * stage.is_on for stage in stages], axis=0)
    totals, index = np.unique(total, return_inverse=True)
    is_higher = np.diff(totals, prepend=totals[0]) > 0.3 * min(stage.size for stage in stages)
    return np.cumsum(is_higher)[index]


class _Search:
    def __init__(
        self, p: np.ndarray, q: np.ndarray, voltage: np.ndarray, day: np.ndarray, smallest: float
    ) -> None:
        self.stages: list[_Stage] = []
        self._supplied = -q
        self._p_jumps, self._v_jumps = np.diff(p), np.nan_to_num(np.diff(voltage))
        self._slot = (day[1:] * 96 + 1e-6).astype(int)
        self._rows_a_day = round(1 / (np.median(np.diff(day) % 1) or 1))
        self._cell = np.searchsorted(load_knots(p, 6)[1:-1], p) * 24 + (day * 24).astype(int)
        self._regime, self._curves = load_regimes(p), load_curves(p)
        self._smallest = smallest
        self._floor = max(self._smallest, 1e-3 * float(np.ptp(q))) / 30
        self._curve_jumps = np.diff(self._curves, axis=0)
        slopes = robust_fit(self._curve_jumps, np.diff(-q), self._regime)
        self._jumps = np.diff(-q - self._curves @ slopes)
        self._noise = Noise.fit(self._jumps, self._regime, self._floor)
        powers = np.column_stack([self._p_jumps, np.diff(q)])
        self._v_errors = self._v_jumps - powers @ robust_fit(powers, self._v_jumps, self._regime)
        self._v_noise = Noise.fit(self._v_errors, self._regime, 1e-3 * np.ptp(self._v_jumps) + 1e-9)
        self._is_free = np.ones(len(self._jumps), dtype=bool)

    def accept(self, stage: _Stage) -> None:
        self.stages.append(stage)
        self._supplied = self._supplied - stage.size * stage.is_on
        self._smallest = max(self._smallest, stage.size / 5)
        self._is_free[stage.around()] = False

    def next_stage(self) -> _Stage | None:
        """Of the sizes that jumps gather around, the one that most clearly is a bank."""
        best, clearest = None, 0.0
        for size in self._likely_sizes():
            stage = self._decode(size)
            clarity = self._clarity(stage) if self._acts_like_a_bank(stage) else 0.0
            if clarity > clearest:
                best, clearest = stage, clarity
        return best

    def _merged_jumps(self, jumps: np.ndarray, noise: Noise) -> np.ndarray:
        """The jumps that are still unexplained, with those split over two rows put together."""
        jumps = np.pad(jumps * self._is_free, 1)
        own, sign = jumps[1:-1], np.sign(jumps[1:-1])
        beside = np.maximum(sign * jumps[:-2], sign * jumps[2:])
        whole = own + sign * np.where(beside > 2.5 * noise.scale, beside, 0)
        return np.where(np.abs(own) >= beside, whole, 0)

    def _likely_sizes(self) -> list[float]:
        sizes = np.abs(self._merged_jumps(self._jumps, self._noise))
        rows = np.flatnonzero(sizes > np.maximum(3 * self._noise.scale, self._smallest))
        rows = rows[:: 1 + len(rows) // 3000]
        if not len(rows):
            return []
        sizes = sizes[rows]
        trials = np.geomspace(sizes.min(), sizes.max(), 150)
        background = self._noise.at(rows).log_density(sizes) + 4
        fits = [self._noise.at(rows, trial).log_density(sizes - trial) for trial in trials]
        gains = np.logaddexp(0, np.array(fits) - background).sum(axis=1)
        best = gains.argmax()
        # The plant's own small steps may outnumber a bank that seldom switches.
        found = [best]
        for wanted in (trials < trials[best] / 1.35, trials > trials[best] * 1.35):
            found.append(np.argmax(gains * wanted) if wanted.any() else best)
        larger = trials > trials[found[-1]] * 1.35
        found.append(np.argmax(gains * larger) if larger.any() else best)
        return [float(trials[one]) for one in dict.fromkeys(found) if gains[one] > 0.5]

    def _decode(self, size: float) -> _Stage:
        noise = self._noise_beside(self._jumps, size)
        is_on = likeliest_states(self._jump_scores(self._jumps, noise, size), 4.0)
        stage = _Stage(size, is_on, self._jumps, noise)
        for _ in range(_REFINEMENTS):
            if not self._acts_like_a_bank(stage):
                break
            earlier, stage = stage, self._refine(stage)
            if np.array_equal(earlier.is_on, stage.is_on):
                break
        return stage

    def _noise_beside(self, jumps: np.ndarray, size: float) -> Noise:
        """Jumps near the size count as switchings, or a busy bank would hide in its own noise."""
        errors = np.abs(jumps)
        errors = np.where(np.abs(errors / size - 1) < 0.25, errors - size, errors)
        return Noise.fit(errors, self._regime, self._floor)

    def _jump_scores(self, jumps: np.ndarray, noise: Noise, size: float) -> np.ndarray:
        scores = jump_scores(jumps, noise, size)
        allow_split_steps(scores, jumps, noise, size)
        scores[1:3, ~self._is_free] = -1e9
        return scores

    def _refine(self, stage: _Stage) -> _Stage:
        """Decode again with more evidence: the level of Q, the time of day and the voltage."""
        size = float(np.median(stage.whole_jumps()))
        if size < self._smallest:
            return replace(stage, is_on=np.zeros_like(stage.is_on))
        # A bank that follows the load has bent the load's curve, so both are fitted again.
        supplied, changes = np.diff(self._supplied), np.diff(stage.is_on)
        slopes = robust_fit(self._curve_jumps, supplied - size * changes, self._regime)
        jumps = supplied - self._curve_jumps @ slopes
        noise = self._noise_beside(jumps, size)
        scores = self._jump_scores(jumps, noise.widened(jumps - size * changes, self._slot), size)
        scores[[1, 3]] += self._level_evidence(size, stage.is_on)
        # The voltage follows Q in any case. Only a rise beyond that is further evidence.
        rise = float(np.median(stage.signs * self._v_errors[stage.rows]))
        if rise > 0:
            scores += jump_scores(self._v_errors, self._v_noise, rise)
        cost = max(float(np.log(len(jumps) / len(stage.rows))), 1.0)
        return _Stage(size, likeliest_states(scores, cost), jumps, noise)

    def _level_evidence(self, size: float, is_on: np.ndarray) -> np.ndarray:
        """Log odds of "on" from how Q compares with what is usual at that load and hour."""
        curves, rest = self._curves, self._supplied - size * is_on
        rest = rest - curves @ np.linalg.lstsq(curves.T @ curves, curves.T @ rest, 1e-10)[0]
        cells = pd.Series(rest).groupby(self._cell)
        usual = cells.transform("median").where(cells.transform("size") >= 12, 0).to_numpy()
        errors = (rest - usual)[1:]
        noise = Noise.fit(errors, self._regime, max(self._floor, size / 20))
        if_off = errors + size * is_on[1:]
        odds = noise.log_density(if_off - size) - noise.log_density(if_off)
        # Neighbouring rows say much the same thing, so each counts only in part.
        same_side = np.mean(errors[1:] * errors[:-1] > 0)
        return odds * (1 - same_side) ** 2 * 2

    def _acts_like_a_bank(self, stage: _Stage) -> bool:
        """It is no spike, no machine that also draws active power, and it lowers no voltage."""
        if not len(stage.rows):
            return False
        spells = np.diff(stage.rows + 1, prepend=0, append=len(stage.is_on))
        is_spike = len(spells) < 20 and min(np.median(spells[::2]), np.median(spells[1::2])) < 3
        p_jumps = stage.signs * self._p_jumps[stage.rows]
        usual = np.median(p_jumps)
        is_machine = abs(usual) > max(0.25 * stage.size, 4 * np.median(np.abs(p_jumps - usual)))
        falls = stage.signs * self._v_jumps[stage.rows] < -self._v_noise.scale[stage.rows]
        return not (is_spike or is_machine or falls.mean() > 0.6)

    def _daily_share(self, stage: _Stage) -> float:
        """Of its switchings, those that it also makes a day before or after, give or take a row."""
        offsets = np.add.outer([-self._rows_a_day, self._rows_a_day], [-1, 0, 1]).ravel()
        alike = (stage.rows[stage.signs == sign] for sign in (1, -1))
        recurs = [np.isin(np.add.outer(rows, offsets), rows).any(axis=1) for rows in alike]
        return float(np.concatenate(recurs).mean())

    def _clarity(self, stage: _Stage) -> float:
        """How alike its jumps are, and a little how many; 0 if the load could have made them."""
        scale = stage.noise.scale / stage.size
        is_quiet = scale < 0.2
        errors = np.abs(stage.whole_jumps() / stage.size - 1)
        is_exact = (errors < np.maximum(0.06, 2.5 * scale[stage.rows]))[is_quiet[stage.rows]]
        exact = int(is_exact.sum())
        share = exact / max(len(is_exact), 1)

        is_quiet[stage.around()] = False
        others = np.abs(self._merged_jumps(stage.jumps, stage.noise)[is_quiet]) / stage.size
        # Whole multiples of the size are the bank's other stages.
        is_multiple = np.abs(others - np.round(others)) < np.clip(1.5 * scale[is_quiet], 0.05, 0.08)
        rivals = np.sum((others > (0.7 if exact > 3 else 0.45)) & ~is_multiple)

        # Two rows' jumps add up to a given size by chance more easily than one does.
        split = stage.split_share
        # Where the load jumps at most switchings, only many sharp and unrivalled steps will do.
        is_amid_load = np.median(np.abs(self._p_jumps[stage.rows])) > 0.3 * stage.size
        if is_amid_load and not (split < 0.25 and exact >= 20 and rivals < exact / 2):
            return 0.0
        # Blurred steps that are few, or come at the same times each day, may be the plant's own.
        is_alone = not np.any(others > 0.2)
        if split >= 0.15 and not is_alone and (exact < 10 or self._daily_share(stage) > 0.5):
            return 0.0
        if self.stages:
            is_alike = abs(split - self.stages[0].split_share) < 0.3
            is_clear = is_alike and share >= 0.85 and rivals < exact / 4
        elif split < 0.15 and exact >= 4 and np.median(errors) < 0.02:
            # A plant seldom repeats a step so closely, whatever else it does.
            is_clear = share >= 0.75 and rivals < 2 * exact
        elif split < 0.25 and exact >= 10:
            is_clear = share >= 0.7 and rivals < 2 * exact and np.sum(others > 1.35) < exact / 3
        else:
            is_clear = share >= (0.85 if rivals else 0.75) and rivals < exact / 4
        return exact**1.03 / (len(is_exact) + 2) * (1 - split / 2) if is_clear else 0.0
