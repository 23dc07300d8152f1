"""The Harmonics page: the verdict, then spectra, trends, the waveform, powers and events."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from app.page import Page, Visit
from app.pages.harmonics import actions, charts, panels, site, staging, waveform, wiring
from app.pages.harmonics.long_record import waiting_notice
from app.pages.harmonics.view import View
from components.widgets import needs_upload, notice, side_by_side, stack
from grid.errors import GridLensError
from grid.quality.survey.from_log import holds_quality
from grid.quality.waveform.stored import StoredAnalysis
from grid.workspace.files import new_id

_METHOD = (
    "A waveform is cut into the windows of IEC 61000-4-7, of 10 cycles at 50 Hz or 12 at 60 Hz, "
    "and its THD is that of the subgroups of orders 2 to 50. An analyser's log is taken as "
    "measured, and nothing is filled in.",
    "Each clause is judged on each phase in its worst week, from 10 min values. Intervals that "
    "are flagged or interrupted are left out. With less than a week the figures are a guide only. "
    "GridLens is not a certified instrument.",
)


def layout(visit: Visit) -> Component:
    if visit.dataset.kind == "waveform":
        analysis = StoredAnalysis.of(visit.store, visit.dataset)
        if analysis.needs_job:
            return waiting_notice(analysis)
    return _analysed(visit)


def _analysed(visit: Visit) -> Component:
    store, dataset = visit.store, visit.dataset
    if dataset.kind != "waveform":
        return _page(View.of(visit), None)
    analysis = StoredAnalysis.of(store, dataset)
    try:
        return _page(View.of(visit), analysis)
    except GridLensError as error:
        # With no spectrum there may still be samples to look at, and channels to put right.
        return stack(
            notice(str(error), is_problem=True),
            waveform.card(analysis, None) if analysis.path.exists() else None,
            wiring.section(dataset, analysis.wiring, None),
        )


def _page(view: View, analysis: StoredAnalysis | None) -> Component:
    sections = [
        *actions.stores(view),
        panels.VERDICT.place(view),
        _toolbar(view),
        site.section(view),
        charts.SPECTRUM.card(view),
        charts.HEAT_MAP.card(view),
        charts.TREND.card(view),
        _row(charts.TIME_OF_DAY.card(view), charts.AGAINST_LOAD.card(view)),
        waveform.card(analysis, view) if analysis else None,
        panels.EVENTS.place(view),
        panels.BY_PHASE.place(view),
        _row(panels.POWERS.place(view), charts.PHASORS.card(view)),
        staging.section(view),
        panels.CLAUSES.place(view),
        wiring.section(analysis.dataset, analysis.wiring, view.whole.facts) if analysis else None,
    ]
    # A new key makes React forget the range and choices of the page's last drawing.
    return html.Div(sections, className="stack", key=new_id())


def _toolbar(view: View) -> Component:
    clear = dmc.Button("Whole record", id=actions.CLEAR_RANGE, size="xs", variant="default")
    over_time = [panels.RANGE_TEXT.place(view), clear] if view.has_history else []
    return html.Div([site.standard_choice(view), *over_time], className="harmonics-toolbar")


def _row(*cards: Component | None) -> Component | None:
    return side_by_side(*cards) if any(card is not None for card in cards) else None


PAGE = Page(
    path="/harmonics",
    title="Harmonics",
    menu_order=30,
    layout=layout,
    suits=holds_quality,
    empty=lambda: needs_upload("a recorded waveform, or an analyser's log with THD or voltages"),
    report=_analysed,
    method=_METHOD,
    settings=site.reported_settings,
    follows_time_range=True,
)
