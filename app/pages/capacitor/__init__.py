"""The capacitor bank page: the finding, then a tab each for the comparison, switchings, safety
and sizing. A waveform record gets its switching transient in their place.
"""

from collections.abc import Callable

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from app.address import SEARCH, keep_in_address, query_of
from app.page import DATASET_ID, Page, Visit
from app.pages.capacitor import comparison, safety, sizing, switchings, waveform
from app.pages.capacitor.studies import reported_settings, stored_study
from app.time_range import TimeRange, parse_time_range
from components.widgets import KeyFigure, answer, needs_upload, notice, significant, stack
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.quality.capacitor import wording
from grid.quality.capacitor.billing import NO_BANK
from grid.quality.capacitor.log import signal_columns
from grid.quality.capacitor.states import state_columns
from grid.quality.capacitor.study import BankStudy

_METHOD = (
    "In a log, each quantity is regressed on the bank's state, active power and time of day, so "
    "that on and off are compared at equal load. An effect is shown only if its 95 % interval "
    "leaves out zero. In a waveform, the cycles before and after each switching are compared.",
    "Resonance, voltage rise and duty come from a circuit of the supply, the load and the bank "
    "with its reactor. Cables and other banks are not in it. The recommended bank is the smallest "
    "that meets both power factor targets in every month of the log.",
)
_TABS: dict[str, tuple[str, Callable[..., Component]]] = {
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
    tab = visit.query["tab"] if visit.query.get("tab") in _TABS else "comparison"
    tabs = dmc.Tabs(
        dmc.TabsList(
            [
                dmc.TabsTab(title, value=name, id=f"capacitor-tab-{name}")
                for name, (title, _) in _TABS.items()
            ]
        ),
        id="capacitor-tabs",
        value=tab,
    )
    return stack(
        *_opening(study),
        tabs,
        html.Div(_tab(tab, dataset, study, visit.time_range), id="capacitor-tab"),
    )


def report(visit: Visit) -> Component:
    if visit.dataset.kind == "waveform":
        return waveform.layout(visit)
    dataset, study = stored_study(visit.dataset.id)
    has_bank = study.installed is not None
    names = [name for name in _TABS if has_bank or name in ("comparison", "sizing")]
    return stack(*_opening(study), *(_tab(n, dataset, study, visit.time_range) for n in names))


def _tab(name: str, dataset: Dataset, study: BankStudy, time_range: TimeRange | None) -> Component:
    if name == "comparison":
        return comparison.layout(dataset, study, time_range)
    return _TABS[name][1](dataset, study)


def _opening(study: BankStudy) -> list[Component]:
    sentence = wording.finding(study)
    if not study.is_switched:
        sentence += f" {wording.advice(study)}"
    warnings = (notice(warning, is_problem=True) for warning in wording.warnings(study))
    return [answer(sentence, _key_figures(study)), *warnings]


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


@callback(
    Output("capacitor-tab", "children"),
    Input("capacitor-tabs", "value"),
    SEARCH,
    DATASET_ID,
    prevent_initial_call=True,
)
def draw_tab(tab: str, search: str, dataset_id: str) -> Component:
    dataset, study = stored_study(dataset_id)
    keep_in_address(tab=tab)
    return _tab(tab, dataset, study, parse_time_range(dataset, query_of(search)))


PAGE = Page(
    path="/capacitor",
    title="Capacitor bank",
    menu_order=40,
    layout=layout,
    suits=suits,
    empty=lambda: needs_upload("a log of P and Q, or a waveform record of a switching"),
    report=report,
    method=_METHOD,
    settings=reported_settings,
    follows_time_range=True,
)
