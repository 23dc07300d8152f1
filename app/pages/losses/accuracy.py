"""Training the loss forecast, and how each method did on raw and on cleaned data."""

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, callback, html
from dash.development.base_component import Component

from app.jobs.panel import start_job
from app.pages.losses.context import SHOWN, open_study, period_text
from components.chart import Chart
from components.figures.losses.curves import backtest_figure
from components.widgets import card, data_table, hint, notice
from forecasting.losses.backtest import Request, job_parameters
from forecasting.losses.prediction import METHOD_TITLES
from forecasting.losses.record import Backtest, basis_of, latest_backtest
from grid.network.study import Study

BACKTEST = Chart("losses-backtest")
_COMPUTED = (
    'No losses are metered, so the "actual" losses are themselves computed from the measured '
    "loads. The scores leave out any error in the network model."
)


def train_button(place: str, label: str = "Train the loss forecast") -> Component:
    return dmc.Button(
        label,
        id={"losses-train": place},
        size="xs",
        className=f"losses-train-{place} operators-only",
    )


def section(study: Study, days: int) -> Component:
    title = f"Accuracy a {'day' if days == 1 else 'week'} ahead"
    backtest = latest_backtest(study, days)
    if backtest is None:
        methods = "both methods" if study.has_loads else "the direct method"
        offer = f"Backtest {methods} beside seasonal naive, on raw and on cleaned data."
        return card(
            title, dmc.Group([html.Span(offer), train_button("accuracy", "Train and compare")])
        )
    zone, times = study.dataset.site.timezone, backtest.times
    actual = backtest.series(backtest.actual_mw, zone)
    scores = filter(None, (backtest.score(method, cleaned=True) for method in METHOD_TITLES))
    forecasts = {score.method: backtest.series(score.forecast_mw, zone) for score in scores}
    figure = backtest_figure(
        actual.rename("Metered" if backtest.is_metered else "Computed"), forecasts
    )
    gap = f"{backtest.gap_hours:g} h" if backtest.gap_hours else "no gap"
    span = (
        f"Tested from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}, with {gap} "
        "between the last measurement and the first step forecast. "
        "Error, cost and band are on cleaned data."
    )
    truth = "Scored against the metered losses." if backtest.is_metered else _COMPUTED
    failed = max(score.failed_steps for score in backtest.scores)
    left_out = (
        f" Up to {failed:,} forecast steps did not converge and are left out." if failed else ""
    )
    is_outdated = backtest.basis != basis_of(study)
    return card(
        title,
        notice("The network, placement or meter has changed since. Train again.")
        if is_outdated
        else None,
        _table(study, backtest),
        hint(f"{span} {truth}{left_out}"),
        BACKTEST.card(
            "Backtest",
            figure,
            study.dataset,
            caveat=study.caveat,
            period=period_text(actual.index),
            controls=train_button("accuracy", "Train again"),
        ),
    )


def _table(study: Study, backtest: Backtest) -> Component:
    price_eur_per_mwh = study.settings.error_price_eur_per_mwh
    cost = f"Cost at {price_eur_per_mwh:g} EUR/MWh (EUR a year)"
    rows = []
    for method, title in METHOD_TITLES.items():
        raw, cleaned = (backtest.score(method, cleaned=is_cleaned) for is_cleaned in (False, True))
        if cleaned is not None:
            error_mwh = cleaned.error_mwh_per_day
            rows.append(
                {
                    "Method": title,
                    "Model": cleaned.model,
                    "MAPE, raw data (%)": raw and raw.mape_pct,
                    "MAPE, cleaned (%)": cleaned.mape_pct,
                    "Error (MWh a day)": error_mwh,
                    cost: error_mwh and 365 * price_eur_per_mwh * error_mwh,
                    "Inside the 80 % band": cleaned.coverage_80,
                }
            )
    table = pd.DataFrame(rows)
    patterns = [".2f", ".2f", ",.3r", ",.0f", ".0%"]
    return data_table(
        "losses-scores",
        table,
        formats=dict(zip(table.columns[2:], patterns, strict=True)),
        caveat=study.caveat,
    )


@callback(Input({"losses-train": ALL}, "n_clicks"), *SHOWN, prevent_initial_call=True)
def train(clicks: list[int | None], dataset_id: str, days: int) -> None:
    if any(clicks):
        parameters = job_parameters(open_study(dataset_id), Request(days=days))
        start_job("losses", "Training the loss forecast", dataset_id, parameters)
