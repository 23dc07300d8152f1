"""Generated signals whose best possible forecast is known."""

import numpy as np
import pandas as pd

from forecasting.run_store import RunStore
from forecasting.task import Plan, Recipe
from forecasting.task_setup import define_task
from grid.measurements.dataset import Site
from grid.measurements.meaning import describe_columns

NOISE = 0.5
# The mean absolute value of that normal noise, which no forecast can remove.
NOISE_MAE = NOISE * np.sqrt(2 / np.pi)
QUICK = Recipe(epochs=2, units=16, effort=0.1)


def cycles(days=90, start="2024-01-01", step="h", zone="Europe/Berlin", seed=0):
    """Two loads that follow the local clock and the working week, with noise."""
    rows = pd.Timedelta(days=days) // pd.Timedelta(pd.tseries.frequencies.to_offset(step))
    times = pd.date_range(start, periods=rows, freq=step, tz=zone, name="time")
    day = np.sin(2 * np.pi * (times.hour + times.minute / 60) / 24).to_numpy()
    noise = np.random.default_rng(seed).normal(0, NOISE, (rows, 2))
    north = 30 + 6 * day + 4 * (times.dayofweek < 5) + noise[:, 0]
    return pd.DataFrame({"North [MW]": north, "South [MW]": 20 - 3 * day + noise[:, 1]}, times)


def stored(store, table, name="Loads"):
    site = Site(timezone=table.index.tz and str(table.index.tz))
    return RunStore(store, store.create(name, "trend", table, describe_columns(table), site=site))


def task_of(runs, plan=None, **choices):
    return define_task(runs.store, runs.dataset, plan or Plan(), **choices)


def with_table(runs, table):
    """The same dataset, with a new version."""
    version = runs.store.write_version(runs.dataset.id, table, ())
    dataset = runs.store.update(
        runs.dataset, lambda old: old.model_copy(update={"versions": (*old.versions, version)})
    )
    return RunStore(runs.store, dataset)
