"""A job spread over workers: it is cut into steps, which are followed until all are done."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kombu.exceptions import OperationalError
from redis import RedisError

from app.jobs.broker import CPU_QUEUE, GPU_QUEUE, Broker
from app.jobs.kinds import train, train_step
from app.jobs.records import POLL_S, Job, JobRecords
from forecasting.contest import BACKTEST_SHARE
from forecasting.models.catalogue import CATALOGUE
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.training import entered
from grid.errors import GridLensError
from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.workspace import Workspace

# A step that kills three workers would kill a fourth.
_ATTEMPTS = 3
_ANNOUNCE_AGAIN_S = 30


@dataclass
class _Step:
    kind: str
    title: str
    parameters: dict[str, Any]
    suits_gpu: bool
    # Its share of the job's time.
    share: float
    record_id: str = ""
    attempts: int = 0
    announced_s: float = 0.0


def run_on_workers(workspace: Workspace, job: Job, report: Report) -> None:
    """A Retrain is a step for each model and one to finish. Any other job is a single step."""
    foreman = _Foreman(Broker(), JobRecords(workspace, job.id), job, report)
    if job.kind != "train":
        foreman.see_through([_Step(job.kind, job.title, job.parameters, True, 1.0)])
        return
    request, store = train.Request.model_validate(job.parameters), DatasetStore(workspace)
    runs = RunStore(store, store.get(request.dataset_id))
    report(0.0, "Cleaning the data")
    with entered(runs, request.task, request.plan, Source.of(store, runs.dataset)) as contest:

        def step(model: str | None, title: str, suits_gpu: bool, share: float) -> _Step:
            part = train_step.Request(
                dataset=runs.dataset, task=request.task, run_id=contest.run.id, model=model
            )
            return _Step("train_step", title, part.model_dump(mode="json"), suits_gpu, share)

        waiting = contest.waiting()
        share = BACKTEST_SHARE / (sum(spec.cost for spec in waiting) or 1)
        foreman.see_through(
            [step(s.name, s.label, _suits_gpu(s.name), s.cost * share) for s in waiting]
        )
        has_network = any(_suits_gpu(entry.model) for entry in contest.run.entries)
        foreman.see_through([step(None, "The champion", has_network, 1 - BACKTEST_SHARE)])


def _suits_gpu(model: str) -> bool:
    return CATALOGUE[model].family in ("network", "pretrained")


@dataclass
class _Foreman:
    broker: Broker
    records: JobRecords
    job: Job
    report: Report
    share_done: float = 0.0

    def see_through(self, steps: list[_Step]) -> None:
        while True:
            states = [self._state(step) for step in steps]
            if all(state.status == "done" for state in states):
                break
            self._announce(
                [s for s, at in zip(steps, states, strict=True) if at.status == "queued"]
            )
            done = sum(
                step.share * (1 if state.status == "done" else state.fraction)
                for step, state in zip(steps, states, strict=True)
            )
            busy = [f"{at.title} on {at.machine}" for at in states if at.machine and at.is_active]
            idle = "Waiting for a worker. If none is running, start gridlens worker."
            self.report(self.share_done + done, ", ".join(busy) or idle)
            time.sleep(POLL_S)
        self.share_done += sum(step.share for step in steps)

    def _state(self, step: _Step) -> Job:
        """The step's record, which is a new one if its worker has died."""
        state = self.records.get(step.record_id) if step.record_id else None
        if state is not None and (state.is_active or state.status == "done"):
            return state
        if state is not None and (state.status == "failed" or step.attempts == _ATTEMPTS):
            raise GridLensError(f"{step.title} on {state.machine or 'a worker'}: {state.message}")
        state = Job.new(step.kind, step.title, self.job.dataset_id, step.parameters)
        self.records.write(state)
        step.record_id, step.attempts = state.id, step.attempts + 1
        step.announced_s = time.monotonic() - _ANNOUNCE_AGAIN_S
        return state

    def _announce(self, waiting: list[_Step]) -> None:
        """Again and again: Redis may have restarted, or the last GPU worker gone."""
        due = [step for step in waiting if time.monotonic() - step.announced_s >= _ANNOUNCE_AGAIN_S]
        for step in due:
            step.announced_s = time.monotonic()
        with suppress(OperationalError, RedisError):
            wants_gpu = any(step.suits_gpu for step in due)
            has_gpu = wants_gpu and any(GPU_QUEUE in q for q in self.broker.workers().values())
            for step in due:
                queue = GPU_QUEUE if has_gpu and step.suits_gpu else CPU_QUEUE
                self.broker.announce(self.job.id, step.record_id, queue)
