"""A Retrain."""

from typing import Any

from pydantic import BaseModel

from forecasting.run_store import RunStore
from forecasting.task import Plan, Task
from forecasting.training import train
from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.workspace import Workspace


class Request(BaseModel, frozen=True):
    dataset_id: str
    task: Task
    plan: Plan


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    request, store = Request.model_validate(parameters), DatasetStore(workspace)
    train(RunStore(store, store.get(request.dataset_id)), request.task, request.plan, report)
