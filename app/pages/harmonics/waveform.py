"""The waveform, drawn again from the stored samples at every zoom."""

from dataclasses import dataclass
from typing import Any, Self

import dash_mantine_components as dmc
import numpy as np
import plotly.graph_objects as go
from dash import Input, Output, State, callback, dcc, no_update, set_props
from dash.development.base_component import Component

from app.datasets import current_store
from app.page import DATASET_ID
from app.pages.harmonics.view import RANGE, View
from components.chart import Chart, check_savable, csv_download
from components.figures.harmonics.axes import Timeline
from components.figures.harmonics.waveform import waveform_figure, waveform_table
from components.thinning import zoomed_range
from grid.quality.waveform.envelope import Envelope
from grid.quality.waveform.recording import Recording
from grid.quality.waveform.stored import StoredAnalysis

CHART = Chart("harmonics-waveform", is_thinned=True)
_SHOWN, _WHOLE, _SELECT = "harmonics-waveform-range", "harmonics-zoom-out", "harmonics-zoom-select"
_LONGEST_SHOWN_WHOLE_S = 10.0

Range = tuple[float, float]


@dataclass(frozen=True)
class Scope:
    recording: Recording
    envelope: Envelope

    @classmethod
    def open(cls, dataset_id: str) -> Self:
        store = current_store()
        analysis = StoredAnalysis.of(store, store.get(dataset_id))
        analysis.make()
        return cls(analysis.recording(), analysis.envelope())

    @property
    def timeline(self) -> Timeline:
        return Timeline.elapsed(self.recording.clock, self.envelope.span_s[0])

    def figure(self, range_s: Range) -> go.Figure:
        outline = self.envelope.outline(self.recording, *range_s)
        return waveform_figure(self.timeline, outline, self.recording.channels, range_s)

    def show(self, range_s: Range | None) -> None:
        """From any callback."""
        range_s = range_s or self.envelope.span_s
        set_props(CHART.graph, {"figure": self.figure(range_s)})
        set_props(_SHOWN, {"data": range_s})


def _most_distorted(view: View) -> Range | None:
    """A long record drawn whole is a solid band, so it opens on its most distorted window."""
    survey = view.survey
    thd_pct = list((survey.phases("thd", "v") or survey.phases("thd", "i")).values())
    if not thd_pct or np.ptp(survey.span_s) < _LONGEST_SHOWN_WHOLE_S:
        return None
    start_s = float(survey.times_s[np.nan_to_num(np.fmax.reduce(thd_pct)).argmax()])
    return start_s, start_s + min(survey.step_s, 0.2)


def card(analysis: StoredAnalysis, view: View | None) -> Component:
    scope = Scope(analysis.recording(), analysis.envelope())
    range_s = (view and _most_distorted(view)) or scope.envelope.span_s
    look = {"size": "xs", "variant": "default"}
    controls = [dcc.Store(_SHOWN, data=range_s), dmc.Button("Whole record", id=_WHOLE, **look)]
    if view and view.has_history:
        controls.append(dmc.Button("Select this range", id=_SELECT, **look))
    figure = scope.figure(range_s)
    return CHART.card("Waveform", figure, analysis.dataset, controls=controls, height_px=420)


@callback(Input(CHART.graph, "relayoutData"), DATASET_ID, prevent_initial_call=True)
def zoom(relayout: dict[str, Any] | None, dataset_id: str) -> None:
    if zoomed := zoomed_range(relayout):
        scope = Scope.open(dataset_id)
        scope.show((scope.timeline.seconds(zoomed[0]), scope.timeline.seconds(zoomed[1])))
    elif (relayout or {}).get("xaxis.autorange"):
        Scope.open(dataset_id).show(None)


@callback(Input(_WHOLE, "n_clicks"), DATASET_ID, prevent_initial_call=True)
def zoom_out(clicks: int | None, dataset_id: str) -> None:
    if clicks:
        Scope.open(dataset_id).show(None)


@callback(Input(_SELECT, "n_clicks"), State(_SHOWN, "data"), prevent_initial_call=True)
def select_shown(clicks: int | None, range_s: Range) -> None:
    if clicks:
        set_props(RANGE, {"data": range_s})


@callback(
    Output(CHART.download, "data"),
    Input(CHART.csv_button, "n_clicks"),
    State(_SHOWN, "data"),
    State(CHART.caption, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_samples(
    clicks: int | None, range_s: Range, caption: dict[str, str], dataset_id: str
) -> object:
    if not clicks:
        return no_update
    scope = Scope.open(dataset_id)
    first, stop = scope.envelope.rows_between(*range_s)
    check_savable(stop - first)
    block = scope.envelope.samples(scope.recording, *range_s)
    return csv_download(waveform_table(scope.timeline, block, scope.recording.channels), caption)
