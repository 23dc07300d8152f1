"""The tab that sets on against off."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from app.address import SEARCH, keep_time_range, query_of
from app.page import DATASET_ID
from app.pages.capacitor.studies import stored_study
from app.time_range import TimeRange, parse_time_range, zoomed_time_range
from components.chart import Chart, csv_download
from components.figures.capacitor import comparison as figures
from components.thinning import is_zoom
from components.widgets import card, data_table, folded, hint, side_by_side, stack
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


def layout(dataset: Dataset, study: BankStudy, time_range: TimeRange | None) -> Component:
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
            "Trend",
            figures.trend_figure(study, key, time_range),
            dataset,
            controls=choice,
            height_px=280,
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
        hint(" ".join([*wording.notes(study), method])),
        data_table(
            "capacitor-effects",
            figures.effects_table(totals),
            column_options=wide,
            saved=figures.effects_numbers(totals + orders),
        ),
    )
    energies = [effect for key, effect in study.effects.items() if key.startswith("energy_")]
    energy = Chart("capacitor-energy").card(
        "Energies", figures.energy_figure(energies, is_fair=study.is_fair), dataset, height_px=280
    )
    if not orders:
        return [table, energy]
    each = data_table("capacitor-orders", figures.effects_table(orders), column_options=wide)
    return [table, energy, side_by_side(*spectra), folded("Each harmonic order", each)]


@callback(
    Output(_TREND.graph, "figure"),
    *(Output(chart.graph, "figure") for chart in _DETAILS),
    Input("capacitor-quantity", "value"),
    SEARCH,
    DATASET_ID,
    prevent_initial_call=True,
)
def show_quantity(key: str, search: str, dataset_id: str) -> list[Any]:
    dataset, study = stored_study(dataset_id)
    trend = figures.trend_figure(study, key, parse_time_range(dataset, query_of(search)))
    return [trend, *(draw(study, key) for _, draw in _DETAILS.values())]


@callback(
    Output(_TREND.graph, "figure", allow_duplicate=True),
    Input(_TREND.graph, "relayoutData"),
    State("capacitor-quantity", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def zoom(relayout: dict[str, Any] | None, key: str, dataset_id: str) -> Any:
    if not is_zoom(relayout):
        return no_update
    dataset, study = stored_study(dataset_id)
    keep_time_range(time_range := zoomed_time_range(dataset, relayout))
    return figures.trend_figure(study, key, time_range)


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
