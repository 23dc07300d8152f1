"""Bins gathered into the subgroups and groups of IEC 61000-4-7."""

from functools import cache

import numpy as np

HIGHEST_ORDER = 50


def bin_count(cycles: int) -> int:
    return HIGHEST_ORDER * cycles + cycles // 2 + 1


def gather(bins: np.ndarray, cycles: int, lengths: np.ndarray) -> np.ndarray:
    """RMS subgroups, groups and centred interharmonic subgroups, by window, channel and order.

    Interharmonic h lies between orders h and h + 1. A band that reaches the Nyquist frequency,
    or that too few cycles leave no bins for, is NaN.
    """
    weights = _weights(cycles)
    power = bins.real**2 + bins.imag**2
    bands = np.sqrt(power.reshape(-1, len(weights)) @ weights).reshape(*bins.shape[:2], -1)
    last_bins = np.where(weights.any(axis=0), len(weights) - 1 - weights[::-1].argmax(0), np.inf)
    is_known = last_bins <= lengths[:, None] / 2 - 0.3 * cycles
    bands = np.where(is_known[:, None], bands, np.nan)
    return np.moveaxis(bands.reshape(*bins.shape[:2], 3, -1), 2, 0)


@cache
def _weights(cycles: int) -> np.ndarray:
    orders = np.arange(HIGHEST_ORDER + 1)
    offset = np.arange(bin_count(cycles))[:, None] - cycles * orders
    # Under three cycles, the bins beside one order belong to the next as well.
    subgroups = np.abs(offset) <= np.where(orders > 0, int(cycles >= 3), 0)
    groups = (np.abs(offset) < cycles / 2) + 0.5 * (np.abs(offset) == cycles / 2)
    between = (offset >= 2) & (offset <= cycles - 2) & (orders < HIGHEST_ORDER)
    return np.hstack([subgroups, groups, between]).astype(np.float32)


def root_sum_square(values: np.ndarray) -> np.ndarray:
    """Over the last axis, of the values that are known; NaN if none is.

    >>> root_sum_square(np.array([[3, 4, np.nan], [np.nan] * 3])).tolist()
    [5.0, nan]
    """
    total = np.sqrt(np.fmax(np.square(values), 0).sum(axis=-1))
    return np.where(np.isnan(values).all(axis=-1), np.nan, total)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN, and no warning, where the whole is zero."""
    return part / np.where(whole == 0, np.nan, whole)
