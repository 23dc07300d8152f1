"""The standard, and the facts about the site that no file holds."""

import dash_mantine_components as dmc
from dash import Input, State, callback
from dash.development.base_component import Component

from app.datasets import current_store
from app.page import DATASET_ID, Visit, redraw_page
from app.pages.harmonics.view import View
from components.widgets import folded, hint, significant
from grid.quality.limits.assessment import NEEDS_CURRENTS, fitting_limits
from grid.quality.settings import QualitySettings, save_site_facts

_STANDARD, _SAVE = "harmonics-standard", "harmonics-save-site"
_FACTS = {
    "nominal_voltage_v": "Nominal voltage, line to line (V)",
    "demand_current_a": "Maximum demand current I_L (A)",
    "short_circuit_current_a": "Short-circuit current Isc (A)",
}


def number_or_none(typed: float | str | None) -> float | None:
    """Mantine gives an empty field as "", and a number with trailing zeros as text."""
    return None if typed in (None, "", "-", ".") else float(typed or 0)


def standard_choice(view: View) -> Component | None:
    names = [limits.name for limits in fitting_limits(view.whole)]
    if not names:
        return None
    return dmc.SegmentedControl(id=_STANDARD, data=names, value=names[0], size="xs")


def section(view: View) -> Component | None:
    study = view.whole
    if not study.is_mains:
        return None
    findings = view.assessment.findings if view.assessment else []
    wanted = {
        "the nominal voltage": view.assessment is None or study.supply.nominal_v is None,
        "Isc and I_L": any(finding.remark == NEEDS_CURRENTS for finding in findings),
    }
    missing = ", ".join(fact for fact, is_wanted in wanted.items() if is_wanted)
    values = (
        study.supply.declared_v,
        study.settings.demand_current_a,
        study.settings.short_circuit_current_a,
    )
    measured_v, from_site_a = study.supply.measured_v, study.short_circuit_current_a
    placeholders = (
        f"measured: {significant(measured_v)}" if measured_v else "",
        "",
        f"from the site's MVA: {significant(from_site_a)}" if from_site_a else "",
    )
    fields = [
        dmc.NumberInput(
            id=f"harmonics-{fact}",
            label=label,
            value=value,
            placeholder=shown,
            hideControls=True,
            w=250,
        )
        for (fact, label), value, shown in zip(_FACTS.items(), values, placeholders, strict=True)
    ]
    return folded(
        f"Site: give {missing} for a full verdict" if missing else "Site",
        dmc.Group([*fields, dmc.Button("Save", id=_SAVE)], align="end"),
        hint(
            "I_L is the mean of the last twelve monthly demand peaks. "
            "IEEE 519 needs it and Isc to judge the current."
        ),
        is_open=view.assessment is None,
    )


def reported_settings(visit: Visit) -> dict[str, object]:
    settings = QualitySettings.read(visit.store, visit.dataset)
    currents = {label: getattr(settings, fact) for fact, label in list(_FACTS.items())[1:]}
    return {"Standard": settings.standard or "chosen by the voltage and frequency"} | currents


@callback(
    Input(_SAVE, "n_clicks"),
    DATASET_ID,
    *(State(f"harmonics-{fact}", "value") for fact in _FACTS),
    prevent_initial_call=True,
)
def save(clicks: int | None, dataset_id: str, *typed: float | str | None) -> None:
    if clicks:
        store = current_store()
        facts = dict(zip(_FACTS, map(number_or_none, typed), strict=True))
        save_site_facts(store, store.get(dataset_id), facts)
        redraw_page()


@callback(
    Input(_STANDARD, "value"), State(_STANDARD, "data"), DATASET_ID, prevent_initial_call=True
)
def choose_standard(name: str, names: list[str], dataset_id: str) -> None:
    if name != names[0]:
        store = current_store()
        QualitySettings.change(store, store.get(dataset_id), standard=name)
        redraw_page()
