"""The chart of each kind of study."""

import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.theme import FORECAST, new_figure, plain
from forecasting.studies.results import StudyResult


def study_figure(result: StudyResult, unit: str) -> go.Figure:
    error_title = f"Validation MAE ({unit if result.same_unit else 'ratio to naive'})"
    draw = {
        "hyperband": _hyperband,
        "learning-rate": _learning_rate,
        "sweep": _sweep,
        "inputs": _inputs,
        "seeds": _seeds,
    }[result.kind]
    return with_table(draw(result.table, error_title), result.table)


def _hyperband(table: pd.DataFrame, error_title: str) -> go.Figure:
    figure = new_figure("Learning rate", error_title, xaxis_type="log", hovermode="closest")
    for epochs, trials in table.groupby("epochs"):
        figure.add_scatter(
            x=trials["learning_rate"],
            y=trials["error"],
            text=trials["units"].astype(str) + " " + trials["activation"] + " units",
            name=f"{epochs} epochs",
            mode="markers",
            marker_size=9,
        )
    return figure.update_xaxes(exponentformat="power", dtick=1)


def _learning_rate(table: pd.DataFrame, _error_title: str) -> go.Figure:
    figure = new_figure("Learning rate", "Validation MAE (scaled)")
    figure.add_scatter(x=table["learning_rate"], y=table["error"], line_color=FORECAST, name="MAE")
    return figure.update_xaxes(type="log", exponentformat="power", dtick=1)


def _sweep(table: pd.DataFrame, error_title: str) -> go.Figure:
    figure = new_figure("Window (steps)", error_title, xaxis_type="category")
    for share, cells in table.groupby("training_share"):
        name = f"{share:.0%} for training"
        figure.add_scatter(x=cells["window"], y=cells["error"], name=name, mode="lines+markers")
    return figure


def _inputs(table: pd.DataFrame, _error_title: str) -> go.Figure:
    figure = new_figure("Input left out", "Rise in validation error (%)", xaxis_type="category")
    names = table["input"].map(plain)
    return figure.add_bar(x=names, y=table["error_rise_pct"], marker_color=FORECAST, name="Rise")


def _seeds(table: pd.DataFrame, error_title: str) -> go.Figure:
    figure = new_figure("Seed", error_title, xaxis_type="category")
    marker = {"color": FORECAST, "size": 10}
    return figure.add_scatter(
        x=table["seed"], y=table["error"], mode="markers", marker=marker, name="MAE"
    )
