"""One quantity over time, by time of day, and against load."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.figures.harmonics.axes import (
    Timeline,
    color_of,
    long_line,
    name_of,
    prefixed,
    visibility,
)
from components.theme import BROKEN_LIMIT, INK, new_figure, plain
from components.thinning import telling_dots
from grid.quality.patterns import by_time_of_day, load_of
from grid.quality.stages import IDLE, MELTING, REFINING, RUNNING
from grid.quality.survey.measures import Key, title_of
from grid.quality.survey.survey import Survey

_STAGE_COLORS = {IDLE: "#f1f3f5", MELTING: "#f8e8f1", REFINING: "#e6f4fc"}
_MOST_SHADED_STAGES, _MOST_DOTS = 40, 150

ByPhase = Mapping[str, np.ndarray]


def trend_figure(
    timeline: Timeline, survey: Survey, by_phase: ByPhase, title: str, unit: str
) -> go.Figure:
    unit, divisor = prefixed(unit, *by_phase.values())
    figure = new_figure(timeline.title, f"{title} ({unit})", showlegend=True)
    for where, values in by_phase.items():
        visible = visibility(where, by_phase)
        figure.add_trace(
            long_line(timeline, survey.times_s, values / divisor, where, visible=visible)
        )
    figure.update_xaxes(type=timeline.kind, range=timeline.positions(survey.span_s))
    return figure.update_yaxes(fixedrange=True, hoverformat=".4~g")


def add_limit(figure: go.Figure, limit: float, name: str, *, is_broken: bool) -> None:
    """A limit far above the values would flatten them, so it waits in the legend."""
    highest = max((np.fmax.reduce(trace.y, initial=0) for trace in figure.data), default=0)
    figure.add_scatter(
        visible=True if highest > limit / 3 else "legendonly",
        x=figure.layout.xaxis.range,
        y=[limit, limit],
        name=f"{name} limit: {limit:.3g}",
        mode="lines",
        line={"color": BROKEN_LIMIT if is_broken else INK, "dash": "dash"},
    )


def shade_stages(figure: go.Figure, timeline: Timeline, survey: Survey, names: np.ndarray) -> None:
    firsts = np.flatnonzero(np.append(True, names[1:] != names[:-1]))
    if not 1 < len(firsts) <= _MOST_SHADED_STAGES:
        return
    edges = timeline.positions(np.append(survey.times_s[firsts], survey.span_s[1]))
    figure.layout.shapes = [
        {
            "type": "rect",
            "x0": edges[at],
            "x1": edges[at + 1],
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "layer": "below",
            "line_width": 0,
            "fillcolor": _STAGE_COLORS.get(name, "#fff4d6"),
            "label": {"text": plain(name), "textposition": "top center", "font_size": 11},
        }
        for at, name in enumerate(names[firsts])
        if name not in ("", RUNNING)
    ]


def time_of_day_figure(survey: Survey, by_phase: ByPhase, title: str, unit: str) -> go.Figure:
    unit, divisor = prefixed(unit, *by_phase.values())
    figure = new_figure("Time of day (h)", f"{title}, 95th percentile ({unit})", showlegend=True)
    for where, values in by_phase.items():
        profile = by_time_of_day(survey, values / divisor)
        look = {"name": plain(name_of(where)), "visible": visibility(where, by_phase)}
        figure.add_scatter(x=profile.index, y=profile, line_color=color_of(where), **look)
    return figure.update_yaxes(hoverformat=".4~g")


def against_load_figure(survey: Survey, by_phase: ByPhase, title: str, unit: str) -> go.Figure:
    """A long record shows where its rows lie, but not how densely."""
    key, load = load_of(survey) or (Key("p"), np.full(len(survey.times_s), np.nan))
    unit, divisor = prefixed(unit, *by_phase.values())
    load_unit, load_divisor = prefixed(survey.unit(key.measure, key.wave), load)
    x_title = f"{title_of(key.measure, key.wave)} ({load_unit})"
    figure = new_figure(x_title, f"{title} ({unit})", hovermode="closest", showlegend=True)
    for where, values in by_phase.items():
        rows = telling_dots(np.where(survey.flagged, np.nan, load), values, _MOST_DOTS)
        figure.add_scatter(
            x=(load[rows] / load_divisor).astype(np.float32),
            y=(values[rows] / divisor).astype(np.float32),
            name=plain(name_of(where)),
            visible=visibility(where, by_phase),
            mode="markers",
            marker={"color": color_of(where), "size": 5, "opacity": 0.55},
        )
    return figure


def trend_table(survey: Survey, by_phase: ByPhase, title: str) -> pd.DataFrame:
    """Every row of a trend, with the load beside it."""
    is_dated = survey.clock.origin is not None
    columns = {"time": survey.clock.instants(survey.times_s) if is_dated else survey.times_s}
    columns |= {f"{name_of(where)}: {title}": one for where, one in by_phase.items()}
    if found := load_of(survey):
        measure, wave, _ = found[0]
        columns[f"Load: {title_of(measure, wave)} ({survey.unit(measure, wave)})"] = found[1]
    return pd.DataFrame(columns | {"flagged": survey.flagged})
