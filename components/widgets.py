"""The pieces that every page is built from: answer, figures, notices, tables, settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    # Shown on hover.
    explanation: str = ""


def answer(sentence: str, figures: Sequence[KeyFigure] = ()) -> Component:
    """What a page opens with."""
    tiles = [
        html.Div(
            [html.Dt(figure.label), html.Dd(figure.value)],
            title=figure.explanation,
            className="key-figure",
        )
        for figure in figures
    ]
    return html.Section(
        [html.P(sentence, className="answer"), html.Dl(tiles, className="key-figures")],
        className="card",
    )


def notice(message: str | list[Any], *, is_problem: bool = False) -> Component:
    return html.Div(
        message,
        className="notice problem" if is_problem else "notice",
        role="alert" if is_problem else "status",
    )


def needs_upload(what: str) -> Component:
    """A page's empty state."""
    return notice([f"This page needs {what}. ", dcc.Link("Upload a file", href="/data"), "."])


def card(title: str, *children: Component | None) -> Component:
    return html.Section([html.H2(title), *children], className="card stack")


def stack(*children: Component | None) -> Component:
    return html.Div(list(children), className="stack")


def side_by_side(*children: Component | None) -> Component:
    return html.Div(list(children), className="side-by-side")


def folded(title: str, *children: Component | None, is_open: bool = False) -> Component:
    """Settings and details, out of the way until asked for."""
    return html.Details([html.Summary(title), stack(*children)], open=is_open, className="card")


def data_table(
    table_id: str,
    table: pd.DataFrame,
    *,
    formats: dict[str, str] | None = None,
    column_options: dict[str, dict[str, Any]] | None = None,
    **grid_props: Any,
) -> Component:
    """A sortable table. `formats` holds a d3 number format for each column that needs one."""
    columns = []
    for name in table.columns:
        column: dict[str, Any] = {"field": name, "headerName": name}
        if name in (formats or {}):
            pattern = (formats or {})[name]
            formatter = f"params.value == null ? '' : d3.format('{pattern}')(params.value)"
            column |= {"valueFormatter": {"function": formatter}, "type": "rightAligned"}
        columns.append(column | (column_options or {}).get(name, {}))
    is_short = len(table) <= 20
    options = {"suppressFieldDotNotation": True, "enableCellTextSelection": True}
    return dag.AgGrid(
        id=table_id,
        rowData=table_rows(table),
        columnDefs=columns,
        defaultColDef={"flex": 1, "minWidth": 90, "wrapHeaderText": True, "autoHeaderHeight": True},
        dashGridOptions=options
        | {"rowHeight": 34, "domLayout": "autoHeight" if is_short else "normal"}
        | grid_props.pop("dashGridOptions", {}),
        style={"height": None if is_short else 480},
        **grid_props,
    )


def table_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def significant(value: float, digits: int = 3) -> str:
    """A number for a sentence: no exponent, and no more digits than mean something.

    >>> significant(12345.6), significant(0.012345), significant(77.34)
    ('12,346', '0.0123', '77.3')
    """
    if pd.isna(value):
        return "–"
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2] or 0)
    return f"{value:,.{max(digits - 1 - exponent, 0)}f}"
