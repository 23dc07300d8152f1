"""Spectra: by phase against their limits, over time, and of two stages side by side."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.figures.harmonics.axes import Timeline, color_of, name_of, visibility
from components.theme import BROKEN_LIMIT, INK, PINK, SKY, new_figure, plain

_TIME_BINS = 400
# The stops are logarithmic, so that a small high order shows beside a large fifth.
_HEAT = [[0, "#ffffff"], [0.02, "#e3f0f8"], [0.08, "#9ccbe8"], [0.3, "#2b83ba"], [1, "#0b2545"]]


def spectrum_figure(
    by_phase: pd.DataFrame,
    y_title: str,
    scale: str,
    *,
    limits_pct: Mapping[int, float],
    limit_name: str,
    broken: Collection[int],
) -> go.Figure:
    """`by_phase` has a row for each order. `scale` is "linear", "log" or "stem"."""
    figure = new_figure("Harmonic order", y_title, bargap=0.2, xaxis_dtick=2, xaxis_tick0=1)
    orders = by_phase.index.to_numpy()
    for number, (where, values) in enumerate(by_phase.items()):
        look: dict[str, object] = {"name": plain(name_of(where)), "marker_color": color_of(where)}
        look["visible"] = visibility(where, by_phase)
        if scale == "stem":
            stems = {"array": 0 * values, "arrayminus": values, "width": 0, "thickness": 1.2}
            figure.add_scatter(
                x=orders + 0.22 * (number - (by_phase.shape[1] - 1) / 2),
                y=values,
                mode="markers",
                error_y=stems | {"symmetric": False, "color": color_of(where)},
                **look,
            )
        else:
            figure.add_bar(x=orders, y=values, **look)
    limits = pd.Series(limits_pct, dtype=float).reindex(by_phase.index.astype(int))
    if limits.notna().any():
        colors = [BROKEN_LIMIT if order in broken else INK for order in orders]
        figure.add_scatter(
            x=orders,
            y=limits,
            mode="markers",
            name=f"{limit_name} limit",
            marker={"symbol": "line-ew", "size": 16, "line": {"width": 2, "color": colors}},
        )
        by_phase = by_phase.assign(**{f"{limit_name} limit": limits})
    figure.update_xaxes(range=[min(orders, default=2) - 1, max(orders, default=50) + 1])
    figure.update_yaxes(hoverformat=".3f", rangemode="tozero")
    if scale == "log":
        figure.update_yaxes(type="log", dtick=1)
    return with_table(figure, by_phase.add_suffix(f": {y_title}").reset_index(names="Order"))


def heat_map_figure(
    timeline: Timeline, times_s: np.ndarray, by_order: pd.DataFrame, z_title: str
) -> go.Figure:
    """`by_order` has a column for each order. A cell holds the highest value in its time."""
    figure = new_figure(timeline.title, "Harmonic order", hovermode="closest")
    usual_step_s = np.quantile(np.diff(times_s), 0.9) if len(times_s) > 1 else 1.0
    width_s = max(np.ptp(times_s) / _TIME_BINS, usual_step_s)
    slots = np.rint((times_s - times_s[0]) / width_s).astype(int)
    cells = by_order.groupby(slots).max().reindex(range(slots[-1] + 1))
    z = cells.to_numpy(np.float32).T
    figure.add_heatmap(
        x=timeline.positions(times_s[0] + width_s * cells.index.to_numpy()),
        y=by_order.columns.to_numpy(),
        z=z,
        zmin=0,
        zmax=float(np.fmax.reduce(z, axis=None, initial=0.01)),
        colorscale=_HEAT,
        colorbar={"title": {"text": plain(z_title), "side": "right"}, "thickness": 12},
        hovertemplate="%{x}<br>Order %{y}: %{z:.3f} %<extra></extra>",
        hoverongaps=False,
    )
    return figure.update_yaxes(fixedrange=True, showgrid=False).update_xaxes(showgrid=False)


def comparison_figure(by_stage: pd.DataFrame, y_title: str) -> go.Figure:
    figure = new_figure("Harmonic order", y_title, showlegend=True, yaxis_hoverformat=".3f")
    for (stage, values), color in zip(by_stage.items(), (PINK, SKY), strict=False):
        figure.add_bar(x=by_stage.index, y=values, name=plain(stage), marker_color=color)
    return figure
