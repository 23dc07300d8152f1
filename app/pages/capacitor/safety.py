"""The tab that says whether the installed bank is safe."""

from dash.development.base_component import Component

from app.pages.capacitor.studies import settings_form
from components.chart import Chart
from components.figures.capacitor.safety import duty_table, impedance_figure
from components.widgets import KeyFigure, answer, card, data_table, hint, notice, stack
from grid.measurements.dataset import Dataset
from grid.quality.capacitor import wording
from grid.quality.capacitor.safety import DUTY_LIMITS_PCT, Assessment
from grid.quality.capacitor.study import BankStudy

_IMPEDANCE = Chart("capacitor-impedance")
_FACTS = ["short_circuit_mva", "nominal_voltage_v", "rating_kvar", "detuning_pct"]
_FACTS += ["capacitor_voltage_v", "spectrum_pct"]


def layout(dataset: Dataset, study: BankStudy) -> Component:
    lacking, installed = wording.not_assessed(study), study.installed
    form = settings_form("The supply and the bank", study, _FACTS, is_open=bool(lacking))
    if installed is None:
        sentence = (
            "This log shows no bank. Give the rating of one, or try any under Size and money."
        )
        return stack(notice(sentence), form)
    impedance = None
    if study.circuits:
        impedance = _IMPEDANCE.card(
            "Impedance of the busbar, with its harmonics",
            impedance_figure(study.circuits, study.bus_off, study.bus_on),
            dataset,
        )
    summary = answer(wording.safety(study), assessment_figures(installed, "Voltage THD, bank on"))
    return stack(summary, impedance, _duty(study, installed), form)


def assessment_figures(assessment: Assessment, thd_label: str) -> list[KeyFigure]:
    figures = {
        "Resonance": (assessment.resonance_order, "order {:.1f}"),
        "Voltage rise": (assessment.voltage_rise_pct, "{:.2f} %"),
        thd_label: (assessment.thd_pct, "{:.2f} %"),
    }
    explanations = {thd_label: "From the 95th percentile of each order"}
    return [
        KeyFigure(
            label,
            "Not assessed" if value is None else pattern.format(value),
            explanations.get(label, ""),
        )
        for label, (value, pattern) in figures.items()
    ]


def _duty(study: BankStudy, installed: Assessment) -> Component:
    advice = (
        "At the 99th percentile of the voltage and the 95th of each harmonic, with the bank on."
    )
    if study.settings.capacitor_voltage_v is None:
        advice += (
            " The capacitors are taken to be rated for the nominal voltage behind their reactor."
        )
    broken = {"condition": "params.value.startsWith('Above')", "style": {"color": "var(--broken)"}}
    options = {name: {"cellStyle": {"styleConditions": [broken]}} for name in DUTY_LIMITS_PCT}
    table = data_table("capacitor-duty", duty_table(installed.duty_pct), column_options=options)
    return card("Duty of the capacitors", hint(advice), table)
