"""Day-ahead loss forecasts on zone-loads: accuracy, bands, and faults in the history.

Run as `uv run python -m benchmarks.loss_forecast`, with GRIDLENS_TEST_DATA naming the real files.
It trains three times. `--models ridge` makes it quick.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.losses import show
from forecasting.losses.backtest import Request, run_backtest
from grid.measurements.dataset import Site
from grid.measurements.meaning import describe_columns
from grid.measurements.store import DatasetStore
from grid.network.settings import update_settings
from grid.network.study import Study
from grid.workspace import Workspace
from tests.injected_faults import inject_faults

TEST_STEPS = 2688
SITE = Site(timezone="America/New_York", country="US")


def open_study(store, name, table, placement=None):
    dataset = store.create(name, "trend", table, describe_columns(table), site=SITE)
    if placement is not None:
        update_settings(
            store, dataset, lambda now: now.with_network("cigre-mv", placement=placement)
        )
    return Study.open(store, dataset)


def mape_pct(forecast_mw, actual_mw):
    forecast, actual = np.array(forecast_mw, float), np.array(actual_mw, float)
    return 100 * np.nanmean(np.abs(forecast / actual - 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=lambda text: tuple(text.split(",")))
    request = Request(test_steps=TEST_STEPS, gap=0, models=parser.parse_args().models)
    path = Path(os.environ["GRIDLENS_TEST_DATA"]) / "tasks" / "zone-loads.csv.gz"
    table = pd.read_csv(path, index_col="time", parse_dates=True)
    with tempfile.TemporaryDirectory() as folder:
        store = DatasetStore(Workspace.open(Path(folder)))
        study = open_study(store, "sound", table)
        sound = run_backtest(study, request.model_copy(update={"with_raw": False}))
        targets = {"nodal": "5.3 %, aim 3.29", "direct": "", "seasonal_naive": "8.94 %"}
        for method, target in targets.items():
            score = sound.score(method, cleaned=True)
            show(f"MAPE, {method} ({score.model})", f"{score.mape_pct:.2f} %", target)
        nodal = sound.score("nodal", cleaned=True)
        show("Inside the nodal 80 % band", f"{nodal.coverage_80:.1%}", "72 to 88 %")

        # Faults go everywhere, so the forecasts' inputs have them too. The network is loaded as
        # before, and the forecasts are scored against the sound losses.
        placement = study.known_before(table.index[-TEST_STEPS]).placement
        links = tuple(link.model_copy(update={"is_borrowed": False}) for link in placement.links)
        fixed = placement.model_copy(update={"links": links, "is_edited": True})
        faulty_table, faults = inject_faults(table, seed=0, share=0.02)
        faulty = run_backtest(open_study(store, "faulty", faulty_table, fixed), request)
        print(f"With {np.mean(faults > 0):.1%} of the values faulty, against the sound losses:")
        for score in faulty.scores:
            if score.method != "seasonal_naive":
                figure = mape_pct(score.forecast_mw, sound.actual_mw)
                is_must = score.cleaned and score.method == "nodal"
                target = f"under {1.1 * nodal.mape_pct:.2f} %" if is_must else ""
                data = "cleaned" if score.cleaned else "raw"
                show(f"  MAPE, {score.method}, {data} data", f"{figure:.2f} %", target)


if __name__ == "__main__":
    main()
