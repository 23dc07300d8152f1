"""A dataset's columns against time."""

from collections.abc import Mapping
from math import isnan
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.theme import PHASE_COLORS, new_figure, plain
from components.thinning import SCREEN_POINTS, thin
from components.time_axis import TimeAxis
from grid.measurements.columns import Column

_SPARKLINE_WIDTH = 118
_FEWEST_POINTS = 1000
# A line is broken where the rows stop for this many steps, and for this share of the view.
_GAP_STEPS, _GAP_SHARE = 3, 0.005


def series_figure(
    table: pd.DataFrame,
    columns: Mapping[str, Column],
    *,
    zoom: tuple[Any, Any] | None = None,
    points: int = SCREEN_POINTS,
) -> go.Figure:
    is_dated = isinstance(table.index, pd.DatetimeIndex)
    axis = TimeAxis.of(table.index) if is_dated else None
    if zoom:
        first, last = (int((table.index < edge).sum()) for edge in zoom)
        table = table.iloc[max(first - 1, 0) : last + 1]
    units = dict.fromkeys(columns[name].unit or "no unit given" for name in table)
    figure = new_figure(axis.title if axis else "Time (s)", f"Value ({', '.join(units)})")
    phases = [columns[name].phase for name in table]
    is_by_phase = all(phases) and len({PHASE_COLORS[p] for p in phases if p}) == len(phases)
    breaks = _breaks(table.index)
    # The browser's time goes with the points of all lines together.
    points = min(points, max(2 * SCREEN_POINTS // max(len(phases), 1), _FEWEST_POINTS))
    for name, phase in zip(table, phases, strict=True):
        shown = pd.concat([_thinned(table[name], points), breaks]).sort_index(kind="stable")
        figure.add_scatter(
            x=axis.positions(shown.index) if axis else shown.index,
            y=shown.to_numpy(),
            name=plain(name),
            mode="lines" if len(shown) > 50 else "lines+markers",
            line_color=PHASE_COLORS[phase] if is_by_phase and phase else None,
        )
    return figure.update_layout(
        showlegend=True, xaxis_range=axis.window(zoom) if axis and zoom else zoom
    )


def _thinned(values: pd.Series, points: int) -> pd.Series:
    """Missing values would hide their neighbours' extremes, so long runs are put back after."""
    is_missing = values.isna().to_numpy()
    if len(values) <= points or not is_missing.any():
        return thin(values, points)
    edges = np.flatnonzero(np.diff(is_missing, prepend=False, append=False))
    starts = edges[::2][edges[1::2] - edges[::2] > _GAP_SHARE * len(values)]
    return pd.concat([thin(values.dropna(), points), values.iloc[starts]])


def _breaks(index: pd.Index) -> pd.Series:
    steps = np.diff(index.values).astype(float)
    longest = max(_GAP_STEPS * np.median(steps), _GAP_SHARE * steps.sum()) if len(steps) else 0
    return pd.Series(np.nan, index[:-1][steps > longest])


def sparkline(lows: np.ndarray, highs: np.ndarray) -> str:
    """An SVG path in a box 20 high: the range of the values in each stretch of rows.

    >>> sparkline(*[np.array([0.0, np.nan, 2.0])] * 2)
    'M0 20V20M118 0V0'
    """
    bottom, top = np.fmin.reduce(lows), np.fmax.reduce(highs)
    places = np.linspace(0, _SPARKLINE_WIDTH, len(lows)).tolist()
    heights = (
        (20 * (top - ends) / (top - bottom) if top > bottom else ends * 0 + 10).tolist()
        for ends in (lows, highs)
    )
    path, is_joined = "", False
    for x, low, high in zip(places, *heights, strict=True):
        if not isnan(low):
            path += f"{'L' if is_joined else 'M'}{x:.0f} {low:.0f}V{high:.0f}"
        is_joined = not isnan(low)
    return path
