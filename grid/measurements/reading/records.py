"""COMTRADE records as measurements."""

from collections.abc import Iterator

import pandas as pd

from grid.measurements.reading.archives import Member
from grid.measurements.reading.options import Context, ReadOptions
from grid.measurements.reading.tables import Measurements
from grid.measurements.waveform_files import Record, read_records


def record_pieces(
    contents: list[Member], options: ReadOptions
) -> Iterator[tuple[Context, Iterator[Measurements]]]:
    for record in read_records({m.name: m.opened for m in contents}, options.encoding):
        context = Context(record.filename, options)
        context.note("Format", f"A COMTRADE record, described in {record.encoding}.")
        for note in record.notes:
            context.note("Values", note)
        yield context, _in_zone(record, options.timezone)


def _in_zone(record: Record, zone: str | None) -> Iterator[Measurements]:
    """A recorder counts on from its first sample, through any change of the clocks."""
    offset = None
    for block in record.blocks:
        index = block.index
        if zone and isinstance(index, pd.DatetimeIndex) and index.tz is None:
            if offset is None:
                offset = index[0].tz_localize(zone, True, "shift_forward").value - index[0].value
            index = (index + pd.Timedelta(offset)).tz_localize("UTC")
        yield Measurements("waveform", block.set_axis(index, copy=False), record.columns, zone)
