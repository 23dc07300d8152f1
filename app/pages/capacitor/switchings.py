"""The tab that lists the switchings, and where on and off are chosen and corrected."""

from datetime import datetime
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.datasets import current_store
from app.page import DATASET_ID, redraw_page
from app.pages.capacitor.studies import stored_study
from app.time_range import zoomed_time_range
from components.chart import Chart, csv_download
from components.figures.capacitor.comparison import trend_figure, trend_table
from components.figures.capacitor.switchings import SHORT_CIRCUIT, delivery_figure, events_table
from components.thinning import is_zoom
from components.widgets import card, data_table, hint, significant, stack
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.quality.capacitor.log import signal_columns
from grid.quality.capacitor.settings import add_mark, change_settings, read_settings
from grid.quality.capacitor.states import moving_mark, range_mark, state_columns
from grid.quality.capacitor.study import BankStudy

_MARKING = Chart("capacitor-marking", is_thinned=True)
_DELIVERY = Chart("capacitor-delivery")
_LISTED = 2000


def layout(dataset: Dataset, study: BankStudy) -> Component:
    chart = _MARKING.card("On and off", trend_figure(study, _shown(study)), dataset, height_px=280)
    marking = card("Where on and off come from", source_choice(dataset), *_marking_controls(study))
    if not study.is_switched:
        return stack(chart, marking)
    delivery = None
    if study.events["delivered"].notna().any():
        title = "Reactive power switched, at equal voltage"
        delivery = _DELIVERY.card(title, delivery_figure(study), dataset, height_px=260)
    return stack(chart, marking, _events(study), delivery)


def _shown(study: BankStudy) -> str:
    return "q" if "q" in study.log.signals else "p"


def source_choice(dataset: Dataset) -> Component:
    store = current_store()
    settings, states = read_settings(store, dataset), state_columns(dataset)
    others = [c for c in dataset.columns if c.quantity is None or c.name == settings.state_column]
    options = {"automatic:": "Automatic", "found:": "Steps in Q and voltage"}
    options["marked:"] = "Only the ranges that I mark"
    options |= {f"column:{c.name}": f'The column "{c.name}"' for c in states}
    for other in store.all():
        if other.id != dataset.id and other.kind == "trend" and "p" in signal_columns(other):
            options[f"files:{other.id}"] = f'On in this log, off in "{other.label}"'
    options |= {f"column:{c.name}": f'The column "{c.name}"' for c in others}
    detail = {"column": settings.state_column, "files": settings.off_dataset_id}
    return dmc.Select(
        id="capacitor-source",
        label="Source",
        value=f"{settings.source}:{detail.get(settings.source) or ''}",
        data=[{"value": value, "label": label} for value, label in options.items()],
        allowDeselect=False,
        w=420,
    )


def _marking_controls(study: BankStudy) -> list[Component]:
    actions = {"on": "Mark on", "off": "Mark off", "out": "Leave out"}
    if count := len(study.settings.marks):
        actions |= {"undo": "Undo", "clear": f"Clear all {count}"}
    buttons = [
        dmc.Button(label, id={"capacitor_mark": name}, variant="default", className=f"mark-{name}")
        for name, label in actions.items()
    ]
    example = f"{study.log.times[0]:%Y-%m-%d %H:%M}"
    fields = [
        dmc.TextInput(id="capacitor-from", label="From", placeholder=example, w=230),
        dmc.TextInput(id="capacitor-to", label="To", w=230),
        dmc.NumberInput(id="capacitor-step", label="Step", value=1, allowDecimal=False, w=70),
    ]
    advice = "Drag over a range on the chart, or type its ends, then say what the bank did in it."
    return [hint(advice), dmc.Group([*fields, *buttons], align="end", gap="xs")]


def _events(study: BankStudy) -> Component:
    table = events_table(study).tail(_LISTED).reset_index()
    formats = {name: "+,.3~r" for name in table.columns if name.startswith("Δ")}
    advice = (
        "Double-click a time to correct it. Removing a switching undoes the spell that follows."
    )
    if implied_mva := study.implied_short_circuit_mva:
        advice = (
            f"Together they imply a short-circuit power of {significant(implied_mva)} MVA, "
            f"tap changes left out. {advice}"
        )
    if len(study.events) > _LISTED:
        advice += f" These are the last {_LISTED:,}; the CSV holds all."
    # As text, or the grid's date picker would drop the offset from UTC.
    time_column = {"editable": True, "cellDataType": "text", "minWidth": 220}
    grid = data_table(
        "capacitor-events",
        table,
        formats=formats | {SHORT_CIRCUIT: ",.3~r"},
        column_options={"row": {"hide": True}, "Time": time_column},
        saved=events_table(study) if len(study.events) > _LISTED else None,
        dashGridOptions={"rowSelection": {"mode": "singleRow", "enableClickSelection": True}},
    )
    remove = dmc.Button("Not a switching", id="capacitor-remove", size="xs", variant="default")
    return card("Each switching", hint(advice), grid, dmc.Group(remove))


def _time(text: str | None) -> datetime:
    try:
        return datetime.fromisoformat((text or "").strip())
    except ValueError as error:
        raise GridLensError(
            f'"{text or ""}" is not a time. Drag over the chart, or write it as 2024-04-08 06:30.'
        ) from error


@callback(Input("capacitor-source", "value"), DATASET_ID, prevent_initial_call=True)
def choose_source(choice: str, dataset_id: str) -> None:
    source, _, detail = choice.partition(":")
    store = current_store()
    dataset = store.get(dataset_id)
    changes = {
        "source": source,
        "state_column": detail if source == "column" else None,
        "off_dataset_id": detail if source == "files" else None,
    }
    settings = read_settings(store, dataset)
    if (changed := settings.changed(**changes)) != settings:
        # A choice that cannot be used is refused before it is stored.
        BankStudy.of(store, dataset, changed)
        change_settings(store, dataset, **changes)
        redraw_page()


@callback(
    Output(_MARKING.graph, "figure"),
    Output("capacitor-from", "value"),
    Output("capacitor-to", "value"),
    Input(_MARKING.graph, "relayoutData"),
    DATASET_ID,
    prevent_initial_call=True,
)
def choose_range(relayout: dict[str, Any] | None, dataset_id: str) -> list[Any]:
    if not is_zoom(relayout):
        raise PreventUpdate
    dataset, study = stored_study(dataset_id)
    span = zoomed_time_range(dataset, relayout)
    ends = ["", ""] if span is None else [end.isoformat(" ", "seconds") for end in span]
    return [trend_figure(study, _shown(study), span), *ends]


@callback(
    Input({"capacitor_mark": ALL}, "n_clicks"),
    State("capacitor-from", "value"),
    State("capacitor-to", "value"),
    State("capacitor-step", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def mark(clicks: list[int | None], start: str, end: str, step: int | str, dataset_id: str) -> None:
    if not any(clicks):
        return
    action, store = ctx.triggered_id["capacitor_mark"], current_store()
    dataset, study = stored_study(dataset_id)
    if action in ("undo", "clear"):
        change_settings(store, dataset, marks=study.settings.marks[:-1] if action == "undo" else ())
    else:
        marked = {"on": max(int(step or 1), 1), "off": 0, "out": None}[action]
        add_mark(store, dataset, range_mark(study.log, _time(start), _time(end), marked))
    redraw_page()


def _move(dataset_id: str, row: int, time: datetime | None) -> None:
    dataset, study = stored_study(dataset_id)
    add_mark(current_store(), dataset, moving_mark(study.log, study.states, row, time))
    redraw_page()


@callback(Input("capacitor-events", "cellValueChanged"), DATASET_ID, prevent_initial_call=True)
def move_switching(edits: list[dict[str, Any]] | None, dataset_id: str) -> None:
    for edit in edits or []:
        _move(dataset_id, edit["data"]["row"], _time(edit["value"]))


@callback(
    Input("capacitor-remove", "n_clicks"),
    State("capacitor-events", "selectedRows"),
    DATASET_ID,
    prevent_initial_call=True,
)
def remove_switching(
    clicks: int | None, rows: list[dict[str, Any]] | None, dataset_id: str
) -> None:
    if clicks and not rows:
        raise GridLensError("Select a switching in the table first.")
    if clicks and rows:
        _move(dataset_id, rows[0]["row"], None)


@callback(
    Output(_MARKING.download, "data"),
    Input(_MARKING.csv_button, "n_clicks"),
    State(_MARKING.caption, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_states(_clicks: int, caption: dict[str, str], dataset_id: str) -> Any:
    study = stored_study(dataset_id)[1]
    return csv_download(trend_table(study, _shown(study)), caption)
