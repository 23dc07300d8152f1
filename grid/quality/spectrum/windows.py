"""Cutting a record into whole cycles, a block at a time, with no gap between windows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from grid.quality.spectrum.frequency import (
    FEWEST_CYCLES,
    Timebase,
    measure_periods,
    run_step_s,
    unbroken_runs,
)

# Samples that the transform reads beyond each edge of a window.
MARGIN = 7
# IEC 61000-4-7 lets a window's length be this far off.
_SYNC_TOLERANCE = 3e-4
_FEWEST_SAMPLES_A_CYCLE = 4
_TAPS = np.arange(-15, 17)

# Times in seconds, and float32 samples with one channel to a row.
Block = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Stretch:
    """Consecutive samples. Positions count samples, and sample n lasts from n to n + 1."""

    times_s: np.ndarray
    samples: np.ndarray
    # The position of every half cycle's edge.
    half_edges: np.ndarray
    cycles: int
    # For each window: whether its length follows a measured frequency.
    is_synchronised: np.ndarray
    period: float
    # Whether it carries on from the previous block's last stretch.
    is_continuation: bool

    @property
    def edges(self) -> np.ndarray:
        return self.half_edges[:: 2 * self.cycles]

    def time_at(self, positions: np.ndarray) -> np.ndarray:
        before = np.clip(positions.astype(int), 0, len(self.times_s) - 2)
        steps = self.times_s[before + 1] - self.times_s[before]
        return self.times_s[before] + (positions - before) * steps

    def padded(self) -> np.ndarray:
        """With a margin at each end, taken from one cycle further in."""
        count = self.samples.shape[1]
        after = count + np.arange(MARGIN + 2) - self.period
        before = self._between(np.arange(-MARGIN, 0) + self.period)
        return np.concatenate([before, self.samples, self._between(after)], axis=1)

    def _between(self, positions: np.ndarray) -> np.ndarray:
        """Band-limited interpolation at positions that lie whole samples apart."""
        whole = np.floor(positions[0])
        distance = _TAPS - (positions[0] - whole)
        weights = np.sinc(distance) * np.cos(np.pi * distance / len(_TAPS)) ** 4
        at = int(whole) + np.arange(len(positions))[:, None] + _TAPS
        return self.samples.take(at, axis=1, mode="clip") @ weights.astype(np.float32)


def cut_blocks(
    blocks: Iterable[Block], timebase: Timebase, reference_rows: Sequence[int]
) -> Iterator[list[Stretch]]:
    """The stretches of each block. What is left of its last one is carried into the next."""
    carried: Block | None = None
    first_edge = 0.0
    for (times_s, samples), is_last in _marking_last(blocks):
        if carried is not None:
            times_s = np.concatenate([carried[0], times_s])
            samples = np.concatenate([carried[1], samples], axis=1)
        stretches = []
        for run in unbroken_runs(times_s, timebase.step_s):
            is_open = not is_last and run.stop == len(times_s)
            first_edge = first_edge if run.start == 0 else 0.0
            block = (times_s[run], samples[:, run])
            stretch = _cut(block, timebase, reference_rows, first_edge, is_open=is_open)
            if stretch is not None:
                stretches.append(stretch)
            if is_open:
                next_edge = first_edge if stretch is None else float(stretch.half_edges[-1])
                keep = max(int(next_edge) - MARGIN, 0)
                carried, first_edge = (block[0][keep:], block[1][:, keep:]), next_edge - keep
        yield stretches


def _marking_last(blocks: Iterable[Block]) -> Iterator[tuple[Block, bool]]:
    remaining = iter(blocks)
    block = next(remaining, None)
    while block is not None:
        following = next(remaining, None)
        yield block, following is None
        block = following


def _cut(
    block: Block, timebase: Timebase, rows: Sequence[int], first_edge: float, *, is_open: bool
) -> Stretch | None:
    times_s, samples = block
    count, cycles = len(times_s), timebase.window_cycles
    rate_ratio = run_step_s(times_s) / timebase.step_s or 1.0
    expected = timebase.period / rate_ratio if abs(rate_ratio - 1) > 0.02 else timebase.period
    fewest_cycles = 1.3 * cycles if is_open else FEWEST_CYCLES
    if expected < _FEWEST_SAMPLES_A_CYCLE or count - first_edge < fewest_cycles * expected:
        return None
    length, measured = measure_periods(samples[rows, int(first_edge) :], expected, cycles)
    periods = _filled(measured, expected)
    # The last frame's period serves to the end of the samples.
    end = count - MARGIN - 1 if is_open else count + min(_SYNC_TOLERANCE * length, 1)
    knots = np.append(first_edge + length * np.arange(len(periods)), end)
    elapsed = np.append(0, np.cumsum(np.diff(knots) / periods))
    if not first_edge and not is_open:
        cycles = max(min(cycles, int(elapsed[-1])), 1)
    halves = int(elapsed[-1] / cycles) * 2 * cycles if is_open else int(2 * elapsed[-1])
    half_edges = np.interp(np.arange(halves + 1) / 2, elapsed, knots)
    frames = np.searchsorted(knots, half_edges[cycles :: 2 * cycles][: halves // (2 * cycles)]) - 1
    is_synchronised = ~np.isnan(measured[frames])
    return Stretch(
        times_s, samples, half_edges, cycles, is_synchronised, periods.mean(), first_edge > 0
    )


def _filled(periods: np.ndarray, fallback: float) -> np.ndarray:
    """Through an interruption, the windows keep the length they had on either side."""
    known = np.flatnonzero(~np.isnan(periods))
    if not len(known):
        return np.full(len(periods), fallback)
    return np.interp(np.arange(len(periods)), known, periods[known])
