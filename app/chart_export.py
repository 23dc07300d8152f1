"""The PNG, SVG and CSV buttons of every chart."""

from typing import Any

from dash import MATCH, ClientsideFunction, Input, Output, State, callback, clientside_callback

from components.chart import chart_part, csv_download
from components.chart_table import figure_table

clientside_callback(
    ClientsideFunction("charts", "saveImage"),
    Input(chart_part("png", MATCH), "n_clicks"),
    Input(chart_part("svg", MATCH), "n_clicks"),
    State(chart_part("caption", MATCH), "data"),
    prevent_initial_call=True,
)


@callback(
    Output(chart_part("download", MATCH), "data"),
    Input(chart_part("csv", MATCH), "n_clicks"),
    State(chart_part("graph", MATCH), "figure"),
    State(chart_part("caption", MATCH), "data"),
    prevent_initial_call=True,
)
def save_csv(_clicks: int, figure: dict[str, Any], caption: dict[str, str]) -> dict[str, Any]:
    return csv_download(figure_table(figure), caption)
