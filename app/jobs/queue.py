"""Starting jobs: in the background for the dashboard, or in this process for a command."""

import os
import subprocess
import time
from contextlib import closing, nullcontext
from typing import Any

from app.jobs.records import POLL_S, Job, JobRecords
from app.jobs.runner import run_job, runner_command
from grid.errors import GridLensError
from grid.workspace import Workspace, audit
from grid.workspace.read_only import read_only

# These only fill a cache that a page needs, so looking at the page is enough to start them.
_VIEWING_KINDS = ("harmonics",)


def submit(
    workspace: Workspace, kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]
) -> Job:
    """Run `app.jobs.kinds.<kind>` in its own process, unless the same job is already active."""
    records = JobRecords(workspace)
    with read_only(None) if kind in _VIEWING_KINDS else nullcontext():
        job, heartbeat = records.add(Job.new(kind, title, dataset_id, parameters))
        if heartbeat is None:
            return job
        with closing(heartbeat), records.path(job.id, "log").open("ab") as log:
            _audit(workspace, job)
            # The shell exits at once, so the runner outlives the web worker that started it.
            subprocess.run(
                ["/bin/sh", "-c", '"$@" &', "sh", *runner_command(job.id, heartbeat)],
                # A job may use every core, though the server that starts it keeps to one.
                env=os.environ
                | {"GRIDLENS_WORKSPACE": str(workspace.root), "OPENBLAS_DEFAULT_NUM_THREADS": "0"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[heartbeat.descriptor],
                # Out of reach of Ctrl-C. A session of its own would undo its low priority on Linux.
                process_group=0,
                check=True,
            )
    return job


def run_now(
    workspace: Workspace, kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]
) -> None:
    """Take a turn in the queue and do the work in this process, or wait for its active twin."""
    records = JobRecords(workspace)
    job, heartbeat = records.add(Job.new(kind, title, dataset_id, parameters))
    if heartbeat is not None:
        with closing(heartbeat):
            _audit(workspace, job)
            job = run_job(records, job, heartbeat)
    while job.is_active:
        time.sleep(POLL_S)
        job = records.get(job.id)
    if job.status != "done":
        raise GridLensError(job.message)


def retry(workspace: Workspace, job_id: str) -> Job:
    """The same work as a new job. Training carries on from the models that were finished."""
    job = JobRecords(workspace).get(job_id)
    return submit(workspace, job.kind, job.title, job.dataset_id, job.parameters)


def cancel(workspace: Workspace, job_id: str) -> Job:
    records = JobRecords(workspace)
    job = records.get(job_id)
    if job.is_active:
        job = records.cancel(job_id)
        audit.record(workspace, "cancelled", job.title, f"job {job.id}")
    return job


def _audit(workspace: Workspace, job: Job) -> None:
    if job.kind not in _VIEWING_KINDS:
        audit.record(workspace, "started", job.title, f"job {job.id}")
