"""When a distortion comes: since when, at what time of day, and at what load."""

import numpy as np
import pandas as pd

from grid.quality.survey.measures import Key
from grid.quality.survey.survey import DAY_S, Survey

_MOST_OF_THEM = 0.95


def describe_exceedances(survey: Survey, is_over: np.ndarray) -> str:
    """Says so if they began partway through the record, or keep to part of the day."""
    times_s = survey.times_s[is_over]
    if survey.clock.origin is None or len(times_s) < 10:
        return ""
    said = []
    # A stray early value is not the beginning.
    onset_s = times_s[len(times_s) // 100]
    if onset_s - survey.times_s[0] > 2 * DAY_S:
        said.append(f"began on {survey.clock.label(onset_s, '%-d %B')}")
    first, length = _busiest_hours(survey.clock.instants(times_s).hour.to_numpy())
    if length <= 12:
        middle = (first + length / 2) % 24
        part = " at night," if middle >= 22 or middle < 5 else " by day," * (9 <= middle < 16)
        said.append(f"comes{part} between {first:02}:00 and {(first + length) % 24:02}:00")
    return f"It {' and '.join(said)}." if said else ""


def _busiest_hours(hours: np.ndarray) -> tuple[int, int]:
    """The first hour and the length of the shortest part of the day that holds most of them.

    >>> _busiest_hours(np.array([22, 23, 0, 1, 1]))
    (22, 4)
    """
    counts = np.tile(np.bincount(hours, minlength=24), 2)
    for length in range(1, 24):
        held = np.convolve(counts, np.ones(length), "valid")[:24]
        if held.max() >= _MOST_OF_THEM * len(hours):
            return int(held.argmax()), length
    return 0, 24


def by_time_of_day(survey: Survey, values: np.ndarray) -> pd.Series:
    """The 95th percentile of the unflagged values in each half hour of the site's day."""
    instants = survey.clock.instants(survey.times_s).tz_localize(None)
    half_hours = instants.asi8 // 1_800_000_000_000 % 48
    unflagged = pd.Series(np.where(survey.flagged, np.nan, values), dtype=float)
    by_half_hour = unflagged.groupby(half_hours).quantile(0.95).dropna()
    return by_half_hour.set_axis(by_half_hour.index / 2)


def load_of(survey: Survey) -> tuple[Key, np.ndarray] | None:
    """The total active power, or else the mean of the phases' currents."""
    if Key("p") in survey.values:
        return Key("p"), survey.values[Key("p")]
    currents = survey.phases("rms", "i")
    return (Key("rms", "i"), np.mean(list(currents.values()), axis=0)) if currents else None
