"""Cleaning for backtests, which may use only what was known at the time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grid.measurements.cleaning.clock import Clock
from grid.measurements.cleaning.faults import find_faults
from grid.measurements.columns import Column


def clean_causally(
    table: pd.DataFrame, columns: Sequence[Column], *, fit_rows: int
) -> pd.DataFrame:
    """The table with NaN for each faulty value. Nothing is filled.

    The first `fit_rows` rows are cleaned together, with hindsight, and teach what is usual. Each
    later row is judged by that and by the rows before it. A column that `columns` does not
    describe is left as it is.
    """
    clock = Clock.of(table.index, fit_rows=fit_rows)
    cleaned = table.copy()
    for column in columns:
        if column.is_text or column.name not in table:
            continue
        values = table[column.name].to_numpy(float)
        reasons = find_faults(values, clock, column, fit_rows=fit_rows)
        reasons[:fit_rows] = find_faults(values[:fit_rows], clock.take(slice(fit_rows)), column)
        cleaned[column.name] = np.where(reasons == 0, values, np.nan)
    return cleaned
