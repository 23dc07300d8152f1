"""What follows new data: old tables go, and each champion forecasts without retraining."""

from app.jobs.queue import submit
from forecasting.run_store import RunStore
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.measurements.upkeep import prune_tables
from grid.workspace import Workspace


def after_import(workspace: Workspace, dataset: Dataset) -> None:
    runs = RunStore(DatasetStore(workspace), dataset)
    prune_tables(runs.store, dataset)
    issues = [runs.latest_issue(record.task) for record in runs.tasks() if record.champion]
    if any(issue is None or issue.dataset_version != dataset.version.id for issue in issues):
        parameters = {"dataset_id": dataset.id, "dataset_version": dataset.version.id}
        submit(workspace, "forecast", f"Forecasting {dataset.label}", dataset.id, parameters)
