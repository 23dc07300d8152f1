"""From times on a wall clock to instants. A clock change loses no row and merges none."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from grid.measurements.reading.options import Context, Question, counted, quoted

_OFFSETS_H = {
    name: hours
    for hours, names in {
        -10: "HST",
        -9: "AKST",
        -8: "PST AKDT",
        -7: "MST PDT",
        -6: "CST MDT",
        -5: "EST CDT",
        -4: "EDT AST",
        -3: "ADT BRT",
        0: "Z UTC GMT WET",
        1: "CET MEZ BST WEST",
        2: "CEST MESZ EET SAST",
        3: "EEST MSK",
        8: "AWST",
        9: "JST KST",
        9.5: "ACST",
        10: "AEST",
        10.5: "ACDT",
        11: "AEDT",
        12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?")
_HEADER_ZONES = {"CES?T|MES?Z": "CET", "EES?T": "EET", "GMT.BST": "Europe/London"}
_HOUR = pd.Timedelta(hours=1)


def is_zone(text: str) -> bool:
    return _offset(text.upper(), None) is not None


def _offset(text: str, site_zone: str | None) -> timedelta | None:
    """An abbreviation means what it does at the site, if the site uses it: "CST" has several."""
    if match := _OFFSET.fullmatch(text):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return -offset if match[1] == "-" else offset
    seasons = [datetime(2020, month, 1, tzinfo=ZoneInfo(site_zone or "UTC")) for month in (1, 7)]
    at_site = next((day.utcoffset() for day in seasons if day.tzname() == text), None)
    return timedelta(hours=_OFFSETS_H[text]) if at_site is None and text in _OFFSETS_H else at_site


def with_offsets_applied(times: pd.DataFrame, context: Context) -> pd.DataFrame:
    """If every stamp has an offset in the `zone` column, the times become UTC."""
    if "zone" not in times:
        return times
    names = times.pop("zone").cat
    offsets = [_offset(name, context.options.timezone) for name in names.categories]
    by_row = pd.Series(pd.to_timedelta(offsets).to_numpy()[names.codes], times.index)
    if by_row[times["time"].notna()].notna().all():
        times["time"] = (times["time"] - by_row).dt.tz_localize("UTC")
    elif not context.options.timezone:
        zone = quoted(*filter(None, names.categories))
        raise ask_for_zone(f"The zone {zone} does not place every row in time.", context)
    return times


def zone_in_header(header: str) -> str | None:
    """
    >>> zone_in_header("Time (CET/CEST)"), zone_in_header("t_UTC"), zone_in_header("Date UTC+1")
    ('CET', 'UTC', 'UTC+01:00')
    """
    header = header.upper().replace("_", " ")
    named = (zone for words, zone in _HEADER_ZONES.items() if re.search(rf"\b({words})\b", header))
    match = re.search(rf"(?:UTC|GMT)\b(?:{_OFFSET.pattern})?", header)
    offset = f"{match[1]}{int(match[2]):02}:{match[3] or '00'}" if match and match[1] else ""
    return next(named, f"UTC{offset}" if match else None)


def ask_for_zone(reason: str, context: Context) -> Question:
    return context.question(f"{reason} Which time zone is it in?", "timezone", "Area/City")


def to_instants(times: pd.DataFrame, zone: str, step: pd.Timedelta, context: Context) -> pd.Series:
    """An empty row in a skipped hour becomes NaT.

    `times` runs oldest first, with `time`, `series`, `row`, `has_values` and `is_zero`.
    """
    clock = context.options.clock or context.known.clock or "local"
    if clock == "local":
        instants = _on_local_clock(times, zone, step, context)
        if instants is not None:
            return instants
    wall = times["time"]
    if clock == "utc":
        context.found["clock"] = clock
        context.note("Zone", f"The stamps are in UTC, and are shown in {zone}.")
        return wall.dt.tz_localize("UTC")
    context.found["clock"] = "standard"
    context.note(
        "Zone", f"The stamps do not follow clock changes: read as standard time in {zone} all year."
    )
    year = wall.iloc[0].year
    seasons = (pd.Timestamp(year, month, 1, tz=zone).utcoffset() for month in (1, 7))
    return (wall - min(seasons)).dt.tz_localize("UTC")


def _on_local_clock(
    times: pd.DataFrame, zone: str, step: pd.Timedelta, context: Context
) -> pd.Series | None:
    """None if the file measures through the skipped hour, and so keeps one offset all year."""
    instants, is_skipped, repeated = _localized(times, zone)
    near = times[_is_near_a_change(times["time"], zone)]
    if clashes := _clashes(near, instants).sum():
        # An interval's end may be written on the clock that ran during the interval.
        starts, also_skipped, _ = _localized(times.assign(time=times["time"] - step), zone)
        if _clashes(near, starts).sum() < clashes:
            instants, is_skipped = starts + step, also_skipped
            times.attrs["stamps"] = "end"
    # The skipped hour may be padded with zeros, which stand out unless their neighbours are zero.
    is_beside = ~is_skipped & (np.roll(is_skipped, 1) | np.roll(is_skipped, -1))
    is_padding = times["is_zero"] & ~times["is_zero"][is_beside].any()
    instants = instants.mask(is_skipped & (is_padding | ~times["has_values"]))
    if _clashes(near, instants)[is_skipped[near.index]].any():
        if repeated or context.options.clock:
            row = times["row"][is_skipped & times["has_values"]].iloc[0]
            raise context.problem(
                f"Row {row} has values in an hour that the clocks in {zone} skipped. "
                "Check the time zone, or empty those rows."
            )
        return None
    both = f" Both passes of the repeated hour are kept ({counted(repeated, 'row')} in the second)."
    context.note("Zone", f"The stamps are in {zone} time.{both if repeated else ''}")
    has_gap = (instants.iloc[near.index].diff() - near["time"].diff() == _HOUR).any()
    if has_gap and not repeated and step <= _HOUR:
        context.note(
            "Zone",
            "The hour that the clocks repeat comes only once, which leaves a gap. If the stamps "
            "ignore clock changes, choose the standard clock.",
        )
    if empty := int(instants.isna().sum()):
        context.note("Left out", f"{counted(empty, 'empty row')} in the hour that the clocks skip.")
    return instants


def _is_near_a_change(wall: pd.Series, zone: str) -> np.ndarray:
    days = wall.to_numpy().astype("datetime64[D]")
    noons = pd.date_range(days.min() - 2, days.max() + 2, tz="UTC") + 12 * _HOUR
    clock_steps = np.diff(noons.tz_convert(zone).tz_localize(None))
    is_change = clock_steps != np.timedelta64(1, "D")
    return (np.convolve(is_change, [1, 1, 1], "same") > 0)[(days - days.min()).astype(int) + 1]


def _clashes(times: pd.DataFrame, instants: pd.Series) -> pd.Series:
    pairs = times[["series"]].assign(time=instants.iloc[times.index])
    return pairs.duplicated(keep=False) & pairs["time"].notna()


def _localized(times: pd.DataFrame, zone: str) -> tuple[pd.Series, np.ndarray, int]:
    """The instants, the rows in a skipped hour, and how many lie in a second pass."""
    wall = pd.DatetimeIndex(times["time"])
    certain = wall.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").tz_convert("UTC")
    instants = pd.Series(certain, times.index)
    is_skipped = np.zeros(len(wall), bool)
    places = np.flatnonzero(certain.isna())
    if not len(places):
        return instants, is_skipped, 0
    odd = times.iloc[places]
    is_first = np.ones(len(places), bool)
    is_skipped[places] = wall[places].tz_localize(zone, is_first, nonexistent="NaT").isna()
    days = odd["time"].groupby([odd["series"], odd["time"].dt.normalize()])
    is_second = days.transform(_in_second_pass).astype(bool) & ~is_skipped[places]
    if "repeat" in odd:
        is_second = is_second.where(odd["repeat"] == 0, odd["repeat"] == 2)
    settled = wall[places].tz_localize(zone, ~is_second.to_numpy(), nonexistent=_HOUR)
    instants.iloc[places] = settled.tz_convert("UTC")
    return instants, is_skipped, int(is_second.sum())


def _in_second_pass(wall: pd.Series) -> pd.Series:
    """From where the clock steps back; or each stamp's second row, if the file was sorted."""
    steps_back = wall.diff() < pd.Timedelta(0)
    return steps_back.cumsum() > 0 if steps_back.any() else wall.duplicated()


def check_no_repeated_hour(
    wall: pd.Series, step: pd.Timedelta, zone: str | None, context: Context
) -> None:
    """`wall` holds stamps that still come twice. An hour of them at night is a clock change."""
    is_weekend_night = wall.dt.hour.isin([23, 0, 1, 2, 3, 4]) & wall.dt.dayofweek.isin([3, 4, 5, 6])
    at_night = wall[is_weekend_night & wall.dt.month.isin([2, 3, 4, 9, 10, 11])]
    for day, stamps in at_night.groupby(at_night.dt.date):
        same_day = wall[wall.dt.date == day]
        is_one_hour = same_day.max() - same_day.min() < _HOUR
        if is_one_hour and step <= _HOUR and stamps.nunique() * step >= _HOUR / 2:
            change = f", when {zone} had no clock change" if zone else ""
            hour = f"The hour from {stamps.min():%H:%M} on {day} comes twice{change}."
            raise ask_for_zone(hour, context)


def in_zone(table: pd.DataFrame, zone: str, context: Context) -> pd.DataFrame:
    """A stored table whose times have no zone, placed in one."""
    times = pd.DataFrame({"time": table.index, "series": 0, "row": np.arange(len(table)) + 1})
    times["has_values"], times["is_zero"] = table.notna().any(axis=1).to_numpy(), False
    instants = to_instants(times, zone, _HOUR, context)
    return table.set_axis(pd.DatetimeIndex(instants))[instants.notna().to_numpy()].sort_index()
