"""Cleaning against the two-stage DBSCAN method as published: accuracy, harm and speed.

Run as `uv run python -m benchmarks.cleaning`, with GRIDLENS_TEST_DATA naming the real files.
"""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN
from sklearn.linear_model import Ridge

from grid.measurements.cleaning import clean_causally
from grid.measurements.cleaning.clock import Clock
from grid.measurements.cleaning.dbscan import EPSILON, MIN_POINTS, moving_average, weekly_season
from grid.measurements.cleaning.reasons import FAULTS
from grid.measurements.meaning import describe_columns
from tests.injected_faults import faulty_values, inject_faults

# None of these was used while the thresholds were set.
SEEDS = (101, 102, 103)
ZONES = {
    "zone-loads": "America/New_York",
    "substation-flow": "Europe/Amsterdam",
    "vertical-flow": "Europe/Berlin",
}


def read_task(name):
    path = Path(os.environ["GRIDLENS_TEST_DATA"]) / "tasks" / f"{name}.csv.gz"
    table = pd.read_csv(path, index_col=0, parse_dates=True)
    return table.tz_convert(ZONES[name]) if name in ZONES else table


def outside_main_cluster(values, standardise):
    """Rounding to a fiftieth of epsilon keeps DBSCAN's neighbour lists within memory."""
    if standardise:
        values = (values - values.mean()) / values.std()
    distinct, inverse, counts = np.unique(values.round(2), return_inverse=True, return_counts=True)
    model = DBSCAN(EPSILON, min_samples=MIN_POINTS)
    labels = model.fit_predict(distinct[:, None], sample_weight=counts)[inverse]
    clustered = labels[labels >= 0]
    return labels != (np.bincount(clustered).argmax() if len(clustered) else 0)


def published_method(table, standardise):
    clock = Clock.of(table.index)
    is_found = np.zeros(table.shape, bool)
    for position, (_, column) in enumerate(table.items()):
        values = column.to_numpy(float, copy=True)
        for slot in np.unique(clock.day_slot):
            rows = np.flatnonzero(clock.day_slot == slot)
            is_out = outside_main_cluster(values[rows], standardise)
            is_found[rows, position] = is_out
            if not is_out.all():
                values[rows] = np.interp(rows, rows[~is_out], values[rows[~is_out]])
        usual = moving_average(values, clock) + weekly_season(values, clock)[clock.week_slot]
        is_found[:, position] |= outside_main_cluster(values - usual, standardise)
    return is_found


METHODS = {
    "GridLens": faulty_values,
    "As published": partial(published_method, standardise=False),
    "Standardised": partial(published_method, standardise=True),
}


def show(what, figures, target=""):
    print(f"{what:<52}{''.join(f'{figure:>15}' for figure in figures)}   {target}", flush=True)


def injected_faults(name, methods, targets=("", "")):
    cases = [inject_faults(read_task(name), seed) for seed in SEEDS]
    truth = np.vstack([truth for _, truth in cases])
    found = [np.vstack([method(faulty) for faulty, _ in cases]) for method in methods]
    show(f"{name}: faulty values found", [f"{f[truth > 0].mean():.2%}" for f in found], targets[0])
    for kind in FAULTS:
        show(f"  {kind.name.lower()}", [f"{f[truth == kind].mean():.2%}" for f in found])
    show("  other values flagged", [f"{f[truth == 0].mean():.3%}" for f in found], targets[1])


def untouched(name, target):
    table = read_task(name)
    found = [method(table) for method in METHODS.values()]
    show(f"{name}, untouched: values altered", [f"{f.mean():.3%}" for f in found], target)
    if name == "zone-loads":
        peaks = [t.resample("YE").max() for t in (table, *map(table.mask, found))]
    else:
        peaks = [t.agg(["min", "max"]) for t in (table, *map(table.mask, found))]
    kept = [f"{(each == peaks[0]).to_numpy().sum()} of {each.size}" for each in peaks[1:]]
    show("  peaks kept", kept, "all")


def day_ahead_mae(history, truth, fit_rows):
    """A ridge regression from the last two days and the same day last week, for each node."""
    origins = np.arange(336, len(truth) - 47, 48)[:, None]
    inputs, leads = origins + np.r_[-336:-288, -96:0], origins + np.arange(48)
    is_test = origins[:, 0] >= fit_rows
    errors = []
    for name in truth:
        known = history[name].ffill().bfill().to_numpy() / truth[name].iloc[:fit_rows].mean()
        model = Ridge(0.01).fit(known[inputs[~is_test]], known[leads[~is_test]])
        forecast = model.predict(known[inputs[is_test]]) * truth[name].iloc[:fit_rows].mean()
        errors.append(np.abs(forecast - truth[name].to_numpy()[leads[is_test]]))
    return np.mean(errors)


def forecasts_and_speed():
    sound = read_task("zone-loads")
    faulty, _ = inject_faults(sound, SEEDS[0])
    fit_rows = len(sound) - 56 * 48
    start_s = time.perf_counter()
    faulty_values(faulty)
    middle_s = time.perf_counter()
    cleaned = clean_causally(faulty, describe_columns(faulty), fit_rows=fit_rows)
    show("zone-loads: every finding", [f"{middle_s - start_s:.2f} s"], "under 5 s")
    show("  cleaning for a backtest", [f"{time.perf_counter() - middle_s:.2f} s"])
    for what, history in {"sound": sound, "faulty": faulty, "faulty, cleaned": cleaned}.items():
        mae_mw = day_ahead_mae(history, sound, fit_rows)
        show(f"  day-ahead ridge MAE, history {what}", [f"{mae_mw:.1f} MW"])


def main():
    show("", METHODS, "Target")
    injected_faults("zone-loads", METHODS.values(), ("at least 95 %", "at most 0.2 %"))
    untouched("zone-loads", "")
    for name in ("steel-plant", "substation-flow"):
        untouched(name, "at most 0.5 %")
    for name in ("vertical-flow", "substation-flow", "steel-plant"):
        injected_faults(name, [faulty_values])
    forecasts_and_speed()


if __name__ == "__main__":
    main()
