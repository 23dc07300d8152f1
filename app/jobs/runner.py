"""Runs one job: waits for a slot, leaves a heartbeat, and records how it ended."""

import importlib
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import psutil
from filelock import Timeout

from app.errors import explain
from app.jobs.heartbeat import Heartbeat
from app.jobs.records import POLL_S, Job, JobRecords, Status
from app.settings import Settings, current_workspace
from grid.errors import GridLensError
from grid.progress import Report
from grid.workspace.audit import acting_as

# The variable by which a server or a worker tells the jobs that it starts to stop with it.
OWNER_PID = "GRIDLENS_OWNER_PID"
# What goes to the workers when there is a broker.
_TRAINING_KINDS = ("train", "losses", "study")


def runner_command(job_id: str, heartbeat: Heartbeat, steps_of: str = "") -> list[str]:
    # -P keeps a user's own app.py from shadowing this package.
    module = [sys.executable, "-P", "-m", "app.jobs.runner"]
    return [*module, job_id, str(heartbeat.descriptor), steps_of]


def run_job(records: JobRecords, job: Job, heartbeat: Heartbeat) -> Job:
    """Run a job in this process, which exits if the job is cancelled."""
    finished = threading.Event()
    watcher = threading.Thread(target=_watch, args=(records, job, heartbeat, finished), daemon=True)
    watcher.start()
    status: Status = "done"
    message = "Done."
    try:
        # A worker counts its own places.
        with nullcontext() if records.steps_of else _slot(records, job), acting_as(job.user):
            started = {"started_s": time.time(), "machine": socket.gethostname()}
            records.update(job.id, status="running", message="Starting", **started)
            _work(records, job, _reporter(records, job))
    except KeyboardInterrupt:
        status, message = "cancelled", "Cancelled."
    except Exception as error:
        status, message = "failed", explain(error)
    finished.set()
    watcher.join()
    heartbeat.give_back_reserve()
    return records.end(job.id, status, message)


def _work(records: JobRecords, job: Job, report: Report) -> None:
    if job.kind in _TRAINING_KINDS and not records.steps_of and Settings().broker_url:
        from app.jobs.spreading import run_on_workers

        run_on_workers(records.workspace, job, report)
    else:
        kind = importlib.import_module(f"app.jobs.kinds.{job.kind}")
        kind.run(records.workspace, job.parameters, report)


def _reporter(records: JobRecords, job: Job) -> Report:
    last = (0.0, "")

    def report(fraction: float, message: str) -> None:
        nonlocal last
        if abs(fraction - last[0]) >= 0.005 or message != last[1]:
            last = (fraction, message)
            records.update(job.id, fraction=fraction, message=message)

    return report


@contextmanager
def _slot(records: JobRecords, job: Job) -> Iterator[None]:
    """Jobs take the free slots in the order that they came."""
    slots = [records.workspace.lock(f"slot-{number}") for number in range(Settings().job_slots)]
    while not any(slot.is_locked for slot in slots):
        queued = [other.id for other in records.all() if other.status == "queued"]
        for slot in slots if queued[:1] == [job.id] else []:
            with suppress(Timeout):
                slot.acquire(blocking=False)
                break
        else:
            time.sleep(POLL_S)
    try:
        yield
    finally:
        slot.release()


def _watch(records: JobRecords, job: Job, heartbeat: Heartbeat, finished: threading.Event) -> None:
    while not finished.wait(POLL_S):
        heartbeat.beat()
        try:
            current = _current(records, job)
            if current.is_active:
                continue
            reason = current.message
        except GridLensError as error:
            reason = str(error)
        except OSError:
            # A shared disk can be away for a moment.
            continue
        # Native code cannot be interrupted, and every write is atomic, so just leave.
        with suppress(OSError):
            os.write(2, f"{job.title}: {reason}\n".encode())
        os._exit(2)


def _current(records: JobRecords, job: Job) -> Job:
    """The job's record, after ending it if what it belongs to has ended."""
    if not _is_owner_alive():
        owner = "Its worker" if records.steps_of else "The server"
        return records.end(job.id, "interrupted", f"{owner} was stopped.")
    if records.steps_of and not JobRecords(records.workspace).get(records.steps_of).is_active:
        return records.end(job.id, "cancelled", "Its job has ended.")
    return records.get(job.id)


def _is_owner_alive() -> bool:
    pid = os.environ.get(OWNER_PID)
    try:
        return pid is None or psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _main(job_id: str, descriptor: str, steps_of: str) -> None:
    # Pages stay quick while a job uses every core.
    os.nice(10)
    records = JobRecords(current_workspace(), steps_of or None)
    run_job(records, records.get(job_id), Heartbeat(int(descriptor)))
    # After a failure, other threads may still be training.
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
