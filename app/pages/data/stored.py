"""A stored dataset: its extent, its chart and its columns."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
import plotly.graph_objects as go
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from app import shell
from app.address import SEARCH, keep_time_range, query_of
from app.datasets import current_store
from app.notifications import notify
from app.page import DATASET_ID, Visit, page_url
from app.pages.data import facts
from app.pages.data.column_table import column_table, correction
from app.time_range import parse_time_range, range_query, zoomed_time_range
from components.chart import Chart, check_savable, csv_download
from components.figures.data import series_figure
from components.thinning import is_zoom
from components.widgets import answer, folded, stack
from grid.measurements.blocks import is_long
from grid.measurements.columns import Column
from grid.measurements.corrections import correct_column
from grid.measurements.dataset import Dataset
from grid.measurements.derived import as_power, consumption, power_unit
from grid.measurements.outline import Outline
from grid.measurements.skim import rows_between, rows_to_draw

CHART = Chart("data", is_thinned=True)
_VIEWS = {"measured": "As measured", "consumption": "Per interval", "power": "As power"}


def layout(visit: Visit, settings: Component) -> Component:
    dataset = visit.dataset
    outline = Outline.kept(visit.store, dataset)
    table = _first_series(visit, outline)
    return html.Div(
        [
            _summary(visit, outline),
            _onward_links(visit),
            _chart(visit, table),
            folded(
                "Columns",
                column_table("data-columns", outline, dataset.columns),
                is_open=len(dataset.columns) <= 20,
            ),
            settings,
        ],
        id="data-stored",
        className="stack",
    )


def report(visit: Visit) -> Component:
    outline = Outline.kept(visit.store, visit.dataset)
    table = _first_series(visit, outline)
    return stack(_summary(visit, outline), _chart(visit, table))


def _first_series(visit: Visit, outline: Outline) -> pd.DataFrame:
    names = facts.first_series(outline, visit.dataset.columns)
    return rows_to_draw(visit.store, visit.dataset, names, visit.time_range)


def _summary(visit: Visit, outline: Outline) -> Component:
    dataset = visit.dataset
    index = pd.Index(dataset.span or rows_to_draw(visit.store, dataset, []).index)
    extent = facts.extent(dataset.kind, index, dataset.version.rows, len(dataset.columns))
    figures = facts.key_figures(dataset.kind, index, dataset.version.step_s, outline)
    return answer(f'"{dataset.label}" holds {extent}.', figures)


def _onward_links(visit: Visit) -> Component:
    links = [
        dcc.Link(
            f"{page.title} →",
            href=page_url(page.path, visit.dataset.id, **range_query(visit.time_range)),
            id=f"onward-{page.name}",
            className="button",
        )
        for page in shell.all_pages()
        if page.path != "/data" and page.suits(visit.dataset)
    ]
    return dmc.Group(links, gap="xs")


def _chart(visit: Visit, table: pd.DataFrame) -> Component:
    dataset = visit.dataset
    has_energy = any(map(_is_energy, dataset.numeric_columns))
    has_register = any(column.is_register for column in dataset.numeric_columns)
    views = [view for view in _VIEWS if view != "consumption" or has_register]
    controls = [
        dmc.MultiSelect(
            id="data-series",
            data=[column.name for column in dataset.numeric_columns],
            value=list(table),
            searchable=True,
            maxValues=12,
            limit=100,
            size="xs",
            miw=260,
            maw=820,
            **{"aria-label": "Columns in the chart"},
        ),
        dmc.SegmentedControl(
            id="data-view",
            data=[{"value": view, "label": _VIEWS[view]} for view in views],
            value="measured",
            size="xs",
            display=None if has_energy else "none",
        ),
    ]
    columns = {column.name: column for column in dataset.columns}
    figure = series_figure(table, columns, zoom=visit.time_range)
    return CHART.card("Measured values", figure, dataset, controls=controls, height_px=380)


def _is_energy(column: Column) -> bool:
    return power_unit(column) not in (None, column.unit)


def _viewed(
    dataset: Dataset, table: pd.DataFrame, view: str
) -> tuple[pd.DataFrame, dict[str, Column]]:
    series, columns = {}, {}
    for column in map(dataset.column, table):
        name, values, unit = column.name, table[column.name], column.unit
        if view == "power" and _is_energy(column):
            unit = str(power_unit(column))
            name, values = f"{name} as {unit}", as_power(values, column, unit)
        elif view == "consumption" and column.is_register:
            name, values = f"{name} per interval", consumption(values, column)
        series[name], columns[name] = values, column.model_copy(update={"unit": unit})
    return pd.DataFrame(series, table.index), columns


@callback(
    Output(CHART.graph, "figure"),
    Input("data-series", "value"),
    Input("data-view", "value"),
    Input(CHART.graph, "relayoutData"),
    SEARCH,
    DATASET_ID,
    prevent_initial_call=True,
)
def redraw_chart(
    names: list[str], view: str, relayout: dict[str, Any] | None, search: str, dataset_id: str
) -> go.Figure | object:
    store = current_store()
    dataset = store.get(dataset_id)
    if ctx.triggered_id != CHART.graph:
        zoom = parse_time_range(dataset, query_of(search))
    elif is_zoom(relayout):
        keep_time_range(zoom := zoomed_time_range(dataset, relayout))
    else:
        return no_update
    table = rows_to_draw(store, dataset, names, zoom)
    return series_figure(*_viewed(dataset, table, view), zoom=zoom)


@callback(
    Output(CHART.download, "data"),
    Input(CHART.csv_button, "n_clicks"),
    State("data-series", "value"),
    State("data-view", "value"),
    State(CHART.caption, "data"),
    SEARCH,
    DATASET_ID,
    prevent_initial_call=True,
)
def save_csv(
    _clicks: int, names: list[str], view: str, caption: dict[str, str], search: str, dataset_id: str
) -> dict[str, Any]:
    """Every row, or of a long waveform those in the selected range."""
    store = current_store()
    dataset = store.get(dataset_id)
    zoom = None
    if is_long(dataset):
        zoom = parse_time_range(dataset, query_of(search))
        check_savable(rows_between(store, dataset, zoom))
    table, _ = _viewed(dataset, store.read(dataset, names, between=zoom), view)
    return csv_download(table.reset_index(allow_duplicates=True), caption)


@callback(Input("data-columns", "cellValueChanged"), DATASET_ID, prevent_initial_call=True)
def correct_meaning(edits: list[dict[str, Any]] | None, dataset_id: str) -> None:
    store = current_store()
    for header, change in map(correction, edits or []):
        correct_column(store, store.get(dataset_id), header, change)
        notify(f'Corrected "{header}".')
