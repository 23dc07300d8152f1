"""The worst percentile of any sliding week, or day, with enough valid values."""

from dataclasses import dataclass

import numpy as np

LEAST_VALID_SHARE = 0.95


@dataclass(frozen=True)
class WorstSpan:
    value: float
    # Its place in the series.
    first: int
    stop: int


def worst_span(
    values: np.ndarray, is_covered: np.ndarray, length: int, share: float
) -> WorstSpan | None:
    """The level that `share` of a span's values stay within, in the span where it is highest.

    The series has one slot for each interval, NaN where there is no valid value. A span counts
    if 95 % of its slots are covered. The level is found by bisection on counts, which is exact
    and needs no sorting of each span.

    >>> values = np.array([1, 1, 1, 5, 6, 1, 1, 1.0])
    >>> worst_span(values, values > 0, 4, 0.75)
    WorstSpan(value=5.0, first=3, stop=7)
    """
    width = min(length, len(values))
    counts = _sliding_sums(~np.isnan(values), width)
    is_eligible = (_sliding_sums(is_covered, width) >= LEAST_VALID_SHARE * length) & (counts > 0)
    if not is_eligible.any():
        return None
    allowed = np.where(is_eligible, np.floor((1 - share) * counts + 1e-9), width).astype(np.int32)
    levels = np.unique(values[~np.isnan(values)])
    low, high = 0, len(levels) - 1
    while low < high:
        middle = (low + high) // 2
        if (_sliding_sums(values > levels[middle], width) > allowed).any():
            low = middle + 1
        else:
            high = middle
    last = np.flatnonzero(_sliding_sums(values >= levels[low], width) > allowed)[-1]
    return WorstSpan(float(levels[low]), int(last), int(last) + width)


def _sliding_sums(is_counted: np.ndarray, width: int) -> np.ndarray:
    running = np.zeros(len(is_counted) + 1, np.int32)
    np.cumsum(is_counted, out=running[1:])
    return running[width:] - running[:-width]
