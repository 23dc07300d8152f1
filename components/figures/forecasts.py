"""Forecasts against measurements, and where their errors lie."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.theme import BAND, FORECAST, GREY, MEASURED, ORANGE, new_figure
from components.thinning import telling_dots, thin
from components.time_axis import TimeAxis
from forecasting.records import Entry, Run

_MOST_DOTS = 400


def forecast_figure(rows: pd.DataFrame, y_title: str, axis: TimeAxis) -> go.Figure:
    """`rows` holds measured, forecast and the bands, by time."""
    numbered = rows.reset_index(drop=True)
    kept = thin(numbered["measured"].dropna(), 1200).index.union(
        thin(numbered["forecast"].dropna(), 1200).index
    )
    shown = rows if len(rows) <= 2400 else rows.iloc[kept]
    figure = new_figure(axis.title, y_title, xaxis_type="date")
    ahead = shown[shown["forecast"].notna()]
    x = axis.positions(ahead.index)
    # A single step would be invisible as a line.
    mode = "lines" if len(ahead) > 1 else "markers"
    for level in (95, 80):
        edge = {"x": x, "mode": mode, "line_width": 0, "marker_color": BAND, "legendgroup": level}
        figure.add_scatter(y=ahead[f"low_{level}"], name=f"{level} % low", showlegend=False, **edge)
        figure.add_scatter(
            y=ahead[f"high_{level}"], name=f"{level} % band", fill="tonexty", fillcolor=BAND, **edge
        )
    figure.add_scatter(
        x=axis.positions(shown.index),
        y=shown["measured"],
        name="Measured",
        mode="lines",
        line_color=MEASURED,
    )
    figure.add_scatter(x=x, y=ahead["forecast"], name="Forecast", mode=mode, line_color=FORECAST)
    return figure.update_layout(legend_traceorder="reversed")


def errors_figure(errors: dict[str, pd.DataFrame], x_title: str, unit: str) -> go.Figure:
    """The MAE of a model and then of its naive rival, from `errors_by`."""
    figure = new_figure(x_title, f"MAE ({unit})", yaxis_rangemode="tozero", showlegend=True)
    for (name, table), color in zip(errors.items(), (FORECAST, GREY), strict=False):
        figure.add_scatter(
            x=table.index, y=table["mae"], name=name, mode="lines+markers", line_color=color
        )
    most = len(next(iter(errors.values())))
    return figure.update_traces(marker_size=5).update_xaxes(dtick=1 if most <= 12 else None)


def scatter_figure(rows: pd.DataFrame, unit: str) -> go.Figure:
    """The line is fitted to every point, though a long backtest shows only the outline."""
    pairs = rows[["measured", "forecast"]].dropna()
    measured, forecast = pairs.to_numpy().T
    shown = pairs.iloc[telling_dots(measured, forecast, _MOST_DOTS)]
    figure = new_figure(f"Measured ({unit})", f"Forecast ({unit})", hovermode="closest")
    figure.add_scatter(
        x=shown["measured"],
        y=shown["forecast"],
        name="Forecasts" if len(shown) == len(pairs) else "Forecasts, thinned where dense",
        mode="markers",
        marker={"color": FORECAST, "size": 5, "opacity": 0.5},
    )
    if pairs["measured"].nunique() > 1:
        ends = np.array([pairs["measured"].min(), pairs["measured"].max()])
        slope, offset = np.polyfit(pairs["measured"], pairs["forecast"], 1)
        perfect = {"color": GREY, "dash": "dash"}
        figure.add_scatter(x=ends, y=ends, name="Perfect", mode="lines", line=perfect)
        name = f"Fitted: {slope:.3f} × measured {'−' if offset < 0 else '+'} {abs(offset):.4g}"
        figure.add_scatter(
            x=ends, y=slope * ends + offset, name=name, mode="lines", line_color=ORANGE
        )
    return figure


def learning_figure(entries: Sequence[Entry]) -> go.Figure:
    figure = new_figure("Epoch (count)", "MAE (scaled)", showlegend=True, xaxis_tickformat="d")
    colors = figure.layout.template.layout.colorway
    for number, entry in enumerate(entries):
        curves = {
            "validation": ([epoch.validation_error for epoch in entry.curve], "solid"),
            "training loss": ([epoch.training_error for epoch in entry.curve], "dot"),
        }
        for name, (errors, dash) in curves.items():
            figure.add_scatter(
                x=list(range(1, len(entry.curve) + 1)),
                y=errors,
                name=f"{entry.label}, {name}",
                mode="lines",
                line={"color": colors[number % len(colors)], "dash": dash},
                legendgroup=entry.model,
                showlegend=dash == "solid",
            )
    most = max((len(entry.curve) for entry in entries), default=0)
    return figure.update_xaxes(dtick=1 if most <= 12 else None)


def history_figure(runs: Sequence[Run]) -> go.Figure:
    """Skill, because runs on different data have errors that cannot be compared."""
    table = pd.DataFrame(
        {
            "run": f"{run.created:%Y-%m-%d %H:%M:%S}",
            "best_model": best.label,
            "validation_skill_pct": 100 * (best.validation.skill or 0),
            "test_skill_pct": 100 * (best.test.skill or 0),
        }
        for run in reversed(runs)
        if (best := run.ranked[0]).validation and best.test
    )
    figure = new_figure("Run (UTC)", "Best model's skill (%)", xaxis_type="category")
    for span, color in (("validation", GREY), ("test", FORECAST)) if len(table) else ():
        figure.add_scatter(
            x=table["run"],
            y=table[f"{span}_skill_pct"],
            text=table["best_model"],
            name=span.capitalize(),
            mode="lines+markers",
            line_color=color,
        )
    return with_table(figure.update_yaxes(rangemode="tozero"), table)
