"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grid.measurements.reading import numbers, vocabulary
from grid.measurements.reading.headers import HEAD_ROWS, Header, Row, cell_kind, find_header
from grid.measurements.reading.options import Context, counted
from grid.measurements.reading.sheet import Sheet
from grid.measurements.text import decode

# On a tie the earlier wins: a comma or a space is often part of a cell.
_SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_HEAD_CHARACTERS = 1 << 20
_BLOCK_BYTES = 1 << 22


def read_delimited(content: bytes, context: Context) -> Sheet:
    text, encoding = decode(content, context.filename, context.options.encoding)
    lines = _head_lines(text)
    name = context.options.separator or _separator(lines)
    separator = _SEPARATORS[name]
    context.note("Format", f"Text in {encoding.replace('_', '-')}, separated by {name}s.")
    if name == "space":
        text, separator = _with_tabs(text), "\t"
        lines = _head_lines(text)
    if name == "space" or encoding not in ("ascii", "utf_8") or content.endswith(b"\x1a"):
        content = text.rstrip("\x1a").encode()
    del text
    head, line_counts = _parse_head(lines, separator, context)
    header = find_header(head, context)
    skipped = "".join(lines[: line_counts[header.height]]).encode()
    start = len(skipped) + (3 if content.startswith(b"\xef\xbb\xbf") else 0)
    body = pa.py_buffer(content).slice(start)
    columns = _read_typed(body, separator, header, head[header.height :], context)
    columns = columns or _read_text(body, separator, header, context)
    return Sheet.below(header, columns, usual_decimal="," if name == "semicolon" else ".")


def _head_lines(text: str) -> list[str]:
    lines = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), HEAD_ROWS + 1))
    return lines[:-1] if len(text) > _HEAD_CHARACTERS and len(lines) > 1 else lines


def _separator(lines: list[str]) -> str:
    """The one that cuts the last lines in view into the most numbers and times."""
    sample = [line[:2000] for line in lines if re.search(r"\d", line)][-12:]

    def merit(name: str) -> float:
        texts = map(_with_tabs, sample) if name == "space" else sample
        separator = "\t" if name == "space" else _SEPARATORS[name]
        rows = [_cells(line, separator) for line in texts]
        kinds = Counter(cell_kind(cell.strip()) for row in rows for cell in row if len(row) > 1)
        is_split = 2 * sum(len(row) > 1 for row in rows) > len(rows)
        return is_split * (kinds["number"] + kinds["stamp"] + kinds["clock"])

    merits = {name: merit(name) for name in _SEPARATORS}
    strong = [name for name in ("tab", "semicolon", "bar") if 2 * merits[name] >= len(sample) > 0]
    if strong:
        return max(strong, key=merits.__getitem__)
    return "space" if merits["space"] > 2 * merits["comma"] else "comma"


def _cells(line: str, separator: str) -> Row:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def _with_tabs(text: str) -> str:
    """Runs of spaces as tabs, but for the space between a date and its time of day."""
    text = re.sub(r"(?m)^ +| +(?=\r?$)", "", text)
    return re.sub(r"(?<=\d) +(?=\d\d?:\d\d)|( +)", lambda gap: "\t" if gap[1] else " ", text)


def _parse_head(lines: list[str], separator: str, context: Context) -> tuple[list[Row], list[int]]:
    """The rows, and how many lines lie above each: a quoted header can hold line breaks."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line_counts = [], [0]
    try:
        for row in reader:
            rows.append(row)
            line_counts.append(reader.line_num)
    except csv.Error as error:
        raise context.problem(
            f"Row {len(rows) + 1} is not a row of a table, or a quote in it is never closed. "
            "Fix the file."
        ) from error
    return rows, line_counts


def _read_typed(
    body: pa.Buffer, separator: str, header: Header, head: list[Row], context: Context
) -> list[pa.Array] | None:
    """The fast way, for a regular table whose first rows show how it writes numbers."""
    width = len(header.names)
    rows = [row for row in head[: max(20_000 // width, 10)] if len(row) == width]
    samples = dict(zip(header.names, zip(*rows, strict=True), strict=False))
    numeric = [
        name
        for name, cells in samples.items()
        if {cell_kind(cell.strip()) for cell in cells} - {"empty"} == {"number"}
        and not vocabulary.TIME.search(vocabulary.spaced(name))
    ]
    cells = pa.array([cell.strip() for name in numeric for cell in samples[name]], pa.string())
    evident = context.options.decimal or numbers.evident_decimal([numbers.decimal_votes(cells)])
    if (
        evident is None
        and separator != ","
        and any(re.search("[.,]", c) for c in cells.to_pylist())
    ):
        return None
    types = dict.fromkeys(header.names, pa.string()) | dict.fromkeys(numeric, pa.float64())
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=header.names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=["", " "],
                decimal_point=numbers.MARKS[evident or "point"],
            ),
        )
        if evident:
            context.found["decimal"] = evident
        return _arrays(table)
    return None


def _read_text(body: pa.Buffer, separator: str, header: Header, context: Context) -> list[pa.Array]:
    """Every cell as text, rows of another length included."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(
                column_names=header.names, block_size=_BLOCK_BYTES, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise context.problem("A quote is opened and never closed. Fix the file.") from error
    _check_quotes(table, ragged, separator, header, context)
    return _arrays(
        _with_ragged_rows(table, ragged, separator, header, context) if ragged else table
    )


def _check_quotes(
    table: pa.Table, ragged: dict[int, str], separator: str, header: Header, context: Context
) -> None:
    """A stray quote swallows the rows below it into one cell."""
    swallowed_row = rf"[\r\n]\d[^\r\n]*[{separator}]"
    places = [place for place, text in ragged.items() if re.search(swallowed_row, text)]
    places.append(
        pc.index(pc.match_substring_regex(table.columns[-1], swallowed_row), True).as_py()
    )
    if max(places) >= 0:
        row = header.height + 1 + min(place for place in places if place >= 0)
        raise context.problem(f"Row {row} opens a quote and does not close it. Fix the file.")


def _with_ragged_rows(
    table: pa.Table, ragged: dict[int, str], separator: str, header: Header, context: Context
) -> pa.Table:
    width = len(header.names)
    rows = {place: _cells(" ".join(text.splitlines()), separator) for place, text in ragged.items()}
    short = []
    for place, row in rows.items():
        has_values = any(cell_kind(cell.strip()) == "number" for cell in row)
        if has_values and any(cell.strip() for cell in row[width:]):
            raise context.problem(
                f"Row {header.height + place + 1} has {len(row)} cells, and the header has "
                f"{width}. Fix the row, or put quotes around cells that hold the separator."
            )
        if has_values and len(row) < width - (header.names[-1] in header.unnamed):
            short.append(header.height + place + 1)
    if short:
        context.note(
            "Missing",
            f"{counted(len(short), 'row')} ended early, first row {short[0]}. "
            "The cells left out are read as missing.",
        )
    padded = zip(*((row + [""] * width)[:width] for row in rows.values()), strict=True)
    both = pa.concat_tables([table, pa.table(list(map(pa.array, padded)), names=header.names)])
    places = np.array(list(rows))
    regular = np.setdiff1d(np.arange(len(both)), places)
    return both.take(np.argsort(np.concatenate([regular, places])))


def _arrays(table: pa.Table) -> list[pa.Array]:
    return [
        (pc.utf8_trim(cells, ' \t\u00a0"') if cells.type == pa.string() else cells).combine_chunks()
        for cells in table.columns
    ]
