"""Choosing or uploading the network, its solver, and its transformers' no-load loss."""

import base64
from functools import partial
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, State, callback, dcc, set_props
from dash.development.base_component import Component

from app.page import DATASET_ID
from app.pages.losses.context import change_settings, open_study
from components.widgets import data_table, folded, hint, stack
from grid.errors import GridLensError
from grid.network.catalogue import BUILT_IN
from grid.network.library import add_network, network_titles
from grid.network.settings import LossSettings
from grid.network.study import Study

_NO_LOAD = "No-load loss (kW)"
_SOLVERS = {
    "power-grid-model": "Batch solver, checked against pandapower",
    "pandapower": "pandapower alone (slow)",
}


def section(study: Study) -> Component:
    def select(name: str, label: str, value: str, choices: dict[str, str]) -> Component:
        data = [{"value": key, "label": title} for key, title in choices.items()]
        return dmc.Select(id=name, label=label, value=value, data=data, allowDeselect=False, w=330)

    net, key = study.network.net, study.network_key
    upload = dcc.Upload(
        dmc.Button("Upload pandapower JSON or Excel", variant="default"),
        id="losses-network-file",
        className="operators-only",
    )
    size = f"Buses: {len(net.bus)}. Lines: {len(net.line)}. Loads: {len(net.load)}."
    return folded(
        f"Network: {study.network_title}",
        dmc.Group(
            [
                select("losses-network", "Network", key, network_titles(study.settings)),
                upload,
                select("losses-solver", "Solver", study.settings.solver, _SOLVERS),
            ],
            align="end",
        ),
        hint(BUILT_IN[key].description if key in BUILT_IN else size),
        _transformers(study) if len(net.trafo) else None,
    )


def _transformers(study: Study) -> Component:
    transformers = study.network.net.trafo
    table = pd.DataFrame(
        {
            "number": transformers.index,
            "Transformer": study.network.names("trafo"),
            "Rating (MVA)": transformers["sn_mva"],
            _NO_LOAD: transformers["pfe_kw"],
        }
    )
    editable = {"editable": True, "cellDataType": "number", "cellClass": "losses-editable"}
    grid = data_table(
        "losses-transformers",
        table,
        column_options={"number": {"hide": True}, _NO_LOAD: editable},
        dashGridOptions={"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True},
    )
    return stack(hint("Click a no-load loss to enter it, from the transformer's plate."), grid)


@callback(
    Input("losses-network", "value"),
    Input("losses-solver", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def choose(key: str, solver: str, dataset_id: str) -> None:
    study = open_study(dataset_id)
    if (key, solver) != (study.network_key, study.settings.solver):
        _use(study, key, solver)


@callback(
    Input("losses-network-file", "contents"),
    State("losses-network-file", "filename"),
    DATASET_ID,
    prevent_initial_call=True,
)
def upload_network(contents: str | None, filename: str, dataset_id: str) -> None:
    if contents is None:
        return
    # Or choosing the same file again would do nothing.
    set_props("losses-network-file", {"contents": None})
    study, content = open_study(dataset_id), base64.b64decode(contents.partition(",")[2])
    _use(study, add_network(study.store, study.dataset, content, filename), study.settings.solver)


def _use(study: Study, key: str, solver: str) -> None:
    # A network that the loads cannot be placed on fails here, before it becomes the page's own.
    Study.open(study.store, study.dataset, key)
    change_settings(study.dataset.id, lambda now: now.changed(network=key, solver=solver))


@callback(Input("losses-transformers", "cellValueChanged"), DATASET_ID, prevent_initial_call=True)
def enter_no_load_loss(edits: list[dict[str, Any]] | None, dataset_id: str) -> None:
    study = open_study(dataset_id)
    for row in (edit["data"] for edit in edits or []):
        loss_kw, rating_kw = row[_NO_LOAD] or 0, 1e3 * row["Rating (MVA)"]
        if not 0 <= loss_kw <= rating_kw / 10:
            raise GridLensError(
                f"{row['Transformer']}: no-load loss must be from 0 to {rating_kw / 10:g} kW, and "
                f"is usually near {rating_kw / 1000:g} kW. Enter it again."
            )
        entered = {row["number"]: loss_kw}
        change_settings(dataset_id, partial(_with_no_load, study.network_key, entered))


def _with_no_load(key: str, entered_kw: dict[int, float], settings: LossSettings) -> LossSettings:
    return settings.with_network(key, no_load_kw=settings.of_network(key).no_load_kw | entered_kw)
