"""Computing a dataset's derived signals from its measured columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset
from grid.measurements.derived.power import as_power, consumption, power_unit
from grid.measurements.units import conversion_factor


def measured_names(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """The measured columns that it takes to give the named ones."""
    terms = {column.name: [term.column for term in column.terms] for column in dataset.columns}
    return list(dict.fromkeys(source for name in names for source in terms.get(name) or [name]))


def with_derived(
    measured: pd.DataFrame, dataset: Dataset, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """The named columns, or else every measured column followed by every derived one."""
    sums = {
        column.name: _signed_sum(measured, dataset, column)
        for column in dataset.columns
        if column.is_derived and (names is None or column.name in names)
    }
    if not sums:
        return measured
    table = pd.concat([measured, pd.DataFrame(sums)], axis=1)
    return table if names is None else table[list(names)]


def _signed_sum(measured: pd.DataFrame, dataset: Dataset, derived: Column) -> pd.Series:
    """Unknown wherever a term is, and throughout if a corrected unit no longer fits."""
    sources = [dataset.column(term.column) for term in derived.terms]
    unit = derived.unit or sources[0].unit
    total = pd.Series(0.0, measured.index)
    for term, source in zip(derived.terms, sources, strict=True):
        # An earlier version of the table may lack the column.
        values = _in_unit(measured[source.name], source, unit) if source.name in measured else None
        total += np.nan if values is None else term.sign * values
    return total


def _in_unit(values: pd.Series, source: Column, unit: str | None) -> pd.Series | None:
    if source.unit == unit:
        return consumption(values, source)
    if unit is None:
        return None
    if factor := conversion_factor(source.unit, unit):
        return consumption(values, source) * factor
    return as_power(values, source, unit) if power_unit(source) else None
