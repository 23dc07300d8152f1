"""A page's heading: its title, the dataset, the time range and the report."""

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, State, callback, clientside_callback, ctx, html
from dash.development.base_component import Component

from app.address import RANGE_FIELDS, go_to
from app.datasets import current_store
from app.page import DATASET_ID, Page, Visit
from app.time_range import moment_text, range_query, typed_time_range
from components.chart import source_of
from grid.measurements.dataset import Dataset


def heading(page: Page, visit: Visit, choices: list[Dataset]) -> Component:
    dataset = visit.dataset
    choice = dmc.Select(
        id="dataset-choice",
        value=dataset.id,
        data=[{"value": other.id, "label": other.label} for other in choices],
        allowDeselect=False,
        searchable=len(choices) > 10,
        w=300,
        **{"aria-label": "Dataset"},
    )
    badge = dmc.Badge("Simulated data", color="grape", size="lg") if dataset.simulated else None
    report = html.A(
        "Report",
        id="report",
        href=f"/report/{dataset.id}/{page.name}",
        title="Save the findings, charts and method as one file, which prints to PDF",
        className="button",
    )
    time_range = _time_range(visit) if page.follows_time_range else None
    return html.Div(
        [html.H1(page.title), badge, time_range, choice, report],
        className="page-heading",
        # For assets/tables.js, which names a saved table after its dataset.
        **{f"data-{key}": text for key, text in source_of(dataset).items()},  # type: ignore[arg-type]
    )


def _time_range(visit: Visit) -> Component:
    whole = [moment_text(end) for end in visit.dataset.span or ()] or ["From (s)", "To (s)"]
    chosen = [moment_text(end) for end in visit.time_range or ()] or ["", ""]
    # Debounced, since Enter then sends the text along with it. Otherwise it can overtake the text.
    start, end = (
        dmc.TextInput(
            id=field, value=value, placeholder=own, debounce=True, w=148, **{"aria-label": label}
        )
        for field, label, value, own in zip(
            RANGE_FIELDS, ("From", "To"), chosen, whole, strict=True
        )
    )
    clear = html.Button("Whole record", id="range-clear", className="button")
    hint = "Type a time and press Enter, or drag across a chart"
    return html.Div([clear, start, "to", end], className="time-range", title=hint)


clientside_callback(
    ClientsideFunction("address", "chooseDataset"),
    Input("dataset-choice", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)


@callback(
    Input("range-clear", "n_clicks"),
    *(Input(field, "n_submit") for field in RANGE_FIELDS),
    *(State(field, "value") for field in RANGE_FIELDS),
    DATASET_ID,
    prevent_initial_call=True,
)
def choose_range(
    _clicks: int, _from_entered: int, _to_entered: int, start: str, end: str, dataset_id: str
) -> None:
    if ctx.triggered[0]["value"]:
        typed = ("", "") if ctx.triggered_id == "range-clear" else (start.strip(), end.strip())
        time_range = typed_time_range(current_store().get(dataset_id), *typed)
        go_to(**{"from": None, "to": None} | range_query(time_range))
