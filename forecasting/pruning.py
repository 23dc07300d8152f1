"""Which of a task's runs are kept."""

from contextlib import suppress

from filelock import BaseFileLock, Timeout

from forecasting.records import Run
from forecasting.run_store import RunStore
from forecasting.task import Task
from grid.workspace.files import remove_folder

KEPT_RUNS = 10


def training_lock(runs: RunStore, run: Run) -> BaseFileLock:
    """Held for as long as the run is being trained."""
    return runs.store.workspace.lock(f"run-{run.id}")


def prune_runs(runs: RunStore, task: Task) -> int:
    """Keep the newest runs, and those of the champion, a pin or a roll-back. Count the rest."""
    workspace, stored, removed = runs.store.workspace, runs.runs(task), 0
    newest = [run.id for run in stored if run.is_finished][:KEPT_RUNS]
    newest += [run.id for run in stored[:KEPT_RUNS]]
    for run in (run for run in stored if run.id not in newest):
        # What is in use now is left for the next time.
        with (
            suppress(Timeout),
            workspace.lock(f"champion-{runs.dataset.id}-{task.id}").acquire(blocking=False),
            workspace.removal_lock().acquire(blocking=False),
            training_lock(runs, run).acquire(blocking=False),
        ):
            record = runs.record(task)
            if all(champion.run_id != run.id for champion in (record.champions if record else ())):
                remove_folder(runs.run_folder(run), marker="run.json")
                removed += 1
    return removed
