"""The state of a dataset's measurements, in figures and in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grid.measurements.cleaning.completeness import absent_rows
from grid.measurements.cleaning.decisions import decided_rows, read_decisions
from grid.measurements.cleaning.findings import findings_of
from grid.measurements.cleaning.reasons import FAULTS, Reason
from grid.measurements.cleaning.runs import rows_of
from grid.measurements.cleaning.view import cleaned_view
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.measurements.units import conversion_factor


@dataclass(frozen=True)
class Health:
    # For each measured column, how many values have each reason. Absent rows count as missing.
    counts: pd.DataFrame
    # The rows that there would be without gaps.
    expected_rows: int
    flagged_rows: int

    def total(self, *reasons: Reason) -> int:
        return int(self.counts[list(reasons)].to_numpy().sum())

    def share_pct(self, *reasons: Reason) -> float:
        return 100 * self.total(*reasons) / max(self.expected_rows * len(self.counts), 1)


@dataclass(frozen=True)
class ColumnHealth:
    column: Column
    raw: pd.Series
    cleaned: pd.Series
    # The column's own findings, and the analyser's flags.
    spans: pd.DataFrame
    # The other columns' level shifts, in this column's unit.
    other_shifts: pd.DataFrame
    is_restored: np.ndarray
    is_excluded: np.ndarray

    @property
    def reasons(self) -> np.ndarray:
        """Each row's reason, or 0."""
        reasons = np.zeros(len(self.raw), np.uint8)
        for reason in (
            Reason.IDLE,
            Reason.ANALYSER_FLAG,
            Reason.MISSING,
            *FAULTS,
            Reason.LEVEL_SHIFT,
        ):
            spans = self.spans[self.spans["reason"] == reason]
            reasons[rows_of(spans["start"].to_numpy(), spans["stop"].to_numpy(), len(reasons))] = (
                reason
            )
        return reasons


def dataset_health(store: DatasetStore, dataset: Dataset) -> Health:
    findings = findings_of(store, dataset)
    names = [column.name for column in signal_columns(dataset) if not column.is_derived]
    rows = (findings["stop"] - findings["start"]).groupby([findings["column"], findings["reason"]])
    counts = rows.sum().unstack(fill_value=0).reindex(columns=list(Reason), fill_value=0)
    flagged_rows = int(counts[Reason.ANALYSER_FLAG].to_numpy().max(initial=0))
    counts = counts.reindex(names, fill_value=0)
    absent = int(absent_rows(store.read(dataset, []).index)["rows"].sum())
    counts[Reason.MISSING] += absent
    return Health(counts, dataset.version.rows + absent, flagged_rows)


def signal_columns(dataset: Dataset) -> list[Column]:
    return [column for column in dataset.numeric_columns if column.quantity != Quantity.FLAG]


def column_health(store: DatasetStore, dataset: Dataset, name: str) -> ColumnHealth:
    column, findings = dataset.column(name), findings_of(store, dataset)
    raw = store.read(dataset, [name])[name]
    is_own = findings["column"] == name
    shifts = findings[~is_own & (findings["reason"] == Reason.LEVEL_SHIFT)]
    factors = [_factor(dataset.column(other), column) for other in shifts["column"]]
    return ColumnHealth(
        column,
        raw,
        cleaned_view(store, dataset, [name])[name],
        findings[is_own | (findings["reason"] == Reason.ANALYSER_FLAG)],
        shifts.assign(size=shifts["size"] * factors),
        *decided_rows(read_decisions(store, dataset), name, raw.index),
    )


def explained_spans(health: ColumnHealth, limit: int) -> pd.DataFrame:
    """Each span's `first` and `last` time, `rows`, `reason`, `why`, and `outcome` in cleaning.

    Level shifts come first and idle spans last. Past `limit` of one reason, the longest are kept.
    """
    times = health.raw.index
    spans = health.spans.assign(rows=health.spans["stop"] - health.spans["start"])
    spans = spans.sort_values("rows", ascending=False, kind="stable").groupby("reason").head(limit)
    explained: list[tuple[Any, ...]] = [
        (
            times[span.start],
            times[span.stop - 1],
            span.rows,
            span.reason,
            _why(health, Reason(span.reason), slice(span.start, span.stop), span.size),
            _outcome(health, slice(span.start, span.stop)),
        )
        for span in spans.itertuples()
    ]
    explained += [
        (*gap, Reason.MISSING, "The file has no row for this time.", "Left out")
        for gap in absent_rows(times).nlargest(limit, "rows").itertuples(index=False)
    ]
    rank = {Reason.LEVEL_SHIFT: 0, Reason.MISSING: 2, Reason.ANALYSER_FLAG: 3, Reason.IDLE: 4}
    explained.sort(key=lambda span: (rank.get(span[3], 1), span[0]))
    return pd.DataFrame(explained, columns=["first", "last", "rows", "reason", "why", "outcome"])


def _factor(other: Column, column: Column) -> float:
    if other.is_derived or column.is_derived:
        return np.nan
    if other.unit == column.unit:
        return 1
    factor = other.unit and column.unit and conversion_factor(other.unit, column.unit)
    return factor or np.nan


def _why(health: ColumnHealth, reason: Reason, rows: slice, size: float) -> str:
    def amount(value: float) -> str:
        number = np.format_float_positional(value, 5, fractional=False, trim="-")
        return f"{number} {health.column.unit or ''}".strip()

    if reason == Reason.LEVEL_SHIFT:
        return (
            f"The daily mean {'rose' if size > 0 else 'fell'} by about "
            f"{amount(float(f'{abs(size):.2g}'))} and stayed there."
            f"{_counterpart(health, rows.start, size)}"
        )
    if reason not in FAULTS:
        return {
            Reason.IDLE: "At or near zero, which is normal for this signal.",
            Reason.MISSING: "The file gives no value.",
            Reason.ANALYSER_FLAG: "The analyser marked this time, usually for a dip or a swell.",
        }[reason]
    values = health.raw.to_numpy()
    if reason == Reason.STUCK:
        return f"Repeats {amount(values[rows.start])} for longer than chance allows."
    before = values[rows.start - 1] if rows.start else np.nan
    origin = f" from {amount(before)}" if np.isfinite(before) else ""
    if reason == Reason.DROPOUT:
        return f"Falls{origin} to zero, at a time when the signal seldom does."
    farthest = values[rows][np.abs(values[rows] - np.nan_to_num(before)).argmax()]
    return f"Jumps{origin} to {amount(farthest)}, far beyond its usual steps."


def _counterpart(health: ColumnHealth, row: int, size: float) -> str:
    """Names a load that lost about what this one gained, on about the same day."""
    times, others = health.raw.index, health.other_shifts
    is_near = abs(times[others["start"].to_numpy()] - times[row]) <= pd.Timedelta(days=2)
    opposite = others["column"][is_near & (-others["size"] / size).between(0.5, 2)]
    return f' "{opposite.iloc[0]}" moved the other way.' if len(opposite) else ""


def _outcome(health: ColumnHealth, rows: slice) -> str:
    for outcome, is_decided in (("Excluded", health.is_excluded), ("Restored", health.is_restored)):
        if is_decided[rows].any():
            return outcome if is_decided[rows].all() else f"Partly {outcome.lower()}"
    raw, cleaned = health.raw.to_numpy()[rows], health.cleaned.to_numpy()[rows]
    if not np.isfinite(cleaned).any():
        return "Left empty"
    return "Kept" if (raw == cleaned).any() else "Interpolated"
