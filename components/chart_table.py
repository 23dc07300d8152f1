"""The numbers behind a figure, as a table."""

import base64
import html
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go


def with_table(figure: go.Figure, table: pd.DataFrame) -> go.Figure:
    """Give a figure its own CSV, where its traces are a drawing and not the numbers."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return figure.update_layout(meta={"table": {"columns": list(table.columns), "data": rows}})


def figure_table(figure: dict[str, Any]) -> pd.DataFrame:
    """One column for each trace if the traces share their x, and one row a point otherwise."""
    layout = figure.get("layout", {})
    if "table" in layout.get("meta", {}):
        return pd.DataFrame(**layout["meta"]["table"])
    traces = [trace for trace in figure["data"] if "x" in trace and "y" in trace]
    x_title = _axis_title(layout, "x") or "x"
    if not traces:
        return pd.DataFrame(columns=[x_title])
    if traces[0].get("type") == "heatmap":
        return _heatmap_table(traces[0], x_title, _axis_title(layout, "y"))
    series = [
        pd.Series(_values(trace["y"]), index=_values(trace["x"]), name=_label(trace, layout))
        for trace in traces
    ]
    if all(one.index.equals(series[0].index) for one in series):
        return pd.concat(series, axis=1).reset_index(names=x_title, allow_duplicates=True)
    points = [pd.DataFrame({"series": s.name, x_title: s.index, "value": s.values}) for s in series]
    return pd.concat(points, ignore_index=True)


def _heatmap_table(trace: dict[str, Any], x_title: str, y_title: str) -> pd.DataFrame:
    columns = [f"{y_title} {y}".strip() for y in _values(trace["y"])]
    table = pd.DataFrame(_values(trace["z"]).T, index=_values(trace["x"]), columns=columns)
    return table.reset_index(names=x_title)


def _label(trace: dict[str, Any], layout: dict[str, Any]) -> str:
    name, y_title = (
        html.unescape(trace.get("name", "")),
        _axis_title(layout, trace.get("yaxis", "y")),
    )
    return f"{name}: {y_title}" if name and y_title else name or y_title


def _axis_title(layout: dict[str, Any], axis: str) -> str:
    title = layout.get(f"{axis[0]}axis{axis[1:]}", {}).get("title", {})
    return html.unescape(title.get("text", ""))


def _values(array: Any) -> np.ndarray:
    """Plotly sends numeric arrays as base64."""
    if not isinstance(array, dict):
        return np.array(array, dtype=object)
    shape = [int(size) for size in str(array.get("shape", -1)).split(",")]
    return np.frombuffer(base64.b64decode(array["bdata"]), dtype=array["dtype"]).reshape(shape)
