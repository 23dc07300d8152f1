"""Trains and backtests the loss methods."""

from typing import Any

from forecasting.losses.backtest import Request, run_backtest
from grid.measurements.store import DatasetStore
from grid.network.study import Study
from grid.progress import Report
from grid.workspace import Workspace


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    store = DatasetStore(workspace)
    study = Study.open(store, store.get(parameters["dataset_id"]), parameters["network"])
    run_backtest(study, Request.model_validate(parameters["request"]), report)
