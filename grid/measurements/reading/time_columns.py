"""Which columns tell the time."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from grid.measurements.reading import vocabulary
from grid.measurements.reading.headers import cell_kind
from grid.measurements.reading.numbers import is_number
from grid.measurements.reading.options import Context, quoted
from grid.measurements.reading.sheet import Sheet
from grid.measurements.reading.stamps import from_numbers, is_clock, time_of_day
from grid.measurements.reading.vocabulary import spaced
from grid.measurements.reading.waveforms import LONGEST_SAMPLE_STEP_S
from grid.measurements.reading.zones import is_zone

Form = Literal["dates", "numbers", "calendar", "elapsed"]

PERIODS_A_DAY = (24, 48, 96, 144, 288, 1440)
_TIME_UNIT = re.compile(
    r"\b(?:(?P<ns>ns|nanosec\w*)|(?P<us>[uµμ]s(ec)?|microsec\w*)|(?P<ms>ms(ec)?|millisec\w*)"
    r"|(?P<s>s|secs?|seconds?))\b",
    re.IGNORECASE,
)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0\d|1[012])[0-3]\d(\d{4}|\d{6})?")
_NUMBERED_THINGS = re.compile("feeder|node|bus|meter|load|zone|site|line|house|harm", re.IGNORECASE)


@dataclass(frozen=True)
class TimeColumns:
    form: Form
    # The year, month and day for a calendar; one column otherwise.
    main: tuple[str, ...]
    clock: str | None = None
    period: str | None = None
    minute: str | None = None
    # Numbers the intervals within each hour.
    part: str | None = None
    zone: str | None = None
    # With one day to a row: the day's values, in order.
    day_values: tuple[str, ...] = ()
    # Say nothing new: an interval's end, the same time on another clock.
    redundant: tuple[str, ...] = ()

    @property
    def used(self) -> list[str]:
        names = (*self.main, self.clock, self.period, self.minute, self.part, self.zone)
        return [name for name in names if name]


def find_time_columns(sheet: Sheet, context: Context) -> TimeColumns | None:
    """None only where a stated sample rate stands in for them."""
    stated = context.options.time_column
    if stated and stated not in sheet.columns:
        raise context.problem(
            f"No column is named {quoted(stated)}. It has {quoted(*sheet.columns)}."
        )
    samples = {
        name: sheet.sample(name)
        for name, cells in sheet.columns.items()
        if not pa.types.is_floating(cells.type)
    }
    dates = [name for name, cells in samples.items() if _mostly(cells, "stamp")]
    clocks = [name for name, cells in samples.items() if _mostly(cells, "clock")]
    if stated in dates or (dates and not stated):
        main = stated or max(dates, key=lambda name: _merit(name, samples[name]))
        found = TimeColumns("dates", (main,))
    else:
        numeric = _calendar(sheet) if not stated else None
        numeric = numeric or _numeric_time(sheet, stated)
        if numeric is None:
            return _without_dates(sheet, clocks, context)
        found = numeric
    if found.form != "elapsed":
        found = _with_companions(found, sheet, clocks, context)
        zone = next((n for n, cells in samples.items() if _holds_zones(n, cells)), None)
        found = replace(found, zone=zone)
    return replace(found, redundant=tuple(n for n in (*dates, *clocks) if n not in found.used))


def stated_time_unit(sheet: Sheet, name: str) -> str | None:
    match = _TIME_UNIT.search(spaced(f"{name} {sheet.header.units.get(name, '')}"))
    return match and match.lastgroup


def _mostly(cells: list[str], kind: str) -> bool:
    return 2 * sum(cell_kind(cell) == kind for cell in cells) > len(cells)


def _holds_zones(name: str, cells: list[str]) -> bool:
    """A price zone can be called "WEST" too, so the header has to agree."""
    is_named = re.search(r"\b(tz|time ?zone|zeitzone|offset|dst)\b", spaced(name), re.IGNORECASE)
    is_plain = name.lower() == "zone" and len(set(cells)) <= 2
    return bool(cells and (is_named or is_plain)) and all(map(is_zone, cells))


def _merit(name: str, cells: list[str]) -> tuple[bool, ...]:
    """Best is the time of measuring, which varies, has times of day, marks starts and is in UTC."""
    is_absolute = re.search(r"utc|gmt|\d(z|[+-]\d\d:?\d\d)$", f"{name} {cells[0]}", re.IGNORECASE)
    is_end = vocabulary.INTERVAL_END.search(spaced(name))
    is_own = not vocabulary.BOOKKEEPING.search(name)
    return is_own, len(set(cells)) > 1, _has_times_of_day(cells), not is_end, bool(is_absolute)


def _has_times_of_day(cells: list[str]) -> bool:
    written = (re.search(r"[ T](\d\d?[:.]\d\d.*)", cell) for cell in cells)
    times = (time_of_day(match[1]) for match in written if match)
    return any(time and time.nanoseconds for time in times)


def _named(sheet: Sheet, pattern: re.Pattern[str]) -> str | None:
    return next((name for name in sheet.columns if pattern.fullmatch(spaced(name))), None)


def _calendar(sheet: Sheet) -> TimeColumns | None:
    names = [_named(sheet, pattern) for pattern in vocabulary.CALENDAR_PARTS.values()]
    return TimeColumns("calendar", tuple(filter(None, names))) if all(names) else None


def _numeric_time(sheet: Sheet, stated: str | None) -> TimeColumns | None:
    headers = {name: f"{name} {sheet.header.units.get(name, '')}" for name in sheet.columns}
    named = [name for name, header in headers.items() if vocabulary.TIME.search(spaced(header))]
    first = next(iter(sheet.columns))
    lone_unit = [first] if _TIME_UNIT.fullmatch(spaced(first).removeprefix("in ")) else []
    unnamed = [name for name in sheet.columns if name in sheet.header.unnamed]
    for name in [stated] if stated else [*named, *lone_unit, *unnamed]:
        if form := _numeric_form(sheet, name):
            return TimeColumns(form, (name,))
    return None


def _numeric_form(sheet: Sheet, name: str) -> Form | None:
    cells = [cell for cell in sheet.sample(name) if is_number(cell)]
    if cells and all(_COMPACT_DATE.fullmatch(cell.removesuffix(".0")) for cell in cells):
        return "dates"
    numbers = pd.to_numeric([cell.replace(",", ".") for cell in cells], errors="coerce")
    steps, unit = np.diff(numbers), stated_time_unit(sheet, name)
    # A demand of 45,000 MW is as large as an Excel date, but does not keep its direction.
    is_steady = max((steps >= 0).sum(), (steps <= 0).sum()) >= 0.7 * len(steps)
    is_far_from_zero = len(numbers) and 0 < numbers.max() < 2 * numbers.min()
    if is_steady and is_far_from_zero and from_numbers(numbers, unit):
        return "numbers"
    if len(numbers) < 2:
        return None
    is_counter = numbers[0] in (0, 1) and numbers[-1] - numbers[0] + 1 == len(sheet.rows)
    is_rising = (steps > 0).all() or _starts_evenly(sheet.columns[name])
    return "elapsed" if unit or (is_rising and not is_counter) else None


def _starts_evenly(cells: pa.Array) -> bool:
    """The time of bursts starts again and again, so only neighbouring rows show that it runs."""
    texts = (str(cell).replace(",", ".") for cell in cells[:30].to_pylist())
    steps = np.diff(pd.to_numeric(list(texts), errors="coerce"))
    return 0 < steps.max() < min(1.1 * steps.min(), LONGEST_SAMPLE_STEP_S)


def _without_dates(sheet: Sheet, clocks: list[str], context: Context) -> TimeColumns | None:
    if context.options.sample_rate:
        return None
    if clocks:
        return TimeColumns("elapsed", (clocks[0],), clock=clocks[0])
    if (sheet.header.sample_rate_hz or 0) * LONGEST_SAMPLE_STEP_S > 1:
        return None
    raise context.no_time_column()


def _with_companions(
    found: TimeColumns, sheet: Sheet, clocks: list[str], context: Context
) -> TimeColumns:
    """Where the main column holds only dates, others give the time of day."""
    if _has_times_of_day(sheet.sample(found.main[0])):
        return found
    if clocks:
        clock = max(clocks, key=lambda name: _merit(name, sheet.sample(name)))
        return replace(found, clock=clock)
    day_values = _day_values(sheet, context)
    if day_values:
        return replace(found, day_values=day_values)
    is_daily = found.form != "calendar" and len(sheet.columns[found.main[0]].unique()) == len(
        sheet.rows
    )
    if is_daily:
        return found
    periods = [name for name in sheet.columns if vocabulary.PERIOD.fullmatch(spaced(name))]
    hour = next((name for name in periods if vocabulary.HOUR.search(spaced(name))), None)
    part = _named(sheet, vocabulary.PART_OF_HOUR)
    if hour and part and len(sheet.columns[part].unique()) <= 13:
        return replace(found, period=hour, part=part)
    if period := next(iter(periods), None):
        return replace(found, period=period, minute=_named(sheet, vocabulary.MINUTE))
    numeric = _named(sheet, vocabulary.TIME_OF_DAY)
    return found if numeric in found.main else replace(found, clock=numeric)


def _day_values(sheet: Sheet, context: Context) -> tuple[str, ...]:
    """Columns headed by times of day, or numbered through a day's periods."""
    if context.options.layout in ("wide", "long"):
        return ()
    timed = tuple(name for name in sheet.columns if is_clock(name))
    if len(timed) >= 12:
        return timed
    families = defaultdict(list)
    for name in sheet.columns:
        if match := re.fullmatch(r"(\D*)(\d+)(\D*)", name):
            families[match[1], match[3]].append((int(match[2]), name))
    for (prefix, _), numbered in families.items():
        numbers, names = zip(*sorted(numbered), strict=True)
        is_whole_day = any(len(names) in (n, n + n // 24) for n in PERIODS_A_DAY)
        is_run = numbers[0] <= 1 and numbers[-1] - numbers[0] + 1 == len(names)
        is_period = context.options.layout == "days" or not _NUMBERED_THINGS.search(prefix)
        if is_whole_day and is_run and is_period:
            return names
    return ()
