"""The Harmonics page: the verdict, then spectra, trends, the waveform, powers and events."""

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from app.page import Page, Visit
from app.pages.harmonics import actions, charts, panels, site, staging, waveform, wiring
from app.pages.harmonics.long_record import waiting_notice
from app.pages.harmonics.view import DRAWN_STORE, RANGE, View
from components.widgets import needs_upload, notice, side_by_side, stack
from grid.errors import GridLensError
from grid.quality.study import open_study
from grid.quality.survey.from_log import holds_quality
from grid.quality.waveform.stored import StoredAnalysis
from grid.workspace.files import new_id


def layout(visit: Visit) -> Component:
    store, dataset = visit.store, visit.dataset
    if dataset.kind != "waveform":
        return _page(View(open_study(store, dataset)), None)
    analysis = StoredAnalysis.of(store, dataset)
    if analysis.needs_job:
        return waiting_notice(analysis)
    try:
        return _page(View(open_study(store, dataset)), analysis)
    except GridLensError as error:
        # With no spectrum there may still be samples to look at, and channels to put right.
        return stack(
            notice(str(error), is_problem=True),
            waveform.card(analysis, None) if analysis.path.exists() else None,
            wiring.section(dataset, analysis.wiring, None),
        )


def _page(view: View, analysis: StoredAnalysis | None) -> Component:
    view = view.with_default_choices()
    sections = [
        dcc.Store(RANGE),
        dcc.Store(DRAWN_STORE, data=view.choices),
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
)
