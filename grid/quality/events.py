"""Dips, swells and interruptions, by the rules of IEC 61000-4-30."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from grid.quality.survey.survey import Survey

DIP_PCT, SWELL_PCT, INTERRUPTION_PCT, HYSTERESIS_PCT = 90.0, 110.0, 5.0, 2.0
# Beyond a minute it is the supply's level that is wrong, and statistics must see that.
_LONGEST_EVENT_S = 60.0
# An event's edges are known only to about a cycle.
_TIMING_S = 0.025

Kind = Literal["dip", "swell", "interruption"]


@dataclass(frozen=True)
class Event:
    kind: Kind
    start_s: float
    end_s: float
    # The lowest or highest voltage, in % of the reference, and its phase.
    extreme_pct: float
    where: str

    @property
    def flags_its_intervals(self) -> bool:
        return self.kind == "interruption" or self.end_s - self.start_s <= _LONGEST_EVENT_S


def find_events(
    times_s: np.ndarray,
    lowest_pct: Mapping[str, np.ndarray],
    highest_pct: Mapping[str, np.ndarray],
    *,
    hysteresis_pct: float = HYSTERESIS_PCT,
) -> list[Event]:
    """An event starts with the first phase and ends with the last. `times_s` has one time more.

    An interruption has every phase below 5 % at once. The dip that it makes is not listed too.

    >>> levels = {"L1": np.array([100, 80, 91, 93.0]), "L2": np.array([100, 85, 70, 100.0])}
    >>> find_events(np.arange(5.0), levels, levels)
    [Event(kind='dip', start_s=1.0, end_s=3.0, extreme_pct=70.0, where='L2')]
    """
    interruptions = _of_kind("interruption", times_s, lowest_pct, hysteresis_pct)
    dips = [
        dip
        for dip in _of_kind("dip", times_s, lowest_pct, hysteresis_pct)
        if not any(_coincide(dip, other) for other in interruptions)
    ]
    swells = _of_kind("swell", times_s, highest_pct, hysteresis_pct)
    return sorted(dips + interruptions + swells, key=lambda event: event.start_s)


def _of_kind(
    kind: Kind, times_s: np.ndarray, by_phase: Mapping[str, np.ndarray], hysteresis_pct: float
) -> list[Event]:
    if not by_phase:
        return []
    levels = np.column_stack(list(by_phase.values()))
    threshold = {"dip": DIP_PCT, "swell": SWELL_PCT, "interruption": INTERRUPTION_PCT}[kind]
    beyond = np.nan_to_num((levels - threshold) * (1 if kind == "swell" else -1), nan=-np.inf)
    deciding = beyond.min(axis=1) if kind == "interruption" else beyond.max(axis=1)
    events = []
    for first, stop in _excursions(deciding, hysteresis_pct):
        row, phase = divmod(int(beyond[first:stop].argmax()), len(by_phase))
        start_s, end_s, extreme = map(float, (*times_s[[first, stop]], levels[first + row, phase]))
        events.append(Event(kind, start_s, end_s, extreme, list(by_phase)[phase]))
    return events


def _coincide(one: Event, other: Event) -> bool:
    return max(abs(one.start_s - other.start_s), abs(one.end_s - other.end_s)) < 2 * _TIMING_S


def _excursions(beyond: np.ndarray, hysteresis: float) -> list[tuple[int, int]]:
    outside = np.flatnonzero(beyond > 0)
    recoveries = np.append(np.flatnonzero(beyond <= -hysteresis), len(beyond))
    stops, firsts = np.unique(recoveries[np.searchsorted(recoveries, outside)], return_index=True)
    return list(zip(outside[firsts].tolist(), stops.tolist(), strict=True))


def touched_rows(survey: Survey, events: list[Event]) -> np.ndarray:
    touched = np.zeros(len(survey.times_s), bool)
    for event in events:
        if event.flags_its_intervals and event.start_s < survey.span_s[1]:
            touched[survey.rows_between(event.start_s - _TIMING_S, event.end_s + _TIMING_S)] = True
    return touched
