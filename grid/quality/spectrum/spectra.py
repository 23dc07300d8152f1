"""The spectrum of every window of a record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from grid.quality.spectrum import bands
from grid.quality.spectrum.frequency import NoFundamentalError, find_timebase
from grid.quality.spectrum.transform import transform
from grid.quality.spectrum.windows import MARGIN, Stretch, cut_blocks

# Small enough for a batch's transforms to stay in the processor's cache.
_BATCH_SAMPLES = 300_000

# From frequencies in Hz, the complex factor that corrects each channel (a row) at each of them.
Correction = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Spectra:
    """Arrays by window, then channel, then order (0 to 50) or second channel. Values are RMS."""

    start_s: np.ndarray
    duration_s: np.ndarray
    cycles: np.ndarray
    # NaN where there was no signal to measure it on.
    frequency_hz: np.ndarray
    subgroups: np.ndarray
    groups: np.ndarray
    interharmonics: np.ndarray
    # The fundamental, complex, as a cosine at the window's start.
    phasors: np.ndarray
    # mean(a · b): the squared RMS on the diagonal, and active power off it.
    products: np.ndarray
    # Σ A_h · B_h · sin θ_h over the orders: Budeanu's reactive power.
    quadratures: np.ndarray
    uncorrected_phasors: np.ndarray
    uncorrected_products: np.ndarray

    @property
    def rms(self) -> np.ndarray:
        return np.sqrt(np.abs(np.diagonal(self.products, axis1=1, axis2=2)))

    @property
    def thd_pct(self) -> np.ndarray:
        harmonics = bands.root_sum_square(self.subgroups[..., 2:])
        return 100 * bands.ratio(harmonics, self.subgroups[..., 1])

    def take(self, windows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[windows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """In order of time, without the scraps that lost samples leave between full windows."""
        if not parts:
            raise NoFundamentalError("The record holds no two whole cycles. Record for longer.")
        whole = cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))
        kept = np.flatnonzero(whole.cycles >= np.median(whole.cycles) - 1)
        return whole.take(kept[np.argsort(whole.start_s[kept], kind="stable")])


def window_spectra(
    times_s: np.ndarray, samples: np.ndarray, reference_rows: Sequence[int] = (0,)
) -> Spectra:
    """Spectra of samples held in memory, one channel to a row, continuous or in bursts.

    The windows follow the frequency of the reference rows, which should be voltages.

    >>> times_s = np.arange(3200) / 6400
    >>> angle = 2 * np.pi * 49.7 * times_s
    >>> spectra = window_spectra(times_s, np.array([np.sin(angle) + 0.02 * np.sin(35 * angle)]))
    >>> print(f"{spectra.frequency_hz[0]:.3f} Hz, THD {spectra.thd_pct[0, 0]:.3f} %")
    49.700 Hz, THD 2.000 %
    """
    samples, rows = np.ascontiguousarray(samples, dtype=np.float32), list(reference_rows)
    timebase = find_timebase(times_s, samples[rows])
    (stretches,) = cut_blocks([(times_s, samples)], timebase, rows)
    return Spectra.join(list(stretch_spectra(stretches)))


def stretch_spectra(
    stretches: Sequence[Stretch], correction: Correction | None = None
) -> Iterator[Spectra]:
    """In batches that run across bursts, since one burst is too little work for a call."""
    for cycles in {stretch.cycles for stretch in stretches if len(stretch.edges) > 1}:
        alike = [s for s in stretches if s.cycles == cycles and len(s.edges) > 1]
        pieces = [stretch.padded() for stretch in alike]
        origins = MARGIN + np.cumsum([0, *(piece.shape[1] for piece in pieces[:-1])])
        padded = np.concatenate(pieces, axis=1) if len(pieces) > 1 else pieces[0]
        starts = np.concatenate([s.edges[:-1] + at for s, at in zip(alike, origins, strict=True)])
        lengths = np.concatenate([np.diff(stretch.edges) for stretch in alike])
        edges_s = [stretch.time_at(stretch.edges) for stretch in alike]
        start_s = np.concatenate([edges[:-1] for edges in edges_s])
        duration_s = np.concatenate([np.diff(edges) for edges in edges_s])
        is_synchronised = np.concatenate([stretch.is_synchronised for stretch in alike])
        frequency_hz = np.where(is_synchronised, cycles / duration_s, np.nan)
        count = max(int(_BATCH_SAMPLES / lengths[0] / len(padded)), 1)
        for batch in (slice(at, at + count) for at in range(0, len(starts), count)):
            transformed = transform(padded, starts[batch], lengths[batch], bands.bin_count(cycles))
            timing = (start_s[batch], duration_s[batch], frequency_hz[batch])
            yield _summarise(*transformed, lengths[batch], cycles, timing, correction)


def _summarise(
    bins: np.ndarray,
    products: np.ndarray,
    lengths: np.ndarray,
    cycles: int,
    timing: tuple[np.ndarray, np.ndarray, np.ndarray],
    correction: Correction | None,
) -> Spectra:
    start_s, duration_s, frequency_hz = timing
    numbers = np.arange(bins.shape[-1])
    # Bins past the Nyquist frequency only mirror those below it.
    bins *= (numbers < lengths[:, None] / 2)[:, None]
    uncorrected = (bins[..., cycles].astype(np.complex128), products)
    if correction is not None:
        corrected = bins * correction(numbers / duration_s.mean()).astype(np.complex64)
        products = products + (_cross(corrected) - _cross(bins)).real
        bins = corrected
    subgroups, groups, interharmonics = bands.gather(bins, cycles, lengths)
    return Spectra(
        start_s,
        duration_s,
        np.full(len(bins), cycles),
        frequency_hz,
        subgroups,
        groups,
        interharmonics,
        bins[..., cycles].astype(np.complex128),
        products,
        _cross(bins[..., cycles::cycles]).imag,
        *uncorrected,
    )


def _cross(bins: np.ndarray) -> np.ndarray:
    bins = bins.astype(np.complex128)
    return bins @ bins.conj().transpose(0, 2, 1)
