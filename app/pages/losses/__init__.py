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
from app.pages.losses.context import DAYS
from components.widgets import needs_upload, notice, stack
from forecasting.losses.outlook import loss_outlook
from forecasting.losses.period import coming_period
from grid.errors import GridLensError
from grid.network.study import Study, power_columns, suits_losses

_METHOD = (
    "Losses are those of lines and transformers, from a balanced power flow at every step. A step "
    "without a measurement or a solution is left out of totals, and nothing is filled in.",
    "The nodal method forecasts each load and solves the network. The direct method forecasts the "
    "loss series itself. Bands and probabilities come from scenarios, each of which adds one past "
    "forecast's whole error to the new forecast.",
)


def layout(visit: Visit) -> Component:
    study = Study.open(visit.store, visit.dataset)
    try:
        results = _results(study, visit)
    except GridLensError as error:
        # The settings stay within reach, since the remedy lies there.
        results = [notice(explain(error), is_problem=True)]
    is_meter_alone = len(power_columns(study.dataset)) == 1 and not study.has_loads
    return stack(
        dcc.Store(DAYS, data=_days(visit)),
        *results,
        *([] if is_meter_alone else [network.section(study), placement.section(study)]),
        settings.metering_section(study),
        settings.prices_section(study),
    )


def report(visit: Visit) -> Component | None:
    """Borrowed profiles are left out until the operator has made something of them."""
    study = Study.open(visit.store, visit.dataset)
    is_forecast = coming_period(study, _days(visit)).is_forecast
    if study.caveat and not (is_forecast or what_if.changes_in(study, visit.query)):
        return None
    return stack(*_results(study, visit))


def _days(visit: Visit) -> int:
    return 7 if visit.query.get("days") == "7" else 1


def _results(study: Study, visit: Visit) -> list[Component | None]:
    days = _days(visit)
    outlook = loss_outlook(study, coming_period(study, days))
    on_network = []
    if outlook.flow is not None and outlook.total.coverage > 0:
        changes = what_if.changes_in(study, visit.query)
        on_network = [
            *where.sections(study, outlook, outlook.flow),
            what_if.section(study, outlook.period.loads, changes),
        ]
    return [
        *summary.sections(study, outlook, days),
        *on_network,
        accuracy.section(study, days),
        purchase.issued_section(study),
    ]


PAGE = Page(
    path="/losses",
    title="Losses",
    menu_order=60,
    layout=layout,
    suits=suits_losses,
    empty=lambda: needs_upload("the active power of loads over time"),
    report=report,
    method=_METHOD,
    settings=lambda visit: settings.reported(Study.open(visit.store, visit.dataset)),
)
