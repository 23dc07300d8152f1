"""The page's two charts."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
import plotly.graph_objects as go
from dash import Input, Output, State, callback, dcc, html, no_update, set_props
from dash.development.base_component import Component

from app.address import keep_time_range
from app.datasets import current_store
from app.page import DATASET_ID, Visit
from app.pages.health.selection import DECIDED, SELECTION, Selection, views_of
from components.chart import Chart, csv_download
from components.figures.health import REASON_LABELS, completeness_calendar, raw_against_cleaned
from components.thinning import is_zoom, zoomed_range
from components.time_axis import TimeAxis
from grid.measurements.cleaning.completeness import daily_completeness_pct
from grid.measurements.cleaning.health import ColumnHealth, column_health, signal_columns
from grid.measurements.dataset import Dataset
from grid.measurements.derived import as_power, consumption, power_unit
from grid.measurements.meaning import name_without_unit

COMPARISON = Chart("health-comparison", is_thinned=True)
CALENDAR = Chart("health-calendar")
COLUMN, VIEW, _CALENDAR_PLACE = "health-column", "health-view", "health-calendar"
# The two ends of the time axis, or nothing for the whole record.
WINDOW = "health-window"


def comparison_card(visit: Visit, health: ColumnHealth, selection: Selection) -> Component:
    dataset, time_range = visit.dataset, visit.time_range
    window = TimeAxis.of(health.raw.index).window(time_range) if time_range else None
    controls = [
        # A store that starts with None sets off its callbacks.
        dcc.Store(WINDOW, data=window or []),
        dmc.SegmentedControl(id=VIEW, size="xs", **_view_choice(health, selection)),
        dmc.Select(
            id=COLUMN,
            value=selection.column,
            data=[column.name for column in signal_columns(dataset)],
            searchable=True,
            allowDeselect=False,
            size="xs",
            w=300,
            **{"aria-label": "Column"},
        ),
    ]
    figure = _comparison(health, selection.view, window)
    return COMPARISON.card("Raw against cleaned", figure, dataset, controls=controls)


def _view_choice(health: ColumnHealth, selection: Selection) -> dict[str, Any]:
    views = [{"value": view, "label": label} for view, label in views_of(health.column).items()]
    return {"value": selection.view, "data": views, "display": None if views[1:] else "none"}


def show(
    dataset: Dataset, health: ColumnHealth, selection: Selection, window: list[str] | None
) -> None:
    """From a callback."""
    set_props(COMPARISON.graph, {"figure": _comparison(health, selection.view, window)})
    set_props(VIEW, _view_choice(health, selection))
    set_props(_CALENDAR_PLACE, {"children": _calendar(dataset, health)})


def calendar_card(dataset: Dataset, health: ColumnHealth) -> Component:
    return html.Div(_calendar(dataset, health), id=_CALENDAR_PLACE)


def _calendar(dataset: Dataset, health: ColumnHealth) -> Component:
    figure = completeness_calendar(daily_completeness_pct(health.raw))
    return CALENDAR.card(f"Completeness of {health.column.name}", figure, dataset, height_px=240)


def _viewed(health: ColumnHealth, view: str) -> tuple[pd.DataFrame, str]:
    """The raw and cleaned values with each row's reason, and their axis title."""
    column, unit = health.column, health.column.unit
    values = {"raw": health.raw, "cleaned": health.cleaned}
    name = name_without_unit(column.name, unit)
    if view == "power" and (unit := power_unit(column)):
        values = {key: as_power(series, column, unit) for key, series in values.items()}
    elif view == "consumption":
        values = {key: consumption(series, column) for key, series in values.items()}
        unit = f"{unit or 'energy'} per interval"
    table = pd.DataFrame(values | {"reason": health.reasons})
    return table, f"{name} ({unit or 'no unit given'})"


def _comparison(health: ColumnHealth, view: str, window: list[str] | None) -> go.Figure:
    table, y_title = _viewed(health, view)
    axis = TimeAxis.of(table.index)
    if not window:
        return raw_against_cleaned(table, y_title, axis)
    start, stop = ((table.index < axis.instant(end)).sum() for end in window)
    figure = raw_against_cleaned(table.iloc[max(start - 1, 0) : stop + 1], y_title, axis)
    return figure.update_xaxes(range=window)


def _health(dataset_id: str, selection: dict[str, str]) -> ColumnHealth:
    store = current_store()
    return column_health(store, store.get(dataset_id), selection["column"])


@callback(
    Output(WINDOW, "data"), Input(COMPARISON.graph, "relayoutData"), prevent_initial_call=True
)
def follow_zoom(relayout: dict[str, Any] | None) -> object:
    return zoomed_range(relayout) if is_zoom(relayout) else no_update


@callback(
    Output(COMPARISON.graph, "figure"),
    Input(WINDOW, "data"),
    Input(DECIDED, "data"),
    SELECTION,
    DATASET_ID,
    prevent_initial_call=True,
)
def redraw_comparison(
    window: list[str] | None, _decided: object, selection: dict[str, str], dataset_id: str
) -> go.Figure:
    health = _health(dataset_id, selection)
    axis = TimeAxis.of(health.raw.index)
    keep_time_range((axis.instant(window[0]), axis.instant(window[1])) if window else None)
    return _comparison(health, selection["view"], window)


@callback(
    Output(COMPARISON.download, "data"),
    Input(COMPARISON.csv_button, "n_clicks"),
    State(COMPARISON.caption, "data"),
    SELECTION,
    DATASET_ID,
    prevent_initial_call=True,
)
def save_every_row(
    _clicks: int, caption: dict[str, str], selection: dict[str, str], dataset_id: str
) -> dict[str, Any]:
    table, title = _viewed(_health(dataset_id, selection), selection["view"])
    table["reason"] = table["reason"].map(REASON_LABELS)
    table.columns = [f"Raw: {title}", f"Cleaned: {title}", "Finding"]
    return csv_download(table.reset_index(), caption)
