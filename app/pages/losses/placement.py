"""The editable table that matches columns to loads and generators."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, State, callback
from dash.development.base_component import Component

from app.page import DATASET_ID
from app.pages.losses.context import change_settings, open_study
from components.widgets import data_table, folded, hint
from grid.errors import GridLensError
from grid.measurements.derived import power_unit
from grid.network.placement import Link, Placement, Signal, is_reactive_power, signal_of
from grid.network.shapes import Shape
from grid.network.study import Study, power_columns

_NOMINAL, _NOMINAL_RATIO, _OWN_UNIT = "(nominal power)", "(nominal power factor)", "(its own)"
_SHAPES: dict[str, Shape] = {"(typical PV)": "pv", "(typical wind)": "wind"}
_HINT = (
    "Click a cell to change it. A load's negative values are export, and a generator's positive "
    "values are output; a scale of -1 turns a meter's sign. A borrowed column was not measured at "
    "that load: its peak is scaled to the nominal power, and results become an illustration."
)


def section(study: Study) -> Component:
    columns = power_columns(study.dataset)
    active = [column.name for column in columns if not is_reactive_power(column)]
    reactive = [column.name for column in columns if is_reactive_power(column) or not column.unit]

    def choice(*values: str, flex: int = 1) -> dict[str, Any]:
        editor = {"cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": values}}
        return editor | {"editable": True, "cellClass": "losses-editable", "flex": flex}

    options = {
        "P column": choice(_NOMINAL, *active, *_SHAPES, flex=2),
        "P unit": choice(_OWN_UNIT, "W", "kW", "MW", "GW"),
        "Q column": choice(_NOMINAL_RATIO, *reactive, flex=2),
        "Q unit": choice(_OWN_UNIT, "var", "kvar", "Mvar"),
        "Scale": {"editable": {"function": "!params.data.Borrowed"}, "cellDataType": "number"},
        "Borrowed": {"editable": True, "cellDataType": "boolean"},
    }
    table = data_table(
        "losses-placement",
        placement_rows(study),
        formats={"Nominal (MW)": ".3f", "Scale": ".4~g"},
        column_options=options | {"position": {"hide": True}},
        dashGridOptions={"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True},
    )
    buttons = [
        dmc.Button("Save placement", id="losses-placement-save"),
        dmc.Button("Place automatically", id="losses-placement-reset", variant="default"),
    ]
    return folded("Placement", hint(_HINT), table, dmc.Group(buttons, className="operators-only"))


def placement_rows(study: Study) -> pd.DataFrame:
    def unit(signal: Signal | None) -> str:
        is_own = signal is None or signal.unit == power_unit(study.dataset.column(signal.column))
        return _OWN_UNIT if signal is None or is_own else signal.unit

    network, shape_names = study.network, {shape: name for name, shape in _SHAPES.items()}
    rows = []
    for row, found in zip(
        network.injections.itertuples(), study.placement.links_in_order(network), strict=True
    ):
        link = found or Link(element=row.element, number=row.number)
        source = shape_names[link.shape] if link.shape else _NOMINAL
        rows.append(
            {
                "position": row.Index,
                "Element": row.name,
                "Bus": network.bus_names[row.bus],
                "Nominal (MW)": row.p_mw,
                "P column": link.p.column if link.p else source,
                "P unit": unit(link.p),
                "Q column": link.q.column if link.q else _NOMINAL_RATIO,
                "Q unit": unit(link.q),
                "Scale": link.scale,
                "Borrowed": link.is_borrowed,
            }
        )
    return pd.DataFrame(rows)


def placement_from_rows(study: Study, rows: list[dict[str, Any]]) -> Placement:
    def signal(row: dict[str, Any], power: str, assumed_unit: str) -> Signal | None:
        name, unit = row[f"{power} column"], row[f"{power} unit"]
        if name in (_NOMINAL, _NOMINAL_RATIO, *_SHAPES):
            return None
        own = signal_of(study.dataset.column(name), assumed_unit)
        return own if unit == _OWN_UNIT else Signal(column=name, unit=unit)

    injections, links = study.network.injections, []
    if [row["Element"] for row in sorted(rows, key=lambda r: r["position"])] != list(
        injections["name"]
    ):
        raise GridLensError("The network has changed meanwhile. Reload the page.")
    was_borrowed = {(k.element, k.number): k.scale for k in study.placement.links if k.is_borrowed}
    for row in rows:
        element, number = injections.loc[row["position"], ["element", "number"]]
        if not isinstance(row["Scale"], int | float):
            raise GridLensError(f"{row['Element']} has no scale. Enter 1 for the column as it is.")
        p = signal(row, "P", "MW")
        # A scale that only served to borrow a profile goes when the borrowing does.
        is_leftover = row["Scale"] == was_borrowed.get((element, number))
        links.append(
            Link(
                element=element,
                number=number,
                p=p,
                q=signal(row, "Q", "Mvar"),
                shape=_SHAPES.get(row["P column"]),
                scale=1.0 if is_leftover else row["Scale"],
                is_borrowed=bool(row["Borrowed"] and p),
            )
        )
    placement = Placement(links=tuple(links), is_edited=True)
    if not (placement.columns or study.is_metered):
        raise GridLensError("No load follows a column. Choose a column for at least one.")
    return placement.rescaled(study.network, study.read(placement.columns))


@callback(
    Input("losses-placement-save", "n_clicks"),
    State("losses-placement", "rowData"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_placement(clicks: int | None, rows: list[dict[str, Any]], dataset_id: str) -> None:
    if clicks:
        study = open_study(dataset_id)
        _store(study, placement_from_rows(study, rows))


@callback(Input("losses-placement-reset", "n_clicks"), DATASET_ID, prevent_initial_call=True)
def place_automatically(clicks: int | None, dataset_id: str) -> None:
    if clicks:
        _store(open_study(dataset_id), None)


def _store(study: Study, placement: Placement | None) -> None:
    key = study.network_key
    change_settings(study.dataset.id, lambda now: now.with_network(key, placement=placement))
