"""From what an operator asks for to a task, refusing at once what cannot be trained."""

import math
from collections.abc import Sequence

import pandas as pd

from forecasting.history import measured_rows
from forecasting.models.catalogue import chosen_models
from forecasting.splits import split_rows
from forecasting.task import DAY_S, MAX_REACH_STEPS, Plan, Task, duration_text
from grid.errors import GridLensError
from grid.measurements.columns import Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

_MAX_STEP_S = 7 * DAY_S


def can_forecast(dataset: Dataset) -> bool:
    return dataset.kind == "trend" and bool(dataset.numeric_columns)


def define_task(
    store: DatasetStore,
    dataset: Dataset,
    plan: Plan,
    *,
    targets: Sequence[str] = (),
    horizon: int | None = None,
    step: str | None = None,
    gap: int = 0,
    inputs: Sequence[str] | None = None,
    known_ahead: Sequence[str] = (),
    cleaned: bool = True,
) -> Task:
    """With no targets, every numeric column is one. With no horizon, it is tomorrow."""
    if not can_forecast(dataset):
        raise GridLensError(
            f'"{dataset.name}" holds no trend to forecast. For a waveform, send a derived series '
            "to the leaderboard from the harmonics page."
        )
    for name in (*targets, *(inputs or ()), *known_ahead):
        if dataset.column(name).is_text:
            raise GridLensError(f'"{name}" holds text, and models take numbers. Choose another.')
    if both := set(targets) & set(known_ahead):
        raise GridLensError(f'"{min(both)}" cannot be both a target and known ahead. Choose one.')
    chosen_models(plan.models)
    step_s = task_step_s(dataset, step)
    names = [c.name for c in dataset.numeric_columns if c.name in targets or not targets]
    table = store.read(dataset, [name for name in names if name not in known_ahead])
    if not targets:
        table = _with_early_values(table)
    task = Task(
        targets=tuple(table.columns),
        step_s=step_s,
        horizon=horizon or _day_steps(step_s),
        gap=gap,
        delivery_day=horizon is None and step_s < DAY_S,
        inputs=None
        if inputs is None
        else tuple(sorted({*inputs} - {*table.columns, *known_ahead})),
        known_ahead=tuple(sorted(set(known_ahead))),
        cleaned=cleaned,
    )
    split_rows(measured_rows(table, task, source_step_s=task_step_s(dataset)).index, task, plan)
    if task.reach > MAX_REACH_STEPS:
        raise GridLensError(
            f"Gap and horizon come to {task.reach:,} steps, and the limit is {MAX_REACH_STEPS:,}. "
            "Choose a coarser step or a shorter horizon."
        )
    return task


def task_step_s(dataset: Dataset, step: str | None = None) -> float:
    """The data's own step, or a coarser one written like "1h" or "1D"."""
    own_s = dataset.version.step_s
    if not own_s:
        raise GridLensError(f'Too few rows: "{dataset.name}" has one. Import a longer period.')
    # Stamps jitter by milliseconds, and a local day can have 23 or 25 hours.
    if abs(own_s - DAY_S) <= 3600:
        own_s = DAY_S
    is_whole = math.isclose(own_s, round(own_s), rel_tol=0.01)
    own_s = round(own_s, 0 if is_whole else 3) or own_s
    try:
        step_s = own_s if not step else pd.Timedelta(step.replace("H", "h")).total_seconds()
    except ValueError:
        raise GridLensError(f'"{step}" is not a step. Write it like 15min, 1h or 1D.') from None
    if not own_s <= step_s <= _MAX_STEP_S:
        raise GridLensError(
            f"The step must lie between the data's own, {duration_text(own_s)}, and 7 days. "
            "Write it like 15min, 1h or 1D."
        )
    return step_s


def task_rows(dataset: Dataset, step: str | None = None) -> int:
    """About how many rows the dataset has at this step."""
    return int(dataset.version.rows * task_step_s(dataset) / task_step_s(dataset, step))


def gap_steps(step_s: float, *, issue_hour: float, delay_h: float) -> int:
    """Steps between the last row known at the issue time and the delivery day's start.

    >>> gap_steps(1800, issue_hour=10, delay_h=1)
    30
    """
    return (
        math.ceil((24 - issue_hour + delay_h) * 3600 / step_s - 1e-9)
        if step_s < DAY_S
        else int(delay_h // 24) + (issue_hour < 24)
    )


def suggested_targets(dataset: Dataset) -> list[str]:
    """The active powers. Failing those, every column of a small table, or a wide one's first."""
    signals = [
        c for c in dataset.numeric_columns if c.quantity not in (Quantity.STATE, Quantity.FLAG)
    ]
    powers = [c for c in signals if c.quantity == Quantity.ACTIVE_POWER and c.statistic == "mean"]
    totals = [column for column in powers if column.phase is None]
    if totals or powers:
        return [column.name for column in totals or powers]
    chosen = signals or list(dataset.numeric_columns)
    return [c.name for c in (chosen if len(chosen) <= 4 else chosen[:1])]


def suggested_horizon(dataset: Dataset) -> int | None:
    """Tomorrow (None) where the step and the history suit it, and otherwise ten steps."""
    step_s = task_step_s(dataset)
    has_weeks = dataset.version.rows * step_s >= 14 * DAY_S
    return None if has_weeks and step_s >= 300 and DAY_S % step_s == 0 else 10


def _day_steps(step_s: float) -> int:
    if DAY_S % step_s:
        raise GridLensError(
            f"A day is not a whole number of {duration_text(step_s)} steps. "
            "Give a horizon in steps."
        )
    return round(DAY_S / step_s)


def _with_early_values(table: pd.DataFrame) -> pd.DataFrame:
    """A column that begins in the second half has too little to learn from."""
    early = table.loc[:, table.iloc[: len(table) // 2 + 1].notna().any()]
    if early.columns.empty:
        raise GridLensError("No column has values to learn from. Import a longer period.")
    return early
