"""Metered losses, prices and limits."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback
from dash.development.base_component import Component
from pydantic import ValidationError

from app.datasets import current_store
from app.page import DATASET_ID
from app.pages.losses.context import change_settings
from components.widgets import folded, hint
from grid.errors import GridLensError
from grid.network.placement import is_reactive_power
from grid.network.settings import LossSettings, Metering
from grid.network.study import Study, power_columns

_PURCHASE = {
    "error_price_eur_per_mwh": "Price of forecast error (EUR/MWh)",
    "energy_price_eur_per_mwh": "Price of energy (EUR/MWh)",
    "settlement_minutes": "Settlement period (min)",
    "gap_hours": "Last measurement to delivery day (h)",
}
_IF_EMPTY = {"settlement_minutes": "The data's step", "gap_hours": "To the next midnight"}
_LIMITS = {
    "max_loading_pct": "Highest loading (%)",
    "min_voltage_pu": "Lowest voltage (pu)",
    "max_voltage_pu": "Highest voltage (pu)",
}
_METERING_HINT = (
    "Choose a loss meter, or every infeed and every offtake. Metered losses become the direct "
    "method's target, calibrate the nodal method, and are what both are scored against."
)


def reported(study: Study) -> dict[str, object]:
    values, metering = _values(study), study.settings.metering
    infeed, offtake = (
        [signal.column for signal in side] for side in (metering.infeed, metering.offtake)
    )
    labels = _PURCHASE | (_LIMITS if study.has_loads else {})
    return (
        ({"Network": study.network_title} if study.has_loads else {})
        | {"Metered losses": " − ".join([" + ".join(infeed), *offtake]) or "None"}
        | {
            label: _IF_EMPTY[name] if values[name] is None else f"{values[name]:g}"
            for name, label in labels.items()
        }
    )


def _values(study: Study) -> dict[str, Any]:
    return dict(study.settings) | dict(study.settings.limits)


def metering_section(study: Study) -> Component:
    names = [c.name for c in power_columns(study.dataset) if not is_reactive_power(c)]
    metering = study.settings.metering
    choices = [
        dmc.MultiSelect(
            id=f"losses-{side}",
            label=label,
            data=names,
            value=[signal.column for signal in signals],
            searchable=True,
            w=380,
        )
        for side, label, signals in [
            ("infeed", "Loss meter, or infeeds", metering.infeed),
            ("offtake", "Less these offtakes", metering.offtake),
        ]
    ]
    save = dmc.Button("Save", id="losses-metering-save", className="operators-only")
    return folded(
        "Metered losses" if study.is_metered else "Metered losses: none",
        hint(_METERING_HINT),
        dmc.Group([*choices, save], align="end"),
    )


def prices_section(study: Study) -> Component:
    values = _values(study)
    inputs = [
        dmc.NumberInput(
            id={"losses-setting": name},
            label=label,
            value="" if values[name] is None else values[name],
            placeholder=_IF_EMPTY.get(name, ""),
            hideControls=True,
        )
        for name, label in (_PURCHASE | _LIMITS).items()
    ]
    save = dmc.Button("Save", id="losses-settings-save", className="operators-only")
    return folded("Purchase and limits", dmc.Group([*inputs, save], align="end"))


@callback(
    Input("losses-metering-save", "n_clicks"),
    State("losses-infeed", "value"),
    State("losses-offtake", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_metering(
    clicks: int | None, infeed: list[str], offtake: list[str], dataset_id: str
) -> None:
    if clicks:
        metering = Metering.of(current_store().get(dataset_id), infeed, offtake)
        change_settings(dataset_id, lambda now: now.changed(metering=metering))


@callback(
    Input("losses-settings-save", "n_clicks"),
    State({"losses-setting": ALL}, "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_prices(clicks: int | None, entered: list[Any], dataset_id: str) -> None:
    labels = _PURCHASE | _LIMITS
    values = {n: None if v == "" else v for n, v in zip(labels, entered, strict=True)}

    def changed(settings: LossSettings) -> LossSettings:
        limits = {name: values[name] for name in _LIMITS}
        try:
            return settings.changed(limits=limits, **{name: values[name] for name in _PURCHASE})
        except ValidationError as error:
            fault = error.errors()[0]
            raise GridLensError(f"{labels[str(fault['loc'][-1])]}: {fault['msg']}.") from error

    if clicks:
        change_settings(dataset_id, changed)
