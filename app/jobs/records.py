"""A job's record in the workspace, which is the truth about it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from grid.errors import GridLensError
from grid.workspace import Workspace
from grid.workspace.files import is_id, new_id, read_model, read_models, write_model

HEARTBEAT_S = 0.25
# Generous, since a loaded machine can hold a healthy runner up for seconds.
STALE_AFTER_S = 30.0
_KEPT_ENDED_JOBS = 50

Status = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]


class Job(BaseModel, frozen=True):
    id: str
    kind: str
    title: str
    dataset_id: str | None
    parameters: dict[str, Any]
    created_s: float
    started_s: float | None = None
    ended_s: float | None = None
    status: Status = "queued"
    fraction: float = 0.0
    message: str = "Waiting for its turn"

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    def is_twin(self, other: "Job") -> bool:
        """Whether the two are the same work."""
        fields = ("kind", "dataset_id", "parameters")
        return all(getattr(self, field) == getattr(other, field) for field in fields)

    def time_left_s(self, now_s: float) -> float | None:
        """At the pace so far; None until there is a pace to go by."""
        if self.started_s is None or self.fraction < 0.02:
            return None
        return (now_s - self.started_s) * (1 - self.fraction) / self.fraction


@dataclass(frozen=True)
class JobRecords:
    workspace: Workspace

    def all(self) -> list[Job]:
        """Oldest first."""
        jobs = read_models(self.workspace.folder("jobs"), "[!.]*.json", Job)
        return sorted(map(self._checked, jobs), key=lambda job: job.created_s)

    def active(self) -> list[Job]:
        return [job for job in self.all() if job.is_active]

    def get(self, job_id: str) -> Job:
        return self._checked(self._read(job_id))

    def add(
        self, kind: str, title: str, dataset_id: str | None, parameters: dict[str, Any]
    ) -> tuple[Job, bool]:
        """Queue a job and return it with True, or return its active twin with False."""
        with self.workspace.lock("job-queue"):
            jobs = self.all()
            for job in jobs:
                is_twin = (job.kind, job.dataset_id, job.parameters) == (
                    kind,
                    dataset_id,
                    parameters,
                )
                if job.is_active and is_twin:
                    return job, False
            for ended in [job for job in jobs if not job.is_active][:-_KEPT_ENDED_JOBS]:
                for path in self.workspace.folder("jobs").glob(f"{ended.id}.*"):
                    path.unlink(missing_ok=True)
            job = Job(
                id=new_id(),
                kind=kind,
                title=title,
                dataset_id=dataset_id,
                parameters=parameters,
                created_s=time.time(),
            )
            self.beat(job.id)
            write_model(self.path(job.id, "json"), job)
        return job, True

    def update(self, job_id: str, **changes: Any) -> Job:
        """Change a job that is still active. One that has ended stays as it ended."""
        with self.workspace.lock("job-records"):
            job = self._read(job_id)
            if job.is_active:
                job = job.model_copy(update=changes)
                write_model(self.path(job_id, "json"), job)
        return job

    def end(self, job_id: str, status: Status, message: str) -> Job:
        return self.update(job_id, status=status, message=message, ended_s=time.time())

    def cancel(self, job_id: str) -> Job:
        """The runner sees this at its next heartbeat and exits."""
        return self.end(job_id, "cancelled", "Cancelled.")

    def beat(self, job_id: str) -> None:
        self.path(job_id, "heartbeat").touch()

    def path(self, job_id: str, suffix: str) -> Path:
        return self.workspace.folder("jobs") / f"{job_id}.{suffix}"

    def _read(self, job_id: str) -> Job:
        job = read_model(self.path(job_id, "json"), Job) if is_id(job_id) else None
        if job is None:
            raise GridLensError("That job is no longer on record.")
        return job

    def _checked(self, job: Job) -> Job:
        if job.is_active:
            silence_s = time.time() - self.path(job.id, "heartbeat").stat().st_mtime
            if silence_s > STALE_AFTER_S:
                return self.end(job.id, "interrupted", "Its process stopped. Start it again.")
        return job
