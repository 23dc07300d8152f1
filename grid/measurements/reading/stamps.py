"""Dates and times of day, from text and from numbers.

A column holds few distinct dates and few distinct times of day, so each is parsed once.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grid.measurements.reading.options import Context, quoted
from grid.measurements.reading.vocabulary import month_number

SECOND_NS = 10**9
DAY_NS = 86_400 * SECOND_NS
UNITS_NS = {"s": SECOND_NS, "ms": 10**6, "us": 10**3, "ns": 1}
NO_TIME = np.datetime64("NaT", "ns")

_WORD = "[A-Za-zÀ-ž]{3,}"
_DATE = (
    r"(?:19|20)\d\d[01]\d[0-3]\d|\d\d[A-Za-z]{3}\d{4}"
    rf"|(?:\d{{1,4}}|{_WORD})(?:st|nd|rd|th)?[-/. 年]+(?:\d{{1,2}}|{_WORD})(?:st|nd|rd|th)?"
    r"[-/., 月]+\d{1,4}[.日]?"
)
# Quotes, brackets or Excel's ="..." may stand around it.
_STAMP = (
    rf"^[='\"\[]*(?:{_WORD}\.?,? +|[A-Z][a-z]\.?,? +)??(?P<date>{_DATE})[\sT_,:-]*"
    r"(?P<clock>[^'\"\[\]]*)(?:['\"\]]|\[[\w/]+\])?$"
)
_CLOCK_FIRST = r"^(\d\d?:\d\d[\d:.]*(?: ?[AaPp][Mm])?),? +(\d+[-/.]\w+[-/.]\d+)$"
_CLOCK = re.compile(
    r"(?P<hour>\d{1,2})(?:(?P<early_pass>[AB])?[:.h时時]?(?P<minute>\d\d)分?"
    r"(?:[:.]?(?P<second>\d\d)秒?(?:[.,:](?P<fraction>\d+))?)?)?"
    r"(?:\s*(?P<half>[AP])\.?\s?M\b\.?(?:[.,](?P<late_fraction>\d+))?)?"
    r"(?:\s?(?P<late_pass>[AB*])(?![A-Z]))?(?:\s*(?:UHR|H)\b)?"
    r"\s*(?P<zone>\(?(?:[A-Z]{3,5}|Z)?(?:[+-]\d\d?(?::?\d\d)?)?\)?)"
    r"(?P<range>\s*(?:-\s|[–/~]|TO\s|BIS\s|-(?=\d\d[./]|\d{4}-))[\w\s:./()+-]*\d[\w\s()/*]*)?",
    re.IGNORECASE,
)
# A bare number is a time of day only in a column that is known to hold them.
_CLOCK_START = re.compile(r"\d\d?([AB]?[:h]\d\d|\.\d\d\.\d\d$| ?[AP]M|\s?-\s?\d\d$)")
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class TimeOfDay:
    nanoseconds: int
    # An offset or a zone's abbreviation, as written.
    zone: str = ""
    # Which pass of a repeated hour the stamp names: 1, 2, or 0 if it does not say.
    repeat: int = 0
    is_range: bool = False


@lru_cache(maxsize=4096)
def time_of_day(text: str) -> TimeOfDay | None:
    """
    >>> time_of_day("3:21:43 PM.135").nanoseconds / 1e9, time_of_day("02:15B").repeat
    (55303.135, 2)
    """
    text = re.sub(r"^(\d\d)-(\d\d)-(\d\d)$", r"\1:\2:\3", text)
    # After an offset, the zone's name adds nothing.
    match = _CLOCK.fullmatch(re.sub(r"(?<=[+-]\d{4}) [A-Z]{3,5}$", "", text) or "0")
    if match is None:
        return None
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if minute > 59 or second > 60 or hour > (12 if match["half"] else 23 if minute else 24):
        return None
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].upper() == "P" else 0)
    fraction = (match["fraction"] or match["late_fraction"] or "")[:9].ljust(9, "0")
    mark = (match["early_pass"] or match["late_pass"] or "").upper()
    return TimeOfDay(
        (hour * 3600 + minute * 60 + second) * SECOND_NS + int(fraction),
        match["zone"].strip("()").upper(),
        {"": 0, "A": 1}.get(mark, 2),
        bool(match["range"]),
    )


def is_clock(text: str) -> bool:
    return bool(_CLOCK_START.match(text) and time_of_day(text))


def is_stamp(text: str) -> bool:
    """Whether a cell is a date, with or without a time of day. Bare digits do not count.

    >>> [is_stamp(text) for text in ("01-JAN-2018", "1/2/24 3:15 PM", "1.234.567", "20240131")]
    [True, True, False, False]
    """
    match = len(text) < 80 and re.match(_STAMP, re.sub(_CLOCK_FIRST, r"\2 \1", text))
    if not match or re.fullmatch(r"\d+([.,]\d+)?", text):
        return False
    is_date = any(_date(match["date"], order) for order in _ORDER_NAMES)
    return is_date and time_of_day(match["clock"]) is not None


def iso_type(cells: pa.Array) -> pa.DataType | None:
    """The type to convert to, if the first cells are ISO 8601 times."""
    first = cells.slice(0, 300).filter(pc.not_equal(cells.slice(0, 300), ""))
    # A range such as 00:00-01:00 would pass for an offset.
    if not len(first) or re.search(r"[ T]\d\d:\d\d-\d", first[0].as_py()):
        return None
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        with suppress(pa.ArrowInvalid):
            return first.cast(kind).type
    return None


def split_stamps(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The date and the time of day of each cell, as text. Both are null where it has no date."""
    # Most files have one space between the two, which is far quicker to find than a pattern.
    halves = pc.split_pattern(cells, " ", max_splits=1)
    if not cells.null_count and len(halves.values) == 2 * len(cells):
        dates, clocks = (pc.list_element(halves, half) for half in (0, 1))
        if all(re.fullmatch(_DATE, text) for text in dates.unique().to_pylist()):
            return dates, pc.utf8_ltrim(clocks, " -")
    distinct = cells.dictionary_encode()
    date_first = pc.replace_substring_regex(distinct.dictionary, _CLOCK_FIRST, r"\2 \1")
    parts = pc.extract_regex(date_first, _STAMP)
    dates, clocks = (pc.struct_field(parts, part) for part in ("date", "clock"))
    return dates.take(distinct.indices), clocks.take(distinct.indices)


def distinct_cells(cells: pa.Array, empty: str = "") -> tuple[list[str], np.ndarray]:
    """Each text once, in order of appearance, and which of them every row holds."""
    encoded = cells.fill_null(empty).dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def parse_dates(cells: pa.Array, context: Context, *, is_subdaily: bool) -> np.ndarray:
    texts, rows = distinct_cells(cells)
    readings = {order: [_date(text, order) for text in texts] for order in _ORDER_NAMES}
    if readings["dmy"] == readings["mdy"] and readings["ymd"] in (
        readings["dmy"],
        [None] * len(texts),
    ):
        dates = readings["dmy"]
    else:
        order = context.options.date_order or _date_order(texts, readings, context, is_subdaily)
        if readings["dmy"] != readings["mdy"]:
            context.found["date_order"] = order
        dates = readings[order]
        text, day = next(
            ((t, d) for t, d in zip(texts, dates, strict=True) if d and d.day != d.month),
            (texts[0], dates[0]),
        )
        if day:
            example = f"{quoted(text)} is {day.day} {day:%B %Y}"
            context.note("Dates", f"Written {_ORDER_NAMES[order]}: {example}.")
    return np.array(dates, dtype="datetime64[D]").astype("datetime64[ns]")[rows]


def _date_order(
    texts: list[str], readings: dict[str, list[date | None]], context: Context, is_subdaily: bool
) -> str:
    valid = {order: sum(map(bool, dates)) for order, dates in readings.items()}
    possible = [order for order in readings if valid[order] == max(valid.values())]
    if len(possible) == 1:
        return possible[0]
    if context.known.date_order in possible:
        return str(context.known.date_order)
    # Rows that run through midnight go on to the next day. Daily rows could be monthly ones.
    steps = {order: _day_to_day_steps(readings[order]) for order in possible}
    best, runner_up, *_ = sorted(possible, key=steps.__getitem__, reverse=True)
    is_clear = steps[best] > steps[runner_up] and 2 * steps[best] >= valid[best] - 1
    if is_clear and (is_subdaily or not {"dmy", "mdy"} <= set(possible)):
        return best
    # A two-digit year comes first only where the dates prove it.
    possible = [order for order in possible if order != "ymd"]
    differing = [
        t for t, a, b in zip(texts, readings["dmy"], readings["mdy"], strict=True) if a != b
    ]
    if len(possible) == 1 or all("." in text for text in differing):
        return possible[0]
    raise context.question(
        f"Dates such as {quoted(differing[0])} can be read day first or month first.",
        "date_order",
        "dmy",
        "mdy",
    )


def _day_to_day_steps(dates: list[date | None]) -> int:
    return sum(abs((b - a).days) == 1 for a, b in pairwise(filter(None, dates)))


def _date(text: str, order: str) -> date | None:
    parts = _date_parts(text)
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif parts[0].isalpha():
        order = "mdy"
    elif parts[1].isalpha():
        order = "dmy"
    elif order == "ymd" and len(parts[2]) == 4:
        return None
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    try:
        full_year = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 70 else 1900)
        found = date(
            full_year, int(month) if month.isdigit() else month_number(month) or 0, int(day)
        )
    except ValueError:
        return None
    return found if 1900 <= found.year < 2200 else None


@lru_cache(maxsize=4096)
def _date_parts(text: str) -> list[str]:
    if text.isdigit():
        return [text[:4], text[4:6], text[6:]]
    return re.findall(rf"\d+|{_WORD}", text)


def is_ascending(times: pd.Series) -> bool:
    """Whether each time is later than the one before."""
    return bool((times.values[1:] > times.values[:-1]).all())


def from_numbers(numbers: np.ndarray, unit: str | None = None) -> tuple[np.ndarray, str] | None:
    """Times from Unix or Excel numbers, told apart by their size, and which they were.

    >>> str(from_numbers(np.array([45292.5]))[0][0]), from_numbers(np.array([1.7e12]))[1]
    ('2024-01-01T12:00:00.000000000', 'Unix')
    """
    is_known = np.isfinite(numbers)
    if not is_known.any():
        return None
    typical = np.median(numbers[is_known])
    if unit is None and 25_569 < typical < 73_051:
        is_known &= (numbers > 1) & (numbers < 100_000)
        days = np.where(is_known, numbers - 25_569, 0)
        return np.where(is_known, _excel_days(days).view("datetime64[ns]"), NO_TIME), "Excel"
    for unit_ns in [UNITS_NS[unit]] if unit else UNITS_NS.values():
        if 3e17 < typical * unit_ns < 4.2e18:
            is_known &= np.abs(numbers) < 9e18 / unit_ns
            known = np.where(is_known, numbers, 0)
            whole = known.astype(np.int64)
            nanoseconds = whole * unit_ns + np.round((known - whole) * unit_ns, -3).astype(np.int64)
            return np.where(is_known, nanoseconds.view("datetime64[ns]"), NO_TIME), "Unix"
    return None


def _excel_days(days: np.ndarray) -> np.ndarray:
    """A quarter of an hour is no exact fraction of a day, so the rounding is undone."""
    decimals = next((n for n in range(4, 11) if np.allclose(days, days.round(n), 0, 1e-11)), 10)
    tolerance_s = max(86_400 * 10.0**-decimals, 0.01)
    seconds = days * 86_400
    for unit_s in (60, 1):
        if np.abs(seconds - np.round(seconds / unit_s) * unit_s).max() <= tolerance_s:
            return np.round(seconds / unit_s).astype(np.int64) * unit_s * SECOND_NS
    return np.round(seconds * 1000).astype(np.int64) * 10**6
