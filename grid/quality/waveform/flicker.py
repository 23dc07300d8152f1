"""The flickermeter of IEC 61000-4-15, fed a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy import signal

from grid.quality.spectrum.frequency import Timebase, run_step_s, unbroken_runs
from grid.quality.survey.survey import SHORT_S

_WEIGHTING_RATE_HZ = 1_600
# The sensation is smoothed over 300 ms, so every 25th value is plenty to classify.
_CLASSIFIED_EVERY = 25
_SETTLING_S, _LEVEL_S, _SMOOTHING_S = 5.0, 27.3, 0.3
_LEAST_COVERAGE = 0.98
# The weight of each smoothed level, and the shares of the time (%) that it is the mean of.
_LEVELS = (
    (0.0314, (0.1,)),
    (0.0525, (0.7, 1, 1.5)),
    (0.0657, (2.2, 3, 4)),
    (0.28, (6, 8, 10, 13, 17)),
    (0.08, (30, 50, 80)),
)


@dataclass(frozen=True)
class Lamp:
    """The lamp-and-eye filter, and the swing at 8.8 Hz that is just perceptible."""

    damping_hz: float
    corners_hz: tuple[float, float, float, float]
    threshold_pct: float


_LAMP_230_V = Lamp(4.05981, (9.15494, 2.27979, 1.22535, 21.9), 0.250)
_LAMP_120_V = Lamp(4.167375, (9.077169, 2.939902, 1.394468, 17.31512), 0.321)


@dataclass
class _Filter:
    sections: np.ndarray
    state: np.ndarray | None = None

    def __call__(self, values: np.ndarray, resting: np.ndarray | float = 0.0) -> np.ndarray:
        """`resting` is the input that the filter is taken to have seen for ever before."""
        if self.state is None:
            resting = np.broadcast_to(resting, len(values))[:, None]
            self.state = signal.sosfilt_zi(self.sections)[:, None] * resting
        filtered, self.state = signal.sosfilt(self.sections, values, zi=self.state)
        return filtered


@dataclass
class _Thinner:
    every: int
    skip: int = 0

    def __call__(self, count: int) -> slice:
        kept = slice(self.skip, None, self.every)
        self.skip = (self.skip - count) % self.every
        return kept


class _Chain:
    """From voltage to instantaneous flicker sensation, over one unbroken run."""

    def __init__(self, timebase: Timebase, start_s: float, voltages: np.ndarray) -> None:
        rate_hz = 1 / timebase.step_s
        is_60_hz = timebase.nominal_hz == 60
        cycles = max(min(int(voltages.shape[1] / timebase.period), 500), 1)
        self.square = np.square(voltages[:, : round(cycles * timebase.period)]).mean(axis=1)
        is_230_v = not is_60_hz or 200 < np.sqrt(self.square.mean()) < 250
        self.settled_s = start_s + _SETTLING_S
        self.to_weighting = _Thinner(max(int(rate_hz / _WEIGHTING_RATE_HZ), 1))
        self.to_classifier = _Thinner(_CLASSIFIED_EVERY)
        slow_hz = rate_hz / self.to_weighting.every
        self.demodulator = _Filter(
            signal.butter(6, 42 if is_60_hz else 35, fs=rate_hz, output="sos")
        )
        self.level = _Filter(_lag(_LEVEL_S, slow_hz))
        self.weighting = _Filter(_weighting(_LAMP_230_V if is_230_v else _LAMP_120_V, slow_hz))
        self.smoothing = _Filter(_lag(_SMOOTHING_S, slow_hz))

    def sensation(self, times_s: np.ndarray, voltages: np.ndarray) -> np.ndarray:
        """Rows of a time and each voltage's sensation."""
        kept = self.to_weighting(len(times_s))
        squares = self.demodulator(np.square(voltages, dtype=np.float64), self.square)[:, kept]
        if not squares.size:
            return np.empty((0, 1 + len(voltages)))
        relative = squares / np.maximum(self.level(squares, self.square), 1e-12)
        sensation = self.smoothing(self.weighting(relative, 1.0) ** 2)
        rows = np.vstack([times_s[kept], sensation])[:, self.to_classifier(squares.shape[1])].T
        return rows[rows[:, 0] >= self.settled_s]


def _lag(time_constant_s: float, rate_hz: float) -> np.ndarray:
    return signal.butter(1, 1 / (2 * np.pi * time_constant_s), fs=rate_hz, output="sos")


def _weighting(lamp: Lamp, rate_hz: float) -> np.ndarray:
    """With the 0.05 Hz high-pass, and scaled so that the lamp's threshold peaks at one."""
    first, second, third, fourth = 2 * np.pi * np.array(lamp.corners_hz)
    resonance = np.roots([1, 4 * np.pi * lamp.damping_hz, first**2])
    zeros, poles = [0, 0, -second], [*resonance, -third, -fourth, -2 * np.pi * 0.05]
    gain_at_threshold = abs(signal.freqs_zpk(zeros, poles, 1.0, [2 * np.pi * 8.8])[1][0])
    ripple = 1 / np.hypot(1, 2 * np.pi * 2 * 8.8 * _SMOOTHING_S)
    gain = 100 / lamp.threshold_pct / gain_at_threshold * np.sqrt(2 / (1 + ripple))
    return signal.zpk2sos(*signal.bilinear_zpk(zeros, poles, gain, rate_hz))


@dataclass
class Flickermeter:
    timebase: Timebase
    _chain: _Chain | None = None
    _last_s: float = -np.inf
    _sensation: list[np.ndarray] = field(default_factory=list)

    def feed(self, times_s: np.ndarray, voltages: np.ndarray) -> None:
        """A gap, or a lost sample, starts the filters afresh."""
        for run in unbroken_runs(times_s, self.timebase.step_s):
            run_s, run_v = times_s[run], voltages[:, run]
            if run_s[0] - self._last_s > 1.75 * self.timebase.step_s:
                self._chain = None
            self._last_s = run_s[-1]
            if np.isnan(run_v).any() or abs(run_step_s(run_s) / self.timebase.step_s - 1) > 0.02:
                self._chain = None
            elif self._chain is not None or run_s[-1] - run_s[0] > 1.0:
                self._chain = self._chain or _Chain(self.timebase, run_s[0], run_v)
                self._sensation.append(self._chain.sensation(run_s, run_v))

    def short_term(self, start_s: float) -> list[tuple[float, np.ndarray]]:
        """Each ten minutes' start and Pst: on the clock, or from `start_s` if none fits there."""
        if not self._sensation:
            return []
        rows = np.concatenate(self._sensation)
        return list(_severities(rows, 0.0)) or list(_severities(rows, start_s))


def _severities(rows: np.ndarray, origin_s: float) -> Iterator[tuple[float, np.ndarray]]:
    if len(rows) < 2:
        return
    step_s = np.median(np.diff(rows[:, 0]))
    slots, firsts = np.unique((rows[:, 0] - origin_s) // SHORT_S, return_index=True)
    for slot, interval in zip(slots, np.split(rows[:, 1:], firsts[1:]), strict=True):
        if len(interval) * step_s >= _LEAST_COVERAGE * SHORT_S:
            levels = (
                weight * np.percentile(interval, 100 - np.array(shares), axis=0).mean(axis=0)
                for weight, shares in _LEVELS
            )
            yield origin_s + slot * SHORT_S, np.sqrt(sum(levels))
