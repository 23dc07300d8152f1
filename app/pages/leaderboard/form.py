"""The settings of a Retrain, to and from a task and a plan."""

import math
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, State
from dash.development.base_component import Component
from pydantic import ValidationError

from forecasting.models.catalogue import CATALOGUE, NAIVE_MODELS
from forecasting.run_store import RunStore
from forecasting.task import DAY_S, Plan, Recipe, Task, duration_text
from forecasting.task_setup import (
    define_task,
    gap_steps,
    suggested_horizon,
    suggested_targets,
    task_step_s,
)
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset

_FIELD = "leaderboard-field"
FIELD_IDS = State({"type": _FIELD, "name": ALL}, "id")
FIELD_VALUES = State({"type": _FIELD, "name": ALL}, "value")
_COARSER_STEPS_S = (60, 600, 900, 1800, 3600, DAY_S, 7 * DAY_S)
_EFFORTS = {0.25: "Quick (a quarter)", 1.0: "Usual", 3.0: "Thorough (three times)"}


def suggested_task(dataset: Dataset, target: str | None) -> Task:
    step_s, horizon = task_step_s(dataset), suggested_horizon(dataset)
    is_column = any(column.name == target for column in dataset.numeric_columns)
    return Task(
        targets=(target,) if target and is_column else tuple(suggested_targets(dataset)),
        step_s=step_s,
        horizon=horizon or round(DAY_S / step_s),
        delivery_day=horizon is None and step_s < DAY_S,
    )


def fields(dataset: Dataset, task: Task, plan: Plan) -> list[Component]:
    columns = [column.name for column in dataset.numeric_columns]
    own_s = task_step_s(dataset)
    steps_s = sorted(map(float, {own_s, task.step_s, *(s for s in _COARSER_STEPS_S if s > own_s)}))
    gap_h = task.gap * task.step_s / 3600
    early_h = min(int(gap_h), 23) if task.delivery_day else 0
    models = {name: spec.label for name, spec in CATALOGUE.items() if name not in NAIVE_MODELS}
    efforts = _EFFORTS | {plan.recipe.effort: _EFFORTS.get(plan.recipe.effort, "As last time")}
    what = [
        _several("targets", "Targets", columns, task.targets, "Every column"),
        _several("inputs", "Inputs whose past helps", columns, task.inputs or (), "Chosen for you"),
        _several("known_ahead", "Inputs known ahead, such as weather", columns, task.known_ahead),
    ]
    when = [
        _one(
            "step", "Step", {f"{s}s": duration_text(s) for s in steps_s}, f"{float(task.step_s)}s"
        ),
        _number(
            "horizon", "Horizon (steps)", None if task.delivery_day else task.horizon, "Tomorrow"
        ),
        _one(
            "issue_hour",
            "Tomorrow is forecast at",
            {str(hour): f"{hour:02}:00" for hour in range(1, 25)},
            str(24 - early_h),
        ),
        _number("delay_h", "Data delay (h)", gap_h - early_h, "0"),
        _one("data", "Learn from", {"cleaned": "Cleaned data", "raw": "Raw data"}, _data(task)),
    ]
    how = [
        _several("models", "Models", _options(models), _chosen(plan, models), "The usual ones"),
        _one(
            "effort",
            "Training time",
            {str(e): t for e, t in efforts.items()},
            str(plan.recipe.effort),
        ),
        _one("strategy", "Strategy", {"direct": "Direct", "recursive": "Recursive"}, plan.strategy),
        _number("test_steps", "Test span (steps)", plan.test_steps, "Chosen for you"),
    ]
    return [dmc.Group(row, align="end") for row in (what, when, how)]


def read_form(runs: RunStore, ids: list[dict[str, str]], values: list[Any]) -> tuple[Task, Plan]:
    form = {field["name"]: value for field, value in zip(ids, values, strict=True)}
    step_s = task_step_s(runs.dataset, form["step"])
    horizon, delay_h = int(float(form["horizon"] or 0)) or None, float(form["delay_h"] or 0)
    if horizon is None:
        gap = gap_steps(step_s, issue_hour=float(form["issue_hour"]), delay_h=delay_h)
    else:
        gap = math.ceil(delay_h * 3600 / step_s - 1e-9)
    try:
        plan = Plan(
            models=form["models"] or None,
            test_steps=int(float(form["test_steps"] or 0)) or None,
            strategy=form["strategy"],
            recipe=Recipe(effort=form["effort"]),
        )
        task = define_task(
            runs.store,
            runs.dataset,
            plan,
            targets=form["targets"],
            horizon=horizon,
            step=form["step"],
            gap=gap,
            inputs=form["inputs"] or None,
            known_ahead=form["known_ahead"],
            cleaned=form["data"] == "cleaned",
        )
    except ValidationError as error:
        raise GridLensError("The horizon, delay and test span cannot be negative.") from error
    return task, plan


def _data(task: Task) -> str:
    return "cleaned" if task.cleaned else "raw"


def _chosen(plan: Plan, models: dict[str, str]) -> list[str]:
    return [name for name in plan.models or () if name in models]


def _options(labels: dict[str, str]) -> list[dict[str, str]]:
    return [{"value": value, "label": label} for value, label in labels.items()]


def _id(name: str) -> dict[str, str]:
    return {"type": _FIELD, "name": name}


def _several(name: str, label: str, data: list[Any], value: Any, empty: str = "None") -> Component:
    return dmc.MultiSelect(
        id=_id(name),
        label=label,
        data=data,
        value=list(value),
        placeholder="" if value else empty,
        searchable=True,
        limit=200,
        flex="1 1 280px",
        className=f"field-{name}",
    )


def _one(name: str, label: str, labels: dict[str, str], value: str) -> Component:
    return dmc.Select(
        id=_id(name),
        label=label,
        data=_options(labels),
        value=value,
        allowDeselect=False,
        w=190,
        className=f"field-{name}",
    )


def _number(name: str, label: str, value: float | None, empty: str) -> Component:
    return dmc.NumberInput(
        id=_id(name),
        label=label,
        value=value or "",
        placeholder=empty,
        min=0,
        hideControls=True,
        w=150,
        className=f"field-{name}",
    )
