"""The one-line diagram at one step: loading, voltage, direction of flow and open points."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.theme import BROKEN_LIMIT, GREY, INK, new_figure, plain
from grid.network.flow import States
from grid.network.model import Network
from grid.network.settings import Limits
from grid.network.topology import bus_coordinates

_LOADING_COLORS = ("#a5d0ee", "#56a3d9", "#0b6cb0", "#08306b")
# Beyond this many buses labels would overlap, and hovering has to do.
_MOST_LABELS = 40
_CORNERS_DEG = {"top right": 35, "top left": 145, "bottom right": -35, "bottom left": -145}
_HIDDEN_AXIS = {"visible": False}


def one_line_diagram(network: Network, states: States, step: int, limits: Limits) -> go.Figure:
    """A clicked point's `customdata` is "branch" or "bus", and its position in `States`."""
    places = bus_coordinates(network)
    branches = network.branches.assign(
        loading_pct=states.loading_pct[step],
        p_mw=states.p_mw[step],
        loss_kw=1e3 * states.loss_mw[step],
    )
    starts, ends = (places[network.bus_positions(branches[end])] for end in ("from_bus", "to_bus"))
    is_small = len(places) <= _MOST_LABELS
    figure = new_figure(
        "", "", xaxis=_HIDDEN_AXIS, yaxis=_HIDDEN_AXIS, hovermode="closest", uirevision="diagram"
    )
    # Room for the labels of the outermost buses.
    figure.update_layout(margin_l=40, margin_r=40, margin_b=45)
    figure.add_traces(
        [
            *_branch_lines(branches, starts, ends, limits),
            *_couplers(network, places),
            *_branch_marks(branches, starts, ends, is_small),
            _buses(network, places, states.voltage_pu[step], limits, is_small)
            | {"textposition": _clear_corners(network, places) if is_small else "top right"},
        ]
    )
    return with_table(figure, _numbers(network, branches, states.voltage_pu[step]))


def _segments(starts: np.ndarray, ends: np.ndarray) -> dict[str, np.ndarray]:
    """One trace for many separate strokes, with NaN between them."""
    points = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)
    return {"x": points[:, 0], "y": points[:, 1]}


def _branch_lines(
    branches: pd.DataFrame, starts: np.ndarray, ends: np.ndarray, limits: Limits
) -> list[dict[str, Any]]:
    loading, is_closed, limit = (
        branches["loading_pct"],
        branches["is_closed"],
        limits.max_loading_pct,
    )
    edges = np.linspace(0, limit, len(_LOADING_COLORS) + 1)
    classes = [
        (
            f"{low:.0f}–{high:.0f} %",
            is_closed & (loading > (low or -1)) & (loading <= high),
            color,
            4,
        )
        for (low, high), color in zip(pairwise(edges), _LOADING_COLORS, strict=True)
    ]
    classes += [
        (f"Over {limit:g} %", is_closed & (loading > limit), BROKEN_LIMIT, 5),
        ("No result", is_closed & loading.isna(), GREY, 2),
        ("", ~is_closed, GREY, 1),
    ]
    return [
        _segments(starts[chosen], ends[chosen])
        | {"mode": "lines", "name": name, "showlegend": bool(name), "hoverinfo": "skip"}
        | {"line": {"color": color, "width": width, "dash": "solid" if name else "dot"}}
        for name, chosen, color, width in classes
        if chosen.any()
    ]


def _couplers(network: Network, places: np.ndarray) -> list[dict[str, Any]]:
    switches = network.net.switch
    return [
        _segments(*(places[network.bus_positions(some[end])] for end in ("bus", "element")))
        | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
        | {"line": {"color": INK, "width": 1, "dash": "solid" if is_closed else "dot"}}
        for is_closed, some in switches[switches["et"] == "b"].groupby("closed")
    ]


def _branch_marks(
    branches: pd.DataFrame, starts: np.ndarray, ends: np.ndarray, is_small: bool
) -> list[dict[str, Any]]:
    middles = (starts + ends) / 2
    hover = np.array(
        [
            f"{plain(row.name)}{'' if row.is_closed else ' (open)'}<br>{row.loading_pct:.0f} % "
            f"loaded<br>{abs(row.p_mw):.3f} MW, losing {row.loss_kw:.2f} kW"
            for row in branches.itertuples()
        ]
    )
    keys = np.array([f"branch {position}" for position in range(len(branches))])
    is_closed, p_mw = branches["is_closed"].to_numpy(), branches["p_mw"].to_numpy()
    flows = is_closed & (np.abs(p_mw) > 1e-6)
    senders = np.where((p_mw > 0)[:, None], starts, ends)
    size = 12 if is_small else 7
    # An arrow points away from the point before it, so each follows an unseen one at its sender.
    arrows = _segments(senders[flows], middles[flows]) | {
        "mode": "markers",
        "showlegend": False,
        "hoverinfo": "skip",
        "marker": {"symbol": "arrow", "angleref": "previous", "color": INK, "line": {"width": 0}}
        | {"size": np.tile([0, size, 0], flows.sum())},
    }

    def marks(name: str, chosen: np.ndarray, at: np.ndarray, **marker: Any) -> dict[str, Any]:
        return (
            {"x": at[:, 0], "y": at[:, 1], "name": name, "showlegend": bool(name)}
            | {"mode": "markers", "hovertext": hover[chosen], "hoverinfo": "text"}
            | {"customdata": keys[chosen], "marker": marker}
        )

    outline = {"color": "white", "line": {"color": INK, "width": 1.5}}
    is_transformer = (branches["element"] != "line").to_numpy()
    # Only a point can be clicked, so unseen ones lie along each branch.
    shares = np.array([0.25, 0.5, 0.75] if is_small else [0.5])
    along = (starts[:, None] + (ends - starts)[:, None] * shares[:, None]).reshape(-1, 2)
    return [
        marks("", np.arange(len(branches)).repeat(len(shares)), along, size=size + 6, opacity=0),
        marks(
            "Transformer",
            is_transformer,
            ((starts + middles) / 2)[is_transformer],
            symbol="circle-dot",
            size=16,
            **outline,
        ),
        marks("Open", ~is_closed, middles[~is_closed], symbol="square", size=10, **outline),
        arrows,
    ]


def _buses(
    network: Network, places: np.ndarray, voltage_pu: np.ndarray, limits: Limits, is_small: bool
) -> dict[str, Any]:
    is_broken = (voltage_pu < limits.min_voltage_pu) | (voltage_pu > limits.max_voltage_pu)
    unknown = "no supply" if np.isfinite(voltage_pu).any() else "no result"
    labels = [
        f"{plain(name)}<br>{f'{pu:.3f} pu' if np.isfinite(pu) else unknown}"
        for name, pu in zip(network.bus_names, voltage_pu, strict=True)
    ]
    marker: dict[str, Any] = {
        "color": np.where(is_broken, BROKEN_LIMIT, np.where(np.isnan(voltage_pu), "white", INK)),
        "line": {"color": np.where(is_broken, BROKEN_LIMIT, INK), "width": 1},
        "size": 10,
    }
    if not is_small:
        marker["line"]["width"] = np.where(is_broken, 3, 0)
        colorbar = {"title": {"text": "Voltage (pu)", "side": "right"}, "thickness": 10}
        marker |= {"color": voltage_pu, "colorscale": "Cividis", "colorbar": colorbar, "size": 6}
    return {
        "x": places[:, 0],
        "y": places[:, 1],
        "mode": "markers+text" if is_small else "markers",
        "text": labels,
        "textfont": {"size": 10},
        "cliponaxis": False,
        "hoverinfo": "text",
        "customdata": [f"bus {position}" for position in range(len(places))],
        "marker": marker,
        "showlegend": False,
    }


def _clear_corners(network: Network, places: np.ndarray) -> list[str]:
    """For each bus, the corner that its branches stay furthest from."""
    ends = [network.bus_positions(network.branches[end]) for end in ("from_bus", "to_bus")]
    near, far = np.concatenate(ends), np.concatenate(ends[::-1])
    # The axes are stretched to fill the chart, so directions are taken in shares of each.
    x, y = ((places[far] - places[near]) / np.maximum(np.ptp(places, axis=0), 1e-12)).T
    closeness = np.cos(np.arctan2(y, x)[:, None] - np.radians(list(_CORNERS_DEG.values())))
    crowding = np.zeros((len(places), len(_CORNERS_DEG)))
    np.maximum.at(crowding, near, closeness)
    return np.array(list(_CORNERS_DEG))[crowding.round(2).argmin(axis=1)].tolist()


def _numbers(network: Network, branches: pd.DataFrame, voltage_pu: np.ndarray) -> pd.DataFrame:
    named = branches.assign(
        from_bus=branches["from_bus"].map(network.bus_names),
        to_bus=branches["to_bus"].map(network.bus_names),
    )
    buses = pd.DataFrame({"element": "bus", "name": network.bus_names, "voltage_pu": voltage_pu})
    return pd.concat([named.drop(columns="number"), buses], ignore_index=True)
