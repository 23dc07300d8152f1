"""The likeliest on and off sequence of one bank, as a hidden Markov model.

A signal is a curve of the load, plus the bank's step, plus wandering noise with heavy tails.
The noise is stronger where the load moves, so a jump counts for less there.
"""

from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np
import pandas as pd

from grid.quality.capacitor.basis import Basis, load_knots

_FIT_ROWS = 30_000
_TAILS = (1.5, 2.5, 4.0, 8.0, 30.0)
# A bank's step follows the square of the voltage, so it varies by a few per cent.
_SIZE_SCATTER = 0.02


@dataclass(frozen=True)
class Noise:
    """Student's t, with a scale for each row."""

    scale: np.ndarray
    tail: float

    @classmethod
    def fit(cls, errors: np.ndarray, regime: np.ndarray, floor: float) -> Self:
        sample = slice(None, None, 1 + len(errors) // (2 * _FIT_ROWS))
        sizes, regimes = np.abs(errors[sample]), regime[sample]
        scales = np.full(regime.max() + 1, np.quantile(sizes, 0.9))
        for one in np.flatnonzero(np.bincount(regimes) >= 8):
            scales[one] = np.quantile(sizes[regimes == one], 0.65)
        scales = np.maximum(scales, floor)
        tail = max(_TAILS, key=lambda tail: cls(scales[regimes], tail).log_density(sizes).sum())
        return cls(scales[regime], tail)

    def log_density(self, errors: np.ndarray) -> np.ndarray:
        tail = self.tail
        constant = lgamma((tail + 1) / 2) - lgamma(tail / 2) - np.log(np.pi * tail) / 2
        spread = (tail + 1) / 2 * np.log1p((errors / self.scale) ** 2 / tail)
        return constant - np.log(self.scale) - spread

    def widened(self, errors: np.ndarray, slot: np.ndarray) -> "Noise":
        """With a wider scale at those times of day when the plant often jumps by itself."""
        sample = slice(None, None, 1 + len(errors) // _FIT_ROWS)
        sizes = pd.Series(np.abs(errors / self.scale)[sample]).groupby(slot[sample])
        usual = sizes.quantile(0.75).where(sizes.size() >= 7).reindex(range(slot.max() + 1))
        return Noise(self.scale * np.fmax(usual.to_numpy() / 2, 1)[slot], self.tail)

    def at(self, rows: np.ndarray, step: float = 0.0, *, rows_summed: int = 1) -> "Noise":
        """The noise on some rows, with the scatter of a step of this size added."""
        scale = np.hypot(self.scale[rows] * np.sqrt(rows_summed), _SIZE_SCATTER * step)
        return Noise(scale, self.tail)


def load_regimes(load: np.ndarray) -> np.ndarray:
    """Labels each change between rows by how far the load moved, and by how high it was."""
    move, height = np.abs(np.diff(load)), np.maximum(load[1:], load[:-1])
    count = int(np.clip(np.sqrt(len(move) / 60), 1, 8))
    by_move = np.searchsorted(load_knots(move, count + 1)[1:-1], move)
    by_height = np.searchsorted(load_knots(height, count // 2 + 2)[1:-1], height)
    return by_move * count + by_height


def robust_fit(matrix: np.ndarray, values: np.ndarray, regime: np.ndarray) -> np.ndarray:
    """Coefficients that a few large errors, such as switchings, do not move."""
    sample = slice(None, None, 1 + len(values) // _FIT_ROWS)
    matrix, values, regime = matrix[sample], values[sample], regime[sample]
    floor = 1e-4 * np.ptp(values) + 1e-12
    weights = np.ones(len(values))
    for _ in range(4):
        weighted = matrix.T * weights
        coefficients = np.linalg.lstsq(weighted @ matrix, weighted @ values, 1e-10)[0]
        errors = values - matrix @ coefficients
        scale = Noise.fit(errors, regime, floor).scale
        weights = 1 / (4 * scale**2 + errors**2)
    return coefficients


def load_curves(load: np.ndarray) -> np.ndarray:
    knots = load_knots(load, int(np.clip(len(load) // 150, 2, 8)))
    return Basis.over(load, knots).sums(np.arange(len(load)))


def jump_scores(jumps: np.ndarray, noise: Noise, step: float) -> np.ndarray:
    """Log-likelihoods of off-off, off-on, on-off and on-on between neighbouring rows."""
    stay = noise.log_density(jumps)
    switching = noise.at(np.arange(len(jumps)), step)
    up, down = switching.log_density(jumps - step), switching.log_density(jumps + step)
    return np.array([stay, up, down, stay])


def likeliest_states(scores: np.ndarray, switch_cost: float) -> np.ndarray:
    """Viterbi's path, with one more row than `scores` has columns."""
    stay_off, switch_on, switch_off, stay_on = scores
    # Most rows cannot hold a switching, and the stretches between the others are summed at once.
    gain = np.maximum(switch_on, switch_off) - np.minimum(stay_off, stay_on)
    rows = np.flatnonzero(gain > -4.0)
    lead = np.concatenate([[0.0], np.cumsum(stay_on - stay_off)])
    between = lead[np.append(rows, len(gain))] - lead[np.insert(rows + 1, 0, 0)]
    relative = (scores[1:, rows] - stay_off[rows]) - [[switch_cost], [switch_cost], [0.0]]

    on_lead, origins = float(between[0]), []
    for (to_on, to_off, held), after in zip(relative.T.tolist(), between[1:].tolist(), strict=True):
        from_on = (on_lead + to_off > 0, on_lead + held > to_on)
        on_lead = max(on_lead + held, to_on) - max(on_lead + to_off, 0.0) + after
        origins.append(from_on)
    states = [bool(on_lead > 0)]
    for from_on in reversed(origins):
        states.append(from_on[states[-1]])
    lengths = np.diff(rows + 1, prepend=0, append=len(gain) + 1)
    return np.repeat(np.array(states[::-1], dtype=float), lengths)


def allow_split_steps(scores: np.ndarray, jumps: np.ndarray, noise: Noise, size: float) -> None:
    """A switching inside an interval is shared by two rows. The larger share takes it."""
    first, second = jumps[:-1], jumps[1:]
    rows = np.flatnonzero((first * second > 0) & (np.abs(first + second) > size / 2))
    total = first[rows] + second[rows]
    is_first = np.abs(first[rows]) >= np.abs(second[rows])
    larger, smaller = rows + ~is_first, rows + is_first
    together = noise.at(larger, size, rows_summed=2).log_density(np.abs(total) - size)
    score = together - np.log(2 * size) - noise.at(smaller).log_density(jumps[smaller])
    np.maximum.at(scores, (np.where(total > 0, 1, 2), larger), score)
