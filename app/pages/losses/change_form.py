"""The form that adds one change to a what-if."""

from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback
from dash.development.base_component import Component
from pydantic import ValidationError

from app.page import DATASET_ID
from app.pages.losses.context import open_study
from grid.errors import GridLensError
from grid.network.changes import changed_network, dump_changes, parse_changes, with_change
from grid.network.model import Network, has_tap_changer

CHANGES = "losses-changes"


@dataclass(frozen=True)
class _Kind:
    title: str
    # The change's fixed fields, and the one that takes the number.
    fields: dict[str, str]
    amount_field: str = ""
    amount_label: str = ""
    amount: float = 1


_KINDS = {
    "switching": _Kind("Toggle a switch", {"kind": "switching"}),
    "tap": _Kind("Move a tap", {"kind": "tap"}, "position", "Position"),
    "bank": _Kind("Add a capacitor bank", {"kind": "bank"}, "rating_mvar", "Rating (Mvar)"),
    "pv": _Kind("Add PV", {"kind": "plant", "shape": "pv"}, "rating_mw", "Rating (MW)"),
    "wind": _Kind("Add wind", {"kind": "plant", "shape": "wind"}, "rating_mw", "Rating (MW)"),
    "scaling": _Kind("Scale a load", {"kind": "scaling"}, "factor", "Factor", 1.1),
}


def form() -> list[Component]:
    return [
        dmc.Select(
            id="losses-change-kind",
            label="Change",
            value="switching",
            data=[{"value": key, "label": kind.title} for key, kind in _KINDS.items()],
            allowDeselect=False,
            w=190,
        ),
        dmc.Select(
            id="losses-change-target",
            label="Where",
            searchable=True,
            nothingFoundMessage="This network has none",
            w=230,
        ),
        dmc.NumberInput(id="losses-change-amount", w=120, display="none"),
        dmc.Button("Add", id="losses-change-add", variant="light"),
    ]


def _targets(network: Network, kind: str) -> dict[str, str]:
    """Labels by value. A value is the change's own fields, as `name=value` pairs."""
    net = network.net
    if kind == "switching":
        couplers = net.switch[net.switch["et"] == "b"]
        rows = network.branches[["element", "number", "name", "is_closed"]].values.tolist()
        names = network.names("switch")
        rows += [["switch", at, names[at], closed] for at, closed in couplers["closed"].items()]
        return {
            f"element={element} number={number} closed={not is_closed}": (
                f"{'Open' if is_closed else 'Close'} {name}"
            )
            for element, number, name, is_closed in sorted(rows, key=lambda row: row[3])
        }
    if kind == "tap":
        return {
            f"number={number}": f"{name} (now {net.trafo['tap_pos'][number]:g})"
            for number, name in network.names("trafo")[has_tap_changer(net.trafo)].items()
        }
    if kind == "scaling":
        loads = network.names("load")[net.load["in_service"]]
        return {"every=load": "Every load"} | {f"number={at}": name for at, name in loads.items()}
    return {f"bus={number}": name for number, name in network.bus_names.items()}


@callback(
    Output("losses-change-target", "data"),
    Output("losses-change-target", "value"),
    Input("losses-change-kind", "value"),
    Input(CHANGES, "data"),
    DATASET_ID,
)
def offer_targets(kind: str, stored: Any, dataset_id: str) -> tuple[list[dict[str, str]], None]:
    network = changed_network(open_study(dataset_id).network, parse_changes(stored))
    return [{"value": v, "label": label} for v, label in _targets(network, kind).items()], None


@callback(
    Output("losses-change-amount", "label"),
    Output("losses-change-amount", "value"),
    Output("losses-change-amount", "display"),
    Input("losses-change-kind", "value"),
    prevent_initial_call=True,
)
def ask_amount(key: str) -> tuple[str, float, str]:
    kind = _KINDS[key]
    return kind.amount_label, kind.amount, "block" if kind.amount_field else "none"


@callback(
    Output(CHANGES, "data", allow_duplicate=True),
    Input("losses-change-add", "n_clicks"),
    State("losses-change-kind", "value"),
    State("losses-change-target", "value"),
    State("losses-change-amount", "value"),
    State(CHANGES, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def add_change(
    _clicks: int, key: str, target: str | None, amount: Any, stored: Any, dataset_id: str
) -> list[dict[str, Any]]:
    if not target:
        raise GridLensError("Choose where to make the change.")
    kind = _KINDS[key]
    fields = kind.fields | dict(pair.split("=") for pair in target.split())
    try:
        (change,) = parse_changes([fields | {kind.amount_field: amount}])
    except ValidationError as error:
        raise GridLensError(f"{kind.amount_label}: {error.errors()[0]['msg']}.") from error
    return dump_changes(with_change(open_study(dataset_id).network, parse_changes(stored), change))
