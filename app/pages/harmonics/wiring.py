"""How a waveform was measured: its channels, ratios, polarity, wires and transformers."""

import base64
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import MATCH, Input, State, callback, ctx, dcc
from dash.development.base_component import Component
from pydantic import ValidationError

from app.datasets import current_store
from app.page import DATASET_ID, redraw_page
from components.widgets import data_table, folded, hint
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.quality.settings import ChannelChoice, QualitySettings, Wiring
from grid.quality.survey.measures import LINES, PHASES
from grid.quality.waveform.channels import channel_choices
from grid.quality.waveform.facts import Facts
from grid.quality.waveform.response import TABLE_FORMAT, read_response

_TABLE, _APPLY, _FORGET = (
    "harmonics-channels",
    "harmonics-wiring-apply",
    "harmonics-forget-responses",
)
_WIRES, _HERTZ, _RESPONSE = "harmonics-wires", "harmonics-hertz", "harmonics-response"
_DETECT = "Detect"
# By column of the table: the field that it edits, and each label's value.
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "Measures": ("wave", {"Voltage": "v", "Current": "i", "Another signal": "x", "Left out": None}),
    "Phase": ("phase", {phase: phase for phase in (*PHASES, *LINES, "N")} | {"None": None}),
    "Polarity": ("is_reversed", {_DETECT: None, "As recorded": False, "Reversed": True}),
}


def section(dataset: Dataset, wiring: Wiring, facts: Facts | None) -> Component:
    editors = {
        column: {
            "editable": True,
            "cellEditor": "agSelectCellEditor",
            "cellEditorParams": {"values": list(labels)},
        }
        for column, (_, labels) in _OPTIONS.items()
    }
    table = data_table(
        _TABLE,
        pd.DataFrame([_row(*pair) for pair in channel_choices(dataset, wiring).items()]),
        column_options=editors | {"Ratio": {"editable": True, "cellDataType": "number"}},
        dashGridOptions={"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True},
    )
    found = facts if facts and not facts.problem else None
    system = [
        _select(_WIRES, "Wires", (3, 4), wiring.wires, found and found.wires),
        _select(_HERTZ, "Frequency (Hz)", (50, 60), wiring.nominal_hz, found and found.nominal_hz),
        dmc.Button("Apply", id=_APPLY),
    ]
    uploads = [
        dcc.Upload(
            dmc.Button(
                f"{'Replace' if wave in wiring.responses else 'Upload'} the {name}'s response",
                variant="default",
            ),
            id={_RESPONSE: wave},
            max_size=1_000_000,
        )
        for wave, name in (("v", "VT"), ("i", "CT"))
    ]
    forget = dmc.Button(
        "Remove the correction", id=_FORGET, variant="default", disabled=not wiring.responses
    )
    return folded(
        "Channels and wiring"
        + ": corrected for the transformers' response" * bool(wiring.responses),
        hint(
            "Click a cell to change it. "
            "The ratio is primary over secondary, on top of any that the file gave."
        ),
        table,
        dmc.Group(system, align="end"),
        hint(
            f"To correct for an instrument transformer's frequency response, upload {TABLE_FORMAT}."
        ),
        dmc.Group([*uploads, forget], className="harmonics-responses"),
        is_open=found is None,
    )


def _select(
    id_: str, label: str, numbers: tuple[int, ...], chosen: int | None, found: object
) -> Component:
    detect = f"{_DETECT} (found {found})" if found and not chosen else _DETECT
    data = [
        {"value": _DETECT, "label": detect},
        *({"value": str(n), "label": str(n)} for n in numbers),
    ]
    return dmc.Select(
        id=id_, label=label, data=data, value=str(chosen or _DETECT), allowDeselect=False
    )


def _row(name: str, choice: ChannelChoice) -> dict[str, Any]:
    labels = {
        column: next(label for label, value in options.items() if value == getattr(choice, field))
        for column, (field, options) in _OPTIONS.items()
    }
    return {"Channel": name, **labels, "Ratio": choice.ratio}


def _choice(row: dict[str, Any]) -> ChannelChoice:
    fields = {field: options[row[column]] for column, (field, options) in _OPTIONS.items()}
    try:
        return ChannelChoice(ratio=row["Ratio"], **fields)
    except ValidationError as error:
        raise GridLensError(
            f'The ratio of "{row["Channel"]}" must be a number above zero.'
        ) from error


@callback(
    Input(_APPLY, "n_clicks"),
    State(_TABLE, "rowData"),
    State(_WIRES, "value"),
    State(_HERTZ, "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def apply(
    clicks: int | None, rows: list[dict[str, Any]], wires: str, hertz: str, dataset_id: str
) -> None:
    if not clicks:
        return
    store = current_store()
    dataset = store.get(dataset_id)
    detected = channel_choices(dataset, Wiring())
    chosen = {row["Channel"]: _choice(row) for row in rows}
    changes = {
        "channels": {name: one for name, one in chosen.items() if one != detected.get(name)},
        "wires": None if wires == _DETECT else int(wires),
        "nominal_hz": None if hertz == _DETECT else int(hertz),
    }
    QualitySettings.change(store, dataset, wiring=changes)
    redraw_page()


@callback(
    Input({_RESPONSE: MATCH}, "contents"),
    State({_RESPONSE: MATCH}, "filename"),
    DATASET_ID,
    prevent_initial_call=True,
)
def upload_response(contents: str | None, filename: str, dataset_id: str) -> None:
    if not contents:
        return
    response = read_response(base64.b64decode(contents.partition(",")[2]), filename)
    store = current_store()
    dataset = store.get(dataset_id)
    responses = QualitySettings.read(store, dataset).wiring.responses
    added = {ctx.triggered_id[_RESPONSE]: response}
    QualitySettings.change(store, dataset, wiring={"responses": responses | added})
    redraw_page()


@callback(Input(_FORGET, "n_clicks"), DATASET_ID, prevent_initial_call=True)
def forget_responses(clicks: int | None, dataset_id: str) -> None:
    if clicks:
        store = current_store()
        QualitySettings.change(store, store.get(dataset_id), wiring={"responses": {}})
        redraw_page()
