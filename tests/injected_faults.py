"""Faults of known place and kind, put into sound data."""

import numpy as np
import pandas as pd

from grid.measurements.cleaning.findings import rows_with, survey
from grid.measurements.cleaning.reasons import FAULTS, Reason
from grid.measurements.meaning import describe_columns


def inject_faults(table, seed, share=0.005):
    """A faulty copy of the table, and each value's fault or 0. Each kind gets a third of them.

    Spikes are 1 to 3 rows, half to three times the true value away from it. Dropouts last up to
    6 hours. A stuck meter holds its last value for 3 to 12 hours.
    """
    random = np.random.default_rng(seed)
    hour = max(round(pd.Timedelta("1h") / (table.index[1] - table.index[0])), 1)
    lengths = {
        Reason.SPIKE: (1, 3),
        Reason.DROPOUT: (1, 6 * hour),
        Reason.STUCK: (3 * hour, 12 * hour),
    }
    values = table.to_numpy(float, copy=True)
    truth = np.zeros(values.shape, np.uint8)
    for kind in FAULTS:
        while np.count_nonzero(truth == kind) < share * truth.size / len(FAULTS):
            length = random.integers(*lengths[kind], endpoint=True)
            start, column = random.integers(1, len(table) - length), random.integers(table.shape[1])
            span = slice(start, start + length), column
            if truth[start - 1 : start + length, column].any():
                continue
            factor = random.choice([0.5, 1.5, random.uniform(0.05, 0.5), random.uniform(1.5, 4)])
            values[span] = {
                Reason.SPIKE: values[span] * factor,
                Reason.DROPOUT: 0,
                Reason.STUCK: values[start - 1, column],
            }[kind]
            truth[span] = kind
    return pd.DataFrame(values, table.index, table.columns), truth


def faulty_values(table):
    """The mask of the values that cleaning takes out."""
    findings = survey(table, describe_columns(table))
    return np.column_stack([rows_with(findings, name, FAULTS, len(table)) for name in table])
