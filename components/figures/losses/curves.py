"""Losses over time: the outlook, a what-if, and the backtest."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.theme import BAND, FORECAST, GREEN, GREY, MEASURED, ORANGE, PINK, new_figure
from components.time_axis import TimeAxis
from forecasting.losses.outlook import Outlook
from forecasting.losses.prediction import METHOD_TITLES, Method
from forecasting.losses.scenarios import band_80
from grid.network.what_if import Comparison

_METHOD_LINES: dict[Method, dict[str, object]] = {
    "nodal": {"color": FORECAST, "width": 2.5},
    "direct": {"color": GREEN},
    "seasonal_naive": {"color": GREY, "dash": "dot"},
}
_MEASURED_TITLES = {"nodal": "Computed from measured loads", "direct": "Metered"}


def outlook_figure(outlook: Outlook) -> go.Figure:
    figure, x = _loss_figure(outlook.times)
    leading = outlook.curves[outlook.method]
    if len(leading.scenarios_mw):
        low_mw, high_mw = band_80(leading.scenarios_mw)
        edge = {"x": x, "mode": "lines", "line_width": 0, "legendgroup": "band"}
        figure.add_scatter(y=low_mw, name="80 % band, low", showlegend=False, **edge)
        figure.add_scatter(y=high_mw, name="80 % band", fill="tonexty", fillcolor=BAND, **edge)
    for method, curve in outlook.curves.items():
        if outlook.period.is_forecast:
            name, line = METHOD_TITLES[method], _METHOD_LINES[method]
        else:
            name = _MEASURED_TITLES[method]
            line = {"color": MEASURED if method == outlook.method else GREEN}
        figure.add_scatter(x=x, y=curve.loss_mw, name=name, mode=_mode(x), line=line)
    return _with_failures(figure, x, leading.loss_mw)


def what_if_figure(comparison: Comparison) -> go.Figure:
    figure, x = _loss_figure(comparison.times)
    base_mw, changed_mw = (c.flow.losses.total_mw for c in (comparison.base, comparison.changed))
    figure.add_scatter(x=x, y=base_mw, name="Base case", mode=_mode(x), line_color=FORECAST)
    figure.add_scatter(x=x, y=changed_mw, name="With the changes", mode=_mode(x), line_color=PINK)
    return _with_failures(figure, x, base_mw + changed_mw)


def backtest_figure(actual_mw: pd.Series, forecasts_mw: Mapping[Method, pd.Series]) -> go.Figure:
    figure, x = _loss_figure(actual_mw.index)
    figure.add_scatter(x=x, y=actual_mw, name=str(actual_mw.name), line_color=MEASURED)
    for method, loss_mw in forecasts_mw.items():
        line = _METHOD_LINES[method] | {"width": 1.5}
        figure.add_scatter(x=x, y=loss_mw, name=METHOD_TITLES[method], line=line)
    return figure


def _loss_figure(times: pd.DatetimeIndex) -> tuple[go.Figure, np.ndarray]:
    axis = TimeAxis.of(times)
    figure = new_figure(
        axis.title, "Losses (MW)", showlegend=True, yaxis_hoverformat=".4~g", xaxis_type="date"
    )
    return figure.update_layout(legend_traceorder="normal"), axis.positions(times)


def _mode(x: np.ndarray) -> str:
    """A line alone would hide a lone point."""
    return "lines+markers" if len(x) < 8 else "lines"


def _with_failures(figure: go.Figure, x: np.ndarray, loss_mw: np.ndarray) -> go.Figure:
    """Marks steps without a result along the foot of the chart, on an axis of their own."""
    if np.isnan(loss_mw).any():
        figure.add_scatter(
            x=x,
            y=np.where(np.isnan(loss_mw), 1, np.nan),
            name="No result",
            mode="markers",
            marker={"symbol": "x", "color": ORANGE, "size": 9},
            yaxis="y2",
        )
        figure.update_layout(yaxis2={"overlaying": "y", "range": [0, 30], "visible": False})
    return figure
