"""Where and when: the diagram, an element's course, the ranking and the voltages."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from dash import Input, Output, callback, no_update
from dash.development.base_component import Component

from app.pages.losses import violations
from app.pages.losses.context import SHOWN, clock_time, period_text, shown_loads
from components.chart import Chart
from components.figures.losses.diagram import one_line_diagram
from components.figures.losses.elements import (
    branch_figure,
    bus_figure,
    ranking_figure,
    voltage_profile,
)
from components.widgets import hint, side_by_side, significant, stack
from forecasting.losses.outlook import Outlook
from grid.network.findings import loss_ranking
from grid.network.flow import Flow, States
from grid.network.study import Study

DIAGRAM = Chart("losses-diagram")
ELEMENT = Chart("losses-element")
PROFILE = Chart("losses-profile")
RANKING = Chart("losses-ranking")


def sections(study: Study, outlook: Outlook, flow: Flow) -> list[Component]:
    network, states, limits = study.network, flow.states, study.settings.limits
    peak = int(np.nanargmax(flow.losses.total_mw))
    ranking = loss_ranking(network, states, outlook.hours)
    diagram, profile = _at_step(study, states, peak, outlook.times[peak])
    course = branch_figure(network, states, outlook.times, ranking.index[0], limits)

    def chart(which: Chart, title: str, figure: go.Figure, **options: Any) -> Component:
        return which.card(
            title,
            figure,
            study.dataset,
            caveat=study.caveat,
            period=period_text(outlook.times),
            **options,
        )

    slider = _slider(outlook.times, peak)
    ranked = chart(
        RANKING,
        "Where the losses arise",
        ranking_figure(ranking),
        controls=_no_load(study, ranking),
    )
    # A list of violations needs the page's whole width, and comes first.
    broken = violations.section(study, outlook, states)
    return [
        side_by_side(
            chart(DIAGRAM, "One-line diagram", diagram, controls=slider, height_px=600),
            stack(
                chart(ELEMENT, "Element clicked in the diagram", course, height_px=274),
                chart(PROFILE, "Voltage along each feeder", profile, height_px=274),
            ),
        ),
        stack(broken, ranked) if outlook.violations else side_by_side(ranked, broken),
    ]


def _slider(times: pd.DatetimeIndex, step: int) -> Component:
    is_week = times[-1] - times[0] > pd.Timedelta(days=2)
    pattern, every = ("%a", "D") if is_week else ("%H:%M", "6h")
    marked = np.flatnonzero(~times.tz_localize(None).floor(every).duplicated()).tolist()
    return dmc.Slider(
        id="losses-step",
        value=step,
        min=0,
        max=max(len(times) - 1, 1),
        label=None,
        marks=[{"value": at, "label": times[at].strftime(pattern)} for at in marked],
        thumbLabel="Time",
        size="sm",
        w=300,
        mb=14,
    )


def _at_step(
    study: Study, states: States, step: int, instant: pd.Timestamp
) -> tuple[go.Figure, go.Figure]:
    arguments = study.network, states, step, study.settings.limits
    diagram, profile = one_line_diagram(*arguments), voltage_profile(*arguments)
    return stamped(diagram, instant), stamped(profile, instant)


def stamped(figure: go.Figure, instant: pd.Timestamp) -> go.Figure:
    """The time goes into the figure itself, so that a saved image says which one it shows."""
    place = {"x": 0, "y": 0, "xref": "paper", "yref": "paper", "showarrow": False}
    # Without an axis there is room below the plot, clear of the labels.
    place["yshift"] = -40 if figure.layout.xaxis.visible is False else 0
    return figure.update_layout(annotations=[{"text": f"<b>{clock_time(instant)}</b>"} | place])


def _no_load(study: Study, ranking: pd.DataFrame) -> Component:
    net = study.network.net
    if len(net.trafo) and not net.trafo["pfe_kw"].any():
        text = "The model has no iron loss. Enter it under Network."
    else:
        load_mwh, no_load_mwh = ranking[["load_loss_mwh", "no_load_loss_mwh"]].sum()
        text = f"Load loss {significant(load_mwh)} MWh, no-load {significant(no_load_mwh)} MWh"
    return hint(text)


@callback(
    Output(DIAGRAM.graph, "figure"),
    Output(PROFILE.graph, "figure"),
    Input("losses-step", "value"),
    *SHOWN,
    prevent_initial_call=True,
)
def show_step(step: int, dataset_id: str, days: int) -> tuple[go.Figure, go.Figure]:
    study, loads = shown_loads(dataset_id, days)
    step = min(step, len(loads) - 1)
    return _at_step(study, study.flow(loads).states, step, loads.index[step])


@callback(
    Output(ELEMENT.graph, "figure"),
    Input(DIAGRAM.graph, "clickData"),
    *SHOWN,
    prevent_initial_call=True,
)
def show_element(click: dict[str, Any] | None, dataset_id: str, days: int) -> Any:
    if not click or "customdata" not in click["points"][0]:
        return no_update
    kind, position = click["points"][0]["customdata"].split()
    study, loads = shown_loads(dataset_id, days)
    draw = bus_figure if kind == "bus" else branch_figure
    states = study.flow(loads).states
    return draw(study.network, states, loads.index, int(position), study.settings.limits)
