"""Two tables made one, in time and by column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column, Quantity
from grid.measurements.meaning import is_flagged


@dataclass(frozen=True)
class Joined:
    table: pd.DataFrame
    # How many values of each column both sides have, and how many of those differ.
    shared: dict[str, int]
    differing: dict[str, int]


def join_columns(earlier: Sequence[Column], later: Sequence[Column]) -> tuple[Column, ...]:
    """The earlier meanings stand, unless the later file is the first to show one."""
    columns = {column.name: column for column in earlier}
    for column in later:
        known = columns.setdefault(column.name, column)
        if known.unit and column.unit and known.unit != column.unit:
            raise GridLensError(
                f'Column "{column.name}" is in {column.unit}, and the same column so far is in '
                f"{known.unit}. Export it in {known.unit}, or import it under another name."
            )
        if column.is_text and not known.is_text:
            columns[column.name] = column
    return tuple(columns.values())


def join_tables(
    tables: Sequence[pd.DataFrame], columns: Sequence[Column], *, replace: bool = False
) -> Joined:
    """A missing value is always filled. Where two values differ, the earlier table's stands."""
    if len(tables) == 1:
        return Joined(tables[0], {}, {})
    index = tables[0].index.append([table.index for table in tables[1:]]).unique().sort_values()
    places = [index.get_indexer(table.index) for table in tables]
    joined, shared, differing = {}, {}, {}
    for column in columns:
        name = column.name
        values = np.full(len(index), None if column.is_text else np.nan)
        shared[name] = differing[name] = 0
        for table, rows in zip(tables, places, strict=True):
            if name not in table:
                continue
            old, new = values[rows], _cells(table[name], column)
            is_shared = pd.notna(old) & pd.notna(new)
            differs = is_shared & _differ(old, new)
            if column.quantity is Quantity.FLAG:
                old[differs] = _flag_union(old[differs], new[differs])
                differs[:] = False
            values[rows] = np.where(pd.isna(old) | (differs & replace), new, old)
            shared[name] += int(is_shared.sum())
            differing[name] += int(differs.sum())
        joined[name] = values
    return Joined(pd.DataFrame(joined, index, copy=False), shared, differing)


def _cells(cells: pd.Series, column: Column) -> np.ndarray:
    if not column.is_text or cells.dtype == object:
        return cells.to_numpy()
    if cells.notna().any() and column.quantity is not Quantity.FLAG:
        raise GridLensError(
            f'Column "{column.name}" holds numbers in one file and text in another. '
            "Rename one of the two, or import it under another name."
        )
    return np.array([None if np.isnan(cell) else f"{cell:g}" for cell in cells], object)


def _differ(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    # A spreadsheet keeps 15 digits, so the last ones are no disagreement.
    return old != new if old.dtype == object else ~np.isclose(old, new, rtol=1e-12, atol=0)


def _flag_union(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    if old.dtype != object:
        return old.astype(np.int64) | new.astype(np.int64)
    pairs = zip(*(np.where(is_flagged(pd.Series(f)), f, "") for f in (old, new)), old, strict=True)
    unions = [" ".join(dict.fromkeys(f"{a} {b}".split())) or kept for a, b, kept in pairs]
    return np.array(unions, object)
