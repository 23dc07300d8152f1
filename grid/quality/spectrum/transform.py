"""The Fourier transform of windows whose length is no whole number of samples.

Resampling to a whole number dulls the high orders. Instead, a chirp-z transform puts the bins
exactly where they belong. Each edge of the rectangular window is rounded over a few samples, which
lets it fall between two of them without leakage; neighbouring windows still add up to one.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.special import ndtr

from grid.quality.spectrum.windows import MARGIN

_EDGE_SIGMA = 1.5


def transform(
    padded: np.ndarray, starts: np.ndarray, lengths: np.ndarray, bin_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """RMS phasors by window, channel and bin; and the mean product of each pair of channels."""
    size = int(lengths.max()) + 2 * MARGIN + 1
    firsts = starts.astype(int) - MARGIN
    offsets = starts - firsts
    frames = _frames(padded, firsts, size)
    weighted = frames * _weights(offsets, lengths, size)[:, None]
    products = weighted @ frames.transpose(0, 2, 1)

    chirp = _phasors(-0.5 * np.arange(max(size, bin_count)) ** 2 / lengths[:, None])
    fft_size = fft.next_fast_len(size + bin_count - 1, real=True)
    kernel = np.zeros((len(starts), fft_size), np.complex64)
    kernel[:, :bin_count] = chirp[:, :bin_count].conj()
    kernel[:, 1 - size :] = chirp[:, size - 1 : 0 : -1].conj()
    work = np.zeros((*frames.shape[:2], fft_size), np.complex64)
    np.multiply(weighted, chirp[:, None, :size], out=work[..., :size])
    work = fft.fft(work, overwrite_x=True)
    work *= fft.fft(kernel, overwrite_x=True)[:, None]
    work = fft.ifft(work, overwrite_x=True)

    to_window_start = _phasors(np.arange(bin_count) * (offsets / lengths)[:, None])
    scale = chirp[:, :bin_count] * to_window_start * np.float32(np.sqrt(2))
    scale[:, 0] = 1
    return work[..., :bin_count] * scale[:, None], products.astype(np.float64)


def _frames(padded: np.ndarray, firsts: np.ndarray, size: int) -> np.ndarray:
    span = padded[:, firsts[0] : firsts[-1] + size]
    if (lacking := firsts[-1] + size - padded.shape[1]) > 0:
        span = np.pad(span, ((0, 0), (0, lacking)))
    return sliding_window_view(span, size, axis=1).transpose(1, 0, 2)[firsts - firsts[0]]


def _weights(offsets: np.ndarray, lengths: np.ndarray, size: int) -> np.ndarray:
    weights = np.ones((len(offsets), size), np.float32)
    head = np.arange(2 * MARGIN + 1)
    tail = np.arange(max(int(lengths.min()) - 1, 0), size)
    weights[:, head] = ndtr((head + 0.5 - offsets[:, None]) / _EDGE_SIGMA)
    weights[:, tail] -= ndtr((tail + 0.5 - (offsets + lengths)[:, None]) / _EDGE_SIGMA)
    return weights / lengths[:, None].astype(np.float32)


def _phasors(turns: np.ndarray) -> np.ndarray:
    """Whole turns go first, in double precision, so that single precision is enough after."""
    angle = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1).view(np.complex64)[..., 0]
