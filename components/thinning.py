"""Long traces cut down to what a screen can show, and the range to redraw after a zoom."""

from typing import Any

import numpy as np
import pandas as pd
from tsdownsample import MinMaxDownsampler

SCREEN_POINTS = 3000


def thin(series: pd.Series, points: int = SCREEN_POINTS) -> pd.Series:
    """Keep the lowest and highest value of each stretch, so that no spike is hidden."""
    if len(series) <= points:
        return series
    values = np.ascontiguousarray(series.to_numpy())
    extremes = MinMaxDownsampler().downsample(values, n_out=points).astype(np.int64)
    return series.iloc[np.union1d(extremes, [0, len(series) - 1])]


def is_zoom(relayout: dict[str, Any] | None) -> bool:
    """Plotly also reports every change of size, which needs no new figure."""
    return any(name.startswith("xaxis.") for name in relayout or {})


def zoomed_range(relayout: dict[str, Any] | None) -> tuple[Any, Any] | None:
    """The x range that a graph's `relayoutData` reports, or None for the whole axis."""
    relayout = relayout or {}
    if "xaxis.range[0]" in relayout and "xaxis.range[1]" in relayout:
        return relayout["xaxis.range[0]"], relayout["xaxis.range[1]"]
    return tuple(relayout["xaxis.range"]) if "xaxis.range" in relayout else None
