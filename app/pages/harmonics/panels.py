"""The sentences and tables that follow the selected range."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from app.pages.harmonics.view import View
from components.figures.harmonics import tables
from components.widgets import (
    KeyFigure,
    answer,
    card,
    data_table,
    folded,
    hint,
    notice,
    plain_table,
    stack,
)
from grid.quality import notes
from grid.quality.limits.wording import caveats, headline
from grid.quality.survey.measures import TOTAL, Key, title_of

EVENTS_TABLE = "harmonics-events-table"
_MOST_LISTED_EVENTS = 2_000
_KEY_FIGURES = (
    ("thd", "v", 3),
    ("thd", "i", 3),
    ("thd", "x", 3),
    ("tdd", "i", 3),
    ("unbalance", "v", 2),
    ("frequency", "", 4),
    ("p", "", 3),
    ("pf", "", 3),
)
_RESULT_STYLES = [
    {
        "condition": "params.value.startsWith('failed')",
        "style": {"color": "var(--broken)", "fontWeight": 600},
    }
]


@dataclass(frozen=True)
class Panel:
    id: str
    content: Callable[[View], Component | None]
    follows: tuple[str, ...] = ()

    def place(self, view: View) -> Component:
        return html.Div(self.content(view), id=self.id, className="harmonics-panel")


def _key_figures(view: View) -> list[KeyFigure]:
    figures = []
    for measure, wave, digits in _KEY_FIGURES:
        places = (
            view.survey.phases(measure, wave)
            if wave
            else view.survey.places(measure).keys() & {TOTAL}
        )
        if places:
            highest = np.fmax.reduce([view.overall[Key(measure, wave, where)] for where in places])
            text = tables.with_unit(float(highest), view.survey.unit(measure, wave), digits)
            explanation = "Over the range shown" + ", on the highest phase" * (len(places) > 1)
            figures.append(KeyFigure(title_of(measure, wave), text, explanation))
    return figures


def _verdict(view: View) -> Component:
    said = caveats(view.assessment) if view.assessment else []
    return stack(
        answer(headline(view.study, view.assessment), _key_figures(view)),
        *(notice(warning) for warning in notes.warnings(view.study)),
        hint(" ".join(said)) if said else None,
    )


def _range(view: View) -> Component:
    start, end = (view.timeline.label(time_s) for time_s in view.survey.span_s)
    if view.choices["range"]:
        exported: dict[str, Any] = {"data-selected-period": f"{start} to {end}"}
        return html.Strong(f"Selected: {start} to {end}", **exported)
    return hint(f"{start} to {end}. Drag across the heat map or the trend to select a range.")


def _by_phase(view: View) -> Component | None:
    table = tables.phase_table(view.overall)
    is_coarse = view.study.overview is not view.survey
    coarse = ["The spectra and tables of so long a range come from its 10 min values."] * is_coarse
    said = hint(" ".join(notes.method(view.study) + coarse))
    return card("By phase", plain_table(table), said) if len(table) else None


def _powers(view: View) -> Component | None:
    table = tables.power_table(view.survey, view.overall)
    if table.empty:
        return None
    if view.study.facts is None:
        return card(
            "Powers",
            plain_table(table),
            hint("As logged. D is what S leaves beside P and Q, by phase if it can."),
        )
    rule = hint(
        "Q is the fundamental's, and D is what S leaves beside P and Q. Their totals are sums over "
        "the phases. The totals from S1 to SH use the effective voltage and current."
    )
    terms = html.Details(
        [html.Summary("IEEE 1459 terms"), plain_table(table[6:].dropna(axis=1, how="all"))]
    )
    return card("Powers", plain_table(table[:6]), terms, rule)


def _comparison(view: View) -> Component | None:
    return plain_table(tables.comparison_table(view.compared)) if view.has_history else None


def _events(view: View) -> Component:
    study, title = view.study, "Dips, swells and interruptions"
    if study.events is None:
        needs = (
            "a continuous record of mains voltage"
            if study.facts
            else "each interval's lowest voltage"
        )
        return card(title, hint(f"Not assessed: this needs {needs}."))
    reference = "nominal" if study.supply.nominal_v else "the record's usual voltage"
    if not study.events:
        return card(title, hint(f"None: the voltage stays within 10 % of {reference}."))
    table = tables.event_table(study, view.timeline)
    listed = f" The first {_MOST_LISTED_EVENTS:,} are listed." * (len(table) > _MOST_LISTED_EVENTS)
    hidden, opened = {"hide": True}, "its waveform" if study.facts else "its trend"
    return card(
        f"{title}: {len(table):,}",
        hint(f"In % of {reference}. Click one to open {opened}.{listed}"),
        data_table(
            EVENTS_TABLE,
            table[:_MOST_LISTED_EVENTS],
            column_options={"start_s": hidden, "end_s": hidden},
            getRowId="params.data.start_s + ' ' + params.data.end_s + ' ' + params.data.Event",
        ),
    )


def _clauses(view: View) -> Component | None:
    if view.assessment is None:
        return None
    counts = Counter(finding.status for finding in view.assessment.findings)
    tally = ", ".join(f"{counts[one]} {one}" for one in ("failed", "passed", "not assessed"))
    wide = {"flex": 2, "tooltipValueGetter": {"function": "params.value"}}
    return folded(
        f"Assessed against {view.assessment.limits.name}: {tally}",
        data_table(
            "harmonics-clauses-table",
            tables.clause_table(view.assessment, view.timeline),
            formats={"% of limit": ".0f"},
            column_options=dict.fromkeys(("Clause", "By phase", "Statistic", "Remark"), wide)
            | {"Result": {"minWidth": 185, "cellStyle": {"styleConditions": _RESULT_STYLES}}}
            | {"Worst from": {"flex": 1.4}},
        ),
        hint(
            "Each phase is judged in its own worst span. The figures of a clause that is not "
            "assessed are those of the whole range, as a guide. This is no certificate."
        ),
        is_open=bool(counts["failed"] or counts["passed"]),
    )


VERDICT = Panel("harmonics-verdict", _verdict)
RANGE_TEXT = Panel("harmonics-range-text", _range)
BY_PHASE = Panel("harmonics-by-phase", _by_phase)
POWERS = Panel("harmonics-powers", _powers)
COMPARED = Panel("harmonics-compared", _comparison, ("first", "second"))
EVENTS = Panel("harmonics-events", _events)
CLAUSES = Panel("harmonics-clauses", _clauses)
PANELS = (VERDICT, BY_PHASE, POWERS, EVENTS, CLAUSES)
PANELS_OVER_TIME = (RANGE_TEXT, COMPARED)
