"""The table of models, the choice of run, and the operator's say on the champion."""

import dash_mantine_components as dmc
from dash import Input, Output, callback, ctx, html
from dash.development.base_component import Component

from app.jobs.kinds.forecast import Request
from app.jobs.panel import start_job
from app.page import DATASET_ID
from app.pages.leaderboard.scores import score_rows, score_table
from app.pages.leaderboard.view import CHOICES, View, show
from components.widgets import hint, notice
from forecasting.champion import roll_back, unpin
from forecasting.models.catalogue import CATALOGUE

_RUN, _MORE, _TABLE = "leaderboard-run", "leaderboard-more", "leaderboard-table"
_UNPIN, _ROLL_BACK = "leaderboard-unpin", "leaderboard-roll-back"


def section(view: View) -> Component:
    champions = view.record.champions
    runs = [
        {
            "value": run.id,
            "label": f"{run.created:%Y-%m-%d %H:%M:%S} UTC"
            + ("" if run.is_finished else ", unfinished"),
        }
        for run in view.history
    ]
    button = {"size": "xs", "variant": "default", "className": "operators-only"}
    is_pinned = bool(champions) and champions[-1].is_pinned
    head = [
        html.H2("Models, best on validation first"),
        dmc.Checkbox(id=_MORE, label="More columns", size="xs", checked=False),
        dmc.Select(
            id=_RUN,
            data=runs,
            value=view.run.id,
            allowDeselect=False,
            size="xs",
            w=250,
            **{"aria-label": "Run"},
        ),
        dmc.Button("Unpin", id=_UNPIN, display=None if is_pinned else "none", **button),
        dmc.Button("Roll back", id=_ROLL_BACK, disabled=len(champions) < 2, **button),
    ]
    failures = [
        notice(f"{entry.label} failed: {entry.reason}", is_problem=True)
        for entry in view.run.entries
        if entry.status == "failed"
    ]
    return html.Section(
        [
            html.Div(head, className="card-head"),
            html.Div(_table(view, with_more=False), id=_TABLE),
            *failures,
            hint(_remarks(view)),
        ],
        className="card stack",
    )


def _table(view: View, *, with_more: bool) -> Component:
    champion = view.record.champion
    reigning = champion.model if champion and champion.run_id == view.run.id else None
    return score_table("leaderboard", score_rows(view.run, champion=reigning, with_more=with_more))


def _remarks(view: View) -> str:
    run, remarks = view.run, [view.run.outcome]
    if not run.same_unit:
        remarks.append("The targets' units differ, so models rank by their mean skill.")
    elif view.pooled_unit:
        remarks.append(f"Errors are in {view.pooled_unit}, over all leads and targets.")
    for entry in run.entries:
        if entry.members and entry.model not in entry.members:
            shares = (f"{share:.0%} {CATALOGUE[n].label}" for n, share in entry.members.items())
            remarks.append(f"{entry.label}: {', '.join(shares)}.")
    if run.devices:
        remarks.append(f"Trained on: {'; '.join(run.devices)}.")
    if run.inputs:
        remarks.append(f"Inputs: {', '.join(run.inputs)}.")
    return " ".join(remarks)


def start_forecast(view: View, title: str, **wishes: object) -> None:
    dataset = view.runs.dataset
    known = {
        "dataset_id": dataset.id,
        "dataset_version": dataset.version.id,
        "task_id": view.task.id,
    }
    request = Request.model_validate(known | wishes)
    start_job("forecast", f"{title} {dataset.label}", dataset.id, request.model_dump(mode="json"))


@callback(
    Output(_TABLE, "children"),
    Input(_MORE, "checked"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def show_more(with_more: bool, choices: dict[str, str], dataset_id: str) -> Component:
    return _table(View.open(dataset_id, choices), with_more=with_more)


@callback(Input(_RUN, "value"), CHOICES, prevent_initial_call=True)
def choose_run(run_id: str, choices: dict[str, str]) -> None:
    if run_id != choices["run"]:
        show(choices["task"], run_id)


@callback(
    Input(_UNPIN, "n_clicks"),
    Input(_ROLL_BACK, "n_clicks"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def change_champion(
    unpins: int | None, roll_backs: int | None, choices: dict[str, str], dataset_id: str
) -> None:
    if unpins or roll_backs:
        view = View.open(dataset_id, choices)
        if ctx.triggered_id == _UNPIN:
            unpin(view.runs, view.task)
        else:
            roll_back(view.runs, view.task)
            start_forecast(view, "Forecasting")
        show(view.task.id)
