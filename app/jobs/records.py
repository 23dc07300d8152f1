"""A job's record in the workspace, which is the truth about it."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from app.jobs.heartbeat import Heartbeat, cause_of_death
from grid.errors import GridLensError
from grid.workspace import Workspace, audit
from grid.workspace.files import is_id, new_id, read_model, read_models, write_model
from grid.workspace.read_only import read_only

POLL_S = 0.25
KEPT_ENDED_JOBS = 50
_SHOWN_LOG_BYTES = 20_000

Status = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]


class Job(BaseModel, frozen=True):
    id: str
    kind: str
    title: str
    dataset_id: str | None
    parameters: dict[str, Any]
    created_s: float
    user: str = ""
    started_s: float | None = None
    ended_s: float | None = None
    status: Status = "queued"
    fraction: float = 0.0
    message: str = "Waiting for its turn"
    # The name of the machine that runs it.
    machine: str = ""

    @classmethod
    def new(
        cls, kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]
    ) -> "Job":
        return cls(
            id=new_id(),
            kind=kind,
            title=title,
            dataset_id=dataset_id,
            parameters=parameters,
            created_s=time.time(),
            user=audit.actor(),
        )

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    def is_twin(self, other: "Job") -> bool:
        """Whether the two are the same work."""
        fields = {"kind", "dataset_id", "parameters"}
        mine, theirs = (job.model_dump(mode="json", include=fields) for job in (self, other))
        return mine == theirs

    def time_left_s(self, now_s: float) -> float | None:
        """At the pace so far; None until there is a pace to go by."""
        if self.started_s is None or self.fraction < 0.05:
            return None
        return (now_s - self.started_s) * (1 - self.fraction) / self.fraction


@dataclass(frozen=True)
class JobRecords:
    workspace: Workspace
    # With a job's id, these are that job's steps: jobs of their own, which workers run.
    steps_of: str | None = None

    @property
    def folder(self) -> Path:
        jobs = self.workspace.folder("jobs")
        return jobs / f"{self.steps_of}.steps" if self.steps_of else jobs

    def all(self) -> list[Job]:
        """Oldest first."""
        jobs = read_models(self.folder, "[!.]*.json", Job)
        return sorted(map(self._checked, jobs), key=lambda job: job.created_s)

    def active(self) -> list[Job]:
        return [job for job in self.all() if job.is_active]

    def get(self, job_id: str) -> Job:
        return self._checked(self._read(job_id))

    def add(self, job: Job) -> tuple[Job, Heartbeat | None]:
        """Queue a job and start its heartbeat, or return its active twin alone."""
        with self.workspace.lock("job-queue"):
            jobs = self.all()
            if twin := next((j for j in jobs if j.is_active and j.is_twin(job)), None):
                return twin, None
            for ended in [other for other in jobs if not other.is_active][:-KEPT_ENDED_JOBS]:
                self._remove(ended)
            heartbeat = Heartbeat.start(self.path(job.id, "heartbeat"))
            try:
                self.write(job)
            except OSError:
                heartbeat.close()
                raise
        return job, heartbeat

    def claim(self, step_id: str) -> Heartbeat | None:
        """Take a waiting step. Of several workers that are handed it, one gets its heartbeat."""
        with self.workspace.lock("job-records"):
            step = self._read(step_id)
            if step.status != "queued":
                return None
            heartbeat = Heartbeat.start(self.path(step_id, "heartbeat"))
            self.write(step.model_copy(update={"status": "running"}))
        return heartbeat

    def write(self, job: Job) -> None:
        write_model(self.path(job.id, "json"), job)

    def update(self, job_id: str, **changes: Any) -> Job:
        """Change a job that is still active. One that has ended stays as it ended."""
        with self.workspace.lock("job-records"):
            job = self._read(job_id)
            if job.is_active:
                before, job = job, job.model_copy(update=changes)
                self.write(job)
                if job.message != before.message:
                    self._log(job)
        return job

    def end(self, job_id: str, status: Status, message: str) -> Job:
        return self.update(job_id, status=status, message=message, ended_s=time.time())

    def cancel(self, job_id: str) -> Job:
        """The runner sees this within a moment and exits."""
        return self.end(job_id, "cancelled", f"Cancelled by {audit.actor()}.")

    def has_process(self, job: Job) -> bool:
        """Whether it or one of its steps still runs, as they do for a moment after a cancel."""
        heartbeats = [
            self.path(job.id, "heartbeat"),
            *self.path(job.id, "steps").glob("*.heartbeat"),
        ]
        return any(cause_of_death(path) is None for path in heartbeats)

    def log(self, job_id: str) -> str:
        """The end of what the job has reported and printed."""
        path = self.path(self._read(job_id).id, "log")
        return (
            path.read_bytes()[-_SHOWN_LOG_BYTES:].decode(errors="replace") if path.exists() else ""
        )

    def path(self, job_id: str, suffix: str) -> Path:
        return self.folder / f"{job_id}.{suffix}"

    def _log(self, job: Job) -> None:
        path = JobRecords(self.workspace).path(self.steps_of or job.id, "log")
        where = f"{job.title} on {job.machine}: " if self.steps_of else ""
        with suppress(OSError), path.open("a", encoding="utf-8") as log:
            log.write(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC  {where}{job.message}\n")

    def _read(self, job_id: str) -> Job:
        job = read_model(self.path(job_id, "json"), Job) if is_id(job_id) else None
        if job is None:
            raise GridLensError("That job is no longer on record.")
        return job

    def _remove(self, job: Job) -> None:
        shutil.rmtree(self.path(job.id, "steps"), ignore_errors=True)
        for suffix in ("log", "heartbeat", "json"):
            self.path(job.id, suffix).unlink(missing_ok=True)

    def _checked(self, job: Job) -> Job:
        has_process = job.status == "running" or (job.status == "queued" and not self.steps_of)
        cause = cause_of_death(self.path(job.id, "heartbeat")) if has_process else None
        if cause is None:
            return job
        # Whoever looks first records it, a viewer too. On a full disk it is still true.
        with read_only(None), suppress(OSError):
            return self.end(job.id, "interrupted", cause)
        return job.model_copy(update={"status": "interrupted", "message": cause})
