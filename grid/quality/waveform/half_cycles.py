"""The RMS of one cycle, renewed every half cycle: the signal in which dips are found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grid.quality.spectrum.windows import Stretch


@dataclass(frozen=True)
class CycleRms:
    # The middle of each cycle.
    times_s: np.ndarray
    # By cycle and watched voltage. A row of NaN marks a gap in the record.
    rms_v: np.ndarray


def half_cycle_squares(stretch: Stretch, watched: np.ndarray) -> np.ndarray:
    """Rows of a half cycle's end, then the mean square of each watched mix of the channels."""
    used = np.flatnonzero(watched.any(axis=0))
    squares = np.square(watched[:, used] @ stretch.samples[used])
    whole = np.minimum(stretch.half_edges.astype(int), squares.shape[1] - 1)
    # Each edge splits one sample between the half cycles on either side of it.
    split = squares[:, whole] * (stretch.half_edges - whole)
    sums = np.add.reduceat(squares, whole, axis=1)[:, :-1] + np.diff(split, axis=1)
    rows = np.column_stack(
        [stretch.time_at(stretch.half_edges[1:]), (sums / np.diff(stretch.half_edges)).T]
    )
    return rows if stretch.is_continuation else np.vstack([np.full(rows.shape[1], np.nan), rows])


def cycle_rms(half_cycles: Sequence[np.ndarray]) -> CycleRms:
    rows = np.concatenate(half_cycles)
    is_timed = ~np.isnan(rows[:-1, 0])
    rms_v = np.sqrt(np.abs(rows[:-1, 1:] + rows[1:, 1:]) / 2)
    return CycleRms(rows[:-1, 0][is_timed], rms_v[is_timed].astype(np.float32))
