"""Real records, repeated in time until they have the size to be timed."""

import numpy as np
import pandas as pd

LOAD_ROWS = 2 * 365 * 48
LOG_ROWS = 30 * 1440


def write_loads(data, scale, folder):
    """Two years of 11 nodes at 30 min, `scale` times over."""
    table = pd.read_csv(data / "tasks" / "zone-loads.csv.gz", index_col="time")
    path = folder / "loads.csv"
    times = pd.date_range(end="2020-01-01 04:30Z", periods=scale * LOAD_ROWS, freq="30min")
    _repeated(table, times).to_csv(path)
    return path


def write_log(data, scale, folder):
    """A month of a 479-column analyser log at 1 min. Ten would pass the limit on a CSV's size."""
    days = sorted((data / "quality" / "charging-site").glob("*.csv.gz"))
    table = pd.concat(pd.read_csv(day, index_col="Time") for day in days)
    path = folder / "log.parquet"
    times = pd.date_range("2024-01-01", periods=scale * LOG_ROWS, freq="min")
    _repeated(table, times).reset_index().to_parquet(path)
    return path


def _repeated(table, times):
    return table.iloc[np.arange(len(times)) % len(table)].set_axis(times.rename(table.index.name))
