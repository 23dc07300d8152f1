"""Raw against cleaned, and the completeness calendar."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.theme import BLUE, GREEN, GREY, INK, ORANGE, PINK, SKY, new_figure
from components.thinning import thin
from components.time_axis import TimeAxis
from grid.measurements.cleaning.reasons import Reason
from grid.measurements.derived.intervals import interval_lengths_s, own_rows, seconds_from_start

REASON_LABELS = {
    Reason.SPIKE: "Spike",
    Reason.DROPOUT: "Dropout",
    Reason.STUCK: "Stuck meter",
    Reason.MISSING: "Gap",
    Reason.IDLE: "Idle",
    Reason.ANALYSER_FLAG: "Analyser flag",
    Reason.LEVEL_SHIFT: "Possible load transfer",
}
_MARKERS: dict[Reason, dict[str, object]] = {
    Reason.SPIKE: {"color": ORANGE, "symbol": "triangle-up"},
    Reason.DROPOUT: {"color": PINK, "symbol": "triangle-down"},
    Reason.STUCK: {"color": GREEN, "symbol": "square"},
    Reason.ANALYSER_FLAG: {"color": INK, "symbol": "x"},
    Reason.LEVEL_SHIFT: {"color": SKY, "symbol": "diamond", "size": 14, "line": {"width": 2}},
}
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_MOST_BREAKS = 1000


def raw_against_cleaned(table: pd.DataFrame, y_title: str, axis: TimeAxis) -> go.Figure:
    """`table` has the columns raw, cleaned and reason. Raw shows only where the two differ."""
    figure = new_figure(axis.title, y_title, showlegend=True, xaxis_type="date")
    table = table.loc[own_rows(table["raw"]).index]
    differs = table["raw"].notna() & (table["raw"] != table["cleaned"])
    is_joint = differs | differs.shift(1, fill_value=False) | differs.shift(-1, fill_value=False)
    lines = {"Raw": (table["raw"].where(is_joint), GREY), "Cleaned": (table["cleaned"], BLUE)}
    for name, (values, color) in lines.items():
        shown = _thinned_with_breaks(values)
        figure.add_scatter(
            x=axis.positions(shown.index), y=shown, name=name, mode="lines", line_color=color
        )
    for reason, marker in _MARKERS.items():
        marked = thin(table["raw"][table["reason"] == reason].dropna(), 1000)
        if len(marked):
            figure.add_scatter(
                x=axis.positions(marked.index),
                y=marked,
                name=REASON_LABELS[reason],
                mode="markers",
                marker={"size": 8} | marker,
            )
    return figure.update_layout(hovermode="closest")


def completeness_calendar(complete_pct: pd.Series) -> go.Figure:
    """One cell a day, in a column for each week."""
    dates = complete_pct.index
    mondays = dates - pd.to_timedelta(dates.dayofweek, unit="D")
    days = pd.DataFrame({"pct": complete_pct, "date": dates.strftime("%Y-%m-%d")})
    weeks = days.set_index([dates.dayofweek, mondays]).unstack().reindex(range(7))
    figure = new_figure("Week beginning (local date)", "Day", hovermode="closest")
    figure.add_heatmap(
        x=weeks["pct"].columns.strftime("%Y-%m-%d"),
        y=_WEEKDAYS,
        z=weeks["pct"].to_numpy(),
        text=weeks["date"].fillna("").to_numpy(),
        zmin=0,
        zmax=100,
        # One missing value is enough to change a day's colour.
        colorscale=[[0, "#7a3b00"], [0.8, ORANGE], [0.9995, "#ffe0a3"], [1, "#a5cfe8"]],
        colorbar={
            "title": {"text": "Present (%)", "side": "right"},
            "thickness": 12,
            "tickvals": [0, 50, 100],
            "ticktext": ["0", "50", "100: blue"],
        },
        xgap=1,
        ygap=1,
        hoverongaps=False,
        hovertemplate="%{text}: %{z:.1f} % present<extra></extra>",
    )
    figure.update_xaxes(type="date" if weeks.shape[1] > 24 else "category", showgrid=False)
    figure.update_yaxes(autorange="reversed", showgrid=False)
    return with_table(figure, days.set_axis(["present_pct", "date"], axis=1).iloc[:, ::-1])


def _thinned_with_breaks(values: pd.Series) -> pd.Series:
    """A line must not be drawn across a gap, and thinning must not lose the gap."""
    is_known = values.notna().to_numpy()
    distances_s = np.diff(seconds_from_start(values.index), append=np.inf)
    is_last = ~np.append(is_known[1:], False) | (
        distances_s > 1.5 * interval_lengths_s(values.index)
    )
    lasts = np.flatnonzero(is_known & is_last)
    lasts = lasts[:: len(lasts) // _MOST_BREAKS + 1]
    breaks = pd.Series(np.nan, values.index[lasts])
    return pd.concat([thin(values.dropna()), breaks]).sort_index(kind="stable")
