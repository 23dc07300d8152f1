"""What the harmonic figures share: a time axis, unit prefixes, colours and long lines."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.theme import INK, PHASE_COLORS, plain
from components.thinning import thin
from components.time_axis import TimeAxis
from grid.quality.survey.clock import Clock
from grid.quality.survey.measures import LINES, PHASES, TOTAL
from grid.quality.survey.survey import Survey

_SHORTEST_ON_THE_CLOCK_S = 120
_POINTS = 1_600


@dataclass(frozen=True)
class Timeline:
    """The clock, for a long record with a date. Otherwise seconds from its start."""

    clock: Clock
    zero_s: float
    axis: TimeAxis | None = None

    @classmethod
    def elapsed(cls, clock: Clock, start_s: float) -> Self:
        return cls(clock, 0.0 if clock.origin is None else start_s)

    @classmethod
    def of(cls, survey: Survey) -> Self:
        start_s, end_s = survey.span_s
        if survey.clock.origin is None or end_s - start_s < _SHORTEST_ON_THE_CLOCK_S:
            return cls.elapsed(survey.clock, start_s)
        return cls(survey.clock, start_s, TimeAxis.of(survey.clock.instants(np.array([end_s]))))

    @property
    def title(self) -> str:
        if self.axis is not None:
            return self.axis.title
        if self.clock.origin is None:
            return "Time (s)"
        start = self.clock.label(self.zero_s, "%Y-%m-%d %H:%M:%S.%f")[:-3]
        return f"Time from {start} {self.clock.label(self.zero_s, '%Z')}".rstrip() + " (s)"

    def positions(self, times_s: Any) -> np.ndarray:
        if self.axis is None:
            return np.asarray(times_s) - self.zero_s
        return self.axis.positions(self.clock.instants(times_s))

    def numbers(self, times_s: np.ndarray) -> np.ndarray:
        """`positions`, for an axis that is given `kind` as its type."""
        if self.axis is None:
            return self.positions(times_s)
        return self.axis.positions_ms(self.clock.instants(times_s))

    @property
    def kind(self) -> str:
        return "date" if self.axis else "linear"

    def seconds(self, position: Any) -> float:
        if self.axis is None:
            return float(position) + self.zero_s
        return (self.axis.instant(position) - self.clock.origin).total_seconds()

    def label(self, time_s: float) -> str:
        return self.clock.label(time_s) if self.axis else f"{time_s - self.zero_s:,.3f} s"


def prefixed(unit: str, *arrays: Any) -> tuple[str, float]:
    """The unit that suits these values, and what to divide them by.

    >>> prefixed("W", [3.2e7]), prefixed("V", [231.0]), prefixed("%", [1e5])
    (('MW', 1000000.0), ('V', 1.0), ('%', 1.0))
    """
    largest = max((np.fmax.reduce(np.abs(one), axis=None, initial=0) for one in arrays), default=0)
    if unit not in ("V", "A", "W", "var", "VA") or largest < 5e3:
        return unit, 1.0
    return (f"M{unit}", 1e6) if largest >= 5e6 and unit not in ("V", "A") else (f"k{unit}", 1e3)


def color_of(where: str) -> str:
    return PHASE_COLORS.get(where, INK if where == TOTAL else "#8c6d31")


def name_of(where: str) -> str:
    return "Total" if where == TOTAL else where


def visibility(where: str, places: Collection[str]) -> bool | str:
    """A neutral's distortion can dwarf the phases', so beside them it waits in the legend."""
    has_phases = any(place in PHASES + LINES for place in places)
    return "legendonly" if has_phases and where not in (*PHASES, *LINES, TOTAL) else True


def distinct_places(places: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Lines share their colours with the phases, so they are shown only in their absence."""
    has_phases = any(where in places for where in PHASES)
    return {where: one for where, one in places.items() if not (has_phases and where in LINES)}


def long_line(
    timeline: Timeline, times_s: np.ndarray, values: np.ndarray, where: str, **style: Any
) -> go.Scatter:
    """Thinned to its extremes, and broken where the record is."""
    known = np.flatnonzero(~np.isnan(values))
    steps_s = np.diff(times_s[known])
    around_s = np.maximum(np.append(steps_s[1:], 0), np.append(0, steps_s[:-1]))[: len(steps_s)]
    runs = np.append(0, np.cumsum((steps_s > 3 * around_s) & (around_s > 0)))
    kept = thin(pd.Series(values[known]), _POINTS).index.to_numpy()
    breaks = np.flatnonzero(np.diff(runs[kept])) + 1
    x_s, y = times_s[known][kept], values[known][kept].astype(np.float32)
    return go.Scatter(
        x=timeline.numbers(np.insert(x_s, breaks, x_s[breaks])),
        y=np.insert(y, breaks, np.nan),
        mode="lines+markers" if len(kept) < 60 else "lines",
        line={"color": color_of(where), "width": 1.2},
        **{"name": plain(name_of(where))} | style,
    )
