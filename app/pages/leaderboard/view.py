"""Which task, run, model and target the page shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd
from dash import State

from app.address import go_to
from app.datasets import current_store
from app.page import redraw_page
from forecasting.records import Entry, Run, TaskRecord
from forecasting.run_store import RunStore
from forecasting.task import Task
from grid.errors import GridLensError
from grid.measurements.meaning import name_without_unit

PATH = "/leaderboard"
CHOICES_STORE = "leaderboard-choices"
CHOICES = State(CHOICES_STORE, "data")


@dataclass(frozen=True)
class View:
    runs: RunStore
    record: TaskRecord
    # The task's runs, the newest first.
    history: list[Run]
    run: Run
    entry: Entry
    target: str
    span: str

    @classmethod
    def find(cls, runs: RunStore, choices: Mapping[str, str]) -> Self | None:
        """None until a model has been scored. A choice that does not exist gives the default."""
        records = [
            record
            for record in runs.tasks()
            if choices.get("task") == record.task.id
            or ("task" not in choices and choices.get("target") in (None, *record.task.targets))
        ]
        for record in records:
            history = [run for run in runs.runs(record.task) if run.ranked[0].status == "done"]
            if not history:
                continue
            run = min(history, key=lambda r: (r.id != choices.get("run"), not r.is_finished))
            scored = [entry for entry in run.ranked if entry.status == "done"]
            entry = min(scored, key=lambda entry: entry.model != choices.get("model"))
            target = min(record.task.targets, key=lambda name: name != choices.get("target"))
            span = "validation" if choices.get("span") == "validation" else "test"
            return cls(runs, record, history, run, entry, target, span)
        return None

    @classmethod
    def open(cls, dataset_id: str, choices: Mapping[str, str]) -> Self:
        view = cls.find(open_runs(dataset_id), choices)
        if view is None:
            raise GridLensError("That task has no results any more. Reload the page.")
        return view

    @property
    def task(self) -> Task:
        return self.record.task

    @property
    def choices(self) -> dict[str, str]:
        return {
            "task": self.task.id,
            "run": self.run.id,
            "model": self.entry.model,
            "target": self.target,
            "span": self.span,
        }

    @property
    def unit(self) -> str:
        return self.runs.dataset.column(self.target).unit or "no unit given"

    @property
    def pooled_unit(self) -> str:
        """Of errors over all targets; empty if they share none."""
        return (self.runs.dataset.column(self.target).unit or "") if self.run.same_unit else ""

    @property
    def y_title(self) -> str:
        column = self.runs.dataset.column(self.target)
        return f"{name_without_unit(column.name, column.unit)} ({self.unit})"

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self.rows_of(self.entry.model)

    def rows_of(self, model: str) -> pd.DataFrame:
        return self.runs.backtest(self.run, model, self.span).of_target(self.target)


def open_runs(dataset_id: str) -> RunStore:
    store = current_store()
    return RunStore(store, store.get(dataset_id))


def show(task_id: str, run_id: str | None = None) -> None:
    """Draws the page again, even if its address stays the same."""
    go_to(task=task_id, run=run_id, model=None, span=None)
    redraw_page()
