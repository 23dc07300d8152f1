"""A small generated dataset that trains in a moment."""

import numpy as np
import pandas as pd

from forecasting.run_store import RunStore
from forecasting.task import Plan
from forecasting.task_setup import define_task
from grid.measurements.importing import import_files
from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.options import ReadOptions

RIDGE = Plan(models=("ridge", "ensemble"), test_steps=72)


def write_loads(path, days=30, start="2024-01-01"):
    """Two hourly loads with a daily cycle. A time has the same value in every file."""
    times = pd.date_range(start, periods=24 * days, freq="h", tz="UTC", name="time")
    hours = times.asi8 // 3_600_000_000_000
    noise = np.random.default_rng(0).normal(0, 0.3, (10_007, 2))[hours % 10_007]
    cycle = np.sin(2 * np.pi * hours / 24)
    columns = {"North [MW]": 10 + 3 * cycle + noise[:, 0], "South [MW]": 6 - cycle + noise[:, 1]}
    pd.DataFrame(columns, times).round(3).to_csv(path)
    return path


def import_loads(store, folder, name="Loads", **span):
    path = write_loads(folder / "loads.csv", **span)
    files = [InputFile(path, path.name)]
    return import_files(store, name, files, ReadOptions(timezone="Europe/Berlin")).dataset


def runs_and_task(store, dataset, plan=RIDGE):
    return RunStore(store, dataset), define_task(store, dataset, plan, horizon=6)


def scores(run):
    return {entry.model: (entry.validation.mae, entry.test.mae) for entry in run.entries}
