"""The one Plotly template, and the colours that mean the same on every page."""

import html
from typing import Any

import plotly.graph_objects as go
import plotly.io as pio

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"
INK, GREY = "#212529", "#868e96"

PHASE_COLORS = {"L1": BLUE, "L2": ORANGE, "L3": GREEN, "N": GREY}
PHASE_COLORS |= {"L12": BLUE, "L23": ORANGE, "L31": GREEN}
MEASURED, FORECAST, BAND = INK, BLUE, "rgba(0, 114, 178, 0.16)"
BANK_ON, BANK_OFF = PINK, GREY
# Red is kept for a broken limit.
BROKEN_LIMIT = "#c92a2a"

_AXIS = {
    "gridcolor": "#eef0f2",
    "linecolor": "#ced4da",
    "zerolinecolor": "#ced4da",
    "automargin": True,
    "title": {"standoff": 8},
    "exponentformat": "none",
    # Otherwise Plotly has the browser lay the page out again, to measure each axis's labels.
    "ticklabeloverflow": "allow",
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "color": INK},
        "colorway": [BLUE, ORANGE, GREEN, PINK, SKY, GREY, "#6741d9", "#8c6d31"],
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        # Room for the usual labels. Where they need more, Plotly draws the chart a second time.
        "margin": {"l": 76, "r": 16, "t": 44, "b": 68},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "x unified",
        "hoverlabel": {"namelength": -1},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    },
    data={"scatter": [{"line": {"width": 1.5}}]},
)
# A default template is checked once. One that is named is checked again for every figure.
pio.templates["gridlens"] = TEMPLATE
pio.templates.default = "gridlens"


def new_figure(x_title: str, y_title: str, **layout: Any) -> go.Figure:
    """An empty figure. Each axis title carries its unit.

    >>> new_figure("Time (s)", "P (kW)", xaxis={"range": [0, 1]}).layout.xaxis.title.text
    'Time (s)'
    """
    axes = {"xaxis": {"title": plain(x_title)}, "yaxis": {"title": plain(y_title)}}
    return go.Figure(layout=axes).update_layout(**layout)


def plain(text: str) -> str:
    """Plotly renders some HTML in names and titles, so users' text is escaped first.

    >>> plain("<b>P</b>")
    '&lt;b&gt;P&lt;/b&gt;'
    """
    return html.escape(text, quote=False)
