"""The page's answer: the losses of the period, what to know about them, and their curve."""

import dash_mantine_components as dmc
import numpy as np
from dash import Input, callback
from dash.development.base_component import Component

from app.address import go_to
from app.pages.losses import accuracy, purchase
from app.pages.losses.context import clock_time, period_text
from components.chart import Chart
from components.figures.losses.curves import outlook_figure
from components.widgets import KeyFigure, answer, notice, significant
from forecasting.losses.outlook import Outlook
from grid.network.study import Study

CURVE = Chart("losses-curve")


def sections(study: Study, outlook: Outlook, days: int) -> list[Component | None]:
    title = "Forecast losses" if outlook.period.is_forecast else "Losses"
    controls = [_span_choice(days), *purchase.controls(outlook)]
    return [
        answer(sentence(study, outlook), _figures(study, outlook)),
        _training_notice(outlook, days),
        notice(outlook.total.explanation, is_problem=True) if outlook.total.explanation else None,
        notice(remarks) if (remarks := " ".join(_remarks(study, outlook))) else None,
        CURVE.card(
            title,
            outlook_figure(outlook),
            study.dataset,
            caveat=study.caveat,
            controls=controls,
            period=period_text(outlook.times),
        ),
    ]


def sentence(study: Study, outlook: Outlook) -> str:
    period, loss_mwh = outlook.period, outlook.total.loss_mwh
    subject = study.network_title if study.has_loads else "The network"
    if np.isnan(loss_mwh):
        return f"{subject} has no result {period.title}."
    verb = "is forecast to lose" if period.is_forecast else "lost"
    said = f"{subject} {verb} {significant(loss_mwh)} MWh {period.title}"
    if outlook.total.failed_steps:
        said += ", counting only the steps with a result"
    low_mwh, high_mwh = outlook.curves[outlook.method].energy_band_mwh(outlook.hours)
    if np.isfinite(low_mwh):
        said += f" (80 % band: {significant(low_mwh)} to {significant(high_mwh)} MWh)"
    return f"{said}."


def _figures(study: Study, outlook: Outlook) -> list[KeyFigure]:
    curve, price = outlook.curves[outlook.method], study.settings.energy_price_eur_per_mwh
    figures = []
    if outlook.total.coverage > 0:
        peak = int(np.nanargmax(curve.loss_mw))
        figures += [
            KeyFigure("Losses", f"{significant(outlook.total.loss_mwh)} MWh"),
            KeyFigure(f"Cost at {price:g} EUR/MWh", f"{price * outlook.total.loss_mwh:,.0f} EUR"),
            KeyFigure(
                f"Peak, {clock_time(outlook.times[peak])}", f"{significant(curve.loss_mw[peak])} MW"
            ),
        ]
    if outlook.flow is not None:
        if outlook.total.coverage > 0:
            loading_pct = np.nanmax(outlook.flow.states.loading_pct)
            figures.append(KeyFigure("Highest loading", f"{loading_pct:.0f} %"))
        if outlook.violations:
            count = len({found.name for found in outlook.violations})
            figures.append(
                KeyFigure(
                    "Elements at risk", str(count), "Listed under Overloads and voltage violations"
                )
            )
        checked = "The batch solver is checked against pandapower on every run"
        figures.append(KeyFigure("Solver", outlook.flow.losses.solver, checked))
    return [*figures, KeyFigure("Model", curve.model)] if curve.model else figures


def _training_notice(outlook: Outlook, days: int) -> Component | None:
    period, span = outlook.period, "day" if days == 1 else "week"
    button = accuracy.train_button("top")
    if not period.is_forecast:
        message = f"There is no {span}-ahead forecast yet, so this is the last measured {span}."
    elif period.is_stale:
        message = "Measurements have changed since this forecast was made."
        button = dmc.Button(
            "Update the forecast", id="losses-update", size="xs", className="operators-only"
        )
    elif not period.is_whole_days:
        message = "This forecast does not cover a whole delivery day."
    else:
        return None
    return notice([dmc.Group([message, button], justify="space-between")])


def _remarks(study: Study, outlook: Outlook) -> list[str]:
    remarks = study.remarks()
    if outlook.flow is not None and outlook.flow.losses.solver == "pandapower":
        remarks.append(outlook.flow.losses.fallback_reason)
        if outlook.period.is_forecast:
            remarks.append("With pandapower, bands are solved only when a schedule is issued.")
    if outlook.calibration is not None:
        remarks.append(
            f"Calibrated to the metered losses: {outlook.calibration.factor:.3f} × computed "
            f"{outlook.calibration.offset_mw:+.3g} MW. The figures by element are as computed."
        )
    if study.caveat:
        remarks.append(
            "For real figures, match your columns to your own network at the foot of the page."
        )
    return remarks


def _span_choice(days: int) -> Component:
    return dmc.SegmentedControl(
        id="losses-span",
        value=str(days),
        data=[{"value": "1", "label": "Day"}, {"value": "7", "label": "Week"}],
        size="xs",
        **{"aria-label": "Period"},
    )


@callback(Input("losses-span", "value"), prevent_initial_call=True)
def choose_span(days: str) -> None:
    go_to(days=days)
