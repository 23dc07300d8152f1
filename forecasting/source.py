"""Where a task's numbers come from: a dataset, or a series computed from one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from forecasting.history import History, build_history, measured_rows, on_grid
from forecasting.task import Task
from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

_MAX_CHOSEN_INPUTS = 8
_CORRELATED_ROWS = 50_000
_MIN_CORRELATION = 0.03


@dataclass(frozen=True)
class Source:
    # Raw numbers, indexed by time.
    table: pd.DataFrame
    columns: Sequence[Column]
    step_s: float
    country: str | None
    # Takes some of the table's columns, and how many first rows it may study with hindsight.
    # It returns them with NaN for faulty values.
    clean: Callable[[pd.DataFrame, int], pd.DataFrame]

    @classmethod
    def of(cls, store: DatasetStore, dataset: Dataset) -> "Source":
        columns = dataset.numeric_columns
        return cls(
            table=store.read(dataset, [column.name for column in columns]),
            columns=columns,
            step_s=dataset.version.step_s or 1.0,
            country=dataset.site.country,
            clean=partial(_cleaned, store, dataset),
        )

    def measured(self, task: Task) -> pd.DataFrame:
        return measured_rows(self.table, task, source_step_s=self.step_s)

    def has_one_unit(self, task: Task) -> bool:
        return len({column.unit for column in self.columns if column.name in task.targets}) <= 1

    def choose_inputs(self, task: Task, before: pd.Timestamp) -> tuple[str, ...]:
        """The task's own, or the columns whose changes go most with the targets' changes."""
        if task.inputs is not None:
            return task.inputs
        others = self.table.columns.difference([*task.targets, *task.known_ahead], sort=False)
        rows = self.table[self.table.index < before].iloc[-_CORRELATED_ROWS:]
        changes = on_grid(rows, task.step_s, source_step_s=self.step_s).diff()
        standard = ((changes - changes.mean()) / changes.std()).fillna(0)
        correlations = standard[others].T @ standard[list(task.targets)] / len(standard)
        strength = correlations.abs().max(axis=1)
        return tuple(strength[strength > _MIN_CORRELATION].nlargest(_MAX_CHOSEN_INPUTS).index)

    def history(
        self,
        task: Task,
        inputs: Sequence[str],
        *,
        fit_until: pd.Timestamp | None,
        future_steps: int,
    ) -> History:
        """Cleaning has hindsight only before `fit_until`, or throughout if that is None."""
        sound = self.table[[*task.targets, *inputs, *task.known_ahead]]
        if task.cleaned:
            fit_rows = len(sound) if fit_until is None else int(np.sum(sound.index < fit_until))
            past = self.clean(sound[[*task.targets, *inputs]], fit_rows)
            sound = past.join(sound[list(task.known_ahead)])
        return build_history(
            self.measured(task),
            sound,
            task,
            source_step_s=self.step_s,
            country=self.country,
            future_steps=future_steps,
        )


def _cleaned(
    store: DatasetStore, dataset: Dataset, raw: pd.DataFrame, fit_rows: int
) -> pd.DataFrame:
    from grid.measurements.cleaning import apply_decisions, clean_causally

    cleaned = clean_causally(raw, dataset.columns, fit_rows=fit_rows)
    return apply_decisions(store, dataset, raw, cleaned)
