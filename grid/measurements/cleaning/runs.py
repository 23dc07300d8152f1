"""Runs of equal values in an array."""

import numpy as np


def equal_runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row and the length of each run.

    >>> [part.tolist() for part in equal_runs(np.array([7, 7, 3, 7]))]
    [[0, 2, 3], [2, 1, 1]]
    """
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])
    return starts, np.diff(starts, append=len(values))


def true_runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each run of True, and the row after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def rows_of(starts: np.ndarray, stops: np.ndarray, length: int) -> np.ndarray:
    """The mask that is True within the given spans, which may overlap."""
    edges = np.bincount(starts, minlength=length + 1) - np.bincount(stops, minlength=length + 1)
    return np.cumsum(edges[:length]) > 0
