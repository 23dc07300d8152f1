"""The fundamental frequency: of a record as a whole, and from one window to the next."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from grid.errors import GridLensError

MAINS_RANGE_HZ = (42.5, 69.0)
FEWEST_CYCLES = 1.5
_TRACKING_RANGE = 0.16
_PROBE_S = 2.0
# A step this many times the usual one has lost a sample.
_GAP = 1.75


class NoFundamentalError(GridLensError):
    """The record can be drawn, but has no spectrum."""


@dataclass(frozen=True)
class Timebase:
    step_s: float
    frequency_hz: float

    @property
    def period(self) -> float:
        """Samples in a cycle."""
        return 1 / (self.step_s * self.frequency_hz)

    @property
    def nominal_hz(self) -> int | None:
        """50 or 60, or None for a signal that is not mains."""
        if not MAINS_RANGE_HZ[0] <= self.frequency_hz <= MAINS_RANGE_HZ[1]:
            return None
        return 50 if self.frequency_hz < 55 else 60

    @property
    def window_cycles(self) -> int:
        return 12 if self.nominal_hz == 60 else 10


def sample_step_s(times_s: np.ndarray) -> float:
    """The mean step, gaps left out. One step alone would carry the stamps' rounding."""
    steps = np.diff(times_s)
    usual = np.median(steps) if len(steps) else 0.0
    if usual <= 0:
        raise NoFundamentalError("The time stamps give no sample rate. Import with a stated rate.")
    return float(steps[(steps > 0.4 * usual) & (steps < 2.1 * usual)].mean())


def unbroken_runs(times_s: np.ndarray, step_s: float) -> list[slice]:
    """The stretches with no sample lost: one for each burst, and for each change of rate."""
    steps = np.diff(times_s)
    odd = np.flatnonzero((steps > _GAP * step_s) | (steps < step_s / _GAP))
    beside = np.array([steps.take(odd + side, mode="clip") for side in (-1, 0, 1)])
    breaks = odd[beside.max(axis=0, initial=0) > _GAP * beside.min(axis=0, initial=np.inf)] + 1
    bounds = [0, *breaks.tolist(), len(times_s)]
    return [slice(bounds[at], bounds[at + 1]) for at in range(len(bounds) - 1)]


def run_step_s(times_s: np.ndarray) -> float:
    return float(times_s[-1] - times_s[0]) / max(len(times_s) - 1, 1)


def find_timebase(
    times_s: np.ndarray, reference: np.ndarray, nominal_hz: int | None = None
) -> Timebase:
    """From the strongest stretch of the reference channels, which are one to a row."""
    step_s = sample_step_s(times_s)
    runs = unbroken_runs(times_s, step_s)
    usual = [run for run in runs if abs(run_step_s(times_s[run]) / step_s - 1) < 0.05]
    probe = _strongest_stretch(np.nan_to_num(reference), usual or runs, step_s)
    period = 1 / (_strongest_hz(probe, step_s, nominal_hz) * step_s)
    for _ in range(4):
        periods = measure_periods(probe, period, cycles=10)[1]
        if np.isnan(periods).all() or probe.shape[1] < FEWEST_CYCLES * period:
            raise NoFundamentalError(
                f"No steady frequency was found in {probe.shape[1]:,} consecutive samples "
                f"({probe.shape[1] * step_s:.3g} s). A spectrum needs about two whole cycles "
                "of an alternating signal: record for longer."
            )
        period = float(np.nanmedian(periods))
    return Timebase(step_s, 1 / (period * step_s))


def measure_periods(reference: np.ndarray, period: float, cycles: int) -> tuple[int, np.ndarray]:
    """The length of a frame, and the period in each: NaN where there is nothing to follow.

    A tone's transforms under a window and under that window's slope differ by exactly its
    distance from the frequency tried, so no search is needed.
    """
    count = reference.shape[1]
    cycles = min(cycles, int(count / period + 0.05))
    length = min(count, round(cycles * period)) if cycles >= 2 else count
    frames = reference[:, : count // length * length].reshape(len(reference), -1, length)
    frames = frames - frames.mean(axis=2, keepdims=True)
    products = np.nan_to_num(frames @ _kernels(length, period, 4 if cycles >= 4 else 2))
    tone, slope = np.moveaxis(products.astype(np.float64).view(np.complex128), 2, 0)
    tone_power = (np.abs(tone) ** 2).sum(axis=0)
    power = np.nansum(np.einsum("cfn,cfn->cf", frames, frames), axis=0) / length
    with np.errstate(divide="ignore", invalid="ignore"):
        offset = -(slope * tone.conj()).imag.sum(axis=0) / tone_power * period / (2 * np.pi)
    is_followed = (2 * tone_power > 0.1 * power) & (np.abs(offset) < _TRACKING_RANGE)
    return length, period / np.where(is_followed, 1 + offset, np.nan)


@lru_cache(maxsize=4)
def _kernels(length: int, period: float, exponent: int) -> np.ndarray:
    """A sine-power window and its slope, on a carrier, as four real columns."""
    angle = np.pi * (np.arange(length) + 0.5) / length
    window = np.sin(angle) ** exponent
    slope = exponent * np.sin(angle) ** (exponent - 1) * np.cos(angle) * np.pi / length
    carrier = np.exp(-2j * np.pi * np.arange(length) / period) / window.sum()
    return np.column_stack([window * carrier, slope * carrier]).view(np.float64).astype(np.float32)


def _strongest_stretch(reference: np.ndarray, runs: list[slice], step_s: float) -> np.ndarray:
    length = min(max(run.stop - run.start for run in runs), max(int(_PROBE_S / step_s), 16))
    length = max(int(0.98 * length), min(length, 64))
    starts = [at for run in runs for at in range(run.start, run.stop - length + 1, length)]
    start = max(starts[:: len(starts) // 40 + 1], key=lambda at: _power(reference, at, length))
    stop = next(run.stop for run in runs if run.stop > start)
    return reference[:, start : min(stop, start + int(1.1 * length))]


def _power(reference: np.ndarray, start: int, length: int) -> float:
    return float(reference[:, start : start + length].var(axis=1).sum())


def _strongest_hz(probe: np.ndarray, step_s: float, nominal_hz: int | None) -> float:
    count = probe.shape[1]
    centred = (probe - probe.mean(axis=1, keepdims=True)) * np.hanning(count + 2)[1:-1]
    size = 1 << (4 * count).bit_length()
    power = (np.abs(np.fft.rfft(centred, size)) ** 2).sum(axis=0)[1:]
    hz = np.fft.rfftfreq(size, step_s)[1:]
    low, high = (0.85 * nominal_hz, 1.15 * nominal_hz) if nominal_hz else MAINS_RANGE_HZ
    mains = np.where((hz >= low) & (hz <= high), power, 0)
    strongest = power.argmax()
    # In a neutral or a rectifier's current, a harmonic can be stronger than the fundamental.
    is_harmonic = hz[strongest] > 1.8 * hz[mains.argmax()] and mains.max() > 0.1 * power.max()
    return float(hz[mains.argmax() if (nominal_hz and mains.any()) or is_harmonic else strongest])
