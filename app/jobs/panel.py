"""Running jobs, shown above every page.

assets/jobs.js asks `/jobs/states` what is going on, which is all that an idle tab costs. When the
answer changes, a background callback relays the jobs' progress.
"""

import time
from collections.abc import Callable
from typing import Any

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    set_props,
)
from dash.development.base_component import Component
from flask import Blueprint, Response, jsonify

from app.jobs import queue, relay
from app.jobs.curves import learning_curves
from app.jobs.records import Job, JobRecords
from app.page import DATASET_STORE
from app.settings import current_workspace
from grid.workspace import Workspace

_REQUEST, _STATES, _ENDED, _ACTION = "job-request", "job-states", "jobs-ended", "job-action"
_RELAY_EVERY_S = 0.75
_PROBLEM_SHOWN_S = 24 * 3600
_MOST_PROBLEMS_SHOWN = 3

routes = Blueprint("jobs", __name__)


def jobs_panel() -> Component:
    stores = [dcc.Store(name) for name in (_REQUEST, _STATES, _ENDED, _ACTION)]
    return html.Div([*stores, html.Div(id="jobs", className="jobs")])


def start_job(kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]) -> None:
    """Start a job from any callback. The page is drawn again when the job ends."""
    _announce(queue.submit(current_workspace(), kind, title, dataset_id, parameters))


def _announce(job: Job) -> None:
    """So that this tab need not wait for its next look."""
    set_props(_REQUEST, {"data": {"job": job.id, "at_s": time.time()}})


@routes.get("/jobs/states")
def job_states() -> Response:
    jobs, now_s = JobRecords(current_workspace()).all(), time.time()
    return jsonify(
        active=[job.id for job in jobs if job.is_active],
        problems=[job.id for job in open_problems(jobs)[-_MOST_PROBLEMS_SHOWN:]],
        ended=[
            {"id": job.id, "dataset": job.dataset_id, "age_s": round(now_s - job.ended_s, 2)}
            for job in jobs
            if job.ended_s
        ],
    )


def open_problems(jobs: list[Job]) -> list[Job]:
    """The jobs that broke off lately, and have not been tried again."""
    return [
        job
        for number, job in enumerate(jobs)
        if job.status in ("failed", "interrupted")
        and time.time() - (job.ended_s or time.time()) < _PROBLEM_SHOWN_S
        and not any(map(job.is_twin, jobs[number + 1 :]))
    ]


clientside_callback(ClientsideFunction("jobs", "look"), Input(_REQUEST, "data"))
clientside_callback(
    ClientsideFunction("jobs", "redraw"),
    Input(_ENDED, "data"),
    State(DATASET_STORE, "data", allow_optional=True),
    prevent_initial_call=True,
)


@callback(
    Output("jobs", "children"),
    Input(_STATES, "data"),
    progress=Output("jobs", "children"),
    background=True,
    interval=int(_RELAY_EVERY_S * 1000),
    prevent_initial_call=True,
)
def follow_jobs(show: Callable[[list[Any]], None], states: dict[str, Any]) -> list[Component]:
    workspace = current_workspace()
    while True:
        jobs = JobRecords(workspace).all()
        rows = [_row(workspace, j) for j in jobs if j.is_active or j.id in states["problems"]]
        if not (any(job.is_active for job in jobs) and relay.is_wanted()):
            return rows
        show([rows])
        time.sleep(_RELAY_EVERY_S)


@callback(Input(_ACTION, "data"), prevent_initial_call=True)
def act_on_job(request: dict[str, str]) -> None:
    act = queue.retry if request["action"] == "retry" else queue.cancel
    _announce(act(current_workspace(), request["job"]))


def job_button(label: str, action: str, job: Job) -> Component:
    """assets/jobs.js takes the click, which a row drawn over and over would otherwise lose."""
    target: dict[str, Any] = {"data-job": job.id, "data-action": action}
    return html.Button(label, className=f"job-button job-{action}", **target)


def _row(workspace: Workspace, job: Job) -> Component:
    if not job.is_active:
        parts = [
            html.Div([html.Strong(f"{job.title}: {job.status}"), html.Span(job.message)]),
            job_button("Retry", "retry", job),
            job_button("Dismiss", "dismiss", job),
        ]
        return html.Div(parts, className="job job-problem", role="alert", key=job.id)
    label: dict[str, Any] = {"aria-label": job.title}
    parts = [
        html.Div([html.Strong(job.title), html.Span(job.message, className="job-message")]),
        html.Div(learning_curves(workspace, job), className="job-curves"),
        html.Progress(value=f"{job.fraction:.3f}", max="1", **label),
        html.Span(progress_text(job), className="job-left"),
        job_button("Cancel", "cancel", job),
    ]
    return html.Div(parts, className="job job-active", key=job.id)


def progress_text(job: Job) -> str:
    left_s = job.time_left_s(time.time())
    if left_s is None:
        return f"{job.fraction:.0%}"
    left = f"{max(5 * round(left_s / 5), 5)} s" if left_s < 90 else f"{left_s / 60:.0f} min"
    return f"{job.fraction:.0%}, about {left} left"
