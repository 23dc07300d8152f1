"""What each column means, beside a small plot of it, in a table that the operator can correct."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from components.figures.data import sparkline
from components.widgets import data_table, hint, significant, stack
from grid.errors import GridLensError
from grid.measurements.columns import Column, Phase, Quantity
from grid.measurements.meaning import usual_unit
from grid.measurements.outline import Outline

_NONE = "–"
_QUANTITIES = {q.name.replace("_", " ").capitalize().replace("thd", "THD"): q for q in Quantity}
# For each heading, the field that it shows and the choices, by label.
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "Quantity": ("quantity", {_NONE: None} | _QUANTITIES),
    "Phase": ("phase", {_NONE: None} | {phase: phase for phase in get_args(Phase)}),
    "Statistic": ("statistic", {name: name for name in ("mean", "min", "max")}),
    "Register": ("is_register", {"no": False, "yes": True}),
    "Direction": (
        "direction",
        {_NONE: None} | {name: name for name in ("import", "export", "lagging", "leading")},
    ),
}
_EDITABLE = {"editable": True, "cellClass": "data-editable"}
_COLUMN_OPTIONS: dict[str, dict[str, Any]] = {
    heading: _EDITABLE
    | {"cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": list(choices)}}
    for heading, (_, choices) in _CHOICES.items()
} | {
    "Column": {"flex": 3, "filter": True, "tooltipField": "Column"},
    "Plot": {"cellRenderer": "Sparkline", "minWidth": 155, "sortable": False},
    "Range": {"flex": 2, "sortable": False},
    "Unit": _EDITABLE | {"cellDataType": "text"},
    "Order": _EDITABLE | {"cellDataType": "text"},
}


def column_table(table_id: str, outline: Outline, columns: Sequence[Column]) -> Component:
    places = {name: place for place, name in enumerate(outline.names.tolist())}
    rows = pd.DataFrame([_row(column, outline, places[column.name]) for column in columns])
    options = _COLUMN_OPTIONS | {"Quantity": _COLUMN_OPTIONS["Quantity"] | {"minWidth": 190}}
    grid = data_table(
        table_id,
        rows,
        formats={"Missing": ".1%"},
        column_options=options,
        dashGridOptions={"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True},
    )
    advice = "Click a blue cell to correct it. The choice is remembered for that header."
    return stack(hint(advice), grid)


def _row(column: Column, outline: Outline, place: int) -> dict[str, Any]:
    chosen = {
        heading: next(label for label, value in choices.items() if value == getattr(column, field))
        for heading, (field, choices) in _CHOICES.items()
    }
    if column.is_text:
        plot, extent = "", str(outline.examples[place])
    else:
        lows, highs = outline.lows[place], outline.highs[place]
        ends = _short(np.fmin.reduce(lows)), _short(np.fmax.reduce(highs))
        plot, extent = sparkline(lows, highs), " to ".join(dict.fromkeys(ends))
    return {
        "Column": column.name,
        "Plot": plot,
        "Range": extent,
        "Missing": outline.missing_share[place],
        "Quantity": chosen.pop("Quantity"),
        "Unit": column.unit or _NONE,
        "Phase": chosen.pop("Phase"),
        "Order": _NONE if column.order is None else str(column.order),
    } | chosen


def _short(value: float) -> str:
    text = significant(value, 4)
    return text.rstrip("0").rstrip(".") if "." in text else text


def correction(edit: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The header, and the change to its meaning, from the table's `cellValueChanged`."""
    header, heading = edit["data"]["Column"], edit["colId"]
    text = str(edit["data"][heading] or "").strip()
    if heading in _CHOICES:
        field, choices = _CHOICES[heading]
        return header, {field: choices[text]}
    text = text.strip(_NONE)
    if heading == "Unit":
        return header, {"unit": usual_unit(text) or text[:20] or None}
    if text and not text.isdecimal():
        raise GridLensError(f'"{text}" is not a harmonic order. Give a whole number, such as 5.')
    return header, {"order": int(text) if text else None}
