"""Running jobs, shown above every page."""

import time
from typing import Any

from dash import dcc, html, set_props
from dash.development.base_component import Component

from app.jobs import queue
from app.settings import current_workspace

_REQUEST = "job-request"


def jobs_panel() -> Component:
    stores = [dcc.Store(name) for name in (_REQUEST, "job-states", "jobs-watched", "jobs-ended")]
    return html.Div([*stores, html.Div(id="jobs", className="jobs")])


def start_job(kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]) -> None:
    """Start a job from any callback. The page is drawn again when the job ends."""
    job = queue.submit(current_workspace(), kind, title, dataset_id, parameters)
    set_props(_REQUEST, {"data": {"job": job.id, "at_s": time.time()}})
