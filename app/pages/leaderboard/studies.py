"""Presets, tuning and breakdowns, folded away from the daily user."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, html
from dash.development.base_component import Component

from app.jobs.kinds.study import Request
from app.jobs.panel import start_job
from app.page import DATASET_ID
from app.pages.leaderboard.retrain import start_training
from app.pages.leaderboard.view import CHOICES, View
from components.chart import Chart
from components.figures.studies import study_figure
from components.widgets import data_table, folded, hint, notice, stack
from forecasting.breakdown import errors_by_state, state_columns
from forecasting.models.catalogue import CATALOGUE
from forecasting.splits import split_rows
from forecasting.studies.presets import PRESETS, preset_named
from forecasting.studies.results import TITLES, StudyResult, stored_studies
from forecasting.studies.running import studied_model
from forecasting.task import Plan
from forecasting.track_record import measured_targets

_KIND, _MODEL, _START = "study-kind", "study-model", "study-start"
_PRESET, _TRAIN_PRESET = "study-preset", "study-train-preset"
_FOLDS, _REFIT, _ADOPT = "study-folds", "study-refit", "study-adopt"
_STATE, _STATE_ERRORS = "study-state", "study-state-errors"


def section(view: View) -> Component:
    learners = {n: s.label for n, s in CATALOGUE.items() if s.family in ("network", "classical")}
    networks = [e.model for e in view.run.ranked if CATALOGUE[e.model].family == "network"]
    presets = {name: f"{preset.title} ({preset.summary})" for name, preset in PRESETS.items()}
    results = stored_studies(view.runs, view.task)
    rows = [
        [
            _select(_KIND, "Study", {str(kind): title for kind, title in TITLES.items()}),
            _select(_MODEL, "Model", learners, (*networks, "feed_forward")[0]),
            dmc.Button("Run the study", id=_START, variant="default"),
        ],
        [
            _select(_PRESET, "A published study's set-up", presets, width_px=740),
            dmc.Button("Train with it", id=_TRAIN_PRESET, variant="default"),
        ],
        [
            _select(_FOLDS, "Folds of the test span", {str(n): str(n) for n in (4, 8, 16)}),
            dmc.Button("Train with a refit at each", id=_REFIT, variant="default"),
        ],
    ]
    studies = folded(
        "Studies",
        *(dmc.Group(row, align="end", className="operators-only") for row in rows),
        _state_choice(view),
        *(_result(view, result) for result in results),
        is_open=bool(results) and results[0].created > view.history[0].created,
    )
    return html.Div(studies, id="leaderboard-studies")


def _select(
    select_id: str, label: str, labels: dict[str, str], value: str = "", width_px: int = 260
) -> Component:
    return dmc.Select(
        id=select_id,
        label=label,
        data=[{"value": key, "label": text} for key, text in labels.items()],
        value=value or next(iter(labels)),
        allowDeselect=False,
        w=width_px,
        maw="100%",
    )


def _result(view: View, result: StudyResult) -> Component:
    adopt = None
    if result.recipe is not None:
        button_id = {"type": _ADOPT, "kind": result.kind}
        adopt = dmc.Button("Retrain with these", id=button_id, size="xs", variant="default")
    title = f"{TITLES[result.kind]}: {CATALOGUE[result.model].label}"
    figure = study_figure(result, view.unit)
    chart = Chart(f"study-{result.kind}").card(title, figure, view.runs.dataset, controls=adopt)
    return stack(chart, notice(result.sentence))


def _state_choice(view: View) -> Component | None:
    names = state_columns(view.runs.dataset)
    if not names:
        return None
    label = "Split the errors by state or stage"
    return stack(dmc.Select(id=_STATE, label=label, data=names, w=260), html.Div(id=_STATE_ERRORS))


def _train_anew(view: View, plan: Plan) -> None:
    times = measured_targets(view.runs, view.task, list(view.task.targets)).index
    # A plan that the rows cannot hold is refused here, and not by a failed job.
    split_rows(times, view.task, plan)
    start_training(view.runs, view.task, plan)


@callback(
    Output(_STATE_ERRORS, "children"),
    Input(_STATE, "value"),
    Input(CHOICES.component_id, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def split_errors(column: str | None, choices: dict[str, str], dataset_id: str) -> Component | None:
    if not column:
        return None
    view = View.open(dataset_id, choices)
    runs = view.runs
    states = runs.store.read(runs.dataset, [runs.dataset.column(column).name])[column]
    table = errors_by_state(view.rows, states).reset_index()
    formats = {f"MAE ({view.unit})": ",.4r", f"Bias ({view.unit})": ",.2r", "Forecast values": ","}
    table.columns = ["State", *formats]
    caption = hint(f"{view.entry.label} on {view.target}, {view.span} span")
    return stack(caption, data_table("errors-by-state", table, formats=formats))


@callback(
    Input(_START, "n_clicks"),
    State(_KIND, "value"),
    State(_MODEL, "value"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def start_study(
    clicks: int | None, kind: Any, model: str, choices: dict[str, str], dataset_id: str
) -> None:
    if clicks:
        view, label = View.open(dataset_id, choices), studied_model(kind, model).label
        request = Request(
            dataset_id=dataset_id, task=view.task, plan=view.run.plan, kind=kind, model=model
        )
        title = f"{TITLES[request.kind]} of {label} on {view.runs.dataset.label}"
        start_job("study", title, dataset_id, request.model_dump(mode="json"))


@callback(
    Input(_TRAIN_PRESET, "n_clicks"),
    State(_PRESET, "value"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def train_preset(clicks: int | None, name: str, choices: dict[str, str], dataset_id: str) -> None:
    if clicks:
        view = View.open(dataset_id, choices)
        rows = len(measured_targets(view.runs, view.task, [view.target]))
        _train_anew(view, preset_named(name).plan(rows))


@callback(
    Input(_REFIT, "n_clicks"),
    State(_FOLDS, "value"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def train_folds(clicks: int | None, folds: str, choices: dict[str, str], dataset_id: str) -> None:
    if clicks:
        view = View.open(dataset_id, choices)
        _train_anew(view, Plan.model_validate(dict(view.run.plan) | {"folds": folds}))


@callback(
    Input({"type": _ADOPT, "kind": ALL}, "n_clicks"), CHOICES, DATASET_ID, prevent_initial_call=True
)
def adopt(clicks: list[int | None], choices: dict[str, str], dataset_id: str) -> None:
    if any(clicks) and ctx.triggered_id:
        view = View.open(dataset_id, choices)
        results = stored_studies(view.runs, view.task)
        result = next(result for result in results if result.kind == ctx.triggered_id["kind"])
        _train_anew(
            view,
            view.run.plan.model_copy(update={"models": (result.model,), "recipe": result.recipe}),
        )
