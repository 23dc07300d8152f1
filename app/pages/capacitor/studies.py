"""The study that a page's callbacks share, and the form that changes its settings."""

from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx
from dash.development.base_component import Component
from pydantic import ValidationError

from app.datasets import current_store
from app.page import DATASET_ID, Visit, redraw_page
from components.widgets import folded
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset, Site
from grid.measurements.store import DatasetStore
from grid.quality.capacitor.settings import (
    BankSettings,
    change_settings,
    parse_spectrum,
    read_settings,
)
from grid.quality.capacitor.study import BankStudy

_LABELS = {
    "short_circuit_mva": "Short-circuit power (MVA)",
    "nominal_voltage_v": "Nominal voltage, line to line (V)",
    "rating_kvar": "Bank rating (kvar)",
    "detuning_pct": "Detuning reactor (%)",
    "capacitor_voltage_v": "Capacitors' rated voltage (V)",
    "spectrum_pct": "Harmonic voltages, bank off (order: %)",
    "pf_target": "Lagging PF target",
    "leading_pf_target": "Leading PF target",
    "lagging_price_per_kvarh": "Price of a lagging kvarh",
    "leading_price_per_kvarh": "Price of a leading kvarh",
    "energy_price_per_kwh": "Price of a kWh",
    "bank_price_per_kvar": "Price of the bank for each kvar",
    "currency": "Currency",
}


def stored_study(dataset_id: str) -> tuple[Dataset, BankStudy]:
    store = current_store()
    dataset = store.get(dataset_id)
    settings = read_settings(store, dataset)
    other_id = settings.off_dataset_id if settings.source == "files" else None
    return dataset, _study(store, dataset, settings, store.get(other_id) if other_id else None)


@lru_cache(maxsize=2)
def _study(
    store: DatasetStore, dataset: Dataset, settings: BankSettings, _off_dataset: Dataset | None
) -> BankStudy:
    """Keyed by all that it depends on, so a slider need not wait for the comparison again."""
    return BankStudy.of(store, dataset, settings)


def reported_settings(visit: Visit) -> dict[str, object]:
    if visit.dataset.kind == "waveform":
        return {}
    values = _typed_values(read_settings(visit.store, visit.dataset))
    return {label: values[name] for name, label in _LABELS.items() if name in values}


def _typed_values(settings: BankSettings) -> dict[str, Any]:
    spectrum = ", ".join(f"{order}: {pct:g}" for order, pct in settings.spectrum_pct)
    return settings.model_dump() | {"spectrum_pct": spectrum}


def settings_form(title: str, study: BankStudy, names: list[str], *, is_open: bool) -> Component:
    values = study.site.model_dump() | _typed_values(study.settings)
    implied_mva = study.implied_short_circuit_mva
    hints = {"spectrum_pct": "5: 2.1, 7: 1.3"}
    hints["short_circuit_mva"] = f"{implied_mva:.3g}, from the switchings" if implied_mva else ""
    if study.log.voltage_spectrum_pct():
        names = [name for name in names if name != "spectrum_pct"]
    fields = [
        (dmc.TextInput if isinstance(values[name], str) else dmc.NumberInput)(
            id={"capacitor_field": name},
            label=_LABELS[name],
            value="" if values[name] is None else values[name],
            placeholder=hints.get(name, ""),
            wrapperProps={"data-field": name},
            w=260,
        )
        for name in names
    ]
    save = dmc.Button("Save", id="capacitor-save")
    return folded(title, dmc.Group([*fields, save], align="end"), is_open=is_open)


@callback(
    Input("capacitor-save", "n_clicks"),
    State({"capacitor_field": ALL}, "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_settings(clicks: int | None, _values: list[Any], dataset_id: str) -> None:
    if not clicks:
        return
    typed = {field["id"]["capacitor_field"]: field.get("value") for field in ctx.states_list[0]}
    defaults = Site().model_dump() | BankSettings().model_dump()
    values = {name: defaults[name] if typed[name] in ("", None) else typed[name] for name in typed}
    if typed.get("spectrum_pct"):
        values["spectrum_pct"] = parse_spectrum(typed["spectrum_pct"])
    facts = {name: values.pop(name) for name in Site.model_fields if name in values}
    try:
        Site(**facts)
    except ValidationError as error:
        label = _LABELS[str(error.errors()[0]["loc"][0])]
        raise GridLensError(
            f"{label} must be above zero. Correct it, or leave it empty."
        ) from error
    store = current_store()
    dataset = store.get(dataset_id)
    change_settings(store, dataset, **values)
    store.update_site(dataset, **facts)
    redraw_page()
