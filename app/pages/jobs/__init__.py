"""The Jobs page: what has run, how it ended, and who did what."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
from dash import html
from dash.development.base_component import Component
from flask import Blueprint, Response

from app.access.guard import refusal
from app.jobs.panel import job_button, open_problems
from app.jobs.records import KEPT_ENDED_JOBS, Job, JobRecords
from app.page import Page
from app.settings import Settings, current_workspace
from components.widgets import answer, card, data_table, folded, hint
from grid.measurements.reading.options import counted
from grid.workspace import Workspace, audit
from grid.workspace.read_only import is_read_only

_SHOWN_EVENTS = 1000
_HEADINGS = ("Asked (UTC)", "Job", "By", "State", "Took", "Last word", "Actions")

routes = Blueprint("job-logs", __name__)


@routes.get("/jobs/<job_id>/log")
def job_log(job_id: str) -> Response:
    if is_read_only():
        return refusal("Only an operator can read a job's log.")
    return Response(JobRecords(current_workspace()).log(job_id), mimetype="text/plain")


def _layout() -> Component:
    workspace = current_workspace()
    jobs = JobRecords(workspace).all()
    head = html.Thead(html.Tr([html.Th(heading) for heading in _HEADINGS]))
    rows = html.Tbody([_row(job) for job in reversed(jobs)])
    kept = hint(f"The last {KEPT_ENDED_JOBS} jobs are kept.")
    return html.Div(
        [
            answer(_sentence(jobs)),
            card("Jobs", html.Table([head, rows], className="job-list"), kept) if jobs else None,
            None if is_read_only() else folded("Who did what", _audit_table(workspace)),
        ],
        className="stack follows-all-jobs",
    )


def _sentence(jobs: list[Job]) -> str:
    active, problems = sum(job.is_active for job in jobs), len(open_problems(jobs))
    settings = Settings()
    where = "on the workers" if settings.broker_url else "on this machine"
    sentences = [
        f"{counted(active, 'job')} under way." if active else "No job is running.",
        f"{counted(problems, 'job')} broke off in the last day." if problems else "",
        f"Up to {settings.job_slots} run at once, and models train {where}.",
    ]
    return " ".join(filter(None, sentences))


def _row(job: Job) -> Component:
    took_s = (job.ended_s or time.time()) - job.started_s if job.started_s else None
    log = html.A("Log", href=f"/jobs/{job.id}/log", target="_blank", className="operators-only")
    action = ("Cancel", "cancel") if job.is_active else ("Retry", "retry")
    cells = [
        f"{datetime.fromtimestamp(job.created_s, UTC):%Y-%m-%d %H:%M}",
        job.title,
        job.user,
        "under way" if job.is_active else job.status,
        "" if took_s is None or job.is_active else f"{took_s:,.0f} s",
        "" if job.is_active else job.message,
        [log, None if job.status == "done" else job_button(*action, job)],
    ]
    return html.Tr([html.Td(cell) for cell in cells])


def _audit_table(workspace: Workspace) -> Component:
    rows = [
        (f"{event.time:%Y-%m-%d %H:%M:%S}", event.user, event.action, event.subject, event.detail)
        for event in audit.events(workspace, _SHOWN_EVENTS)
    ]
    columns = ["Time (UTC)", "Who", "Did", "What", "Detail"]
    return data_table("audit", pd.DataFrame(rows, columns=columns))


PAGE = replace(Page.without_dataset("/jobs", "Jobs", 90, _layout), routes=routes)
