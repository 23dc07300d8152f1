"""A page's components as plain HTML, so that a report shows just what the page does.

Controls are left out, and so is whatever has the class "screen-only".
"""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component
from plotly.io.json import to_json_plotly

from components.widgets import html_table, significant

# A standard's clauses must all fit. Of a table longer than that, the start is enough.
MOST_TABLE_ROWS, EXCERPT_ROWS = 120, 25
_LEFT_OUT_TAGS = {"Button", "Nav", "Progress", "Img"}
_LEFT_OUT_CLASSES = {"screen-only", "save-buttons"}
_CONTAINERS = {"Group", "Stack", "Text", "Badge", "Box", "SimpleGrid", "Link", "Loading"}
_RESULTS = {"Graph", "AgGrid", "Table", "Dl"}
# A page's headings go one level down, below the title of their part.
_TAGS = {"H2": "h3", "H3": "h4", "Summary": "h3", "Details": "section", "A": "span"}
_MOUSE_INSTRUCTION = re.compile(r"(?:^|(?<=\. ))(?:Click|Double-click|Drag)\b[^.]*\.\s*")


def to_html(node: Any) -> str:
    """
    >>> to_html(html.P(["<b>", html.Button("Save")], className="answer"))
    '<p class="answer">&lt;b&gt;</p>'
    """
    if isinstance(node, list | tuple):
        return "".join(map(to_html, node))
    if not isinstance(node, Component):
        return "" if node is None else escape(str(node))
    if _is_left_out(node):
        return ""
    if _kind(node) == "Graph":
        return _figure(node)
    if _kind(node) == "AgGrid":
        return _table(node)
    if "controls" in _classes(node):
        return to_html(html.P(" · ".join(_choices(node)), className="hint"))
    return _element(node)


def text_of(node: Any) -> str:
    return "".join(str(part) for part in _walk(node) if not isinstance(part, Component))


def with_class(node: Any, name: str) -> list[Component]:
    """Those that a report shows, in the order of the page."""
    return [part for part in _walk(node) if isinstance(part, Component) and name in _classes(part)]


def caveats(node: Any) -> list[str]:
    """What the charts' exports would be marked with."""
    stores = (part for chart in with_class(node, "chart") for part in chart._traverse())
    notes = (s.data["note"] for s in stores if _kind(s) == "Store" and _is_caption(s))
    return list(dict.fromkeys(filter(None, notes)))


def _is_caption(store: Any) -> bool:
    return isinstance(store.id, dict) and store.id.get("part") == "caption"


def _element(node: Component) -> str:
    inner = to_html(getattr(node, "children", None))
    if not _is_html(node):
        return f"<span>{inner}</span> " if inner else ""
    if "hint" in _classes(node):
        inner = _MOUSE_INSTRUCTION.sub("", inner)
    is_part_title = "part-title" in _classes(node)
    tag = "h2" if is_part_title else _TAGS.get(_kind(node), _kind(node).lower())
    if not inner and tag not in ("td", "th", "dd"):
        return ""
    names = escape(" ".join(_classes(node)))
    return f'<{tag} class="{names}">{inner}</{tag}>' if names else f"<{tag}>{inner}</{tag}>"


def _kind(node: Any) -> str:
    return type(node).__name__


def _is_html(node: Component) -> bool:
    return node._namespace == html.Div._namespace


def _classes(node: Component) -> list[str]:
    return (getattr(node, "className", None) or "").split()


def _is_left_out(node: Component) -> bool:
    if _LEFT_OUT_CLASSES & {*_classes(node)} or getattr(node, "hidden", False):
        return True
    if not _is_html(node):
        return _kind(node) not in _CONTAINERS | _RESULTS
    is_block = _kind(node) == "Details" or "card" in _classes(node)
    return _kind(node) in _LEFT_OUT_TAGS or (is_block and _is_only_a_form(node))


def _is_only_a_form(node: Component) -> bool:
    inside = list(node._traverse())
    has_control = any(
        _kind(part) == "Button" or hasattr(part, "value") or hasattr(part, "label")
        for part in inside
    )
    return has_control and not any(_kind(part) in _RESULTS for part in inside)


def _walk(node: Any) -> Iterator[Any]:
    if isinstance(node, list | tuple):
        for child in node:
            yield from _walk(child)
    elif node is not None and not (isinstance(node, Component) and _is_left_out(node)):
        yield node
        yield from _walk(getattr(node, "children", None))


def _choices(controls: Component) -> Iterator[str]:
    """What a chart's controls are set to, since the figure depends on it."""
    for control in controls._traverse():
        is_hidden = getattr(control, "display", None) == "none" or getattr(control, "style", None)
        if _kind(control) not in ("Select", "SegmentedControl") or is_hidden:
            continue
        if "screen-only" not in _classes(control) and control.value is not None:
            labels = {o["value"]: o["label"] for o in control.data if isinstance(o, dict)}
            yield str(labels.get(control.value, control.value))


def _figure(graph: Any) -> str:
    figure = json.loads(to_json_plotly(graph.figure))
    figure["layout"].pop("meta", None)
    for trace in figure["data"]:
        # WebGL prints as a coarse picture, or not at all.
        trace["type"] = trace.get("type", "scatter").removesuffix("gl")
    height = (getattr(graph, "style", None) or {}).get("height", 340)
    height = height if isinstance(height, str) else f"{height}px"
    # No "<" may stay in the JSON, or a column's name could end the script element.
    data = json.dumps(figure, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<div class="figure" style="--height: {escape(height)}"></div>'
        f'<script type="application/json">{data}</script>'
    )


def _table(grid: Any) -> str:
    is_long = len(grid.rowData) > MOST_TABLE_ROWS
    rows = grid.rowData[:EXCERPT_ROWS] if is_long else grid.rowData
    cells = {
        column["headerName"]: [_cell(row.get(column["field"]), column) for row in rows]
        for column in grid.columnDefs
        if not (column.get("hide") or column.get("cellRenderer"))
    }
    filled = {name: texts for name, texts in cells.items() if any(texts)}
    more = f"The first {len(rows)} of {len(grid.rowData):,} rows. The dashboard has them all."
    parts = [
        html_table(pd.DataFrame(filled)) if filled else None,
        html.P(more, className="hint") if is_long else None,
    ]
    return to_html(parts)


def _cell(value: object, column: dict[str, Any]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    return d3_format(value, column.get("context", {}).get("format", ",.4r"))


def d3_format(number: float, pattern: str) -> str:
    """d3's formats are Python's, but for "r" (significant digits), "~" and whole floats.

    >>> d3_format(0.256, ".0%"), d3_format(1200.0, ",d"), d3_format(0.012345, "+,.3~r")
    ('26%', '1,200', '+0.0123')
    """
    if found := re.fullmatch(r"(\+?),?\.(\d+)~?[rs]", pattern):
        text = f"{number:,}" if isinstance(number, int) else significant(number, int(found[2]))
        return f"{found[1] * (number > 0)}{text}"
    return format(number, pattern.replace("~", "").replace("d", ".0f"))
