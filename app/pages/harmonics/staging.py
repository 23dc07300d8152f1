"""Comparing stages or time ranges, and adjusting where the stages lie."""

import dash_mantine_components as dmc
from dash import Input, State, callback, ctx, html
from dash.development.base_component import Component

from app.datasets import current_store
from app.page import DATASET_ID, redraw_page
from app.pages.harmonics import charts, panels
from app.pages.harmonics.site import number_or_none
from app.pages.harmonics.view import RANGE, SELECTED, WHOLE, View
from components.widgets import card, side_by_side, stack
from grid.errors import GridLensError
from grid.quality.settings import MarkedRange, QualitySettings, StageRules
from grid.quality.stages import IDLE, MELTING, REFINING
from grid.quality.survey.clock import Clock

_IDLE, _MELTING, _NAME = "harmonics-idle", "harmonics-melting", "harmonics-stage-name"
_APPLY, _MARK, _RESET = "harmonics-stages-apply", "harmonics-stages-mark", "harmonics-stages-reset"


def section(view: View) -> Component | None:
    if not view.has_history:
        return None
    choice = dmc.Group(charts.comparison_controls(view), gap="xs")
    table = card("Stages side by side", choice, panels.COMPARED.place(view), _adjustment(view))
    return side_by_side(table, charts.COMPARISON.card(view))


def _adjustment(view: View) -> Component:
    rules, found_pct = view.whole.settings.stages, view.stages.melting_above_pct
    small = {"size": "xs", "hideControls": True}
    thresholds = [
        dmc.NumberInput(
            id=_IDLE, label="Idle below (% of full load)", value=rules.idle_below_pct, **small
        ),
        dmc.NumberInput(
            id=_MELTING,
            label="Melting above (% even and interharmonic current)",
            value=rules.melting_above_pct,
            placeholder=f"found: {found_pct:.1f}" if found_pct else "no melting found",
            **small,
        ),
        dmc.Button("Apply", id=_APPLY, size="xs"),
    ]
    marking = [
        dmc.Autocomplete(
            id=_NAME, label="Name the selected range", data=[IDLE, MELTING, REFINING], size="xs"
        ),
        dmc.Button("Mark", id=_MARK, size="xs"),
        dmc.Button("Back to the stages found", id=_RESET, size="xs", variant="default"),
    ]
    rows = (dmc.Group(row, align="end", gap="xs") for row in (thresholds, marking))
    return html.Details(
        [html.Summary("Adjust the stages, or name a range to compare"), stack(*rows)]
    )


@callback(
    Input(_APPLY, "n_clicks"),
    Input(_RESET, "n_clicks"),
    State(_IDLE, "value"),
    State(_MELTING, "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def set_thresholds(
    _apply: int, _reset: int, idle: float | str, melting: float | str, dataset_id: str
) -> None:
    if not ctx.triggered[0]["value"]:
        return
    idle_pct, melting_pct = number_or_none(idle) or 0, number_or_none(melting)
    rules = {"idle_below_pct": idle_pct, "melting_above_pct": melting_pct}
    if ctx.triggered_id == _RESET:
        rules = StageRules().model_dump()
    elif not 0 <= idle_pct < 100 or (melting_pct is not None and melting_pct <= 0):
        raise GridLensError("Give an idle level from 0 to 100 %, and a melting level above zero.")
    store = current_store()
    QualitySettings.change(store, store.get(dataset_id), stages=rules)
    redraw_page()


@callback(
    Input(_MARK, "n_clicks"),
    State(_NAME, "value"),
    State(RANGE, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def mark(
    clicks: int | None, name: str | None, range_s: list[float] | None, dataset_id: str
) -> None:
    if not clicks:
        return
    stage = (name or "").strip()[:40]
    if not range_s or stage in ("", SELECTED, WHOLE):
        raise GridLensError("Drag across the trend to select a range, then give it a name.")
    store = current_store()
    dataset = store.get(dataset_id)
    start_s, end_s = (Clock.of(dataset).origin_s + time_s for time_s in range_s)
    marked = QualitySettings.read(store, dataset).stages.marked
    added = MarkedRange(stage=stage, start_s=start_s, end_s=end_s)
    QualitySettings.change(store, dataset, stages={"marked": (*marked, added)})
    redraw_page()
