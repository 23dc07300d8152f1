"""Single elements: their ranking by loss, their course over time, and voltage along feeders."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.theme import BLUE, BROKEN_LIMIT, ORANGE, new_figure, plain
from components.time_axis import TimeAxis
from grid.network.flow import States
from grid.network.model import Network
from grid.network.settings import Limits
from grid.network.topology import feeders

_RANKED = 12


def ranking_figure(ranking: pd.DataFrame) -> go.Figure:
    """The largest losers. The CSV has them all."""
    top = ranking.head(_RANKED)
    figure = new_figure("Loss (MWh)", "", barmode="stack", hovermode="y unified")
    for name, column, color in [
        ("Load loss", "load_loss_mwh", BLUE),
        ("No-load loss", "no_load_loss_mwh", ORANGE),
    ]:
        figure.add_bar(
            x=top[column], y=top["name"].map(plain), orientation="h", name=name, marker_color=color
        )
    figure.update_layout(
        yaxis={"autorange": "reversed", "type": "category"}, legend_traceorder="normal"
    )
    return with_table(figure, ranking)


def branch_figure(
    network: Network, states: States, times: pd.DatetimeIndex, branch: int, limits: Limits
) -> go.Figure:
    axis = TimeAxis.of(times)
    x, loading_pct = axis.positions(times), states.loading_pct[:, branch]
    name = plain(network.branches["name"][branch])
    figure = new_figure(axis.title, "Loading (%)", yaxis_rangemode="tozero")
    figure.add_scatter(x=x, y=loading_pct, name=f"{name}, loading", line_color=BLUE)
    figure.add_scatter(
        x=x, y=1e3 * states.loss_mw[:, branch], name=f"{name}, loss", line_color=ORANGE, yaxis="y2"
    )
    right = {"overlaying": "y", "side": "right", "rangemode": "tozero", "showgrid": False}
    figure.update_layout(yaxis2=right | {"title": {"text": "Loss (kW)"}, "tickmode": "auto"})
    return _with_limits(figure, loading_pct, [limits.max_loading_pct], margin=25)


def bus_figure(
    network: Network, states: States, times: pd.DatetimeIndex, bus: int, limits: Limits
) -> go.Figure:
    axis, voltage_pu = TimeAxis.of(times), states.voltage_pu[:, bus]
    figure = new_figure(axis.title, "Voltage (pu)", showlegend=True)
    name = plain(network.bus_names.iloc[bus])
    figure.add_scatter(x=axis.positions(times), y=voltage_pu, name=name, line_color=BLUE)
    return _with_voltage_limits(figure, voltage_pu, limits)


def voltage_profile(network: Network, states: States, step: int, limits: Limits) -> go.Figure:
    lines, voltage_pu = feeders(network), states.voltage_pu[step]
    lines = lines.assign(
        name=lines["bus"].map(network.bus_names),
        parent_name=lines["parent"].map(network.bus_names),
        parent_pu=voltage_pu[network.bus_positions(lines["parent"])],
        voltage_pu=voltage_pu[network.bus_positions(lines["bus"])],
        gap=np.nan,
    )
    figure = new_figure("Distance from the source (km)", "Voltage (pu)", hovermode="closest")
    for feeder, own in lines.groupby("feeder", sort=False):
        figure.add_scatter(
            x=own[["parent_km", "km", "gap"]].to_numpy(float).ravel(),
            y=own[["parent_pu", "voltage_pu", "gap"]].to_numpy(float).ravel(),
            text=own[["parent_name", "name", "name"]].map(plain).to_numpy().ravel(),
            mode="lines+markers",
            name=f"Via {plain(feeder)}",
        )
    table = lines[["feeder", "name", "km", "voltage_pu"]].rename(columns={"name": "bus"})
    return with_table(_with_voltage_limits(figure, voltage_pu, limits), table)


def _with_voltage_limits(figure: go.Figure, voltage_pu: np.ndarray, limits: Limits) -> go.Figure:
    band = [limits.min_voltage_pu, limits.max_voltage_pu]
    return _with_limits(figure, voltage_pu, band, margin=0.05)


def _with_limits(
    figure: go.Figure, values: np.ndarray, limits: list[float], *, margin: float
) -> go.Figure:
    """Draws the limits that lie within `margin` of the values' range."""
    series = pd.Series(values)
    line = {"color": BROKEN_LIMIT, "dash": "dash", "width": 1}
    shapes = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit, "line": line}
        | {"label": {"text": "Limit", "textposition": "middle", "font": {"color": BROKEN_LIMIT}}}
        for limit in limits
        if series.min() - margin < limit < series.max() + margin
    ]
    return figure.update_layout(shapes=shapes)
