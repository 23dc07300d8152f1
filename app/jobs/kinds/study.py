"""A study of one model."""

from typing import Any

from app.jobs.kinds import train
from forecasting.run_store import RunStore
from forecasting.studies.results import Kind
from forecasting.studies.running import run_study
from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.workspace import Workspace


class Request(train.Request, frozen=True):
    kind: Kind
    model: str


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    request, store = Request.model_validate(parameters), DatasetStore(workspace)
    runs = RunStore(store, store.get(request.dataset_id))
    run_study(runs, request.task, request.plan, request.kind, request.model, report)
