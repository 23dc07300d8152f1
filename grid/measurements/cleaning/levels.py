"""The levels that a signal really runs at, whatever its brief excursions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import median_filter

from grid.measurements.cleaning.runs import true_runs

# An excursion of up to this many rows is brief.
BRIEF_ROWS = 4
# What happens this many times is a habit of the signal.
HABIT = 3


def lasting(values: np.ndarray, rows: int = BRIEF_ROWS) -> np.ndarray:
    """The moving median that removes excursions of up to `rows` rows and keeps steps."""
    return median_filter(values, 2 * rows + 1, mode="mirror")


@dataclass(frozen=True)
class Levels:
    # Magnitudes.
    least: float
    most: float
    # It mostly idles, and now and then runs at many times that, as a charger does.
    is_intermittent: bool
    # It keeps to one sign and well clear of zero, as a town's load does.
    is_steady: bool

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        # A held value counts once, so that a logger's "9999" is no level.
        is_new = np.append(True, values[1:] != values[:-1]) | (values == 0)
        lasting_values = lasting(values[is_new])
        sizes = np.abs(lasting_values)
        least, typical, most = np.quantile(sizes, [0.02, 0.5, 0.98])
        starts, _ = true_runs(sizes > 10 * typical)
        is_intermittent = len(starts) >= HABIT
        if is_intermittent:
            most = max(most, np.sort(np.maximum.reduceat(sizes, starts))[-HABIT])
        has_one_sign = abs(np.sign(lasting_values).mean()) > 0.96
        return cls(least, most, is_intermittent, bool(has_one_sign and least > 0.1 * most))
