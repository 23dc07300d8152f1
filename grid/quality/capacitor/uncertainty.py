"""Intervals for a weighted sum of samples that depend on one another in time."""

import numpy as np

_BLOCKS = 40


def t_quantile(degrees_of_freedom: float) -> float:
    """The factor from a standard error to half of a 95 % interval.

    >>> round(t_quantile(10), 2)
    2.23
    """
    from scipy.special import stdtrit

    return float(stdtrit(max(degrees_of_freedom, 1.0), 0.975))


def half_width(weights: np.ndarray, residuals: np.ndarray) -> float:
    """Half the 95 % interval of Σ weights·noise: the wider of two that fail in different ways."""
    return max(_by_shifting(weights, residuals), _by_blocks(weights, residuals))


def _by_shifting(weights: np.ndarray, residuals: np.ndarray) -> float:
    """From the effects found when the switching is slid along the residuals, to every offset.

    It holds for noise with any memory and for a single switching, but takes the noise to be
    equally strong throughout.
    """
    rows = len(weights)
    gain = np.abs(np.fft.fft(weights)) ** 2
    power = np.abs(np.fft.fft(residuals)) ** 2 / rows
    # Offsets that resemble one another count once. The fit itself has used up one of them.
    offsets = gain.sum() ** 2 / (gain**2).sum()
    freedom = max(offsets - 1, 1.0)
    return t_quantile(freedom) * float(np.sqrt(gain @ power / rows * offsets / freedom))


def _by_blocks(weights: np.ndarray, residuals: np.ndarray) -> float:
    """From the scatter between stretches of time that each carry an equal share of the weight.

    It holds where noise is strongest just when the bank switches, but needs several switchings.
    """
    share = np.cumsum(weights**2) / np.sum(weights**2)
    block = np.minimum(share * _BLOCKS, _BLOCKS - 1).astype(int)
    variance = np.sum(np.bincount(block, weights * residuals) ** 2)
    blocks = max(1 / np.sum(np.bincount(block, np.diff(share, prepend=0)) ** 2), 4)
    return t_quantile(blocks - 1) * float(np.sqrt(variance * blocks / (blocks - 1)))


def median_interval(samples: np.ndarray, usual_spread: float) -> tuple[float, float, float]:
    """The median of independent samples, and the ends of its 95 % interval.

    Ranks give the interval. Under six samples they cannot, and a known spread stands in.

    >>> median_interval(np.arange(1.0, 11), 0)
    (5.5, 2.0, 9.0)
    """
    from scipy.special import bdtr

    ordered = np.sort(samples[np.isfinite(samples)])
    count = len(ordered)
    if count == 0:
        return float("nan"), float("nan"), float("nan")
    median = float(np.median(ordered))
    if count < 6:
        margin = float(1.96 * 1.25 * np.fmax(usual_spread, ordered.std()) / np.sqrt(count))
        return median, median - margin, median + margin
    rank = int(np.sum(bdtr(np.arange(count // 2), count, 0.5) <= 0.025)) - 1
    return median, float(ordered[rank]), float(ordered[-1 - rank])
