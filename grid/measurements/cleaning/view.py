"""The cleaned view of a dataset."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grid.measurements.cleaning.clock import HOUR_S, Clock
from grid.measurements.cleaning.decisions import Decision, decided_rows, read_decisions
from grid.measurements.cleaning.faults import find_faults
from grid.measurements.cleaning.findings import kept_findings, rows_with
from grid.measurements.cleaning.reasons import FAULTS
from grid.measurements.cleaning.runs import rows_of, true_runs
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.derived import measured_names, with_derived
from grid.measurements.derived.intervals import between_readings
from grid.measurements.store import DatasetStore

LONGEST_FILL_S = HOUR_S


def cleaned_view(
    store: DatasetStore, dataset: Dataset, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """The raw table's rows, less faults and excluded spans, with short gaps filled.

    It uses hindsight, so a backtest needs `clean_causally`. A waveform is never cleaned.
    """
    if dataset.kind != "trend":
        return store.read(dataset, columns)
    names = [column.name for column in dataset.columns] if columns is None else list(columns)
    raw = store.read(dataset, list(dict.fromkeys([*measured_names(dataset, names), *names])))
    clock, decisions = Clock.of(raw.index), read_decisions(store, dataset)
    described = [column for column in dataset.numeric_columns if column.name in raw]
    findings = kept_findings(store, dataset)

    def clean(column: Column, values: pd.Series) -> np.ndarray:
        if findings is None:
            is_faulty = find_faults(raw[column.name].to_numpy(float), clock, column) > 0
        else:
            is_faulty = rows_with(findings, column.name, FAULTS, len(raw))
        return _cleaned(values.mask(is_faulty), raw[column.name], column, clock, decisions)

    cleaned = dict(raw.items())
    cleaned |= {c.name: clean(c, raw[c.name]) for c in described if not c.is_derived}
    if derived := [column for column in described if column.is_derived]:
        terms = pd.DataFrame({n: cleaned[n] for n in measured_names(dataset, names)}, raw.index)
        sums = with_derived(terms, dataset, [column.name for column in derived])
        for column in derived:
            # What the terms leave unknown stays so: it is too long to fill, or excluded.
            total = sums[column.name]
            cleaned[column.name] = np.where(total.isna(), np.nan, clean(column, total))
    return pd.DataFrame({name: cleaned[name] for name in names}, raw.index)


def _cleaned(
    sound: pd.Series, raw: pd.Series, column: Column, clock: Clock, decisions: tuple[Decision, ...]
) -> np.ndarray:
    is_restored, is_excluded = decided_rows(decisions, column.name, raw.index)
    values = np.where(is_excluded, np.nan, np.where(is_restored, raw, sound))
    if column.quantity in (Quantity.STATE, Quantity.FLAG):
        return values
    is_settled = is_restored | is_excluded | between_readings(raw.to_numpy(float))
    return np.where(is_settled, values, _fill_short_gaps(values, clock))


def _fill_short_gaps(values: np.ndarray, clock: Clock) -> np.ndarray:
    """A straight line across up to an hour, or a single row, with a sound value at each end."""
    is_known = np.isfinite(values)
    starts, stops = true_runs(~is_known)
    is_inside = (starts > 0) & (stops < len(values))
    starts, stops = starts[is_inside], stops[is_inside]
    gap_s = clock.elapsed_s[stops] - clock.elapsed_s[starts - 1] - clock.step_s
    is_short = gap_s <= max(LONGEST_FILL_S, 1.1 * clock.step_s)
    if not is_short.any():
        return values
    line = np.interp(clock.elapsed_s, clock.elapsed_s[is_known], values[is_known])
    return np.where(rows_of(starts[is_short], stops[is_short], len(values)), line, values)
