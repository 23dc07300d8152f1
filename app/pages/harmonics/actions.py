"""Selecting a range, making a choice, saving a trend and sending it to the leaderboard."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import numpy as np
from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    no_update,
    set_props,
)
from dash.development.base_component import Component

from app.address import keep_time_range
from app.datasets import current_store
from app.page import DATASET_ID, LOCATION
from app.pages.harmonics import charts, panels
from app.pages.harmonics.view import DRAWN, DRAWN_STORE, EVERY_CONTROL, RANGE, View, control_id
from app.pages.harmonics.waveform import Scope
from components.chart import csv_download
from components.figures.harmonics.trends import trend_table
from grid.quality.forecast_target import store_target
from grid.workspace.files import new_id

CLEAR_RANGE = "harmonics-clear-range"
# Holds one time, in the survey's seconds and as a position on the time axis.
AXIS_ZERO = "harmonics-axis-zero"
# Takes a new value once a range's first charts are drawn.
REST_OF_RANGE = "harmonics-rest-of-range"
_PARTS: Sequence[charts.LiveChart | panels.Panel] = (
    *charts.LIVE_CHARTS,
    *panels.PANELS,
    *panels.PANELS_OVER_TIME,
)
# Where the operator is looking while selecting a range.
_BESIDE_THE_TREND = (charts.HEAT_MAP, charts.TREND, charts.TIME_OF_DAY, charts.AGAINST_LOAD)
Choices = dict[str, Any]


def stores(view: View) -> list[Component]:
    zero_s = view.timeline.zero_s
    zero = {"time_s": zero_s, "position": view.timeline.positions(np.array([zero_s])).item()}
    return [
        # A store that starts with None sets off its callbacks.
        dcc.Store(RANGE, data=view.choices["range"] or []),
        dcc.Store(DRAWN_STORE, data=view.choices),
        dcc.Store(AXIS_ZERO, data=zero),
        dcc.Store(REST_OF_RANGE, data=""),
    ]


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
    choices: Choices = drawn | controls | {"range": range_s or None}
    changed = {name for name, value in choices.items() if value != drawn[name]}
    if not changed:
        return no_update
    view = View.open(dataset_id, choices)
    if "range" in changed:
        _draw(view, _BESIDE_THE_TREND)
        set_props(REST_OF_RANGE, {"data": new_id()})
    else:
        _draw(view, [part for part in _PARTS if changed & set(part.follows)])
    if "series" in changed:
        set_props(charts.FORECAST_PHASE, charts.forecast_phases(view))
    return choices


@callback(Input(REST_OF_RANGE, "data"), DRAWN, DATASET_ID, prevent_initial_call=True)
def draw_rest_of_range(_turn: str, drawn: Choices, dataset_id: str) -> None:
    view = View.open(dataset_id, drawn)
    _draw(view, [part for part in _PARTS if part not in _BESIDE_THE_TREND])
    keep_time_range(view.time_range)
    if view.whole.facts:
        Scope.open(dataset_id).show(drawn["range"])


def _draw(view: View, parts: Sequence[charts.LiveChart | panels.Panel]) -> None:
    for part in parts:
        if isinstance(part, charts.LiveChart):
            if part.is_shown(view):
                set_props(part.chart.graph, {"figure": part.figure(view)})
        elif view.has_history or part not in panels.PANELS_OVER_TIME:
            set_props(part.id, {"children": part.content(view)})


for _live in (charts.HEAT_MAP, charts.TREND):
    clientside_callback(
        ClientsideFunction("harmonics", "selectRange"),
        Output(RANGE, "data", allow_duplicate=True),
        Input(_live.chart.graph, "relayoutData"),
        State(AXIS_ZERO, "data"),
        prevent_initial_call=True,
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
