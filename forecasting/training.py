"""A run: backtest the models, keep every result as it comes, and settle the championship."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import numpy as np
from filelock import BaseFileLock, Timeout

from forecasting.backtest import Backtest
from forecasting.champion import settle
from forecasting.committee import side_by_side
from forecasting.contest import BACKTEST_SHARE, Contest
from forecasting.issuing import issue_forecast
from forecasting.models.catalogue import ENSEMBLE, ModelSpec, chosen_models
from forecasting.pruning import prune_runs, training_lock
from forecasting.records import Entry, Run
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.task import Plan, Task
from grid.errors import GridLensError
from grid.measurements.known_ahead import mark_known_ahead
from grid.progress import Report, report_nothing
from grid.workspace.files import new_id


def train(
    runs: RunStore,
    task: Task,
    plan: Plan,
    report: Report = report_nothing,
    *,
    source: Source | None = None,
    is_auxiliary: bool = False,
) -> Run:
    """Afterwards the task has a champion that has seen every row, and its forecast is issued."""
    source = source or Source.of(runs.store, runs.dataset)
    report(0.0, "Cleaning the data")
    with entered(runs, task, plan, source, is_auxiliary=is_auxiliary) as contest:
        _try_all(contest, report)
        report(BACKTEST_SHARE, "Bringing the champion up to date")
        return finish(contest, source)


@contextmanager
def entered(
    runs: RunStore, task: Task, plan: Plan, source: Source, *, is_auxiliary: bool = False
) -> Iterator[Contest]:
    """A new run, or one that was broken off on the same plan and data, with its finished models."""
    specs = chosen_models(plan.models, has_known_ahead=bool(task.known_ahead))
    backtest = Backtest(source, task, plan)
    new = Run(
        id=new_id(),
        task=task,
        plan=plan,
        created=datetime.now(UTC),
        dataset_version=runs.dataset.version.id,
        data_checksum=_checksum(backtest, source),
        inputs=backtest.inputs,
        encoding=backtest.encoder.encoding,
        same_unit=backtest.same_unit,
        entries=tuple(Entry(model=spec.name) for spec in specs),
    )
    run, lock = _carried_on(runs, new)
    try:
        _enter(runs, run, is_auxiliary=is_auxiliary)
        yield Contest(runs, run, backtest)
    finally:
        lock.release()


def joined(runs: RunStore, run: Run, source: Source) -> Contest:
    """The contest of a run that another process has entered."""
    backtest = Backtest(source, run.task, run.plan)
    if _checksum(backtest, source) != run.data_checksum:
        raise GridLensError("The cleaned data has changed since the run began. Train again.")
    return Contest(runs, run, backtest)


def finish(contest: Contest, source: Source) -> Run:
    runs, task = contest.runs, contest.run.task
    if contest.run.is_finished:
        return contest.run
    winner = contest.judge()
    outcome, champion = settle(runs, contest.run, source, winner)
    issue_forecast(runs, task, source=source, committee=champion)
    run = contest.close(outcome)
    prune_runs(runs, task)
    return run


def _carried_on(runs: RunStore, new: Run) -> tuple[Run, BaseFileLock]:
    """The run to train, and its lock, taken."""
    same = {"plan", "dataset_version", "data_checksum", "inputs", "encoding"}
    wanted = new.model_dump_json(include=same)
    for old in runs.runs(new.task):
        if old.is_finished or old.model_dump_json(include=same) != wanted:
            continue
        with suppress(Timeout):
            lock = training_lock(runs, old)
            lock.acquire(blocking=False)
            # Its trainer may have finished just before letting go.
            old = runs.run(new.task, old.id)
            if not old.is_finished:
                done = {e.model: e for e in old.entries if e.status == "done"}
                done.pop(ENSEMBLE, None)
                entries = tuple(done.get(entry.model, entry) for entry in new.entries)
                return new.model_copy(update={"id": old.id, "entries": entries}), lock
            lock.release()
    lock = training_lock(runs, new)
    lock.acquire()
    return new, lock


def _checksum(backtest: Backtest, source: Source) -> int:
    """Cleaning decisions and site facts change what is learnt without making a new version."""
    history = backtest.history
    checksum = zlib.crc32(f"{source.country} {history.times.tz}".encode())
    for values in (history.measured, history.sound, history.known, history.ahead):
        # Processors differ in the bits of a NaN.
        checksum = zlib.crc32(np.where(np.isnan(values), 0.1, values).tobytes(), checksum)
    return checksum


def _enter(runs: RunStore, run: Run, *, is_auxiliary: bool) -> None:
    """A task that the operator has trained stays theirs, and other analyses do not reorder it."""
    is_theirs = (record := runs.record(run.task)) is not None and not record.is_auxiliary
    runs.write_run(run)
    mark_known_ahead(runs.store, runs.dataset, run.task.known_ahead, run.task.targets)
    if not (is_auxiliary and is_theirs):
        changes = {"last_trained": run.created, "is_auxiliary": is_auxiliary}
        runs.update_record(run.task, lambda record: record.model_copy(update=changes))


def _try_all(contest: Contest, report: Report) -> None:
    """Side by side on this machine. If the disk or the memory fails one, all stop."""
    waiting = contest.waiting()
    shares = dict.fromkeys(waiting, 0.0)
    reporting, faults = threading.Lock(), list[Exception]()

    def advance(spec: ModelSpec, fraction: float) -> None:
        if faults:
            raise faults[0]
        with reporting:
            shares[spec] = fraction
            done = sum(s.cost * shares[s] for s in waiting) / sum(s.cost for s in waiting)
            busy = [entry.label for entry in contest.run.entries if entry.status == "training"]
            report(BACKTEST_SHARE * done, f"Training {' and '.join(busy)}" if busy else "Scoring")

    def attempt(spec: ModelSpec) -> None:
        try:
            contest.try_model(spec, lambda fraction: advance(spec, fraction))
        except (OSError, MemoryError) as fault:
            faults.append(fault)

    try:
        side_by_side(attempt, waiting)
    except BaseException:
        # After Ctrl-C the threads would otherwise train on, and hold the command open.
        faults.append(InterruptedError())
        raise
    if faults:
        raise faults[0]
