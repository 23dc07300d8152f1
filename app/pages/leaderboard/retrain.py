"""The Retrain button, with the choice of task and its folded settings."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, callback, ctx, html
from dash.development.base_component import Component

from app.jobs.kinds.train import Request
from app.jobs.panel import start_job
from app.page import DATASET_ID
from app.pages.leaderboard import form
from app.pages.leaderboard.view import CHOICES, View, open_runs, show
from components.widgets import hint
from forecasting.models.catalogue import ALL_MODELS
from forecasting.run_store import RunStore
from forecasting.task import Plan, Task

_RETRAIN, _ALL_MODELS, _TASK = "retrain", "retrain-all", "leaderboard-task"
_FIRST_TIME = (
    "No model has been trained for this yet. Retrain backtests several on your data, makes the "
    "best the champion and issues its forecast. It takes a minute or two."
)


def section(
    runs: RunStore, view: View | None, training: Request | None, target: str | None
) -> Component:
    if training is not None and view is None:
        task, plan = training.task, training.plan
    elif view is not None:
        task, plan = view.task, _everyday_plan(view.run.plan)
    else:
        task, plan = form.suggested_task(runs.dataset, target), Plan()
    tasks = [{"value": r.task.id, "label": r.task.title} for r in runs.tasks() if r.champion]
    head = [
        html.H2(f"Task: {task.title}"),
        dmc.Select(
            id=_TASK,
            data=tasks,
            value=view.task.id if view and view.record.champion else None,
            placeholder="Trained tasks",
            allowDeselect=False,
            w=380,
            display=None if len(tasks) > bool(view) else "none",
            **{"aria-label": "Task"},
        ),
        dmc.Button("All models", id=_ALL_MODELS, variant="default", className="operators-only"),
        dmc.Button("Retrain", id=_RETRAIN, className="operators-only"),
    ]
    settings = html.Div(form.fields(runs.dataset, task, plan), className="stack")
    return html.Section(
        [
            html.Div(head, className="card-head"),
            None if view or training else hint(_FIRST_TIME),
            html.Details([html.Summary("Settings"), settings], id="leaderboard-settings"),
        ],
        className="card screen-only",
    )


def _everyday_plan(last: Plan) -> Plan:
    """A study's settings, and "All models", are for one run only."""
    is_special = last.folds > 1 or last.recipe.model_copy(update={"effort": 1.0}) != Plan().recipe
    return Plan() if is_special or last.models == ALL_MODELS else last


def start_training(runs: RunStore, task: Task, plan: Plan) -> None:
    dataset = runs.dataset
    request = Request(dataset_id=dataset.id, task=task, plan=plan).model_dump(mode="json")
    start_job("train", f"Training on {dataset.label}", dataset.id, request)
    show(task.id)


@callback(
    Input(_RETRAIN, "n_clicks"),
    Input(_ALL_MODELS, "n_clicks"),
    form.FIELD_IDS,
    form.FIELD_VALUES,
    DATASET_ID,
    prevent_initial_call=True,
)
def retrain(
    clicks: int | None,
    all_clicks: int | None,
    ids: list[dict[str, str]],
    values: list[Any],
    dataset_id: str,
) -> None:
    if not (clicks or all_clicks):
        return
    runs = open_runs(dataset_id)
    task, plan = form.read_form(runs, ids, values)
    if ctx.triggered_id == _ALL_MODELS:
        plan = plan.model_copy(update={"models": ALL_MODELS})
    start_training(runs, task, plan)


@callback(Input(_TASK, "value"), CHOICES, prevent_initial_call=True)
def choose_task(task_id: str | None, choices: dict[str, str]) -> None:
    if task_id and task_id != choices.get("task"):
        show(task_id)
