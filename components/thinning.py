"""Long traces and clouds cut down to what a screen can show, and the range of a zoom."""

from typing import Any

import numpy as np
import pandas as pd
from tsdownsample import MinMaxDownsampler

SCREEN_POINTS = 3000
_FINEST_GRID = 256


def thin(series: pd.Series, points: int = SCREEN_POINTS) -> pd.Series:
    """Keep the lowest and highest value of each stretch, so that no spike is hidden."""
    if len(series) <= points:
        return series
    values = np.ascontiguousarray(series.to_numpy())
    extremes = MinMaxDownsampler().downsample(values, n_out=points).astype(np.int64)
    return series.iloc[np.union1d(extremes, [0, len(series) - 1])]


def telling_dots(x: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """The rows to draw of a cloud: one for each cell of a grid, so that no outlier is hidden.

    >>> cloud = np.append(np.random.default_rng(0).random(10_000), 3)
    >>> rows = telling_dots(cloud[::-1], cloud, 100)
    >>> len(rows) <= 100, bool({0, 10_000} <= set(rows))
    (True, True)
    """
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(rows) <= most:
        return rows
    highest, cells_a_side = rows[y[rows].argmax()], _FINEST_GRID
    while len(rows) >= most:
        across, up = (_cell(values[rows], cells_a_side) for values in (x, y))
        chosen = np.full(cells_a_side**2, -1)
        chosen[across * cells_a_side + up] = rows
        rows, cells_a_side = chosen[chosen >= 0], cells_a_side * 7 // 8
    return np.union1d(rows, highest)


def _cell(values: np.ndarray, cells: int) -> np.ndarray:
    return ((values - values.min()) * ((cells - 1) / (np.ptp(values) or 1))).round().astype(int)


def is_zoom(relayout: dict[str, Any] | None) -> bool:
    """Plotly also reports every change of size, which needs no new figure."""
    return any(name.startswith("xaxis.") for name in relayout or {})


def zoomed_range(relayout: dict[str, Any] | None) -> tuple[Any, Any] | None:
    """The x range that a graph's `relayoutData` reports, or None for the whole axis."""
    relayout = relayout or {}
    if "xaxis.range[0]" in relayout and "xaxis.range[1]" in relayout:
        return relayout["xaxis.range[0]"], relayout["xaxis.range[1]"]
    return tuple(relayout["xaxis.range"]) if "xaxis.range" in relayout else None
