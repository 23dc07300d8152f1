"""Why each span was flagged, and restoring or excluding one."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from app.datasets import current_store
from app.page import DATASET_ID
from app.pages.health.chart import COMPARISON, WINDOW
from app.pages.health.selection import DECIDED, SELECTION
from components.figures.health import REASON_LABELS
from components.thinning import zoomed_range
from components.time_axis import TimeAxis
from components.widgets import data_table, hint, table_contents, table_rows
from grid.measurements.cleaning.decisions import (
    Decision,
    decide,
    parse_span,
    read_decisions,
    undo,
)
from grid.measurements.cleaning.health import ColumnHealth, column_health, explained_spans
from grid.measurements.cleaning.reasons import Reason
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace.files import new_id

_LISTED = 500
_GRID_OPTIONS = {
    "rowSelection": {"mode": "singleRow", "enableClickSelection": True, "checkboxes": False}
}
_WIDTHS = {
    "Finding": {"minWidth": 170},
    "From": {"minWidth": 200},
    "To": {"minWidth": 200},
    "Values": {"maxWidth": 100},
    "Why": {"flex": 5, "wrapText": True, "autoHeight": True},
    "In the cleaned view": {"minWidth": 160},
}


def findings_card(store: DatasetStore, dataset: Dataset, health: ColumnHealth) -> Component:
    findings = _findings(health)
    table = data_table(
        "health-findings",
        findings,
        formats={"Values": ",d"},
        column_options=_WIDTHS,
        dashGridOptions=_GRID_OPTIONS,
    )
    form = [
        dmc.TextInput(id="health-first", label="From", placeholder="2024-03-31 14:30", w=230),
        dmc.TextInput(id="health-last", label="To", placeholder="2024-03-31 18:00", w=230),
        dmc.Button("Restore raw values", id="health-restore", variant="default"),
        dmc.Button("Exclude", id="health-exclude", variant="default"),
        dmc.Checkbox(id="health-every-column", label="In every column", checked=False, mb=8),
    ]
    parts = [
        html.Div(_heading(health, findings), id="health-findings-heading", className="stack"),
        html.Div(table, id="health-findings-place", hidden=findings.empty),
        dmc.Group(form, align="flex-end", gap="sm"),
        html.Div(_decisions(store, dataset), id="health-decisions"),
        dcc.Store(DECIDED),
    ]
    return html.Section(parts, className="card stack")


def show(health: ColumnHealth) -> None:
    """From a callback. The table stays, since a new one takes long to draw."""
    findings = _findings(health)
    set_props("health-findings-heading", {"children": _heading(health, findings)})
    set_props("health-findings-place", {"hidden": findings.empty})
    set_props("health-findings", table_contents(findings, _GRID_OPTIONS) | {"selectedRows": []})


def _heading(health: ColumnHealth, findings: pd.DataFrame) -> list[Component]:
    advice = "Click a finding to see it in the chart."
    if findings.empty:
        advice = "Nothing was found. To exclude a span all the same, zoom the chart to it."
    elif findings["Finding"].value_counts().max() >= _LISTED:
        advice += f" The {_LISTED} longest of each kind are listed, and the chart's CSV has all."
    return [html.H2(f"Findings in {health.column.name}"), hint(advice)]


def _written(time: object) -> str:
    stamp = pd.Timestamp(time)
    has_seconds = stamp.second or stamp.microsecond
    return stamp.isoformat(" ", "auto" if has_seconds else "minutes")


def _findings(health: ColumnHealth) -> pd.DataFrame:
    spans = explained_spans(health, _LISTED)
    cells = [
        spans["reason"].map(REASON_LABELS),
        spans["first"].map(_written),
        spans["last"].map(_written),
        spans["rows"],
        spans["why"],
        spans["outcome"],
    ]
    return pd.DataFrame(dict(zip(_WIDTHS, cells, strict=True)))


def _decisions(store: DatasetStore, dataset: Dataset) -> list[Component]:
    return [
        dmc.Group(
            [
                dmc.Button(
                    "Undo",
                    id={"health-undo": decision.model_dump_json().encode().hex()},
                    size="compact-xs",
                    variant="subtle",
                ),
                dmc.Text(
                    f"{decision.action.capitalize()}d {decision.column or 'every column'} from "
                    f"{_written(decision.start)} to "
                    f"{_written(decision.end.replace(microsecond=0))}",
                    size="sm",
                ),
            ],
            gap="xs",
        )
        for decision in read_decisions(store, dataset)
    ]


def _times(dataset_id: str) -> pd.DatetimeIndex:
    store = current_store()
    return store.read(store.get(dataset_id), []).index


@callback(
    Output(WINDOW, "data", allow_duplicate=True),
    Output("health-first", "value"),
    Output("health-last", "value"),
    Input("health-findings", "selectedRows"),
    DATASET_ID,
    prevent_initial_call=True,
)
def show_finding(selected: list[dict[str, Any]] | None, dataset_id: str) -> object:
    if not selected:
        return no_update
    finding, times = selected[0], _times(dataset_id)
    first, last = (int((times < pd.Timestamp(finding[end])).sum()) for end in ("From", "To"))
    is_shift = finding["Finding"] == REASON_LABELS[Reason.LEVEL_SHIFT]
    margin = len(times) // 8 if is_shift else max(last - first, 72)
    ends = times[[max(first - margin, 0), min(last + margin, len(times) - 1)]]
    return TimeAxis.of(times).positions(ends).tolist(), finding["From"], finding["To"]


@callback(
    Output("health-first", "value", allow_duplicate=True),
    Output("health-last", "value", allow_duplicate=True),
    Input(COMPARISON.graph, "relayoutData"),
    DATASET_ID,
    prevent_initial_call=True,
)
def take_span_from_zoom(relayout: dict[str, Any] | None, dataset_id: str) -> object:
    window = zoomed_range(relayout)
    if window is None:
        return no_update
    times = _times(dataset_id)
    start, end = map(TimeAxis.of(times).instant, window)
    shown = times[(times >= start) & (times <= end)]
    return (_written(shown[0]), _written(shown[-1])) if len(shown) else no_update


@callback(
    Output(DECIDED, "data"),
    Input("health-restore", "n_clicks"),
    Input("health-exclude", "n_clicks"),
    State("health-first", "value"),
    State("health-last", "value"),
    State("health-every-column", "checked"),
    SELECTION,
    DATASET_ID,
    prevent_initial_call=True,
)
def restore_or_exclude(
    restores: int | None,
    exclusions: int | None,
    first: str | None,
    last: str | None,
    is_for_all: bool,
    selection: dict[str, str],
    dataset_id: str,
) -> object:
    if not (restores or exclusions):
        return no_update
    store = current_store()
    dataset = store.get(dataset_id)
    start, end = parse_span(first or "", last or "", dataset)
    decision = Decision(
        action="restore" if ctx.triggered_id == "health-restore" else "exclude",
        column=None if is_for_all else selection["column"],
        start=start,
        end=end,
    )
    decide(store, dataset, decision)
    return new_id()


@callback(
    Output(DECIDED, "data", allow_duplicate=True),
    Input({"health-undo": ALL}, "n_clicks"),
    DATASET_ID,
    prevent_initial_call=True,
)
def undo_decision(clicks: list[int | None], dataset_id: str) -> object:
    if not any(clicks):
        return no_update
    store = current_store()
    decision = Decision.model_validate_json(bytes.fromhex(ctx.triggered_id["health-undo"]))
    undo(store, store.get(dataset_id), decision)
    return new_id()


@callback(
    Output("health-findings", "rowData"),
    Output("health-decisions", "children"),
    Input(DECIDED, "data"),
    SELECTION,
    DATASET_ID,
    prevent_initial_call=True,
)
def show_outcomes(_decided: object, selection: dict[str, str], dataset_id: str) -> object:
    store = current_store()
    dataset = store.get(dataset_id)
    findings = _findings(column_health(store, dataset, selection["column"]))
    return table_rows(findings), _decisions(store, dataset)
