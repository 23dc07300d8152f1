"""Another column or view, drawn into the page as it stands."""

from dataclasses import asdict
from typing import Any

from dash import Input, Output, State, callback, ctx, no_update, set_props

from app.address import keep_in_address
from app.datasets import current_store
from app.page import DATASET_ID
from app.pages.health import chart, spans
from app.pages.health.selection import SELECTION, SELECTION_STORE, Selection
from app.pages.health.summary import COLUMNS_TABLE
from grid.measurements.cleaning.health import column_health


@callback(
    Output(SELECTION_STORE, "data"),
    Input(chart.COLUMN, "value"),
    Input(chart.VIEW, "value"),
    Input(COLUMNS_TABLE, "cellClicked"),
    State(chart.WINDOW, "data"),
    SELECTION,
    DATASET_ID,
    prevent_initial_call=True,
)
def choose_column(
    name: str,
    view: str,
    cell: dict[str, Any] | None,
    window: list[str] | None,
    shown: dict[str, str],
    dataset_id: str,
) -> object:
    store = current_store()
    dataset = store.get(dataset_id)
    column = cell["rowId"] if cell and ctx.triggered_id == COLUMNS_TABLE else name
    chosen = Selection.from_query(dataset, {"column": column, "view": view}, shown["column"])
    if chosen == Selection(**shown):
        return no_update
    health = column_health(store, dataset, chosen.column)
    if chosen.column != name:
        set_props(chart.COLUMN, {"value": chosen.column})
    chart.show(dataset, health, chosen, window)
    if chosen.column != shown["column"]:
        spans.show(health)
    keep_in_address(column=chosen.column, view=chosen.view)
    return asdict(chosen)
