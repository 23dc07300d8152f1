"""Selecting a range, making a choice, saving a trend and sending it to the leaderboard."""

from typing import Any
from urllib.parse import urlencode

from dash import Input, Output, State, callback, ctx, no_update, set_props

from app.address import keep_time_range
from app.datasets import current_store
from app.page import DATASET_ID, LOCATION
from app.pages.harmonics import charts, panels
from app.pages.harmonics.view import DRAWN, DRAWN_STORE, EVERY_CONTROL, RANGE, View, control_id
from app.pages.harmonics.waveform import Scope
from components.chart import csv_download
from components.figures.harmonics.trends import trend_table
from components.thinning import zoomed_range
from grid.quality.forecast_target import store_target

CLEAR_RANGE = "harmonics-clear-range"
Choices = dict[str, Any]


@callback(
    Output(DRAWN_STORE, "data"),
    Input(RANGE, "data"),
    Input(EVERY_CONTROL, "value"),
    DRAWN,
    DATASET_ID,
    prevent_initial_call=True,
)
def redraw(
    range_s: list[float] | None, _values: list[str], drawn: Choices, dataset_id: str
) -> object:
    """Draws again only what depends on the choices that changed."""
    controls = {one["id"]["harmonics-control"]: one["value"] for one in ctx.inputs_list[1]}
    choices: Choices = drawn | controls | {"range": range_s}
    changed = {name for name, value in choices.items() if value != drawn[name]}
    if not changed:
        return no_update
    view = View.open(dataset_id, choices)
    for live in charts.LIVE_CHARTS:
        if changed & {"range", *live.follows} and live.is_shown(view):
            set_props(live.chart.graph, {"figure": live.figure(view)})
    for panel in panels.PANELS + (panels.PANELS_OVER_TIME if view.has_history else ()):
        if changed & {"range", *panel.follows}:
            set_props(panel.id, {"children": panel.content(view)})
    if "range" in changed:
        keep_time_range(view.time_range)
    if "series" in changed:
        set_props(charts.FORECAST_PHASE, charts.forecast_phases(view))
    if "range" in changed and view.whole.facts:
        Scope.open(dataset_id).show(choices["range"])
    return choices


def _select_range(relayout: dict[str, Any] | None, dataset_id: str) -> None:
    if zoomed := zoomed_range(relayout):
        timeline = View.open(dataset_id, {}).timeline
        set_props(RANGE, {"data": [timeline.seconds(position) for position in zoomed]})
    elif (relayout or {}).get("xaxis.autorange"):
        set_props(RANGE, {"data": None})


for _live in (charts.HEAT_MAP, charts.TREND):
    callback(Input(_live.chart.graph, "relayoutData"), DATASET_ID, prevent_initial_call=True)(
        _select_range
    )


@callback(Input(CLEAR_RANGE, "n_clicks"), prevent_initial_call=True)
def clear_range(clicks: int | None) -> None:
    if clicks:
        set_props(RANGE, {"data": None})


@callback(Input(panels.EVENTS_TABLE, "cellClicked"), DATASET_ID, prevent_initial_call=True)
def open_event(cell: dict[str, Any] | None, dataset_id: str) -> None:
    """In a log there is no waveform to open, so the trend shows the hours around it."""
    if not cell:
        return
    start_s, end_s = map(float, cell["rowId"].split()[:2])
    if current_store().get(dataset_id).kind == "waveform":
        margin_s = 0.1 + 0.1 * (end_s - start_s)
        Scope.open(dataset_id).show((start_s - margin_s, end_s + margin_s))
    else:
        extreme = "maximum" if cell["rowId"].endswith("swell") else "minimum"
        set_props(control_id("series"), {"value": f"{extreme}:v:"})
        set_props(RANGE, {"data": [start_s - 7_200, end_s + 7_200]})


def _save_rows(
    clicks: int | None, caption: dict[str, str], drawn: Choices, dataset_id: str
) -> object:
    if not clicks:
        return no_update
    view = View.open(dataset_id, drawn)
    title = "{} ({})".format(*view.series_labels)
    return csv_download(trend_table(view.trend, view.series_by_phase, title), caption)


for _live in (charts.TREND, charts.AGAINST_LOAD):
    callback(
        Output(_live.chart.download, "data"),
        Input(_live.chart.csv_button, "n_clicks"),
        State(_live.chart.caption, "data"),
        DRAWN,
        DATASET_ID,
        prevent_initial_call=True,
    )(_save_rows)


@callback(
    Input(charts.FORECAST, "n_clicks"),
    State(charts.FORECAST_PHASE, "value"),
    DRAWN,
    DATASET_ID,
    prevent_initial_call=True,
)
def forecast(clicks: int | None, where: str, drawn: Choices, dataset_id: str) -> None:
    if clicks:
        view = View.open(dataset_id, drawn)
        dataset, target = store_target(current_store(), view.whole, view.series, where)
        query = urlencode({"dataset": dataset.id, "target": target})
        set_props(LOCATION, {"href": f"/leaderboard?{query}"})
