"""Runs one job: waits for a slot, leaves a heartbeat, and records how it ended."""

import importlib
import os
import sys
import threading
import time
from contextlib import suppress

import psutil
from filelock import BaseFileLock, Timeout

from app.errors import explain
from app.jobs.records import HEARTBEAT_S, Job, JobRecords
from app.settings import Settings, current_workspace
from grid.workspace import Workspace

# The variable by which a server tells the jobs that it starts to stop with it.
SERVER_PID = "GRIDLENS_SERVER_PID"


def run_job(workspace: Workspace, job: Job) -> Job:
    """Run a queued job in this process, which exits if the job is cancelled."""
    records = JobRecords(workspace)
    finished = threading.Event()
    threading.Thread(target=_keep_beating, args=(records, job, finished), daemon=True).start()

    def report(fraction: float, message: str) -> None:
        records.update(job.id, fraction=fraction, message=message)

    slot = None
    try:
        slot = _wait_for_slot(records, job)
        records.update(job.id, status="running", started_s=time.time(), message="Starting")
        kind = importlib.import_module(f"app.jobs.kinds.{job.kind}")
        kind.run(workspace, job.parameters, report)
        finished.set()
        return records.end(job.id, "done", "Done.")
    except KeyboardInterrupt:
        finished.set()
        return records.cancel(job.id)
    except Exception as error:
        finished.set()
        return records.end(job.id, "failed", explain(error))
    finally:
        if slot is not None:
            slot.release()


def _wait_for_slot(records: JobRecords, job: Job) -> BaseFileLock:
    slots = [records.workspace.lock(f"slot-{number}") for number in range(Settings().job_slots)]
    while True:
        queued = [other.id for other in records.all() if other.status == "queued"]
        for slot in slots if queued[:1] == [job.id] else []:
            with suppress(Timeout):
                slot.acquire(blocking=False)
                return slot
        time.sleep(HEARTBEAT_S)


def _keep_beating(records: JobRecords, job: Job, finished: threading.Event) -> None:
    server = os.environ.get(SERVER_PID)
    while not finished.wait(HEARTBEAT_S):
        records.beat(job.id)
        if server is not None and not _is_alive(server):
            records.end(job.id, "interrupted", "The server was stopped.")
        current = records.get(job.id)
        if not current.is_active and not finished.is_set():
            # Native code cannot be interrupted, and every write is atomic, so just leave.
            print(f"{job.title}: {current.message}", file=sys.stderr, flush=True)
            os._exit(2)


def _is_alive(pid: str) -> bool:
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


if __name__ == "__main__":
    # Pages stay quick while a job uses every core.
    os.nice(5)
    opened = current_workspace()
    run_job(opened, JobRecords(opened).get(sys.argv[1]))
