"""Where the table starts among titles and summaries, and what its columns are called."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice
from statistics import mode

from grid.measurements.meaning import usual_unit
from grid.measurements.reading import limits, vocabulary
from grid.measurements.reading.numbers import is_number
from grid.measurements.reading.options import Context, NoTable, counted
from grid.measurements.reading.preamble import stated_rate_hz
from grid.measurements.reading.stamps import is_clock, is_stamp

# The table must start within this many rows.
HEAD_ROWS = 300
_LONGEST_SUMMARY_ROWS = 6
_SAMPLE_ROWS = 12

Row = list[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    units: dict[str, str]
    # The number of rows above the first row of data.
    height: int
    # Columns that the file gives no name.
    unnamed: frozenset[str] = frozenset()
    # As the rows above the data state it.
    sample_rate_hz: float | None = None


def find_header(head: list[Row], context: Context) -> Header:
    """`head` is the top of the file, as text."""
    rows = [[cell.strip() for cell in row] for row in head]
    if not any(map(any, rows)):
        raise context.empty()
    limits.check_column_count(max(map(len, rows)) - 1, context.filename)
    body = _Body.of(rows, context)
    stated_row = context.options.header_row
    height = body.first_row(rows, stated_row or 0, context)
    width = mode(len(row) for row in rows[height:] if body.is_data(row))
    block = _header_block(rows[stated_row - 1 if stated_row else 0 : height])
    # A comment sign that stands alone before the names heads no column.
    block = [row[1:] if len(row) > width and row[0] in ("#", "%") else row for row in block]
    _check_width(block, rows[height], context)
    width = max(width, len(block[0]))
    names, units = _names_and_units([(row + [""] * width)[:width] for row in block], body)
    units = _with_summary_units(units, names, rows[:height])
    if height > 1:
        context.note("Header", f"The data starts in row {height + 1}.")
    header = named_columns(names, units, height, context)
    return replace(header, sample_rate_hz=stated_rate_hz(rows[:height]))


def named_columns(names: Row, units: Row, height: int, context: Context) -> Header:
    """Every column gets a name of its own, without quotes, padding or line breaks."""
    limits.check_column_count(len(names) - 1, context.filename)
    given = [" ".join(_unquoted(name.strip()).split()) for name in names]
    unique: dict[str, None] = {}
    for place, name in enumerate(given, 1):
        stem = candidate = name or f"Column {place}"
        copy = 1
        while candidate in unique:
            copy += 1
            candidate = f"{stem} ({copy})"
        unique[candidate] = None
    stated = {name: unit.strip("[]() ") for name, unit in zip(unique, units, strict=False)}
    return Header(
        list(unique),
        {name: unit for name, unit in stated.items() if unit not in ("", "-")},
        height,
        frozenset(name for name, own in zip(unique, given, strict=True) if not own),
    )


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"" else name


@lru_cache(maxsize=1 << 16)
def cell_kind(cell: str) -> str:
    if not cell:
        return "empty"
    if is_number(cell):
        return "number"
    return "stamp" if is_stamp(cell) else "clock" if is_clock(cell) else "text"


@dataclass(frozen=True)
class _Body:
    """What rows of data look like, learnt from the last rows in view."""

    # The column that tells a row of data from any other, and what it holds there.
    anchor: int
    anchor_kind: str
    numeric: list[int]

    @classmethod
    def of(cls, rows: list[Row], context: Context) -> "_Body":
        sample = _last_rows_with({"number", "stamp"}, rows)
        if not sample:
            raise NoTable(
                f"{context.filename} has no rows of data. It needs a time column and at least one "
                "column of numbers: export it again."
            )
        width = mode(map(len, sample))
        sample = [row for row in sample if len(row) >= width]
        counts = [
            Counter(cell_kind(_cell(row, place)) for row in sample)
            for place in range(max(map(len, sample)))
        ]
        numeric = [p for p, count in enumerate(counts) if count["number"] > count["text"]]
        # The values may all be missing here.
        numeric = numeric or [
            p for p, count in enumerate(counts) if not count["stamp"] + count["clock"]
        ]
        for kind in ("clock", "stamp", "number"):
            for place, count in enumerate(counts):
                if 2 * count[kind] > len(sample):
                    return cls(place, kind, numeric)
        return cls(0, "stamp", numeric)

    def is_data(self, row: Row) -> bool:
        kind = cell_kind(_cell(row, self.anchor))
        # A spreadsheet can hold some of its times as numbers, and days can be headed by times.
        return kind == self.anchor_kind or (self.anchor_kind, kind) == ("stamp", "number")

    def is_header(self, row: Row) -> bool:
        kinds = [cell_kind(_cell(row, place)) for place in self.numeric]
        is_numbered = len(kinds) > 20 and bool(vocabulary.TIME.search(_cell(row, self.anchor)))
        return not self.is_data(row) and (
            is_numbered or ("text" in kinds and "number" not in kinds)
        )

    def _heads_times(self, row: Row) -> bool:
        name = vocabulary.spaced(_cell(row, self.anchor))
        is_unnamed = not name and all(_cell(row, p) for p in self.numeric if p != self.anchor)
        return self.is_header(row) and bool(is_unnamed or vocabulary.TIME.search(name))

    def first_row(self, rows: list[Row], start: int, context: Context) -> int:
        """The first row of data, past any short summary that has the real header below it."""
        filled = [place for place in range(start, len(rows)) if any(rows[place])]
        runs = [list(run) for _, run in groupby(filled, lambda place: self.is_data(rows[place]))]
        for number, run in enumerate(runs):
            if not self.is_data(rows[run[0]]):
                continue
            below = runs[number + 1] if number + 2 < len(runs) else []
            earlier = [sorted(row) for row in rows[: run[0]]]
            is_summary = len(run) <= _LONGEST_SUMMARY_ROWS and any(
                self._heads_times(rows[place]) and sorted(rows[place]) not in earlier
                for place in below
            )
            if is_summary:
                context.note("Left out", f"A summary above the header, from row {run[0] + 1}.")
            else:
                return self._with_faulty_rows_above(rows, filled[: filled.index(run[0]) + 1])
        raise context.no_time_column()

    def _with_faulty_rows_above(self, rows: list[Row], places: list[int]) -> int:
        """A first row with a faulty time is still data, and must not pass for the header."""
        values = [place for place in self.numeric if place != self.anchor]
        for above, place in zip(places[-2::-1], places[::-1], strict=False):
            row = rows[above]
            numbers = sum(cell_kind(_cell(row, column)) == "number" for column in values)
            if any(vocabulary.TIME.search(vocabulary.spaced(cell)) for cell in row):
                return place
            if 2 * numbers <= len(values):
                return place if self.is_header(row) else places[-1]
        return places[-1]


def _last_rows_with(kinds: set[str], rows: list[Row]) -> list[Row]:
    return list(
        islice((row for row in reversed(rows) if kinds & set(map(cell_kind, row))), _SAMPLE_ROWS)
    )


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


def _header_block(rows: list[Row]) -> list[Row]:
    """The unbroken rows above the data, nearest first."""
    is_filled = (any(cell.strip("-=_ ") for cell in row) for row in reversed(rows))
    runs = groupby(zip(is_filled, reversed(rows), strict=True), key=lambda pair: pair[0])
    return next(([row for _, row in run] for filled, run in runs if filled), [[]])


def _names_and_units(block: list[Row], body: _Body) -> tuple[Row, Row]:
    units = [""] * len(block[0])
    while len(block) > 1 and _describes_row_above(block[0], block[1], body):
        cells = zip(block[0], units, strict=True)
        units = [old if vocabulary.STATISTIC.fullmatch(new) else new for new, old in cells]
        block = block[1:]
    names = block[0]
    if len(block) > 1 and sum(map(bool, block[1])) > (1 if block[1][0] else 0):
        names = _completed(names, block[1], body)
    return names, units


def _describes_row_above(row: Row, above: Row, body: _Body) -> bool:
    """Whether `row` holds units or the like, and the names are still further up."""
    values = [place for place in body.numeric if place != body.anchor]
    cells = [row[place] for place in values if row[place]]
    if not cells or not all(above[place] for place in values if row[place]):
        return False
    names_time, above_names_time = (
        bool(vocabulary.TIME.search(vocabulary.spaced(r[body.anchor]))) for r in (row, above)
    )
    patterns = (vocabulary.UNIT_CELL, vocabulary.STATISTIC)
    if 2 * sum(any(p.fullmatch(cell) for p in patterns) for cell in cells) >= len(cells):
        is_elapsed = body.anchor_kind == "number" and vocabulary.UNIT_CELL.fullmatch(
            row[body.anchor]
        )
        return bool(not names_time or above_names_time or not above[body.anchor] or is_elapsed)
    return above_names_time and not names_time and all(above[place] for place in values)


def _completed(names: Row, groups: Row, body: _Body) -> Row:
    """Names that are empty or repeated take the heading above them, which may span columns."""
    repeats = Counter(names[place] for place in body.numeric if names[place])
    is_grouped = max(repeats.values(), default=0) > 1
    spanning = [next(filter(None, groups[place::-1]), "") for place in range(len(groups))]
    return [
        f"{group} {name}" if is_grouped and name and place in body.numeric else name or above
        for place, (name, above, group) in enumerate(zip(names, groups, spanning, strict=True))
    ]


def _with_summary_units(units: Row, names: Row, above: list[Row]) -> Row:
    """A column's unit may stand only in a summary above it, whose rows may start with a label."""
    for row in above:
        is_labelled = "unit" in _cell(row, 0).lower()
        if 0 <= len(row) - len(names) <= 1 and sum(map(bool, row)) > 2 - is_labelled:
            cells = zip(units, row[-len(names) :], names, strict=True)
            shortest = 1 if is_labelled else 2
            units = [
                unit
                or (cell if len(cell) >= shortest and cell != name and usual_unit(cell) else "")
                for unit, cell, name in cells
            ]
    return units


def _check_width(block: list[Row], first_row: Row, context: Context) -> None:
    """An unquoted decimal comma splits every number in two, and would pass for two columns."""
    named = max(map(len, block))
    if named > 1 and any(map(is_number, first_row[named:])):
        raise context.problem(
            f"The header has {counted(named, 'name')}, but the rows have {len(first_row)} cells. "
            "Name every column. If the decimal mark is a comma, separate the cells by semicolons."
        )
