"""Large waveform files that follow each other in time, read without holding them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from grid.measurements.blocks import Spool
from grid.measurements.meaning import describe_columns
from grid.measurements.reading import limits
from grid.measurements.reading.options import Context, Decision, counted
from grid.measurements.reading.pieces import NotInPieces
from grid.measurements.reading.tables import Measurements
from grid.measurements.skim import Skim


def spooled(
    files: Iterable[tuple[Context, Iterator[Measurements]]], scratch: Path | None
) -> tuple[Measurements, list[Context], list[Decision]]:
    """The waveform, each file's context, and what holds for them together."""
    spool, first, contexts, missing, meanings = Spool(scratch), None, [], 0, set()
    for context, pieces in files:
        for piece in pieces:
            first = first or piece
            limits.check_column_count(len(piece.columns), "The data")
            if _form(piece) != _form(first) or any(column.is_text for column in piece.columns):
                raise NotInPieces
            spool.append(piece.table)
            missing += int(piece.table.isna().sum().sum())
            meanings.add(piece.columns)
        context.decisions = [d for d in context.decisions if d.topic != "Missing"]
        contexts.append(context)
    if first is None or spool.has_overlap:
        raise NotInPieces
    columns = first.columns
    if len(meanings) > 1 and all(context.source for context in contexts):
        # A switch's state, or a channel that starts at rest, shows only over the whole record.
        units = {column.name: column.unit for column in columns if column.unit}
        columns = describe_columns(Skim.of(spool).table, units)
    notes = [Decision("Missing", f"No value in {counted(missing, 'cell')}.")] if missing else []
    if len(contexts) > 1:
        notes.append(Decision("Joined", f"{counted(len(contexts), 'table')}, in time."))
    return replace(first, table=next(iter(spool)), columns=columns, spool=spool), contexts, notes


def _form(piece: Measurements) -> tuple[object, ...]:
    index = piece.table.index
    timing = (isinstance(index, pd.DatetimeIndex), getattr(index, "tz", None) is None)
    return timing, piece.timezone, [(column.name, column.unit) for column in piece.columns]
