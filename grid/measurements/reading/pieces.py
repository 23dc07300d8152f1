"""A large waveform file, read as a run of small ones that share its header."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import IO

import pandas as pd

from grid.errors import GridLensError
from grid.measurements.reading import waveforms, workbooks
from grid.measurements.reading.archives import Member
from grid.measurements.reading.delimited import read_delimited
from grid.measurements.reading.options import Context, Habits, Question
from grid.measurements.reading.sheet import Sheet
from grid.measurements.reading.tables import Measurements, read_table

# The first is small, since it may only show that the file is a trend.
FIRST_PIECE_BYTES, PIECE_BYTES = 1 << 21, 1 << 25
_TIMING_OPTIONS = ("sample_rate", "time_unit")


class NotInPieces(Exception):  # noqa: N818
    """Only all the rows together tell how to read them, or what is wrong with them."""


def read_pieces(
    member: Member, context: Context, habits: dict[str, Habits]
) -> Iterator[Measurements]:
    """Evenly written samples in time order. `context` learns what the first piece shows."""
    with member.opened() as file:
        is_parquet = file.read(4) == workbooks.PARQUET_SIGNATURE
        file.seek(0)
        sheets = (workbooks.parquet_sheets if is_parquet else _text_sheets)(file, context)
        try:
            yield from _in_sequence(sheets, context, habits)
        except GridLensError as error:
            is_about_timing = isinstance(error, Question) and error.option in _TIMING_OPTIONS
            # An archive's other files may be the data, and this one a note.
            if is_about_timing and not member.is_archived:
                raise
            raise NotInPieces from error


def _in_sequence(
    sheets: Iterator[Sheet], context: Context, habits: dict[str, Habits]
) -> Iterator[Measurements]:
    rows, start, last = 0, None, None
    for sheet in sheets:
        if not rows:
            context.source = sheet.source
            context.known = habits.get(context.source, Habits())
        own = context.for_more_rows() if rows else context
        piece = read_table(sheet, own)
        index = piece.table.index
        if not rows and isinstance(index, pd.DatetimeIndex):
            start = index[0]
        if own.stated_rate_hz:
            index = waveforms.at_sample_rate(len(index), own.stated_rate_hz, start, rows)
        if (
            piece.kind != "waveform"
            or len(sheet.side_by_side()) > 1
            or len(index) != len(sheet.rows)
            or (rows and index[0] <= last)
            or context.is_contradicted_by(own)
        ):
            raise NotInPieces
        yield replace(piece, table=piece.table.set_axis(index.rename("time"), copy=False))
        rows, last = rows + len(index), index[-1]


def _text_sheets(file: IO[bytes], context: Context) -> Iterator[Sheet]:
    header = None
    for text in _whole_lines(file):
        if b"\0" in text[:1000] or text.startswith(workbooks.WORKBOOK_SIGNATURES):
            raise NotInPieces
        own = context if header is None else context.for_more_rows()
        sheet = read_delimited((header or b"") + text, own)
        lines_above = text.count(b"\n") + 1 - len(sheet.rows)
        if header is None:
            header = b"".join(io.BytesIO(text).readlines()[:lines_above])
        elif lines_above or context.is_contradicted_by(own):
            raise NotInPieces
        yield sheet


def _whole_lines(file: IO[bytes]) -> Iterator[bytes]:
    """The last piece takes the rest along, since a few rows alone show too little."""
    sizes = chain([FIRST_PIECE_BYTES], iter(lambda: PIECE_BYTES, 0))
    texts = iter(lambda: file.read(next(sizes)) + file.readline(), b"")
    for text, following in pairwise(chain(texts, [b""])):
        if len(following) < FIRST_PIECE_BYTES:
            yield (text + following).rstrip(b"\r\n\x1a")
            return
        yield text.removesuffix(b"\n")
