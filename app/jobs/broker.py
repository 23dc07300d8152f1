"""Celery on Redis, which tells workers of waiting steps.

A message holds two ids and nothing else. The step's record in the workspace says what to do and
whether it is still wanted, so a message may be lost or arrive twice.
"""

import logging
import os
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

from celery import Celery
from kombu.exceptions import OperationalError

from app.jobs.records import JobRecords
from app.jobs.runner import OWNER_PID, runner_command
from app.settings import Settings, current_workspace
from grid.errors import GridLensError
from grid.workspace.files import is_id, new_id

CPU_QUEUE, GPU_QUEUE = "gridlens-cpu", "gridlens-gpu"
_TASK = "gridlens.step"


class Broker:
    def __init__(self) -> None:
        """Connect, or say why not."""
        url = Settings().broker_url
        if url is None:
            raise GridLensError(
                "No broker is set. Set GRIDLENS_BROKER_URL, as in redis://localhost:6379/0. "
                "On one machine no worker is needed."
            )
        # Without the password.
        self.address = urlsplit(url).netloc.rpartition("@")[2]
        self._celery = Celery("gridlens", broker=url, set_as_current=False)
        self._celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            # So that a busy worker holds no step back from an idle one.
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            broker_connection_max_retries=None,
            broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 30},
        )
        self._celery.task(name=_TASK)(_run_step)
        try:
            with self._celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            raise GridLensError(
                f"The broker at {self.address} cannot be used ({error}). Start Redis, "
                "correct GRIDLENS_BROKER_URL, or unset it to train on this machine."
            ) from error

    def workers(self) -> dict[str, list[str]]:
        """By name, the queues of each worker that answers within a second."""
        replies = self._celery.control.inspect(timeout=1).active_queues() or {}
        return {name: [queue["name"] for queue in queues] for name, queues in replies.items()}

    def announce(self, job_id: str, step_id: str, queue: str) -> None:
        self._celery.send_task(_TASK, (job_id, step_id), queue=queue)

    def work(self, queues: list[str], places: int) -> int:
        """Be a worker until stopped, and return the exit code."""
        os.environ[OWNER_PID] = str(os.getpid())
        worker = self._celery.Worker(
            hostname=f"{new_id()[:6]}@{os.uname().nodename}",
            queues=queues,
            pool="threads",
            concurrency=places,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
        )
        worker.start()
        return worker.exitcode or 0


def _run_step(job_id: str, step_id: str) -> None:
    """In a process of its own, which can be cancelled and gives its memory back."""
    workspace = current_workspace()
    steps = JobRecords(workspace, job_id)
    if not (is_id(job_id) and steps.folder.is_dir()):
        logging.getLogger(__name__).warning(
            "A job was announced that %s does not hold. Is it the shared workspace?", workspace.root
        )
        return
    heartbeat = steps.claim(step_id) if JobRecords(workspace).get(job_id).is_active else None
    if heartbeat is None:
        return
    with closing(heartbeat), steps.path(step_id, "log").open("ab") as log:
        subprocess.run(
            runner_command(step_id, heartbeat, job_id),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[heartbeat.descriptor],
            process_group=0,
            check=False,
        )
