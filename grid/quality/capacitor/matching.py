"""A bank's effect at equal load: on against off at the same active power and time of day.

Each quantity is regressed on curves of load, of time of day and of the two together, and on the
bank's state. The noise is first whitened as AR(1), so that rows close in time weigh most and a slow
drift is not credited to the bank.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.quality.capacitor.basis import Basis, day_fraction, load_knots
from grid.quality.capacitor.uncertainty import half_width

MIN_SHARED_ROWS = 10
# A longer log is averaged into this many pieces. The model is linear, so that biases nothing.
_MAX_PIECES = 12_000
_LOAD_BINS = 24
# Correlations between neighbours are rounded to these, so that quantities share the algebra.
_MEMORIES = np.array([0.0, 0.4, 0.7, 0.85, 0.93, 0.97, 0.99])


@dataclass(frozen=True)
class Estimate:
    value: float = float("nan")
    low: float = float("nan")
    high: float = float("nan")
    # The quantity with the bank off, at the loads that the estimate stands for.
    off_level: float = float("nan")


def shared_load_range(load: np.ndarray, other: np.ndarray) -> tuple[float, float] | None:
    """The loads at which both states were seen, leaving out each one's few strays."""
    if min(len(load), len(other)) < MIN_SHARED_ROWS:
        return None
    ends = np.array([np.quantile(one, [0.005, 0.995]) for one in (load, other)])
    low, high = float(ends[:, 0].max()), float(ends[:, 1].min())
    rows = min(np.count_nonzero((one >= low) & (one <= high)) for one in (load, other))
    return (low, high) if rows >= MIN_SHARED_ROWS else None


def shares_time_of_day(day: np.ndarray, is_on: np.ndarray) -> bool:
    """False for a bank on a timer, or a log under a day: the hour then stands in for the state."""
    slot = (day * 96 + 1e-6).astype(int)
    on_share = np.bincount(slot, is_on) / np.maximum(np.bincount(slot), 1)
    return bool(np.var(is_on - on_share[slot]) > 0.1 * np.var(is_on))


class Matcher:
    """Estimates effects for any quantity of one log. `steps` is NaN where the state is unknown."""

    def __init__(self, times: pd.DatetimeIndex, load: np.ndarray, steps: np.ndarray) -> None:
        self._load, self._steps = load, steps
        self._day = day_fraction(times)
        elapsed = (times - times[0]).total_seconds().to_numpy()
        self._elapsed_rows = elapsed / np.median(np.diff(elapsed))
        self._usable = np.isfinite(load) & np.isfinite(steps) & ~_beside_switching(steps)
        self._designs: dict[bytes, _Design | None] = {}

    def effect(self, values: np.ndarray) -> Estimate:
        """On minus off. The estimate is NaN where the two share no load."""
        usable = self._usable & np.isfinite(values)
        key = np.packbits(usable).tobytes()
        if key not in self._designs:
            # A design is large, and columns that share their gaps mostly come together.
            self._designs = dict(list(self._designs.items())[-1:])
            self._designs[key] = self._design(np.flatnonzero(usable))
        design = self._designs[key]
        return Estimate() if design is None else design.effect(values)

    def _design(self, rows: np.ndarray) -> "_Design | None":
        load, steps = self._load[rows], self._steps[rows]
        shared = shared_load_range(load[steps > 0], load[steps == 0])
        if shared is None:
            return None
        # Rows outside the shared loads carry no weight, but help to follow the noise.
        weights = _overlap_weights(load, steps > 0, shared)
        if not weights.any():
            return None
        level = np.unique(steps, return_inverse=True)[1]
        return _Design(rows, load, self._day[rows], self._elapsed_rows[rows], level, weights)


def _beside_switching(steps: np.ndarray) -> np.ndarray:
    """A row next to a switching may hold some of each state. Short spells keep all their rows."""
    starts = np.flatnonzero(np.abs(np.diff(steps)) > 0) + 1
    is_long = np.diff(starts, prepend=0, append=len(steps)) >= 5
    beside = np.zeros(len(steps), dtype=bool)
    beside[starts[is_long[1:]]] = True
    beside[starts[is_long[:-1]] - 1] = True
    return beside


def _overlap_weights(
    load: np.ndarray, is_on: np.ndarray, shared: tuple[float, float]
) -> np.ndarray:
    """Weights that give on and off the same mix of loads, favouring loads common to both."""
    inside = (load >= shared[0]) & (load <= shared[1])
    bins = int(np.clip(inside.sum() // 20, 2, _LOAD_BINS))
    cell = np.searchsorted(load_knots(load[inside], bins + 1)[1:-1], load)
    on_share = np.bincount(cell, is_on & inside) / np.maximum(np.bincount(cell, inside), 1)
    return inside * np.where(is_on, 1 - on_share[cell], on_share[cell])


class _Design:
    """The regression on one set of rows, which every quantity with those rows shares."""

    def __init__(
        self,
        rows: np.ndarray,
        load: np.ndarray,
        day: np.ndarray,
        elapsed_rows: np.ndarray,
        level: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self._rows = rows
        self._off_weights = weights * (level == 0) / weights[level == 0].sum()
        rows_a_piece = -(-len(rows) // _MAX_PIECES)
        self._piece = _pieces(elapsed_rows / rows_a_piece, level, rows_a_piece)
        self._sizes = np.bincount(self._piece)
        self._gaps = np.diff(self._means(elapsed_rows), prepend=-np.inf) / rows_a_piece

        controls = _controls(load, day, level, len(self._sizes))
        controls += [_drift(elapsed_rows, level), *_recent_load(load, level)]
        bank = _bank_terms(load, level, len(self._sizes))
        self._matrix = np.hstack([term.sums(self._piece) for term in (*controls, *bank)])
        self._matrix /= self._sizes[:, None]
        on_weights = weights * (level > 0) / weights[level > 0].sum()
        mean_on_row = [term.scaled(on_weights).sums(np.zeros_like(level))[0] for term in bank]
        self._contrast = np.concatenate([np.zeros(sum(c.width for c in controls)), *mean_on_row])
        bank_width = sum(term.width for term in bank)
        self._lean_columns = np.r_[: controls[0].width, -bank_width:0]
        self._inverses: dict[float, np.ndarray] = {}
        self._intervals: dict[float, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        self._carries: dict[float, tuple[np.ndarray, np.ndarray]] = {}

    def effect(self, values: np.ndarray) -> Estimate:
        values = values[self._rows]
        off_level = float(self._off_weights @ values)
        means = self._means(values - off_level)
        memory = self._memory(means - self._matrix @ self._fit(means, 0.0))
        value = float(self._contrast @ self._fit(means, memory))

        weights, lean, inverse = self._interval_terms(memory)
        whitened = self._whiten(means, memory)
        fit = inverse @ (lean.T @ whitened)
        margin = half_width(weights, whitened - lean @ fit) * float(
            np.sqrt(len(means) / max(len(means) - len(fit), 1))
        )
        return Estimate(value, value - margin, value + margin, off_level)

    def _interval_terms(self, memory: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each piece's weight in the effect, and a leaner regression with its inverse."""
        if memory not in self._intervals:
            weights = self._whiten(self._matrix @ (self._inverse(memory) @ self._contrast), memory)
            # The curves of time soak up slow noise, which would make the interval too narrow.
            lean = self._whiten(self._matrix[:, self._lean_columns], memory)
            inverse = np.linalg.pinv(lean.T @ lean, 1e-11, hermitian=True)
            self._intervals[memory] = weights, lean, inverse
        return self._intervals[memory]

    def _means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._piece, values) / self._sizes

    def _memory(self, residuals: np.ndarray) -> float:
        follows = np.flatnonzero(self._gaps < 1.5)
        now, before = residuals[follows], residuals[follows - 1]
        correlation = now @ before / max(before @ before, 1e-300)
        return float(_MEMORIES[np.argmin(np.abs(_MEMORIES - correlation))])

    def _carry(self, memory: float) -> tuple[np.ndarray, np.ndarray]:
        """How much of each piece's noise the one before explains, and the spread of the rest."""
        if memory not in self._carries:
            carry = memory ** np.maximum(self._gaps, 1.0)
            self._carries[memory] = carry, np.sqrt(1 - carry**2)
        return self._carries[memory]

    def _whiten(self, values: np.ndarray, memory: float) -> np.ndarray:
        carry, spread = self._carry(memory)
        return ((values.T - carry * np.roll(values, 1, axis=0).T) / spread).T

    def _inverse(self, memory: float) -> np.ndarray:
        if memory not in self._inverses:
            whitened = self._whiten(self._matrix, memory)
            self._inverses[memory] = np.linalg.pinv(whitened.T @ whitened, 1e-11, hermitian=True)
        return self._inverses[memory]

    def _fit(self, means: np.ndarray, memory: float) -> np.ndarray:
        # Applying the whitening's transpose to a vector saves keeping a whitened matrix.
        carry, spread = self._carry(memory)
        scaled = self._whiten(means, memory) / spread
        return self._inverse(memory) @ (self._matrix.T @ (scaled - np.roll(carry * scaled, -1)))


def _pieces(position: np.ndarray, level: np.ndarray, rows_a_piece: int) -> np.ndarray:
    """Numbers, in order of time, the groups of rows that are close together and in one state."""
    if rows_a_piece == 1:
        return np.arange(len(level))
    piece = pd.factorize(position.astype(np.int64) * (level.max() + 1) + level)[0]
    centres = np.bincount(piece, position) / np.bincount(piece)
    return np.argsort(np.argsort(centres))[piece]


def _controls(load: np.ndarray, day: np.ndarray, level: np.ndarray, pieces: int) -> list[Basis]:
    """Curves as fine as the number of rows can bear."""
    fine = int(np.clip(np.sqrt(pieces) / 3, 2, 24))
    terms = [Basis.over(load, load_knots(load, min(fine, 16)))]
    if shares_time_of_day(day, level > 0):
        terms.append(Basis.daily(day, fine))
        coarse = Basis.over(load, load_knots(load, max(fine // 5, 2)))
        terms.append(coarse.times(Basis.daily(day, max(fine // 2, 2))))
    return terms


def _drift(elapsed_rows: np.ndarray, level: np.ndarray) -> Basis:
    """A curve through time that bends only every few switchings, so it cannot mimic them."""
    switchings = elapsed_rows[1:][np.diff(level > 0)]
    knots = min(len(switchings) // 5, len(level) // 100, 40)
    if knots < 2:
        return Basis.indicators(np.zeros_like(level))
    return Basis.over(elapsed_rows, np.quantile(switchings, np.linspace(0, 1, knots)))


def _recent_load(load: np.ndarray, level: np.ndarray) -> list[Basis]:
    """The load over a spell. Whoever switches follows that, not the load of a single row."""
    spells = 1 + np.count_nonzero(np.diff(level))
    if spells < 8:
        return []
    smooth = pd.Series(load).rolling(len(load) // spells, center=True, min_periods=1).mean()
    return [Basis.over(smooth.to_numpy(), load_knots(smooth.to_numpy(), 3))]


def _bank_terms(load: np.ndarray, level: np.ndarray, pieces: int) -> list[Basis]:
    """The effect may differ by step and with load, as that on current and power factor does."""
    is_on = level > 0
    by_load = Basis.over(load, load_knots(load, 4 if pieces > 500 else 2))
    return [Basis.indicators(level).scaled(is_on), by_load.scaled(is_on)]
