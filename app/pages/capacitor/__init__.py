"""The capacitor bank page: the finding, then a tab each for the comparison, switchings, safety
and sizing. A waveform record gets its switching transient in their place.
"""

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from app.page import DATASET_ID, Page, Visit
from app.pages.capacitor import comparison, safety, sizing, switchings, waveform
from app.pages.capacitor.studies import stored_study
from components.widgets import KeyFigure, answer, needs_upload, notice, significant, stack
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.quality.capacitor import wording
from grid.quality.capacitor.billing import NO_BANK
from grid.quality.capacitor.log import signal_columns
from grid.quality.capacitor.states import state_columns
from grid.quality.capacitor.study import BankStudy

_TABS = {
    "comparison": ("On against off", comparison.layout),
    "switchings": ("Switchings", switchings.layout),
    "safety": ("Safety", safety.layout),
    "sizing": ("Size and money", sizing.layout),
}


def suits(dataset: Dataset) -> bool:
    if dataset.kind == "waveform":
        return waveform.suits(dataset)
    signals = signal_columns(dataset)
    return "p" in signals and ("q" in signals or bool(state_columns(dataset)))


def layout(visit: Visit) -> Component:
    if visit.dataset.kind == "waveform":
        return waveform.layout(visit)
    try:
        dataset, study = stored_study(visit.dataset.id)
    except GridLensError as error:
        # The choice that cannot be used, such as a log since deleted, must stay within reach.
        return stack(notice(str(error), is_problem=True), switchings.source_choice(visit.dataset))
    tabs = dmc.Tabs(
        dmc.TabsList(
            [
                dmc.TabsTab(title, value=name, id=f"capacitor-tab-{name}")
                for name, (title, _) in _TABS.items()
            ]
        ),
        id="capacitor-tabs",
        # Dash restores the open tab after a redraw only while this first value stays the same.
        value="comparison",
        persistence=dataset.id,
        persistence_type="memory",
    )
    sentence = wording.finding(study)
    if not study.is_switched:
        sentence += f" {wording.advice(study)}"
    return stack(
        answer(sentence, _key_figures(study)),
        *(notice(warning, is_problem=True) for warning in wording.warnings(study)),
        tabs,
        html.Div(id="capacitor-tab"),
    )


def _key_figures(study: BankStudy) -> list[KeyFigure]:
    if not study.is_switched:
        return _billing_figures(study)
    figures = []
    for key in ("p", "q", "pf", "thd_v", "thd_i"):
        effect = study.effects.get(key)
        if effect is not None and study.is_fair:
            on = effect.matched_on if effect.is_shown else effect.matched_off
            value = f"{significant(effect.matched_off)} → {significant(on)} {effect.unit or ''}"
            label = f"{effect.label}, off → on"
            figures.append(
                KeyFigure(label, value if effect.is_shown else "No change shown", "At equal load")
            )
    return [*figures, KeyFigure("Switchings", f"{len(study.events):,}")]


def _billing_figures(study: BankStudy) -> list[KeyFigure]:
    if study.billing_as_measured is None:
        return []
    worst = study.billing_as_measured.table(NO_BANK).min()
    return [
        KeyFigure("Lagging PF, worst month", f"{worst['lagging_pf']:.3f}"),
        KeyFigure("Leading PF, worst month", f"{worst['leading_pf']:.3f}"),
        KeyFigure("Time spent leading", f"{100 * (wording.leading_share(study) or 0):.0f} %"),
    ]


@callback(Output("capacitor-tab", "children"), Input("capacitor-tabs", "value"), DATASET_ID)
def draw_tab(tab: str, dataset_id: str) -> Component:
    return _TABS[tab][1](*stored_study(dataset_id))


PAGE = Page(
    path="/capacitor",
    title="Capacitor bank",
    menu_order=40,
    layout=layout,
    suits=suits,
    empty=lambda: needs_upload("a log of P and Q, or a waveform record of a switching"),
)
