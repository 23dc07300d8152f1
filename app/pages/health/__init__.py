"""The Data health page: what is missing or faulty, why, and the operator's last word on it."""

from dash import html
from dash.development.base_component import Component

from app.page import Page, Visit
from app.pages.health import chart, choosing, derived, spans, summary  # noqa: F401
from app.pages.health.selection import PATH, Selection
from components.widgets import needs_upload
from grid.measurements.cleaning.health import column_health, dataset_health, signal_columns

_METHOD = (
    "Spikes are found by two-stage DBSCAN, on the values at each time of day and then on the "
    "changes from row to row. A dropout is a run of zeros at a time when the signal is seldom "
    "zero, and a stuck meter repeats one value for longer than chance allows.",
    "Those values are removed from the cleaned view, and gaps of up to an hour are bridged by a "
    "straight line. Forecast models learn from that view. Every other result uses the raw values.",
)


def layout(visit: Visit) -> Component:
    store, dataset = visit.store, visit.dataset
    health = dataset_health(store, dataset)
    selection = Selection.from_query(dataset, visit.query, summary.worst_column(health))
    shown = column_health(store, dataset, selection.column)
    return html.Div(
        [
            selection.store(),
            summary.opening(health),
            chart.comparison_card(visit, shown, selection),
            spans.findings_card(store, dataset, shown),
            chart.calendar_card(dataset, shown),
            summary.every_column(health),
            derived.section(dataset),
        ],
        className="stack",
        # A new key makes React forget the zoom and the chosen finding of another address.
        key=f"{selection.column}-{selection.view}",
    )


PAGE = Page(
    path=PATH,
    title="Data health",
    menu_order=20,
    layout=layout,
    suits=lambda dataset: dataset.kind == "trend" and bool(signal_columns(dataset)),
    empty=lambda: needs_upload("measurements logged over time, such as a feeder's load"),
    method=_METHOD,
    follows_time_range=True,
)
