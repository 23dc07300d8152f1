"""Searches for the best switching with pandapower, and saves it as a scenario."""

from typing import Any

from forecasting.losses.period import coming_period
from grid.measurements.store import DatasetStore
from grid.network.changes import parse_changes
from grid.network.study import Study
from grid.network.what_if import save_scenario, with_best_switching
from grid.progress import Report
from grid.workspace import Workspace


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    store = DatasetStore(workspace)
    study = Study.open(store, store.get(parameters["dataset_id"]))
    loads = coming_period(study, parameters["days"]).loads
    changes, _ = with_best_switching(
        study,
        loads,
        parse_changes(parameters["changes"]),
        any_line=parameters["any_line"],
        report=report,
    )
    save_scenario(study, "Best switching", changes)
