"""Every span that cleaning has something to say about, kept beside the dataset once found."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd

from grid.measurements.cache import cache_path, one_at_a_time, remove_outdated
from grid.measurements.cleaning.clock import Clock
from grid.measurements.cleaning.faults import checks_for, find_faults
from grid.measurements.cleaning.flat_spans import find_idle
from grid.measurements.cleaning.level_shifts import find_level_shifts
from grid.measurements.cleaning.reasons import FAULTS, Reason
from grid.measurements.cleaning.runs import equal_runs, rows_of
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.derived.intervals import between_readings
from grid.measurements.meaning import is_flagged
from grid.measurements.store import DatasetStore
from grid.workspace.files import atomic_path

# Raise this when the method changes, so that kept findings are found again.
_METHOD = 2
_LOADS = (
    None,
    Quantity.ACTIVE_POWER,
    Quantity.ACTIVE_ENERGY,
    Quantity.APPARENT_POWER,
    Quantity.CURRENT,
)
_TYPES = {"column": object, "reason": int, "start": int, "stop": int, "size": float}


def survey(table: pd.DataFrame | Iterable[pd.DataFrame], columns: Sequence[Column]) -> pd.DataFrame:
    """One row a span: its `column`, `reason`, `start` row and the row it `stop`s before.

    A level shift spans one row, and has a `size` in its column's unit. The table may come a few
    columns at a time.
    """
    spans, daily = [], {}
    for group in [table] if isinstance(table, pd.DataFrame) else table:
        clock = Clock.of(group.index)
        judged = [c for c in columns if c.name in group and (_is_flag(c) or not c.is_text)]
        values = [group[column.name] for column in judged]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            by_column = list(pool.map(_reasons, values, repeat(clock), judged))
        for column, cells, reasons in zip(judged, values, by_column, strict=True):
            if _is_load(column):
                daily[column.name] = _daily_means(cells.to_numpy(float), reasons, clock)
            starts, lengths = equal_runs(reasons)
            found = np.column_stack([reasons[starts], starts, starts + lengths])
            spans += [(column.name, *span, np.nan) for span in found[reasons[starts] > 0].tolist()]
    for shift in find_level_shifts(pd.DataFrame(daily)) if daily else ():
        row = int(np.argmax(clock.day >= shift.day))
        spans.append((shift.column, Reason.LEVEL_SHIFT, row, row + 1, shift.size))
    return pd.DataFrame(spans, columns=list(_TYPES)).astype(_TYPES)


def findings_of(store: DatasetStore, dataset: Dataset) -> pd.DataFrame:
    """The survey of the dataset's latest version."""
    if (findings := kept_findings(store, dataset)) is not None:
        return findings
    with one_at_a_time(path := _path(store, dataset)):
        if (findings := kept_findings(store, dataset)) is None:
            findings = survey(store.column_groups(dataset), dataset.columns)
            remove_outdated(path)
            with atomic_path(path) as draft:
                findings.to_parquet(draft)
    return findings


def kept_findings(store: DatasetStore, dataset: Dataset) -> pd.DataFrame | None:
    try:
        return pd.read_parquet(_path(store, dataset))
    except FileNotFoundError:
        return None


def rows_with(
    findings: pd.DataFrame, name: str, reasons: Sequence[Reason], length: int
) -> np.ndarray:
    spans = findings[(findings["column"] == name) & findings["reason"].isin(reasons)]
    return rows_of(spans["start"].to_numpy(), spans["stop"].to_numpy(), length)


def _path(store: DatasetStore, dataset: Dataset) -> Path:
    return cache_path(store, dataset, "findings", _METHOD)


def _is_flag(column: Column) -> bool:
    return column.quantity == Quantity.FLAG


def _reasons(cells: pd.Series, clock: Clock, column: Column) -> np.ndarray:
    if _is_flag(column):
        return is_flagged(cells).to_numpy() * Reason.ANALYSER_FLAG
    values = cells.to_numpy(float)
    reasons = find_faults(values, clock, column)
    reasons[~np.isfinite(values) & ~between_readings(values)] = Reason.MISSING
    if checks_for(column) == FAULTS:
        reasons[find_idle(np.where(reasons == 0, values, np.nan))] = Reason.IDLE
    return reasons


def _is_load(column: Column) -> bool:
    is_other = column.quantity is None and column.unit is not None
    return column.quantity in _LOADS and checks_for(column) == FAULTS and not is_other


def _daily_means(values: np.ndarray, reasons: np.ndarray, clock: Clock) -> pd.Series:
    """Of the days that are nearly whole."""
    days = pd.Series(values).where(np.isin(reasons, (0, Reason.IDLE))).groupby(clock.day)
    counts = days.count()
    return days.mean().where(counts >= 0.9 * counts.median())
