"""Starting jobs: in the background for the dashboard, or in this process for a command."""

import os
import subprocess
import sys
import time
from typing import Any

from app.jobs.records import HEARTBEAT_S, Job, JobRecords
from app.jobs.runner import run_job
from grid.errors import GridLensError
from grid.workspace import Workspace


def submit(
    workspace: Workspace, kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]
) -> Job:
    """Run `app.jobs.kinds.<kind>` in its own process, unless the same job is already active."""
    records = JobRecords(workspace)
    job, is_new = records.add(kind, title, dataset_id, parameters)
    if is_new:
        # -P keeps a user's own app.py from shadowing this package.
        runner = [sys.executable, "-P", "-m", "app.jobs.runner", job.id]
        with records.path(job.id, "log").open("wb") as log:
            # Dash kills every descendant of a background callback. The shell exits at once,
            # which leaves the runner nobody's child.
            subprocess.run(
                ["/bin/sh", "-c", '"$@" &', "sh", *runner],
                env=os.environ | {"GRIDLENS_WORKSPACE": str(workspace.root)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                check=True,
            )
    return job


def run_now(
    workspace: Workspace, kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]
) -> None:
    """Take a turn in the queue and do the work in this process, or wait for its active twin."""
    records = JobRecords(workspace)
    job, is_new = records.add(kind, title, dataset_id, parameters)
    if is_new:
        job = run_job(workspace, job)
    while job.is_active:
        time.sleep(HEARTBEAT_S)
        job = records.get(job.id)
    if job.status != "done":
        raise GridLensError(job.message)
