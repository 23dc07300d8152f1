"""The extremes of every few hundred samples: enough to draw an hour without hiding a spike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from grid.quality.spectrum.frequency import unbroken_runs
from grid.quality.spectrum.windows import Block
from grid.quality.waveform.recording import Recording

_BUCKET_ROWS = 256
# A range of fewer buckets than a screen has pixels is drawn from the samples themselves.
_FEWEST_BUCKETS = 1_500


@dataclass(frozen=True)
class Envelope:
    """By bucket. No bucket spans a gap."""

    sizes: np.ndarray
    # Of its first and last sample.
    times_s: np.ndarray
    # By channel: its lowest and highest sample.
    extremes: np.ndarray

    @classmethod
    def of(cls, block: Block, step_s: float) -> Self:
        times_s, samples = block
        runs = unbroken_runs(times_s, step_s)
        if len(runs) > len(times_s) / 16:
            runs = [slice(0, len(times_s))]
        firsts = np.concatenate([np.arange(run.start, run.stop, _BUCKET_ROWS) for run in runs])
        sizes = np.diff(firsts, append=len(times_s))
        extremes = [ufunc.reduceat(samples, firsts, axis=1) for ufunc in (np.fmin, np.fmax)]
        ends_s = np.column_stack([times_s[firsts], times_s[firsts + sizes - 1]])
        return cls(sizes, ends_s, np.stack(extremes).transpose(2, 1, 0))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.times_s for part in parts]),
            np.concatenate([part.extremes for part in parts]),
        )

    @property
    def span_s(self) -> tuple[float, float]:
        return float(self.times_s[0, 0]), float(self.times_s[-1, 1])

    def rows_between(self, start_s: float, end_s: float) -> tuple[int, int]:
        buckets = self._buckets(start_s, end_s)
        return int(self.sizes[: buckets.start].sum()), int(self.sizes[: buckets.stop].sum())

    def samples(self, recording: Recording, start_s: float, end_s: float) -> Block:
        times_s, samples = recording.rows(*self.rows_between(start_s, end_s))
        first, stop = np.searchsorted(times_s, [start_s, end_s])
        kept = slice(max(first - 1, 0), stop + 1)
        return times_s[kept], samples[:, kept]

    def outline(self, recording: Recording, start_s: float, end_s: float) -> Block:
        """Points that hold every extreme in the range."""
        buckets = self._buckets(start_s, end_s)
        if buckets.stop - buckets.start < _FEWEST_BUCKETS:
            return self.samples(recording, start_s, end_s)
        extremes = self.extremes[buckets].transpose(1, 0, 2)
        starts_s, middles_s = self.times_s[buckets, 0], self.times_s[buckets].mean(axis=1)
        return np.column_stack([starts_s, middles_s]).ravel(), extremes.reshape(len(extremes), -1)

    def _buckets(self, start_s: float, end_s: float) -> slice:
        first = min(int(np.searchsorted(self.times_s[:, 1], start_s)), len(self.sizes) - 1)
        return slice(
            first, max(int(np.searchsorted(self.times_s[:, 0], end_s, "right")), first + 1)
        )
