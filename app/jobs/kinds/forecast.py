"""Forecasts by the champion as it is: after new data, after a pin, or further ahead."""

from typing import Any

from pydantic import BaseModel

from forecasting.champion import pin
from forecasting.issuing import issue_forecast
from forecasting.run_store import RunStore
from forecasting.source import Source
from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.workspace import Workspace


class Request(BaseModel, frozen=True):
    dataset_id: str
    # A job for older data is then no twin of this one.
    dataset_version: str
    # None for every task.
    task_id: str | None = None
    # A run's id and one of its models, to be made the champion first.
    pin: tuple[str, str] | None = None
    projection_steps: int | None = None


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    request, store = Request.model_validate(parameters), DatasetStore(workspace)
    runs = RunStore(store, store.get(request.dataset_id))
    source = Source.of(store, runs.dataset)
    records = [runs.crowned(request.task_id)] if request.task_id else runs.tasks()
    for number, record in enumerate(records):
        report(number / len(records), f"Forecasting {record.task.title}")
        if request.pin:
            pin(runs, runs.run(record.task, request.pin[0]), request.pin[1], source)
        if record.champion:
            issue_forecast(
                runs, record.task, projection_steps=request.projection_steps, source=source
            )
