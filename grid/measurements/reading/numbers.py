"""Columns of text as numbers: decimal and thousands marks, and what stands for missing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grid.measurements.reading import vocabulary
from grid.measurements.reading.options import Context, counted, quoted

MISSING_MARKERS = (
    *("", "-", "--", "---", "–", "—", "?", ".", "NA", "N/A", "n/a", "n.a.", "n.v.", "n/e"),
    *("ND", "n.d.", "n/d", "N/E", "No Data"),
    *("NaN", "nan", "NAN", "null", "NULL", "None", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!"),
)
# What loggers and instruments write where they have no value.
_SENTINELS = (-999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999, -32767, -32768)
_OVERFLOW = 1e37
MARKS = {"point": ".", "comma": ","}
_GROUPING = {"point": "[,'’ \u00a0\u202f]", "comma": "[.'’ \u00a0\u202f]"}
_NUMBER = {
    name: rf"^[-+]?(?:(?:[1-9]\d{{0,2}}(?:{_GROUPING[name]}\d{{3}})+|\d+)(?:[{mark}]\d*)?"
    rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?$"
    for name, mark in MARKS.items()
}
_ANY_NUMBER = re.compile("|".join(_NUMBER.values()))
_UNIT_SUFFIX = re.compile(r"(.*\d)\s?(%|[mkMG]?(?:W|V[Aa][Rr]?|var)h?|[mk]?[VA]|Hz|°C)")
_SAMPLE_CELLS = 200


def is_number(cell: str) -> bool:
    return bool(_ANY_NUMBER.match(cell) or _ANY_NUMBER.match(_respelled(cell)[0]))


def _respelled(cell: str) -> tuple[str, str | None]:
    """A number in its plain spelling, and the unit that followed it.

    >>> [_respelled(cell)[0] for cell in ("−1.5", "(1.5)", "1.5-")], _respelled("2 kW")
    (['-1.5', '-1.5', '-1.5'], ('2', 'kW'))
    """
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    cell = re.sub(r" ?[$€£] ?", "", cell)
    with_unit = _UNIT_SUFFIX.fullmatch(cell)
    cell, unit = with_unit.groups() if with_unit else (cell, None)
    return re.sub(r"^\((.*\d)\)$|^(.*\d)-$", r"-\1\2", cell), unit


def decimal_votes(cells: pa.Array) -> dict[str, int]:
    """How many cells are numbers only with a decimal point, and how many only with a comma."""
    point, comma = (pc.match_substring_regex(cells, _NUMBER[name]) for name in MARKS)
    return {
        "point": pc.and_not(point, comma).true_count,
        "comma": pc.and_not(comma, point).true_count,
    }


def evident_decimal(votes: Iterable[dict[str, int]]) -> str | None:
    totals = pd.DataFrame(list(votes), columns=list(MARKS)).sum()
    return str(totals.idxmax()) if totals.any() else None


def holds_numbers(name: str, cells: pa.Array) -> bool:
    """Whether a column is one of numbers, perhaps with words where the meter gave none."""
    if not pa.types.is_string(cells.type):
        return not pa.types.is_timestamp(cells.type)
    filled = cells.filter(pc.invert(pc.is_in(cells, pa.array(MISSING_MARKERS))))
    distinct = pc.unique(filled.drop_null())
    sample = distinct.take(np.arange(0, len(distinct), len(distinct) // _SAMPLE_CELLS + 1))
    numbers = sum(map(is_number, sample.to_pylist()))
    # Among a flag's few codes, a word is a code too.
    is_flag = vocabulary.FLAG.search(name) and len(sample) < 20
    return numbers == len(sample) if is_flag else 2 * numbers >= len(sample)


class NumberReader:
    """Reads the numeric columns of one table, which share their way of writing numbers."""

    def __init__(self, rows: np.ndarray, context: Context, usual_mark: str) -> None:
        self._rows, self._context = rows, context
        self._usual_mark = usual_mark
        self._missing: dict[str, int] = {}
        self.units: dict[str, str] = {}

    def read(self, columns: dict[str, pa.Array]) -> dict[str, np.ndarray]:
        texts = {n: self._tidied(n, c) for n, c in columns.items() if pa.types.is_string(c.type)}
        votes = {name: decimal_votes(cells) for name, cells in texts.items()}
        decimal = self._table_decimal(texts.values(), votes.values())
        for name, cells in texts.items():
            own = self._context.options.decimal or evident_decimal([votes[name]]) or decimal
            columns = columns | {name: self._parsed(name, cells, own)}
        values = {name: self._without_sentinels(cells) for name, cells in columns.items()}
        if self._missing:
            cells = counted(sum(self._missing.values()), "cell")
            self._context.note("Missing", f"{quoted(*self._missing)} read as missing: {cells}.")
        return values

    def _tidied(self, name: str, cells: pa.Array) -> pa.Array:
        """The cells with markers as null, and unusual spellings made plain."""
        is_plain = pc.match_substring_regex(cells, _ANY_NUMBER.pattern)
        odd = pc.value_counts(cells.filter(pc.invert(is_plain))).to_pylist()
        if not odd:
            return cells
        plain = [self._plain(name, found["values"], found["counts"]) for found in odd]
        places = pc.index_in(cells, pa.array([found["values"] for found in odd]))
        return pc.if_else(is_plain, cells, pa.array(plain, pa.string()).take(places))

    def _plain(self, name: str, cell: str, count: int) -> str | None:
        if (
            cell in self._context.options.missing
            or not re.search(r"\d|#DIV/0", cell)
            or "#" in cell
        ):
            if cell:
                self._missing[cell] = self._missing.get(cell, 0) + count
            return None
        number, unit = _respelled(cell)
        # A second unit in one column leaves the cell as it is, to be refused.
        return number if unit is None or self.units.setdefault(name, unit) == unit else cell

    def _table_decimal(self, texts: Iterable[pa.Array], votes: Iterable[dict[str, int]]) -> str:
        context = self._context
        decimal = context.options.decimal or context.found.get("decimal") or evident_decimal(votes)
        if decimal is None:
            marked = (cells.filter(pc.match_substring_regex(cells, "[.,]")) for cells in texts)
            example = next((cells[0].as_py() for cells in marked if len(cells)), "")
            if not is_number(example):
                return "point"
            is_usual = not any(map(_crosses_a_thousand, texts))
            usual = (n for n, mark in MARKS.items() if mark in example and mark == self._usual_mark)
            decimal = context.known.decimal or (next(usual, None) if is_usual else None)
            if decimal is None:
                raise context.question(
                    f"In numbers such as {quoted(example)} the mark can be a decimal mark or a "
                    "thousands mark. Which is the decimal mark?",
                    "decimal",
                    *MARKS,
                )
        context.found["decimal"] = decimal
        context.note("Numbers", f"The decimal mark is a {decimal}.")
        return str(decimal)

    def _parsed(self, name: str, cells: pa.Array, decimal: str) -> pa.Array:
        place = pc.index(pc.match_substring_regex(cells, _NUMBER[decimal]), False).as_py()
        if place >= 0:
            cell = quoted(cells[place].as_py())
            raise self._context.question(
                f"Row {self._rows[place]}, column {quoted(name)}: {cell} is not a number like the "
                "others. Fix the file, or mark it as missing.",
                "missing",
                cell,
            )
        digits = pc.replace_substring_regex(cells, _GROUPING[decimal], "")
        return pc.replace_substring(digits, ",", ".").cast(pa.float64())

    def _without_sentinels(self, cells: pa.Array) -> np.ndarray:
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        extremes = np.fmin.reduce(values), np.fmax.reduce(values)
        markers = [x for x in extremes if abs(x) > _OVERFLOW or _is_sentinel(x, values)]
        for marker in (*markers, *_as_numbers(self._context.options.missing)):
            is_marker = values == marker
            if count := int(is_marker.sum()):
                self._missing[f"{marker:g}"] = self._missing.get(f"{marker:g}", 0) + count
                values = np.where(is_marker, np.nan, values)
        return values


def _crosses_a_thousand(cells: pa.Array) -> bool:
    """Whether "987" stands beside "1.023", as it does when the mark is one of thousands."""
    patterns = (r"^-?[1-9]\d\d$", r"^-?[1-9][.,]\d{3}$")
    return all(pc.match_substring_regex(cells, pattern).true_count for pattern in patterns)


def _is_sentinel(extreme: float, values: np.ndarray) -> bool:
    """A flow can really be -999 MW, so the number counts only if no value comes near it."""
    if extreme not in _SENTINELS:
        return False
    others = values[values != extreme]
    return not (others / extreme > 0.5).any()


def _as_numbers(texts: Sequence[str]) -> list[float]:
    return [float(t.replace(",", ".")) for t in texts if re.fullmatch(r"-?\d+([.,]\d+)?", t)]
