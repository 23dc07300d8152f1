"""Each row's time as the file writes it, before any zone is applied."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grid.measurements.reading import stamps, zones
from grid.measurements.reading.numbers import MISSING_MARKERS
from grid.measurements.reading.options import Context, quoted
from grid.measurements.reading.sheet import Sheet
from grid.measurements.reading.stamps import DAY_NS, NO_TIME, SECOND_NS, TimeOfDay
from grid.measurements.reading.time_columns import TimeColumns
from grid.measurements.reading.vocabulary import SUMMARY

_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def read_row_times(sheet: Sheet, found: TimeColumns, context: Context) -> pd.DataFrame:
    """`time` is naive, or UTC where the file gives offsets, and NaT where a row has none.

    Beside it may stand `period`, the place in the day, and `repeat`, the pass of a repeated hour.
    """
    if found.form == "calendar":
        times = pd.DataFrame({"time": _calendar_dates(sheet, found)})
    elif found.form == "numbers":
        times = _from_numbers(sheet.columns[found.main[0]], context)
    else:
        times = _from_dates(_date_cells(sheet, found), found, context)
    if found.clock:
        times = _with_clock(times, _clock_cells(sheet.columns[found.clock]))
    if found.period:
        times["period"] = loose_numbers(sheet.columns[found.period], ignoring="[A-Za-z*]")
        times["time"] = times["time"].where(times["period"].between(0, 1500))
    if found.part:
        parts = loose_numbers(sheet.columns[found.part])
        parts = parts - min(np.nanmin(parts), 1)
        times["period"] = (times["period"] - min(times["period"].min(), 1)) * (
            np.nanmax(parts) + 1
        ) + parts
        times["time"] = times["time"].where(times["period"].notna())
    if found.minute:
        times["minute"] = loose_numbers(sheet.columns[found.minute])
    if found.zone and times["time"].dt.tz is None:
        times["zone"] = pc.utf8_upper(sheet.columns[found.zone]).dictionary_encode().to_pandas()
    return zones.with_offsets_applied(times, context)


def loose_numbers(cells: pa.Array, ignoring: str = r"\s") -> np.ndarray:
    """Numbers that count time, which have no thousands marks; NaN for anything else."""
    if pa.types.is_string(cells.type):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
        cells = pc.replace_substring(pc.replace_substring_regex(cells, ignoring, ""), ",", ".")
        cells = pc.if_else(pc.match_substring_regex(cells, _PLAIN_NUMBER), cells, None)
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def clock_seconds(cells: pa.Array) -> np.ndarray:
    texts, rows = stamps.distinct_cells(cells, "none")
    clocks = (stamps.time_of_day(text or "none") for text in texts)
    return np.array([clock.nanoseconds / SECOND_NS if clock else np.nan for clock in clocks])[rows]


def _calendar_dates(sheet: Sheet, found: TimeColumns) -> pd.Series:
    parts = (loose_numbers(sheet.columns[name]) for name in found.main)
    table = pd.DataFrame(dict(zip(("year", "month", "day"), parts, strict=True)))
    return pd.to_datetime(table.where(table < 2200).dropna(), errors="coerce").reindex(table.index)


def _from_numbers(cells: pa.Array, context: Context) -> pd.DataFrame:
    numbers = loose_numbers(cells)
    values, system = stamps.from_numbers(numbers) or (np.full(len(cells), NO_TIME), "")
    if system == "Unix" and np.nanmin(numbers) > 1e17:
        # A float has too few digits for nanoseconds.
        with suppress(pa.ArrowInvalid):
            values = cells.cast(pa.int64()).cast(pa.timestamp("ns")).to_numpy(zero_copy_only=False)
    context.note("Dates", f"Written as {system} numbers.")
    return pd.DataFrame({"time": pd.DatetimeIndex(values, tz="UTC" if system == "Unix" else None)})


def _date_cells(sheet: Sheet, found: TimeColumns) -> pa.Array:
    cells = sheet.columns[found.main[0]]
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        numbers = pa.array(loose_numbers(cells), from_pandas=True)
        cells = numbers.cast(pa.int64(), safe=False).cast(pa.string())
    if not (found.clock or found.period):
        return cells
    # A report may write each date once, above its day's rows.
    if pa.types.is_string(cells.type):
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
    return pc.fill_null_forward(cells)


def _from_dates(cells: pa.Array, found: TimeColumns, context: Context) -> pd.DataFrame:
    iso = _as_iso(cells)
    if iso is not None:
        return pd.DataFrame({"time": iso}, copy=False)
    dates, clocks = stamps.split_stamps(cells)
    is_subdaily = bool(found.clock or found.period or found.day_values) or len(clocks.unique()) > 2
    days = stamps.parse_dates(dates, context, is_subdaily=is_subdaily)
    times = _with_clock(pd.DataFrame({"time": days}), clocks.fill_null(""))
    # A spreadsheet can hold a few of its dates as numbers.
    undated = times["time"].isna().to_numpy()
    serial = stamps.from_numbers(loose_numbers(cells.filter(pa.array(undated))))
    if serial and serial[1] == "Excel":
        numbers = pd.Series(serial[0], times.index[undated])
        margin = pd.Timedelta(days=31)
        is_near = numbers.between(times["time"].min() - margin, times["time"].max() + margin)
        times["time"] = times["time"].fillna(numbers[is_near])
    return times


def _as_iso(cells: pa.Array) -> pd.Series | None:
    if pa.types.is_timestamp(cells.type):
        return cells.cast(pa.timestamp("ns", cells.type.tz and "UTC")).to_pandas()
    if kind := stamps.iso_type(cells):
        with suppress(pa.ArrowInvalid):
            return pc.if_else(pc.equal(cells, ""), None, cells).cast(kind).to_pandas()
    return None


def _clock_cells(cells: pa.Array) -> pa.Array:
    """Times of day as text, also where they are fractions of a day, or numbers such as 1315."""
    if pa.types.is_string(cells.type) and pc.match_substring(cells, ":").true_count:
        return pc.if_else(pc.equal(cells, ""), None, cells)
    numbers = pd.Series(loose_numbers(cells))
    if numbers.max() <= 1:
        seconds = (numbers.dropna() * 86_400).round().astype(int)
        texts = seconds.map(lambda s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}")
    elif numbers.max() >= 100:
        texts = numbers.dropna().map(("{:04.0f}" if numbers.max() <= 2400 else "{:06.0f}").format)
    else:
        return cells.cast(pa.string())
    return pa.array(texts.reindex(numbers.index), pa.string(), from_pandas=True)


def _with_clock(times: pd.DataFrame, cells: pa.Array) -> pd.DataFrame:
    texts, rows = stamps.distinct_cells(cells, "none")
    clocks = [stamps.time_of_day(text) for text in texts]
    known = [clock or TimeOfDay(0) for clock in clocks]
    since_midnight = np.array([clock and clock.nanoseconds for clock in clocks], "timedelta64[ns]")
    times["time"] = times["time"] + since_midnight[rows]
    if any(clock.repeat for clock in known):
        times["repeat"] = np.array([clock.repeat for clock in known], np.int8)[rows]
    names = [clock.zone for clock in known]
    is_range = any(clock.is_range for clock in known) or _are_range_ends(known)
    if any(names) and not _are_range_ends(known):
        times["zone"] = pd.Categorical(names)[rows]
    if is_range or any(clock.nanoseconds == DAY_NS for clock in known):
        times.attrs["stamps"] = "start" if is_range else "end"
    return times


def _are_range_ends(clocks: list[TimeOfDay]) -> bool:
    """In 00:00-01:00, what looks like an offset is the interval's end if it keeps changing."""
    ends = [clock.zone for clock in clocks if clock.zone.startswith("-")]
    return len(set(ends)) > min(2, len(ends) - 1) > 0


def rows_with_time(sheet: Sheet, has_time: np.ndarray, names: list[str], context: Context) -> Sheet:
    """Drop blank rows, repeated headers and summaries. Any other row must have a time."""
    if has_time.all():
        return sheet
    if not has_time.any():
        raise context.problem(f"No time can be read from {quoted(*names)}. Check the format.")
    others = sheet.keeping(~has_time)
    is_suspect = np.zeros(len(others.rows), bool)
    for name, cells in others.columns.items():
        pattern = r"." if name in names else r"^[-+(−]?[.,]?\d"
        found = pc.match_substring_regex(cells.cast(pa.string()), pattern)
        is_suspect |= found.fill_null(False).to_numpy(zero_copy_only=False)
    last_row = sheet.rows[has_time][-1]
    summaries = []
    for place in np.flatnonzero(is_suspect).tolist():
        row = dict(zip(sheet.columns, others.row(place), strict=True))
        number, stamp = others.rows[place], " ".join(row[name] for name in names).strip()
        if _is_heading(row, names, sheet):
            continue
        is_footer = number > last_row and not re.match(r"\d", stamp)
        if not is_footer and not any(map(SUMMARY.search, row.values())):
            raise context.problem(
                f"Row {number}, column {quoted(*names)}: {quoted(stamp)} is not a time like the "
                "others. Fix or delete the row. If another table starts there, split the file."
            )
        summaries.append(number)
    if summaries:
        rows = ", ".join(map(str, summaries[:5])) + (" and more" if len(summaries) > 5 else "")
        context.note("Left out", f"Summary rows, which have no time: {rows}.")
    return sheet.keeping(has_time)


def _is_heading(row: dict[str, str], time_names: list[str], sheet: Sheet) -> bool:
    """A line of text, or the header once more, as where files were pasted together."""
    units = sheet.header.units
    cells = ((name, cell.strip("'[]()")) for name, cell in row.items() if name not in time_names)
    return all(
        cell in (*MISSING_MARKERS, name.strip("[]()"), units.get(name)) for name, cell in cells
    )
