"""CSV and its relatives."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grid.measurements.reading.headers import HEAD_ROWS, Header, Row, cell_kind, find_header
from grid.measurements.reading.options import Context, counted
from grid.measurements.reading.regular import read_regular, trimmed
from grid.measurements.reading.sheet import Sheet
from grid.measurements.text import decode

# On a tie the earlier wins: a comma or a space is often part of a cell.
_SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 22


def read_delimited(content: bytes, context: Context) -> Sheet:
    content, encoding = _as_utf8(content, context)
    name = context.options.separator or _separator(_head_lines(content))
    shown = "utf-8" if encoding == "ascii" else encoding.replace("_", "-")
    context.note("Format", f"Text in {shown}, separated by {name}s.")
    separator = _SEPARATORS[name]
    if name == "space":
        content, separator = _with_tabs(content.decode()).encode(), "\t"
    lines = _head_lines(content)
    head, line_counts = _parse_head(lines, separator, context)
    header = find_header(head, context)
    skipped = "".join(lines[: line_counts[header.height]]).encode()
    start = len(skipped) + (len(BOM_UTF8) if content.startswith(BOM_UTF8) else 0)
    tail = content[-1000:]
    end = len(content) - len(tail) + len(tail.rstrip(b"\r\n\x1a"))
    body = pa.py_buffer(content)[start:end]
    columns = read_regular(body, separator, header, head[header.height :], context)
    if columns is None:
        table = _read_text(body, separator, header, context)
        columns = [trimmed(cells) for cells in table.columns]
    # Dates with dots come from places where a point can mark thousands.
    has_dotted_dates = re.search(r"\d\d\.\d\d\.\d\d", "".join(lines[-2:]))
    usual_decimal = "," if name == "semicolon" or (has_dotted_dates and name != "comma") else "."
    return Sheet.below(header, columns, usual_decimal)


def _as_utf8(content: bytes, context: Context) -> tuple[bytes, str]:
    """Rows of numbers are ASCII, and copying a hundred megabytes of them as text gains nothing."""
    end = content.find(b"\n", _HEAD_BYTES)
    if end < 0 or b"\0" in content[:end] or np.frombuffer(content, np.uint8)[end:].max() > 127:
        end = len(content)
    text, encoding = decode(content[:end], context.filename, context.options.encoding)
    if encoding not in ("ascii", "utf_8"):
        content = text.encode() + memoryview(content)[end:]
    return content, encoding


def _head_lines(content: bytes) -> list[str]:
    head = content[:_HEAD_BYTES].decode("utf-8-sig", "ignore")
    lines = list(islice(io.StringIO(head, newline=""), HEAD_ROWS + 1))
    return lines[:-1] if len(content) > _HEAD_BYTES and len(lines) > 1 else lines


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
    # Spaces part a date from its time too, so they have to win clearly.
    merits["space"] /= 2
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] else "comma"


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


def _read_text(body: pa.Buffer, separator: str, header: Header, context: Context) -> pa.Table:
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
    return _with_ragged_rows(table, ragged, separator, header, context) if ragged else table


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
