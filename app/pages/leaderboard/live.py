"""A run in progress: its rows appear as they finish, and its learning curves grow."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from app.jobs.kinds.train import Request
from app.jobs.records import JobRecords
from app.page import DATASET_ID
from app.pages.leaderboard.scores import score_rows, score_table
from app.pages.leaderboard.view import open_runs
from components.chart import Chart
from components.figures.forecasts import learning_figure
from components.widgets import card, hint, stack
from forecasting.records import Run
from forecasting.run_store import RunStore

_TICK, _ROWS, _SHOWN = "leaderboard-tick", "leaderboard-live", "leaderboard-live-shown"
_CURVES = Chart("leaderboard-live-curves")


def training_request(runs: RunStore) -> Request | None:
    """What the dataset's next or running Retrain was asked to do."""
    for job in JobRecords(runs.store.workspace).active():
        if (job.kind, job.dataset_id) == ("train", runs.dataset.id):
            return Request.model_validate(job.parameters)
    return None


def section(runs: RunStore, request: Request) -> Component:
    waiting = hint("Preparing the data.")
    parts = stack(
        dcc.Interval(_TICK, 1000),
        dcc.Store(_SHOWN),
        card(f"Training now: {request.task.title}", html.Div(waiting, id=_ROWS)),
        _CURVES.card("Learning curves", learning_figure([]), runs.dataset, height_px=240),
    )
    return html.Div(parts, className="screen-only")


def _running(runs: RunStore) -> Run | None:
    request = training_request(runs)
    newest = runs.runs(request.task)[:1] if request else []
    return next((run for run in newest if not run.is_finished), None)


@callback(
    Output(_ROWS, "children"),
    Output(_CURVES.graph, "figure"),
    Output(_SHOWN, "data"),
    Input(_TICK, "n_intervals"),
    State(_SHOWN, "data"),
    DATASET_ID,
)
def follow_run(_ticks: int | None, shown: list[Any] | None, dataset_id: str) -> object:
    run = _running(open_runs(dataset_id))
    if run is None:
        return no_update
    state = [[entry.status for entry in run.entries], sum(len(e.curve) for e in run.entries)]
    statuses, epochs = shown or (None, None)
    learning = [entry for entry in run.entries if entry.curve]
    return (
        no_update if statuses == state[0] else score_table("leaderboard-so-far", score_rows(run)),
        no_update if epochs == state[1] else learning_figure(learning),
        state,
    )
