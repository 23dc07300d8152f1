"""The charts that follow the selected range."""

from collections.abc import Callable
from dataclasses import dataclass

import dash_mantine_components as dmc
import numpy as np
import plotly.graph_objects as go
from dash.development.base_component import Component

from app.pages.harmonics.view import SELECTED, WHOLE, View
from components.chart import Chart
from components.figures.harmonics import spectrum, trends
from components.figures.harmonics.axes import name_of
from components.figures.harmonics.waveform import phasor_figure
from grid.quality.limits.tables import IEEE_519
from grid.quality.patterns import load_of
from grid.quality.survey.measures import TOTAL, WAVE_NAMES
from grid.quality.survey.series import known_orders
from grid.quality.survey.spectra import highest_of_phases, spectrum_by_part, spectrum_by_phase
from grid.quality.survey.survey import DAY_S, SHORT_S, VERY_SHORT_S

FORECAST, FORECAST_PHASE = "harmonics-forecast", "harmonics-forecast-phase"
_BANDS = {"orders": "Subgroups", "groups": "Groups", "interharmonics": "Interharmonics"}


@dataclass(frozen=True)
class LiveChart:
    chart: Chart
    title: str
    figure: Callable[[View], go.Figure]
    # The choices, beside the range, that it is drawn again for.
    follows: tuple[str, ...]
    is_shown: Callable[[View], bool]
    controls: Callable[[View], list[Component]] = lambda _: []
    height_px: int = 340

    def card(self, view: View) -> Component | None:
        if not self.is_shown(view):
            return None
        figure, controls = self.figure(view), self.controls(view)
        return self.chart.card(
            self.title, figure, view.whole.dataset, controls=controls, height_px=self.height_px
        )


def _broken_orders(view: View, wave: str) -> set[int | None]:
    findings = view.assessment.findings if view.assessment else []
    failed = (finding.clause for finding in findings if finding.status == "failed")
    return {clause.order for clause in failed if clause.is_harmonic and clause.wave == wave}


def _spectrum(view: View) -> go.Figure:
    wave, bands, assessment = view.choices["wave"], view.choices["bands"], view.assessment
    is_of_demand = wave == "i" and assessment is not None and assessment.limits.name == IEEE_519
    has_amperes = bool(view.survey.places("fundamental", "i"))
    demand_a = view.study.settings.demand_current_a if is_of_demand and has_amperes else None
    statistic = view.choices["statistic"]
    survey = view.survey if statistic == "max" else view.study.overview
    by_phase = spectrum_by_phase(survey, bands, wave, statistic, demand_a)
    limits_pct = {}
    if assessment and bands == "orders" and (wave == "v" or demand_a):
        limits = {order: assessment.weekly_limit(bands, wave, order) for order in by_phase.index}
        limits_pct = {order: limit for order, limit in limits.items() if limit}
    return spectrum.spectrum_figure(
        by_phase,
        f"{WAVE_NAMES[wave]} (% of {'I_L' if demand_a else 'fundamental'})",
        view.choices["scale"],
        limits_pct=limits_pct,
        limit_name=assessment.limits.name if assessment else "",
        broken={order for order in _broken_orders(view, wave) if order},
    )


def _spectrum_controls(view: View) -> list[Component]:
    survey = view.whole.overview
    bands = {
        key: label for key, label in _BANDS.items() if known_orders(survey, key, view.waves[0])
    }
    switches = {
        "wave": {wave: WAVE_NAMES[wave] for wave in view.waves},
        "bands": bands,
        "statistic": {"mean": "Mean", "95": "95 %", "max": "Highest"} if view.has_history else {},
        "scale": {"linear": "Linear", "log": "Logarithmic", "stem": "Stem"},
    }
    return [view.switch(name, options) for name, options in switches.items() if len(options) > 1]


def _share_title(view: View) -> str:
    return f"{WAVE_NAMES[view.choices['wave']]} (% of fundamental)"


def _heat_map(view: View) -> go.Figure:
    survey = view.study.overview
    by_order = highest_of_phases(survey, view.choices["bands"], view.choices["wave"])
    return spectrum.heat_map_figure(view.timeline, survey.times_s, by_order, _share_title(view))


def _trend(view: View) -> go.Figure:
    survey, series, assessment = view.survey, view.series, view.assessment
    figure = trends.trend_figure(
        view.timeline, view.trend, view.series_by_phase, *view.series_labels
    )
    limit = assessment and assessment.weekly_limit(series.measure, series.wave, series.order)
    # A current's orders are drawn against its fundamental, and limited against I_L.
    if assessment and limit and (series.measure, series.wave) != ("orders", "i"):
        is_broken = series.order in _broken_orders(view, series.wave)
        trends.add_limit(figure, limit, assessment.limits.name, is_broken=is_broken)
    staged = view.whole.overview.only()
    rows = staged.rows_between(*survey.span_s)
    trends.shade_stages(figure, view.timeline, staged.take(rows), view.stages.names[rows])
    return figure


def forecast_phases(view: View) -> dict[str, object]:
    """The choice of what to forecast starts on the total, or else on the highest phase."""
    by_phase = view.series.values(view.whole.overview)
    highest = max(
        by_phase, key=lambda where: np.nansum(by_phase[where]) * (where != "N"), default=TOTAL
    )
    data = [{"value": where, "label": name_of(where)} for where in by_phase]
    return {"data": data, "value": TOTAL if TOTAL in by_phase else highest}


def _trend_controls(view: View) -> list[Component]:
    options = {series.code: series.title for series in view.series_list}
    phase = {"allowDeselect": False, "aria-label": "Phase to forecast", **forecast_phases(view)}
    survey = view.whole.survey
    intervals = {"0": "As recorded" if view.whole.facts is None else "Finest"} | {
        str(step_s): label
        for step_s, label in ((VERY_SHORT_S, "3 s"), (SHORT_S, "10 min"))
        if 1.5 * survey.step_s < step_s < np.ptp(survey.span_s)
    }
    return [
        view.select("series", "Quantity", options, 280),
        *([view.switch("interval", intervals)] if len(intervals) > 1 else []),
        dmc.Button("Forecast this", id=FORECAST, size="xs", variant="light"),
        dmc.Select(id=FORECAST_PHASE, size="xs", w=90, className="screen-only", **phase),
    ]


def _comparison(view: View) -> go.Figure:
    by_stage = spectrum_by_part(view.compared, view.choices["bands"], view.choices["wave"])
    return spectrum.comparison_figure(by_stage, _share_title(view))


def comparison_controls(view: View) -> list[Component]:
    options = {name: name for name in (*view.stages.present, SELECTED, WHOLE)}
    return [
        view.select("first", "Compare", options, 170),
        view.select("second", "With", options, 170),
    ]


def _has_spectra_over_time(view: View) -> bool:
    return view.has_history and bool(view.waves)


def _spans_hours(view: View) -> bool:
    survey = view.whole.survey
    return survey.clock.origin is not None and np.ptp(survey.times_s) > DAY_S / 2


SPECTRUM = LiveChart(
    Chart("harmonics-spectrum"),
    "Spectrum",
    _spectrum,
    ("wave", "bands", "statistic", "scale"),
    lambda view: bool(view.waves),
    _spectrum_controls,
)
HEAT_MAP = LiveChart(
    Chart("harmonics-heat-map"),
    "Orders over time, highest phase",
    _heat_map,
    ("wave", "bands"),
    _has_spectra_over_time,
)
TREND = LiveChart(
    Chart("harmonics-trend", is_thinned=True),
    "Trend",
    _trend,
    ("series", "interval"),
    lambda view: view.has_history,
    _trend_controls,
)
TIME_OF_DAY = LiveChart(
    Chart("harmonics-time-of-day"),
    "By time of day",
    lambda view: trends.time_of_day_figure(view.trend, view.series_by_phase, *view.series_labels),
    ("series", "interval"),
    lambda view: view.has_history and _spans_hours(view),
)
AGAINST_LOAD = LiveChart(
    Chart("harmonics-against-load", is_thinned=True),
    "Against load",
    lambda view: trends.against_load_figure(view.trend, view.series_by_phase, *view.series_labels),
    ("series", "interval"),
    lambda view: view.has_history and load_of(view.whole.survey) is not None,
)
COMPARISON = LiveChart(
    Chart("harmonics-comparison"),
    "Spectra side by side",
    _comparison,
    ("wave", "bands", "first", "second"),
    _has_spectra_over_time,
    height_px=480,
)
PHASORS = LiveChart(
    Chart("harmonics-phasors"),
    "Phasors",
    lambda view: phasor_figure(view.overall),
    (),
    lambda view: any(view.survey.places("phasor", wave) for wave in "vi"),
)
LIVE_CHARTS = (SPECTRUM, HEAT_MAP, TREND, TIME_OF_DAY, AGAINST_LOAD, COMPARISON, PHASORS)
