"""Tables as CSV that a spreadsheet opens without running anything."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_CELLS_A_PIECE = 500_000


def as_plain_text(cell: object) -> object:
    """Keep a spreadsheet from reading text as a formula.

    >>> as_plain_text("=cmd()"), as_plain_text(-1.5)
    ("'=cmd()", -1.5)
    """
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def to_csv(table: pd.DataFrame) -> str:
    """The columns as CSV, with times in ISO 8601. The index is left out."""
    return "".join(csv_pieces(table))


def csv_pieces(
    table: pd.DataFrame, *, with_header: bool = True, time_unit: str | None = None
) -> Iterator[str]:
    """`to_csv` a few rows at a time, for a table too long to hold as text."""
    header = [as_plain_text(name) for name in table.columns]
    time_units = [time_unit_of([column]) for _, column in table.items()]
    time_units = [unit and (time_unit or unit) for unit in time_units]
    step = max(_CELLS_A_PIECE // max(len(header), 1), 1)
    for start in range(0, max(len(table), 1), step):
        columns = (column for _, column in table.iloc[start : start + step].items())
        cells = pd.concat(map(_export_cells, columns, time_units), axis=1)
        names = header if with_header and not start else False
        yield cells.to_csv(index=False, header=names, lineterminator="\n")


def time_unit_of(parts: Iterable[pd.Series | pd.Index]) -> str | None:
    """Every time in a column has the same digits, or programs that read it stumble."""
    units = ["s", "ms", "us", "ns"]
    for part in parts:
        if not pd.api.types.is_datetime64_any_dtype(part):
            return None
        times = part.dropna().values
        while (times.astype(f"M8[{units[0]}]") != times).any():
            del units[0]
    return units[0]


def _export_cells(column: pd.Series, time_unit: str | None) -> pd.Series:
    if time_unit is None:
        return column if pd.api.types.is_numeric_dtype(column) else column.map(as_plain_text)
    wall = column.dt.tz_localize(None).to_numpy()
    texts = pd.Series(np.datetime_as_string(wall.astype(f"M8[{time_unit}]")), column.index, object)
    if column.dt.tz is not None:
        minutes = pd.Series((wall - column.values) / np.timedelta64(1, "m"), column.index).fillna(0)
        texts += minutes.map({offset: _offset_text(offset) for offset in minutes.unique()})
    return texts.where(column.notna())


def _offset_text(minutes: float) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02.0f}:{abs(minutes) % 60:02.0f}"
