"""A dataset's tasks, runs, champions and issued forecasts, in the dataset's own folder."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from forecasting.bands import Bands
from forecasting.forecasts import Forecasts
from forecasting.records import Issue, Run, TaskRecord
from forecasting.task import Task
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace.files import is_id, read_model, read_models, write_model


@dataclass(frozen=True)
class RunStore:
    store: DatasetStore
    dataset: Dataset

    def tasks(self, *, with_auxiliary: bool = False) -> list[TaskRecord]:
        """The last trained first."""
        records = read_models(self.store.folder(self.dataset), "tasks/*/task.json", TaskRecord)
        kept = [record for record in records if with_auxiliary or not record.is_auxiliary]
        return sorted(kept, key=lambda record: record.last_trained, reverse=True)

    def record(self, task: Task) -> TaskRecord | None:
        return read_model(self.folder(task) / "task.json", TaskRecord)

    def crowned(self, task_id: str | None = None) -> TaskRecord:
        """The task with this id, or else the last trained. It has a champion."""
        records = [r for r in self.tasks(with_auxiliary=task_id is not None) if r.champion]
        record = next((r for r in records if task_id in (None, r.task.id)), None)
        if record is not None:
            return record
        if not records:
            raise GridLensError(
                f'No model has been trained on "{self.dataset.name}". '
                "Press Retrain on the leaderboard, or run gridlens train."
            )
        known = "; ".join(f"{r.task.id} ({r.task.title})" for r in records)
        raise GridLensError(f'There is no trained task "{task_id}". The tasks are: {known}.')

    def update_record(self, task: Task, change: Callable[[TaskRecord], TaskRecord]) -> TaskRecord:
        with self.store.workspace.lock(f"task-{self.dataset.id}-{task.id}"):
            record = self.record(task) or TaskRecord(task=task, last_trained=datetime.now(UTC))
            record = change(record)
            write_model(self.folder(task) / "task.json", record)
        return record

    def runs(self, task: Task) -> list[Run]:
        """The newest first."""
        runs = read_models(self.folder(task), "runs/*/run.json", Run)
        return sorted(runs, key=lambda run: run.created, reverse=True)

    def run(self, task: Task, run_id: str) -> Run:
        path = self.folder(task) / "runs" / str(run_id) / "run.json"
        run = read_model(path, Run) if is_id(run_id) else None
        if run is None:
            raise GridLensError("That run is no longer stored. Choose another.")
        return run

    def write_run(self, run: Run) -> None:
        write_model(self.run_folder(run) / "run.json", run)

    def backtest(self, run: Run, model: str, span: str = "test") -> Forecasts:
        """A model's forecasts of the "validation" or the "test" span."""
        return Forecasts.load(self.model_folder(run, model) / f"{span}.parquet")

    def bands(self, run: Run, model: str) -> Bands:
        return Bands.model_validate_json(
            (self.model_folder(run, model) / "bands.json").read_bytes()
        )

    def issues(self, task: Task) -> list[Issue]:
        """The newest first."""
        issues = read_models(self.folder(task), "issued/[!.]*.json", Issue)
        return sorted(issues, key=lambda issue: issue.issued, reverse=True)

    def latest_issue(self, task: Task, *, is_projection: bool = False) -> Issue | None:
        return next((i for i in self.issues(task) if i.is_projection == is_projection), None)

    def issued_forecast(self, task: Task, issue: Issue) -> Forecasts:
        return Forecasts.load(self.issue_path(task, issue, "parquet"))

    def folder(self, task: Task) -> Path:
        # Writing for a dataset deleted in mid-run would bring its folder back.
        if not self.store.folder(self.dataset).exists():
            raise GridLensError(f'"{self.dataset.name}" has been deleted.')
        return self.store.folder(self.dataset) / "tasks" / task.id

    def run_folder(self, run: Run) -> Path:
        return self.folder(run.task) / "runs" / run.id

    def model_folder(self, run: Run, model: str) -> Path:
        if all(entry.model != model for entry in run.entries):
            raise GridLensError("That run did not train this model. Choose another.")
        return self.run_folder(run) / model

    def champion_folder(self, task: Task, champion_id: str) -> Path:
        return self.folder(task) / "champions" / champion_id

    def issue_path(self, task: Task, issue: Issue, suffix: str) -> Path:
        return self.folder(task) / "issued" / f"{issue.id}.{suffix}"
