"""A worker's part of a Retrain: one model, or the finish."""

from typing import Any

from pydantic import BaseModel

from forecasting.models.catalogue import CATALOGUE
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.task import Task
from forecasting.training import finish, joined
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.workspace import Workspace


class Request(BaseModel, frozen=True):
    # As it was when the run began, whatever has been imported since.
    dataset: Dataset
    task: Task
    run_id: str
    # None for the finish.
    model: str | None


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    request, store = Request.model_validate(parameters), DatasetStore(workspace)
    runs, source = RunStore(store, request.dataset), Source.of(store, request.dataset)
    contest = joined(runs, runs.run(request.task, request.run_id), source)
    if request.model is None:
        finish(contest, source)
    else:
        contest.try_model(CATALOGUE[request.model], lambda done: report(done, "Training"))
