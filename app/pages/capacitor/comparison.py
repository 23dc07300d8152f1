"""The tab that sets on against off."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.page import DATASET_ID
from app.pages.capacitor.studies import stored_study
from components.chart import Chart, csv_download
from components.figures.capacitor import comparison as figures
from components.thinning import zoomed_range
from components.time_axis import TimeAxis
from components.widgets import card, data_table, folded, side_by_side, stack
from grid.measurements.dataset import Dataset
from grid.quality.capacitor import wording
from grid.quality.capacitor.log import LABELS, signal_columns
from grid.quality.capacitor.study import BankStudy

_TREND = Chart("capacitor-trend", is_thinned=True)
_DETAILS = {
    Chart("capacitor-by-load"): ("At each load", figures.by_load_figure),
    Chart("capacitor-by-hour"): ("At each time of day", figures.by_hour_figure),
    Chart("capacitor-distribution"): ("Distribution", figures.distribution_figure),
}


def layout(dataset: Dataset, study: BankStudy) -> Component:
    key = "q" if "q" in study.log.signals else "p"
    choice = dmc.Select(
        id="capacitor-quantity",
        value=key,
        data=[
            {"value": name, "label": figures.titled(signal.label, signal.unit)}
            for name, signal in study.log.signals.items()
        ],
        allowDeselect=False,
        size="xs",
        w=240,
        **{"aria-label": "Quantity"},
    )
    details = [
        chart.card(title, draw(study, key), dataset, height_px=280)
        for chart, (title, draw) in _DETAILS.items()
    ]
    return stack(
        _TREND.card(
            "Trend", figures.trend_figure(study, key), dataset, controls=choice, height_px=280
        ),
        html.Div(details, className="capacitor-three"),
        *_effects(dataset, study),
    )


def _effects(dataset: Dataset, study: BankStudy) -> list[Component]:
    if not study.effects:
        return []
    basis = "at equal load" if study.is_fair else "raw"
    spectra = [
        Chart(f"capacitor-spectrum-{prefix}").card(
            f"{name} spectrum, {basis}",
            figures.spectrum_figure(effects, is_fair=study.is_fair),
            dataset,
            height_px=280,
        )
        for prefix, name in (("v", "Voltage"), ("i", "Current"))
        if (effects := figures.order_effects(study, prefix))
    ]
    totals = [effect for effect in study.effects.values() if effect.order is None]
    orders = [effect for effect in study.effects.values() if effect.order is not None]
    method = (
        "The raw difference includes whatever production did. The effect compares rows of equal "
        "active power and time of day; that on active power comes from the steps at switching. "
        "Current THD can rise merely because the fundamental falls, so read the amperes."
    )
    used = signal_columns(dataset)
    names = ", ".join(column.name for key in LABELS for column in used.get(key, []))
    method += f" Read from: {names}."
    wide = {"Quantity": {"flex": 2.0}, "95 % interval": {"flex": 1.5}}
    table = card(
        "On minus off",
        html.P(" ".join([*wording.notes(study), method]), className="hint"),
        data_table("capacitor-effects", figures.effects_table(totals), column_options=wide),
        dmc.Group(dmc.Button("CSV", id="capacitor-effects-csv", size="xs", variant="default")),
        dcc.Download("capacitor-effects-download"),
    )
    if not orders:
        return [table]
    each = data_table("capacitor-orders", figures.effects_table(orders), column_options=wide)
    return [table, side_by_side(*spectra), folded("Each harmonic order", each)]


def zoomed_span(
    study: BankStudy, relayout: dict[str, Any] | None
) -> tuple[pd.Timestamp, pd.Timestamp] | None:
    ends = zoomed_range(relayout)
    axis = TimeAxis.of(study.log.times)
    return None if ends is None else (axis.instant(ends[0]), axis.instant(ends[1]))


def require_zoom(relayout: dict[str, Any] | None) -> None:
    """Plotly also reports every change of size, which needs no new figure."""
    if not any(name.startswith("xaxis.") for name in relayout or {}):
        raise PreventUpdate


@callback(
    Output(_TREND.graph, "figure"),
    *(Output(chart.graph, "figure") for chart in _DETAILS),
    Input("capacitor-quantity", "value"),
    State(_TREND.graph, "relayoutData"),
    DATASET_ID,
    prevent_initial_call=True,
)
def show_quantity(key: str, relayout: dict[str, Any] | None, dataset_id: str) -> list[Any]:
    study = stored_study(dataset_id)[1]
    trend = figures.trend_figure(study, key, zoomed_span(study, relayout))
    return [trend, *(draw(study, key) for _, draw in _DETAILS.values())]


@callback(
    Output(_TREND.graph, "figure", allow_duplicate=True),
    Input(_TREND.graph, "relayoutData"),
    State("capacitor-quantity", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def zoom(relayout: dict[str, Any] | None, key: str, dataset_id: str) -> Any:
    require_zoom(relayout)
    study = stored_study(dataset_id)[1]
    return figures.trend_figure(study, key, zoomed_span(study, relayout))


@callback(
    Output(_TREND.download, "data"),
    Input(_TREND.csv_button, "n_clicks"),
    State("capacitor-quantity", "value"),
    State(_TREND.caption, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_trend(_clicks: int, key: str, caption: dict[str, str], dataset_id: str) -> Any:
    return csv_download(figures.trend_table(stored_study(dataset_id)[1], key), caption)


@callback(
    Output("capacitor-effects-download", "data"),
    Input("capacitor-effects-csv", "n_clicks"),
    State(_TREND.caption, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_effects(_clicks: int, caption: dict[str, str], dataset_id: str) -> Any:
    table = figures.effects_numbers(list(stored_study(dataset_id)[1].effects.values()))
    return csv_download(
        table, caption | {"file": f"{caption['file'].removesuffix('trend')}effects"}
    )
