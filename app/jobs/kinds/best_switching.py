"""Saves the best switching as a scenario, where the search is too slow to wait for."""

from typing import Any

from forecasting.losses.period import coming_loads
from grid.measurements.store import DatasetStore
from grid.network.changes import parse_changes
from grid.network.study import Study
from grid.network.what_if import save_scenario, with_best_switching
from grid.progress import Report
from grid.workspace import Workspace


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    store = DatasetStore(workspace)
    study = Study.open(store, store.get(parameters["dataset_id"]))
    loads = coming_loads(study, parameters["days"])
    changes, _ = with_best_switching(
        study,
        loads,
        parse_changes(parameters["changes"]),
        any_line=parameters["any_line"],
        report=report,
    )
    save_scenario(study, "Best switching", changes)
