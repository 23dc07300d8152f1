"""Excel workbooks and Parquet files, whose cells already have types."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from grid.measurements import blocks
from grid.measurements.reading import limits
from grid.measurements.reading.headers import HEAD_ROWS, find_header, named_columns
from grid.measurements.reading.options import Context, quoted
from grid.measurements.reading.sheet import Sheet

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_SIGNATURE = b"PAR1"

Cells = Sequence[Sequence[object]]


def worksheets(content: bytes, context: Context) -> Iterator[tuple[str, Cells]]:
    wanted = context.options.sheet
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if wanted and wanted not in workbook.sheet_names:
            known = quoted(*workbook.sheet_names)
            raise context.problem(f"No sheet is named {quoted(wanted)}. Choose from {known}.")
        for name in [wanted] if wanted else workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            yield name, sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise context.problem(
            "It cannot be opened as a workbook. If it is an archive within an archive, unpack it; "
            "if it has a password, save it without."
        ) from error


def read_worksheet(cells: Cells, context: Context) -> Sheet:
    context.note("Format", "An Excel workbook.")
    header = find_header([list(map(_as_text, row)) for row in cells[:HEAD_ROWS]], context)
    return Sheet.below(header, list(map(_column, zip(*cells[header.height :], strict=True))))


def _column(cells: Sequence[object]) -> pa.Array:
    if all(isinstance(cell, int | float) or cell == "" for cell in cells):
        numbers = (float(cell) if isinstance(cell, int | float) else None for cell in cells)
        return pa.array(numbers, pa.float64())
    return pa.array(_unmarked(c) if isinstance(c, float) else _as_text(c) for c in cells)


def _unmarked(number: float) -> str:
    """A true number among text cells, written so that their decimal mark cannot affect it.

    >>> _unmarked(-1.234), _unmarked(12.0)
    ('-1234e-3', '12')
    """
    sign, digits, exponent = Decimal(repr(number)).as_tuple()
    mantissa = "-" * sign + "".join(map(str, digits))
    return _as_text(number) if number.is_integer() else f"{mantissa}e{exponent}"


def _as_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, date | time):
        # Excel's own sums of times drift by a few milliseconds.
        dated = pd.Timestamp(cell if isinstance(cell, date) else f"2000-01-01 {cell}")
        is_drift = abs(dated - dated.round("s")) <= pd.Timedelta(milliseconds=5)
        written = (dated.round("s") if is_drift else dated).isoformat()
        if dated.year <= 1900:
            # 24:00 is stored as 1, which is also Excel's first date.
            return "24:00" if dated == dated.normalize() else written[11:]
        return written if isinstance(cell, date) else written[11:]
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def read_parquet(content: bytes, context: Context) -> Sheet:
    with _parquet_file(pa.py_buffer(content), context) as file:
        return _parquet_sheet(file.read(), context)


def parquet_sheets(opened: IO[bytes], context: Context) -> Iterator[Sheet]:
    """Its rows, a block at a time."""
    with _parquet_file(opened, context) as file:
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        # Equal blocks, so that the last is not a few rows alone.
        block_rows = -(-rows // -(-rows * width // blocks.BLOCK_VALUES))
        for batch in file.iter_batches(block_rows):
            yield _parquet_sheet(pa.table(batch), context)


@contextmanager
def _parquet_file(
    source: pa.Buffer | IO[bytes], context: Context
) -> Iterator[pyarrow.parquet.ParquetFile]:
    context.note("Format", "A Parquet table.")
    try:
        file = pyarrow.parquet.ParquetFile(source, buffer_size=1 << 16, pre_buffer=False)
        limits.check_column_count(file.metadata.num_columns - 1, context.filename)
        values = file.metadata.num_rows * file.metadata.num_columns
        limits.check_unpacked_size(8 * values, context.filename)
        if not values:
            raise context.empty()
        yield file
    except (pa.ArrowException, OSError) as error:
        raise context.problem("It is damaged, or not a flat table. Write it again.") from error


def _parquet_sheet(table: pa.Table, context: Context) -> Sheet:
    columns = [_plain_type(cells.combine_chunks()) for cells in table.columns]
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Sheet.below(named_columns(names, [], 0, context), columns)


def _plain_type(cells: pa.Array) -> pa.Array:
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_int64(kind):
        return cells
    if pa.types.is_duration(kind):
        return pc.divide(cells.cast(pa.duration("ns")).cast(pa.int64()), 1e9)
    if pa.types.is_floating(kind) or pa.types.is_boolean(kind) or pa.types.is_integer(kind):
        return cells.cast(pa.float64(), safe=False)
    texts = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    return texts.cast(pa.float64()) if pa.types.is_decimal(kind) else texts.fill_null("")
