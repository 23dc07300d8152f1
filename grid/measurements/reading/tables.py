"""From a sheet of cells to a table of measurements."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grid.measurements.blocks import Spool
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Kind
from grid.measurements.meaning import describe_columns
from grid.measurements.reading import layouts, ordering, periods, vocabulary, waveforms, zones
from grid.measurements.reading.numbers import NumberReader, holds_numbers
from grid.measurements.reading.options import Context, quoted
from grid.measurements.reading.row_times import (
    clock_seconds,
    loose_numbers,
    read_row_times,
    rows_with_time,
)
from grid.measurements.reading.sheet import Sheet
from grid.measurements.reading.time_columns import TimeColumns, find_time_columns, stated_time_unit
from grid.measurements.reading.vocabulary import spaced

_ENERGIES = (Quantity.ACTIVE_ENERGY, Quantity.REACTIVE_ENERGY, Quantity.APPARENT_ENERGY)
_BURST = re.compile(r"(burst|record|segment|capture|frame)( (id|no|nr|number|index))?", re.I)
_COUNTER = re.compile(r"#|n|no\.?|nr\.?|x|row|index|samples?|sample ?(no\.?|number|index)", re.I)


@dataclass(frozen=True)
class Measurements:
    """A table as `DatasetStore` keeps it, and what its columns mean."""

    kind: Kind
    table: pd.DataFrame
    columns: tuple[Column, ...]
    # The site's zone, where the operator or the file names one.
    timezone: str | None = None
    # Holds a long waveform, and `table` is then only its first block.
    spool: Spool | None = None

    @property
    def blocks(self) -> Iterable[pd.DataFrame]:
        return self.spool or [self.table]

    @property
    def rows(self) -> int:
        return self.spool.rows if self.spool else len(self.table)


def read_table(sheet: Sheet, context: Context) -> Measurements:
    found = find_time_columns(sheet, context)
    if found and found.form != "elapsed":
        return _dated_table(sheet, found, context)
    if found is None:
        name = next(iter(sheet.columns))
        # A missing sample still takes its place in time, so only the rows below the last are cut.
        is_sample = np.any([np.isfinite(loose_numbers(c)) for c in sheet.columns.values()], axis=0)
        has_time = np.logical_or.accumulate(is_sample[::-1])[::-1]
    else:
        name = found.main[0]
        numbers = (clock_seconds if found.clock else loose_numbers)(sheet.columns[name])
        has_time = np.isfinite(numbers)
    sheet = rows_with_time(sheet, has_time, [name], context)
    values, units = _values(sheet, found, context)
    if context.options.sample_rate or found is None:
        rate_hz = context.options.sample_rate or sheet.header.sample_rate_hz or 0
        index = _stated_rate_index(len(values), rate_hz, None, context)
    else:
        unit = "s" if found and found.clock else stated_time_unit(sheet, name)
        index = pd.Index(waveforms.elapsed_seconds(numbers[has_time], name, unit, context))
    # A preamble beside the samples, an empty remark or a burst's number is no channel.
    idle = [
        n for n in values if _BURST.fullmatch(spaced(n)) or values[n].count() <= 1 < len(values)
    ]
    if idle:
        context.note("Left out", f"No samples: {quoted(*idle)}.")
        values = values.drop(columns=idle)
    table = values.set_axis(index.rename("time"), copy=False).sort_index()
    return Measurements("waveform", table, describe_columns(table, units))


def _stated_rate_index(
    count: int, rate_hz: float, start: pd.Timestamp | None, context: Context
) -> pd.Index:
    if rate_hz * waveforms.LONGEST_SAMPLE_STEP_S <= 1:
        raise context.problem(f"{rate_hz:g} Hz is too slow for a waveform. Check the sample rate.")
    context.note("Time", f"Samples at the stated {rate_hz:,g} Hz.")
    context.stated_rate_hz = rate_hz
    return waveforms.at_sample_rate(count, rate_hz, start)


def _dated_table(sheet: Sheet, found: TimeColumns, context: Context) -> Measurements:
    context.note("Time", f"From {quoted(*found.used)}.")
    times = read_row_times(sheet, found, context)
    has_time = times["time"].notna().to_numpy()
    sheet = rows_with_time(sheet, has_time, found.used, context)
    times = times if has_time.all() else times[has_time].reset_index(drop=True)
    times["row"] = sheet.rows
    values, units = _values(sheet, found, context)
    if ordering.is_newest_first(times):
        context.note("Order", "Newest first. It is stored oldest first.")
        times, values = (table.iloc[::-1].reset_index(drop=True) for table in (times, values))
    if rate_hz := context.options.sample_rate:
        times["time"] = _stated_rate_index(len(times), rate_hz, times["time"].iloc[0], context)
    if found.day_values:
        times, values = layouts.unstack_days(times, values, found.day_values, context)
    keys = layouts.find_keys(times, values, context)
    values = layouts.with_one_spelling(values) if keys else values
    times["series"] = layouts.series_codes(values, keys)
    times["has_values"], times["is_zero"] = _emptiness(values, keys)
    header = " ".join(f"{name} {sheet.header.units.get(name, '')}" for name in found.used)
    stamp_zone = zones.zone_in_header(header) or context.options.timezone
    times = _placed_in_time(times, found, stamp_zone, context)
    is_placed = times["time"].notna()
    if not is_placed.all():
        times, values = times[is_placed], values[is_placed]
    table = ordering.each_time_once(times, values, stamp_zone, context)
    table, columns = _described(table, keys, units, context)
    site_zone = context.options.timezone or (None if "UTC" in (stamp_zone or "") else stamp_zone)
    step = periods.usual_step(pd.Series(table.index, copy=False))
    if 0 < step.total_seconds() < waveforms.LONGEST_SAMPLE_STEP_S:
        return Measurements("waveform", table, columns, site_zone)
    written_zone = None if times.attrs.get("has_offsets") else stamp_zone
    shown = times.attrs.get("stamps") or _stamps_by_header(found)
    shown = shown or _stamps_by_span(table.index, step, columns, written_zone, site_zone)
    table.index = _interval_starts(table.index, step, shown, site_zone, context)
    return Measurements("trend", table, columns, site_zone)


def _values(
    sheet: Sheet, found: TimeColumns | None, context: Context
) -> tuple[pd.DataFrame, dict[str, str]]:
    of_time = (*found.used, *found.redundant) if found else ()
    kept = {name: cells for name, cells in sheet.columns.items() if name not in of_time}
    unnamed = sheet.header.unnamed
    kept = {n: c for n, c in kept.items() if n not in unnamed or _any(c.slice(len(c) // 2))}
    numeric = {name: cells for name, cells in kept.items() if holds_numbers(name, cells)}
    reader = NumberReader(sheet.rows, context, sheet.usual_decimal)
    numbers = reader.read(numeric)
    counters = [
        n for n in numbers if (n in unnamed or _COUNTER.fullmatch(n)) and _counts(numbers[n])
    ]
    if left_out := [*(found.redundant if found else ()), *counters]:
        context.note("Left out", f"Further times, or row numbers: {quoted(*left_out)}.")
    if not any(np.isfinite(cells).any() for n, cells in numbers.items() if n not in counters):
        raise context.problem("No column holds numbers. Export the measurements with their times.")
    if texts := [name for name in kept if name not in numbers]:
        context.note("Text", f"Not numbers: {quoted(*texts)}.")
    columns = {
        name: numbers[name] if name in numbers else _texts(cells)
        for name, cells in kept.items()
        if name not in counters
    }
    return pd.DataFrame(columns, copy=False), reader.units | sheet.header.units


def _any(cells: pa.Array) -> bool:
    if pa.types.is_string(cells.type):
        return bool(pc.not_equal(cells, "").true_count)
    return bool(cells.is_null(nan_is_null=True).false_count)


def _counts(values: np.ndarray) -> bool:
    return len(values) > 1 and values[0] % 1 == 0 and bool((np.abs(np.diff(values)) == 1).all())


def _texts(cells: pa.Array) -> pd.Series:
    return pc.if_else(pc.equal(cells, ""), None, cells).to_pandas()


def _emptiness(values: pd.DataFrame, keys: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that hold a measurement, and those that hold nothing but zeros."""
    numeric = [
        name for name, kind in values.dtypes.items() if kind != "object" and name not in keys
    ]
    measured = [name for name in numeric if not vocabulary.IDENTIFIER.search(name)] or numeric
    has_values, has_others = np.zeros((2, len(values)), bool)
    for cells in (values[name].to_numpy() for name in measured):
        has_values |= ~np.isnan(cells)
        has_others |= (cells > 0) | (cells < 0)
        if has_others.all():
            break
    return has_values, has_values & ~has_others


def _placed_in_time(
    times: pd.DataFrame, found: TimeColumns, zone: str | None, context: Context
) -> pd.DataFrame:
    if times["time"].dt.tz is not None:
        times.attrs["has_offsets"] = True
        context.note(
            "Zone", f"The stamps are instants, shown in {context.options.timezone or 'UTC'}."
        )
    if "period" in times:
        is_hour = not found.part and bool(vocabulary.HOUR.search(spaced(found.period or "")))
        times["time"] = periods.period_starts(times, zone, context, is_hour=is_hour)
        times.attrs["stamps"] = "start"
    times = periods.with_closing_midnights(times)
    if times["time"].dt.tz is not None:
        return times
    if zone is None:
        context.note("Zone", "None given, so the times stay as they are written.")
    else:
        times["time"] = zones.to_instants(times, zone, periods.usual_step(times["time"]), context)
    return times


def _described(
    table: pd.DataFrame, keys: list[str], units: dict[str, str], context: Context
) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    if not keys:
        return table, describe_columns(table, units)
    table, origins = layouts.spread(table, keys, units, context)
    # A series takes its meaning from its own name and from the header that it stood under.
    full = [name if name.endswith(top) else f"{name} {top}" for name, (top, _) in origins.items()]
    full_units = {f: unit for f, (_, unit) in zip(full, origins.values(), strict=True) if unit}
    described = describe_columns(table.set_axis(full, axis=1, copy=False), full_units)
    named = zip(described, table.columns, strict=True)
    return table, tuple(column.model_copy(update={"name": name}) for column, name in named)


def _stamps_by_header(found: TimeColumns) -> str | None:
    header = spaced(found.clock or found.main[0])
    has_end = any(vocabulary.INTERVAL_END.search(spaced(name)) for name in found.redundant)
    if vocabulary.INTERVAL_START.search(header) or has_end:
        return "start"
    return "end" if vocabulary.INTERVAL_END.search(header) else None


def _stamps_by_span(
    index: pd.DatetimeIndex,
    step: pd.Timedelta,
    columns: tuple[Column, ...],
    written_zone: str | None,
    site_zone: str | None,
) -> str | None:
    """Power may be a reading at its stamp. Energy belongs to an interval, so its span tells."""
    edges = index[[0, -1]]
    if index.tz:
        # Whole days in UTC run from 01:00 to midnight on a clock that is one hour ahead.
        is_utc_days = written_zone is None and edges[0] == edges[0].normalize()
        edges = edges.tz_convert("UTC" if is_utc_days else written_zone or site_zone or "UTC")
    is_energy = any(c.quantity in _ENERGIES and not c.is_register for c in columns)
    return "end" if is_energy and periods.covers_days_by_their_ends(edges, step) else None


def _interval_starts(
    index: pd.DatetimeIndex,
    step: pd.Timedelta,
    shown: str | None,
    zone: str | None,
    context: Context,
) -> pd.DatetimeIndex:
    stamps = context.options.stamps or context.known.stamps or shown
    if stamps:
        context.found["stamps"] = stamps
    if stamps != "end":
        context.note("Stamps", "Each is taken as the start of its interval.")
        return index
    context.note("Stamps", "Each marks the end of its interval, and is moved back to the start.")
    if step < periods.DAY:
        return index - step
    return (index.tz_convert(zone) if index.tz and zone else index) - pd.DateOffset(days=step.days)
