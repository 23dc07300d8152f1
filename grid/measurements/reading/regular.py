"""The fast way through a regular CSV, whose first rows show the type of every column."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grid.measurements.reading import numbers, vocabulary
from grid.measurements.reading.headers import Header, Row
from grid.measurements.reading.options import Context, counted
from grid.measurements.reading.stamps import iso_type

_PIECE_BYTES, _PIECE_BYTES_A_COLUMN = 1 << 21, 1 << 14
_SAMPLE_CELLS = 10_000
_NEWLINE = ord("\n")


def read_regular(
    body: pa.Buffer, separator: str, header: Header, head: list[Row], context: Context
) -> list[pa.Array] | None:
    """None if any row is unlike the first ones."""
    width = len(header.names)
    rows = [row for row in head[: max(_SAMPLE_CELLS // width, 10)] if len(row) == width]
    samples = zip(header.names, zip(*rows, strict=True), strict=False)
    filled = {
        name: [cell.strip() for cell in cells if cell.strip() not in numbers.MISSING_MARKERS]
        for name, cells in samples
    }
    types = {name: _column_type(name, filled.get(name, [])) for name in header.names}
    cells = [cell for name in filled if types[name] == pa.float64() for cell in filled[name]]
    votes = numbers.decimal_votes(pa.array(cells, pa.string()))
    decimal = context.options.decimal or numbers.evident_decimal([votes])
    if decimal is None and separator != ",":
        return None
    conversion = pyarrow.csv.ConvertOptions(
        column_types=types,
        null_values=[" ", *numbers.MISSING_MARKERS],
        decimal_point=numbers.MARKS[decimal or "point"],
    )
    try:
        columns = _read_in_pieces(body, separator, types, conversion)
    except pa.ArrowInvalid:
        return None
    if decimal:
        context.found["decimal"] = decimal
    floats = (cells for cells in columns if cells.type == pa.float64())
    if missing := sum(pc.is_nan(cells).true_count for cells in floats):
        context.note(
            "Missing", f'Empty, or a marker such as "-" or "n/a": {counted(missing, "cell")}.'
        )
    return columns


def _column_type(name: str, cells: Sequence[str]) -> pa.DataType:
    if not cells:
        return pa.string()
    # A float has too few digits for some numbers that tell the time.
    is_time = vocabulary.TIME.search(vocabulary.spaced(name)) and re.match(r"\d{16}", cells[0])
    if all(map(numbers.is_number, cells)):
        return pa.string() if is_time else pa.float64()
    return iso_type(pa.array(cells)) or pa.string()


def _read_in_pieces(
    body: pa.Buffer,
    separator: str,
    types: dict[str, pa.DataType],
    conversion: pyarrow.csv.ConvertOptions,
) -> list[pa.Array]:
    """Each piece goes straight to its place in the columns, which saves a copy of the table."""
    content = np.frombuffer(body, np.uint8)
    piece_bytes = max(_PIECE_BYTES, _PIECE_BYTES_A_COLUMN * len(types))
    pieces = list(pairwise(_line_starts(content, piece_bytes)))
    counts = [np.count_nonzero(content[start : end - 1] == _NEWLINE) + 1 for start, end in pieces]
    first_rows = np.cumsum([0, *counts])
    fixed = {
        name: np.empty(first_rows[-1], "f8" if kind == pa.float64() else "M8[ns]")
        for name, kind in types.items()
        if kind != pa.string()
    }
    reading = pyarrow.csv.ReadOptions(
        column_names=list(types), use_threads=False, block_size=2 * piece_bytes
    )
    parsing = pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False)

    def read_piece(number: int) -> pa.Table:
        start, end = pieces[number]
        table = pyarrow.csv.read_csv(body[start:end], reading, parsing, conversion)
        if len(table) != counts[number]:
            raise pa.ArrowInvalid("Its rows are not its lines.")
        for name, cells in zip(types, table.columns, strict=True):
            if name in fixed:
                fixed[name][first_rows[number] : first_rows[number + 1]] = cells.to_numpy()
        return table.select([place for place, name in enumerate(types) if name not in fixed])

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        texts = pa.concat_tables(pool.map(read_piece, range(len(pieces))))
    return [
        pa.array(fixed[name], kind, from_pandas=kind != pa.float64())
        if name in fixed
        else trimmed(texts[name])
        for name, kind in types.items()
    ]


def _line_starts(content: np.ndarray, piece_bytes: int) -> list[int]:
    """Places about a piece apart at which a line starts, and the end."""
    places = range(piece_bytes, len(content), piece_bytes)
    newline = re.compile(b"\n")
    found = (newline.search(content.data, place) for place in places)
    return sorted({0, *(match.end() for match in found if match), len(content)})


def trimmed(cells: pa.ChunkedArray) -> pa.Array:
    return pc.utf8_trim(cells, ' \t\u00a0"').combine_chunks()
