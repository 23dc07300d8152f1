"""The folded section that makes and removes derived signals."""

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, html
from dash.development.base_component import Component

from app.address import go_to
from app.datasets import current_store
from app.notifications import notify
from app.page import DATASET_ID, redraw_page
from components.widgets import folded, hint
from grid.measurements.cleaning.health import signal_columns
from grid.measurements.dataset import Dataset
from grid.measurements.derived.editing import add_signal, formula, remove_signal

_HINT = (
    "Add the lines that import and subtract those that export, and the net flow is positive on "
    "import. Energy per interval and meter registers become power, unless you give a unit such as "
    "kWh. The signal is a column on every page and can be forecast."
)


def section(dataset: Dataset) -> Component:
    measured = [column.name for column in signal_columns(dataset) if not column.is_derived]
    form = [
        dmc.TextInput(id="health-signal-name", label="Name", placeholder="Net flow", w=200),
        *(
            dmc.MultiSelect(
                id=f"health-{sign}",
                label=sign.capitalize(),
                data=measured,
                searchable=True,
                flex=1,
                miw=220,
            )
            for sign in ("add", "subtract")
        ),
        dmc.TextInput(id="health-signal-unit", label="Unit", placeholder="Automatic", w=110),
        dmc.Button("Add signal", id="health-add-signal"),
    ]
    signals = [
        dmc.Group(
            [
                dmc.Button(
                    "Remove",
                    id={"health-remove": signal.name.encode().hex()},
                    size="compact-xs",
                    variant="subtle",
                ),
                dmc.Text(f"{signal.name} = {formula(signal)}", size="sm"),
            ],
            gap="xs",
        )
        for signal in dataset.columns
        if signal.is_derived
    ]
    return folded(
        "Derived signals",
        hint(_HINT),
        dmc.Group(form, align="flex-end", gap="sm"),
        html.Div(signals, id="health-signals"),
    )


@callback(
    Input("health-add-signal", "n_clicks"),
    State("health-signal-name", "value"),
    State("health-add", "value"),
    State("health-subtract", "value"),
    State("health-signal-unit", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def add_derived(
    clicks: int | None,
    name: str | None,
    add: list[str] | None,
    subtract: list[str] | None,
    unit: str | None,
    dataset_id: str,
) -> None:
    if not clicks:
        return
    store = current_store()
    signal = add_signal(
        store, store.get(dataset_id), name or "", add=add or (), subtract=subtract or (), unit=unit
    ).columns[-1]
    notify(f"Added {signal.name} = {formula(signal)}")
    go_to(column=signal.name, view=None)
    redraw_page()


@callback(
    Input({"health-remove": ALL}, "n_clicks"),
    DATASET_ID,
    prevent_initial_call=True,
)
def remove_derived(clicks: list[int | None], dataset_id: str) -> None:
    if not any(clicks):
        return
    store = current_store()
    name = bytes.fromhex(ctx.triggered_id["health-remove"]).decode()
    remove_signal(store, store.get(dataset_id), name)
    redraw_page()
