"""The champion's issued forecast, its projection further out, and how past ones turned out."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, State, callback
from dash.development.base_component import Component

from app.page import DATASET_ID
from app.pages.leaderboard.board import start_forecast
from app.pages.leaderboard.view import CHOICES, View
from components.chart import Chart, csv_download
from components.figures.forecasts import forecast_figure
from components.time_axis import TimeAxis
from components.widgets import data_table, folded, notice
from forecasting.issuing import MAX_PROJECTION_STEPS, current_issue, forecast_table
from forecasting.records import Issue
from forecasting.task import DAY_S
from forecasting.track_record import measured_targets, track_record
from grid.errors import GridLensError

_FORECAST = Chart("leaderboard-forecast", is_thinned=True)
_PROJECTION = Chart("leaderboard-projection", is_thinned=True)
_STEPS, _PROJECT, _UPDATE = "projection-steps", "projection-start", "forecast-update"


def sections(view: View) -> list[Component | None]:
    runs, task = view.runs, view.task
    issue = runs.latest_issue(task)
    if issue is None:
        return []
    measured = measured_targets(runs, task, [view.target])[view.target]
    stale = None
    if (current := current_issue(runs, task)) is None:
        update = dmc.Button("Update the forecast", id=_UPDATE, size="xs", ml="sm")
        stale = notice(["The data or the champion has changed since this forecast.", update])
    steps = dmc.NumberInput(
        id=_STEPS,
        value=366 if task.step_s == DAY_S else 1000,
        hideControls=True,
        suffix=" steps",
        size="xs",
        w=100,
        **{"aria-label": "Steps to project"},
    )
    controls = [steps, dmc.Button("Project", id=_PROJECT, size="xs", variant="default")]
    parts = [stale, *_card(_FORECAST, "Forecast", view, issue, measured, controls)]
    projection = runs.latest_issue(task, is_projection=True)
    if current and projection and projection.issued > current.issued:
        parts += _card(_PROJECTION, "Projection", view, projection, measured, None)
    return [*parts, _track_record(view, measured)]


def _card(
    chart: Chart,
    title: str,
    view: View,
    issue: Issue,
    measured: pd.Series,
    controls: list[Component] | None,
) -> list[Component]:
    rows = view.runs.issued_forecast(view.task, issue).of_target(view.target)
    if rows.index.tz is not None:
        rows = rows.tz_convert(measured.index.tz)
    elif measured.index.tz is not None:
        # The dataset was given a zone after this forecast.
        measured = measured.tz_localize(None).groupby(level=0).last()
    before = measured[measured.index < rows.index[0]].iloc[-max(3 * len(rows), 60) :]
    rows = rows.assign(measured=measured.reindex(rows.index))
    table = pd.concat([before.to_frame("measured"), rows])
    figure = forecast_figure(table, view.y_title, TimeAxis.of(table.index))
    card = chart.card(f"{title} of {view.target}", figure, view.runs.dataset, controls=controls)
    return [card, *map(notice, issue.notes)]


def _track_record(view: View, measured: pd.Series) -> Component | None:
    record = track_record(view.runs, view.task, measured)
    if record.empty:
        return None
    formats = {f"MAE ({view.unit})": ",.4r", f"Bias ({view.unit})": ",.2r", "In 80 % band": ".0%"}
    record["first_lead"] = [f"{time:%Y-%m-%d %H:%M}" for time in record["first_lead"]]
    record.columns = ["First step", "Model", "Steps measured", "Steps issued", *formats]
    table = data_table("issued-forecasts", record, formats=formats)
    return folded(f"How past forecasts of {view.target} turned out", table)


@callback(
    Input(_PROJECT, "n_clicks"),
    State(_STEPS, "value"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def project(
    clicks: int | None, steps: float | str, choices: dict[str, str], dataset_id: str
) -> None:
    if clicks:
        if not 1 <= float(steps or 0) <= MAX_PROJECTION_STEPS:
            raise GridLensError(f"A projection runs for 1 to {MAX_PROJECTION_STEPS:,} steps.")
        view = View.open(dataset_id, choices)
        start_forecast(view, "Projecting", projection_steps=int(float(steps)))


@callback(Input(_UPDATE, "n_clicks"), CHOICES, DATASET_ID, prevent_initial_call=True)
def update_forecast(clicks: int | None, choices: dict[str, str], dataset_id: str) -> None:
    if clicks:
        start_forecast(View.open(dataset_id, choices), "Forecasting")


def _saves_every_target(chart: Chart) -> None:
    @callback(
        Output(chart.download, "data"),
        Input(chart.csv_button, "n_clicks"),
        State(chart.caption, "data"),
        CHOICES,
        DATASET_ID,
        prevent_initial_call=True,
    )
    def save_forecast(
        _clicks: int, caption: dict[str, str], choices: dict[str, str], dataset_id: str
    ) -> dict[str, Any]:
        view = View.open(dataset_id, choices)
        issue = view.runs.latest_issue(view.task, is_projection=chart == _PROJECTION)
        assert issue is not None
        return csv_download(forecast_table(view.runs.issued_forecast(view.task, issue)), caption)


_saves_every_target(_FORECAST)
_saves_every_target(_PROJECTION)
