"""Brings the loss forecasts up to date without training, and issues a schedule if asked to."""

from typing import Any

from forecasting.losses.outlook import loss_outlook
from forecasting.losses.period import coming_period
from forecasting.losses.schedule import issue_schedule
from forecasting.losses.sources import update_predictions
from grid.measurements.store import DatasetStore
from grid.network.study import Study
from grid.progress import Report
from grid.workspace import Workspace


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    store, days = DatasetStore(workspace), parameters["days"]
    study = Study.open(store, store.get(parameters["dataset_id"]))
    update_predictions(study, days, report)
    if method := parameters.get("schedule_method"):
        outlook = loss_outlook(study, coming_period(study, days), is_patient=True, report=report)
        issue_schedule(study, outlook, method)
