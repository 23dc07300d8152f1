"""The tab that recommends a bank, and lets the operator try any other."""

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from app.page import DATASET_ID
from app.pages.capacitor.safety import assessment_figures
from app.pages.capacitor.studies import settings_form, stored_study
from components.chart import Chart
from components.figures.capacitor.safety import impedance_figure, months_figure
from components.widgets import (
    KeyFigure,
    answer,
    card,
    hint,
    notice,
    side_by_side,
    significant,
    stack,
)
from grid.measurements.dataset import Dataset
from grid.quality.capacitor import wording
from grid.quality.capacitor.billing import NO_BANK, Design
from grid.quality.capacitor.money import Savings
from grid.quality.capacitor.sizing import DETUNINGS, size_resolution
from grid.quality.capacitor.study import BankStudy

_MONTHS, _IMPEDANCE = Chart("capacitor-months"), Chart("capacitor-planned-impedance")
_FACTS = ["pf_target", "leading_pf_target", "short_circuit_mva", "nominal_voltage_v"]
_FACTS += ["spectrum_pct", "lagging_price_per_kvarh", "leading_price_per_kvarh"]
_FACTS += ["energy_price_per_kwh", "bank_price_per_kvar", "currency"]


def layout(dataset: Dataset, study: BankStudy) -> Component:
    found, billing = study.recommendation, study.billing
    if found is None or billing is None:
        return notice(wording.advice(study))
    resolution = size_resolution(billing)
    largest = max(1.3 * np.quantile(np.abs(billing.q), 0.999), 1.5 * found.design.size, resolution)
    largest = round(float(np.ceil(largest / resolution / 10) * 10 * resolution), 9)
    size_marks = {size: f"{size:,.6g}" for size in np.linspace(0, largest, 6).tolist()}
    reactors = {round(100 * detuning, 2): f"{100 * detuning:.3g}" for detuning in DETUNINGS}
    sliders = [
        _slider(
            "size",
            f"Size ({study.log.unit('q') or 'no unit'})",
            found.design.size,
            resolution,
            size_marks,
        ),
        _slider("detuning", "Detuning reactor (%)", round(100 * found.detuning, 2), 0.01, reactors),
        _slider("steps", "Steps", found.design.steps, 1, {1: "Fixed", 4: "4", 8: "8", 12: "12"}),
    ]
    is_open = bool(wording.not_assessed(study))
    return stack(
        answer(wording.advice(study)),
        card("What if", html.Div(sliders, className="capacitor-three capacitor-sliders")),
        html.Div(_outcome(dataset, study, found.design, found.detuning), id="capacitor-outcome"),
        settings_form("Targets, supply and tariff", study, _FACTS, is_open=is_open),
    )


def _slider(name: str, label: str, value: float, step: float, marks: dict[float, str]) -> Component:
    slider = dmc.Slider(
        id=f"capacitor-{name}",
        value=value,
        min=min(marks),
        max=max(marks),
        step=step,
        marks=[{"value": at, "label": text} for at, text in marks.items()],
        thumbLabel=label,
    )
    return html.Div([hint(label), slider])


def _outcome(dataset: Dataset, study: BankStudy, design: Design, detuning: float) -> Component:
    outcome, settings = study.what_if(design, detuning), study.settings
    worst = outcome.months.min()
    figures = [
        KeyFigure("Lagging PF, worst month", f"{worst['lagging_pf']:.3f}"),
        KeyFigure("Leading PF, worst month", f"{worst['leading_pf']:.3f}"),
        *assessment_figures(outcome.assessment, "Predicted voltage THD"),
        *(_money_figures(outcome.savings, settings.currency) if outcome.savings else []),
    ]
    months = months_figure(study.what_if(NO_BANK, 0).months, outcome.months, settings)
    charts = [_MONTHS.card("Power factor in each month", months, dataset)]
    if outcome.circuits:
        predicted = study.bus_off.with_bank(outcome.circuits[-1])
        impedance = impedance_figure(outcome.circuits, study.bus_off, predicted)
        charts.append(
            _IMPEDANCE.card("Impedance, with the predicted harmonics", impedance, dataset)
        )
    return stack(
        answer(wording.trial(study, design, detuning, outcome), figures),
        *(notice(problem, is_problem=True) for problem in outcome.assessment.problems),
        side_by_side(*charts),
    )


def _money_figures(savings: Savings, currency: str) -> list[KeyFigure]:
    def yearly(value: float | None, unit: str, lacking: str) -> str:
        return lacking if value is None else f"{value:,.0f} {unit} a year"

    losses = yearly(savings.losses_saved_kwh, "kWh", "Not assessed")
    if savings.losses_saved is not None:
        losses += f" ({savings.losses_saved:,.0f} {currency})"
    years = savings.payback_years
    payback = "Needs a tariff"
    if years is not None:
        payback = "Never" if np.isinf(years) else f"{significant(years, 2)} years"
    return [
        KeyFigure("Charges avoided", yearly(savings.charges_avoided, currency, "Needs a tariff")),
        KeyFigure("Upstream losses saved", losses, "Less the bank's own losses"),
        KeyFigure("Payback", payback),
    ]


@callback(
    Output("capacitor-outcome", "children"),
    Input("capacitor-size", "value"),
    Input("capacitor-detuning", "value"),
    Input("capacitor-steps", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def try_bank(size: float, detuning_pct: float, steps: int, dataset_id: str) -> Component:
    design = Design(size, steps) if size else NO_BANK
    return _outcome(*stored_study(dataset_id), design, detuning_pct / 100)
