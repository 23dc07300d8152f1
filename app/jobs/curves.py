"""The learning curves of a job that trains, drawn small."""

from contextlib import suppress
from urllib.parse import quote

from dash import html
from dash.development.base_component import Component

from app.jobs.records import Job
from components.theme import BLUE, GREY
from forecasting.records import Entry, Run
from forecasting.task import Task
from grid.errors import GridLensError
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace
from grid.workspace.files import read_model

_WIDTH_PX, _HEIGHT_PX = 110, 30
_MOST_CURVES = 2


def learning_curves(workspace: Workspace, job: Job) -> list[Component]:
    """Of the models in training, or else of the last that has one."""
    run = _current_run(workspace, job)
    entries = [entry for entry in run.entries if len(entry.curve) > 1] if run else []
    training = [entry for entry in entries if entry.status == "training"]
    return [_curve(entry) for entry in training[:_MOST_CURVES] or entries[-1:]]


def _current_run(workspace: Workspace, job: Job) -> Run | None:
    if job.dataset_id is None or job.started_s is None:
        return None
    task_id = Task.model_validate(job.parameters["task"]).id if job.kind == "train" else "*"
    # The dataset can be deleted, or a run pruned, at any moment.
    with suppress(GridLensError, FileNotFoundError):
        store = DatasetStore(workspace)
        paths = store.folder(store.get(job.dataset_id)).glob(f"tasks/{task_id}/runs/*/run.json")
        newest = max(paths, key=lambda path: path.stat().st_mtime, default=None)
        if newest and newest.stat().st_mtime >= job.started_s:
            return read_model(newest, Run)
    return None


def _curve(entry: Entry) -> Component:
    lines = {
        GREY: [epoch.training_error for epoch in entry.curve],
        BLUE: [e.validation_error for e in entry.curve if e.validation_error is not None],
    }
    errors = [error for line in lines.values() for error in line]
    low, span = min(errors), max(errors) - min(errors) or 1.0
    step_px = _WIDTH_PX / (len(entry.curve) - 1)
    shapes = "".join(
        f'<polyline fill="none" stroke="{color}" stroke-width="1.5" points="'
        + " ".join(
            f"{number * step_px:.1f},{_HEIGHT_PX * (1 - (error - low) / span):.1f}"
            for number, error in enumerate(line)
        )
        + '"/>'
        for color, line in lines.items()
    )
    box = f"-1 -1 {_WIDTH_PX + 2} {_HEIGHT_PX + 2}"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{shapes}</svg>'
    meaning = f"Learning curve of {entry.label}: error on training (grey) and validation (blue)"
    return html.Figure(
        [
            html.Img(src=f"data:image/svg+xml,{quote(svg)}", alt=meaning),
            html.Figcaption([entry.label, html.Br(), f"round {len(entry.curve)}"]),
        ],
        title=meaning,
        className="job-curve",
    )
