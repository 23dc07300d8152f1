"""A table of quantities by time, and its aggregation as IEC 61000-4-30 prescribes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from grid.quality.spectrum.bands import ratio
from grid.quality.survey.clock import Clock
from grid.quality.survey.measures import DISTORTIONS, LINES, MEASURES, PHASES, Key, unit_of

VERY_SHORT_S, SHORT_S, LONG_S = 3.0, 600.0, 7_200.0
DAY_S, WEEK_S = 86_400.0, 604_800.0
_EXPONENTS = {"mean": 1, "rms": 2, "cubic": 3}
# Of the largest phase. Below it, a fundamental is the recorder's own offset and noise.
_LEAST_FUNDAMENTAL = 0.005

Values = dict[Key, np.ndarray]


@dataclass(frozen=True)
class Survey:
    """Each array has a row for each time, and is NaN where its quantity is not known."""

    clock: Clock
    # When each row's interval starts, and how long it usually lasts.
    times_s: np.ndarray
    step_s: float
    values: Mapping[Key, np.ndarray]
    # Rows that an analyser flagged, or that a dip, swell or interruption touched.
    flagged: np.ndarray
    # Measures that a log gives without a unit.
    unitless: frozenset[str] = frozenset()

    @property
    def span_s(self) -> tuple[float, float]:
        return float(self.times_s[0]), float(self.times_s[-1] + self.step_s)

    def places(self, measure: str, wave: str = "") -> dict[str, np.ndarray]:
        """The measure wherever it was taken, by phase."""
        return {key.where: one for key, one in self.values.items() if key[:2] == (measure, wave)}

    def phases(
        self, measure: str, wave: str, *, lines_first: bool = False
    ) -> dict[str, np.ndarray]:
        """One set of three phases, or whatever stands in for them. Never the neutral."""
        places = self.places(measure, wave)
        for names in (LINES, PHASES) if lines_first else (PHASES, LINES):
            if chosen := {name: places[name] for name in names if name in places}:
                return chosen
        return {where: values for where, values in places.items() if where != "N"}

    def unit(self, measure: str, wave: str) -> str:
        return "file's unit" if measure in self.unitless else unit_of(measure, wave)

    def only(self, *measures: str, wave: str | None = None) -> Self:
        """With these measures and their weights alone, which is quicker to aggregate."""
        kept = {*measures, *(MEASURES[measure].share_of for measure in measures)}
        keys = (key for key in self.values if key.measure in kept and wave in (None, key.wave))
        return replace(self, values={key: self.values[key] for key in keys})

    def take(self, rows: np.ndarray | slice) -> Self:
        values = {key: one[rows] for key, one in self.values.items()}
        return replace(self, times_s=self.times_s[rows], values=values, flagged=self.flagged[rows])

    def between(self, range_s: tuple[float, float]) -> Self:
        return self.take(self.rows_between(*range_s))

    def rows_between(self, start_s: float, end_s: float) -> slice:
        """The rows that overlap the range, or else the one nearest to it."""
        first, stop = np.searchsorted(self.times_s, [start_s - self.step_s * 0.999, end_s])
        first = min(first, len(self.times_s) - 1)
        return slice(int(first), int(max(stop, first + 1)))

    def aggregate(self, step_s: float) -> Self:
        """Into intervals on the clock. One is flagged if any row in it is."""
        if step_s <= self.step_s * 1.001:
            return self
        slots = np.floor(self.times_s / step_s + 1e-9)
        firsts = np.flatnonzero(np.diff(slots, prepend=-np.inf))
        return replace(
            self,
            times_s=slots[firsts] * step_s,
            step_s=step_s,
            values={key: self._reduce(key, firsts) for key in self.values},
            flagged=np.logical_or.reduceat(self.flagged, firsts),
        )

    def unflagged(self) -> Self:
        """A record that is flagged throughout is kept, since nothing else can speak for it."""
        return self.take(~self.flagged) if 0 < self.flagged.sum() < len(self.flagged) else self

    def overall(self) -> Values:
        """Each quantity aggregated over the unflagged rows."""
        rows = self.unflagged()
        return {key: rows._reduce(key, np.array([0]))[0] for key in self.values}

    def _reduce(self, key: Key, firsts: np.ndarray) -> np.ndarray:
        values, measure = self.values[key], MEASURES[key.measure]
        if measure.rule in ("min", "max"):
            return (np.fmin if measure.rule == "min" else np.fmax).reduceat(values, firsts)
        exponent = _EXPONENTS[measure.rule]
        whole = self.values.get(key._replace(measure=measure.share_of or ""))
        weights = _weights(whole, len(values)) ** exponent
        is_known = ~np.isnan(values)
        powers = np.where(is_known, values, 0) ** exponent
        total, weight = (_weighted_sums(one, weights, firsts) for one in (powers, is_known))
        with np.errstate(invalid="ignore"):
            mean = ratio(total, weight)
        return mean if exponent == 1 else mean ** (1 / exponent)


def _weighted_sums(values: np.ndarray, weights: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    if len(firsts) == 1:
        return np.einsum("i,i...->...", weights, values)[None]
    weights = weights.astype(np.result_type(values, np.float32) if values.ndim > 1 else float)
    return np.add.reduceat(values.T * weights, firsts, axis=-1).T


def _weights(whole: np.ndarray | None, count: int) -> np.ndarray:
    if whole is None or np.isnan(whole).all():
        return np.ones(count)
    return np.nan_to_num(np.abs(whole, dtype=np.float64), nan=abs(float(np.nanmean(whole))))


def leave_undefined(values: Values) -> None:
    """With no current flowing, or no voltage, a share of the fundamental is undefined."""
    for key in [key for key in values if key.measure == "thd"]:
        # An analyser writes a THD of zero where it declines to measure.
        is_absent = (values[key] == 0) | _is_too_small(values, key._replace(measure="fundamental"))
        # Noise fills the bins between the orders as much as those on them.
        is_absent |= values.get(key._replace(measure="interharmonic_total"), 0) > 100
        values[key._replace(measure="absent")] = is_absent.astype(np.float32)
        for measure in DISTORTIONS:
            if (shares := values.get(key._replace(measure=measure))) is not None:
                shares[is_absent] = np.nan


def _is_too_small(values: Values, key: Key) -> np.ndarray | bool:
    if key not in values:
        return False
    peers = (values.get(Key("rms", key.wave, where)) for where in {key.where, *PHASES})
    largest = max(
        (np.fmax.reduce(peer, initial=0) for peer in peers if peer is not None), default=0
    )
    return values[key] <= _LEAST_FUNDAMENTAL * largest
