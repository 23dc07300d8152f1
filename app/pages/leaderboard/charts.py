"""The charts of one model and one target, and the controls that choose them."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
import plotly.graph_objects as go
from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from app.address import keep_in_address
from app.page import DATASET_ID
from app.pages.leaderboard import outlook
from app.pages.leaderboard.board import start_forecast
from app.pages.leaderboard.view import CHOICES, CHOICES_STORE, View
from components.chart import Chart, csv_download, period_text
from components.figures import forecasts as figures
from components.thinning import is_zoom, zoomed_range
from components.time_axis import TimeAxis
from components.widgets import side_by_side, stack
from forecasting.breakdown import errors_by
from forecasting.models.catalogue import NAIVE_MODELS
from forecasting.task import DAY_S, duration_text

_MODEL, _TARGET, _SPAN = "leaderboard-model", "leaderboard-target", "leaderboard-span"
_CHARTS, _PIN = "leaderboard-charts", "leaderboard-pin"
_BACKTEST = Chart("leaderboard-backtest", is_thinned=True)
_SCATTER = Chart("leaderboard-scatter", is_thinned=True)
_FIRST_SHOWN_STEPS = 700


def section(view: View) -> Component:
    models = [{"value": e.model, "label": e.label} for e in view.run.ranked if e.status == "done"]
    choice = {"allowDeselect": False, "w": 260}
    spans = [{"value": span, "label": span.capitalize()} for span in ("validation", "test")]
    controls = [
        dmc.Select(
            id=_TARGET,
            label="Target",
            data=list(view.task.targets),
            value=view.target,
            searchable=True,
            **choice,
        ),
        dmc.Select(id=_MODEL, label="Backtest of", data=models, value=view.entry.model, **choice),
        dmc.SegmentedControl(id=_SPAN, data=spans, value=view.span),
        dmc.Button(
            "Pin this model as champion",
            id=_PIN,
            variant="default",
            ml="auto",
            className="operators-only",
        ),
    ]
    return stack(
        dmc.Group(controls, align="end", className="screen-only"),
        html.Div(_charts(view), id=_CHARTS, className="stack"),
    )


def _charts(view: View) -> list[Component | None]:
    dataset, name = view.runs.dataset, f"{view.entry.label}, {view.span} span"
    naive = next(e for e in view.run.ranked if e.model in NAIVE_MODELS)
    compared = {view.entry.label: view.rows, naive.label: view.rows_of(naive.model)}
    by_lead = {label: errors_by(rows, rows["lead"]) for label, rows in compared.items()}
    is_daily = view.task.step_s >= DAY_S
    by_clock = {
        label: errors_by(rows, rows.index.dayofweek + 1 if is_daily else rows.index.hour)
        for label, rows in compared.items()
    }
    clock_title = "Weekday (1 is Monday)" if is_daily else "Local hour (h)"
    lead_title = f"Lead (steps of {duration_text(view.task.step_s)})"
    learning = [e for e in view.run.ranked if e.curve and e.model in view.entry.members]
    learning = learning or [entry for entry in view.run.ranked if entry.curve]

    period = period_text((view.rows.index.min(), view.rows.index.max()))

    def chart(key: str, title: str, figure: go.Figure) -> Component:
        return Chart(f"leaderboard-{key}").card(
            title, figure, dataset, height_px=300, period=period
        )

    return [
        *outlook.sections(view),
        _BACKTEST.card(f"Forecast against measured: {name}", _backtest_figure(view), dataset),
        side_by_side(
            chart("lead", "Error by lead", figures.errors_figure(by_lead, lead_title, view.unit)),
            chart(
                "clock",
                f"Error by {'weekday' if is_daily else 'hour'}",
                figures.errors_figure(by_clock, clock_title, view.unit),
            ),
        ),
        side_by_side(
            _SCATTER.card(
                f"Scatter: {name}",
                figures.scatter_figure(view.rows, view.unit),
                dataset,
                height_px=300,
                period=period,
            ),
            chart("curves", "Learning curves (dotted: training)", figures.learning_figure(learning))
            if learning
            else None,
        ),
        chart("history", "Run history", figures.history_figure(view.history))
        if len(view.history) > 1
        else None,
    ]


def _backtest_figure(
    view: View, window: tuple[str, str] | None = None, *, is_whole: bool = False
) -> go.Figure:
    """It opens on the last stretch. Where forecasts overlap, the latest is drawn."""
    # A measured value tells a delivery day's own leads from the spare ones after it.
    rows = view.rows.sort_values("measured", key=pd.notna, kind="stable")
    rows = rows[~rows.index.duplicated(keep="last")].sort_index()
    axis = TimeAxis.of(rows.index)
    if window is not None:
        start, stop = rows.index.searchsorted([axis.instant(end) for end in window])
        rows = rows.iloc[max(start - 1, 0) : stop + 1]
    elif not is_whole:
        rows = rows.iloc[-_FIRST_SHOWN_STEPS:]
    return figures.forecast_figure(rows, view.y_title, axis).update_xaxes(range=window)


@callback(
    Output(_CHARTS, "children"),
    Output(CHOICES_STORE, "data"),
    Input(_MODEL, "value"),
    Input(_TARGET, "value"),
    Input(_SPAN, "value"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def choose(model: str, target: str, span: str, shown: dict[str, str], dataset_id: str) -> object:
    chosen = shown | {"model": model, "target": target, "span": span}
    if chosen == shown:
        return no_update
    keep_in_address(**chosen)
    return _charts(View.open(dataset_id, chosen)), chosen


@callback(
    Output(_BACKTEST.graph, "figure"),
    Input(_BACKTEST.graph, "relayoutData"),
    CHOICES,
    DATASET_ID,
    prevent_initial_call=True,
)
def follow_zoom(
    relayout: dict[str, Any] | None, choices: dict[str, str], dataset_id: str
) -> object:
    if not is_zoom(relayout):
        return no_update
    return _backtest_figure(View.open(dataset_id, choices), zoomed_range(relayout), is_whole=True)


@callback(Input(_PIN, "n_clicks"), CHOICES, DATASET_ID, prevent_initial_call=True)
def pin_model(clicks: int | None, choices: dict[str, str], dataset_id: str) -> None:
    if clicks:
        view = View.open(dataset_id, choices)
        start_forecast(view, f"Pinning {view.entry.label} for", pin=(view.run.id, view.entry.model))


def _save_rows(
    _clicks: int, caption: dict[str, str], choices: dict[str, str], dataset_id: str
) -> dict[str, Any]:
    view = View.open(dataset_id, choices)
    rows: pd.DataFrame = view.rows.reset_index().assign(target=view.target, model=view.entry.label)
    return csv_download(rows, caption)


for _chart in (_BACKTEST, _SCATTER):
    callback(
        Output(_chart.download, "data"),
        Input(_chart.csv_button, "n_clicks"),
        State(_chart.caption, "data"),
        CHOICES,
        DATASET_ID,
        prevent_initial_call=True,
    )(_save_rows)
