"""The Losses page: tomorrow's purchase, where the losses arise, and how to cut them."""

from dash import dcc
from dash.development.base_component import Component

from app.errors import explain
from app.page import Page, Visit
from app.pages.losses import (
    accuracy,
    network,
    placement,
    purchase,
    settings,
    summary,
    what_if,
    where,
)
from app.pages.losses.context import DAYS, PATH
from components.widgets import needs_upload, notice, stack
from forecasting.losses.outlook import loss_outlook
from forecasting.losses.period import coming_period
from grid.errors import GridLensError
from grid.network.study import Study, power_columns, suits_losses


def layout(visit: Visit) -> Component:
    days = 7 if visit.query.get("days") == "7" else 1
    study = Study.open(visit.store, visit.dataset)
    try:
        results = _results(study, days)
    except GridLensError as error:
        # The settings stay within reach, since the remedy lies there.
        results = [notice(explain(error), is_problem=True)]
    is_meter_alone = len(power_columns(study.dataset)) == 1 and not study.has_loads
    return stack(
        dcc.Store(DAYS, data=days),
        *results,
        *([] if is_meter_alone else [network.section(study), placement.section(study)]),
        settings.metering_section(study),
        settings.prices_section(study),
    )


def _results(study: Study, days: int) -> list[Component | None]:
    outlook = loss_outlook(study, coming_period(study, days))
    on_network = []
    if outlook.flow is not None and outlook.total.coverage > 0:
        on_network = [*where.sections(study, outlook, outlook.flow), what_if.section(study)]
    return [
        *summary.sections(study, outlook, days),
        *on_network,
        accuracy.section(study, days),
        purchase.issued_section(study),
    ]


PAGE = Page(
    path=PATH,
    title="Losses",
    menu_order=60,
    layout=layout,
    suits=suits_losses,
    empty=lambda: needs_upload("the active power of loads over time"),
)
