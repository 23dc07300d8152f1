"""Starting jobs: in the background for the dashboard, or in this process for a command."""

import os
import subprocess
import sys
from typing import Any

from app.jobs.records import Job, JobRecords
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
