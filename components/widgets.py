"""The pieces that every page is built from: answer, figures, notices, tables, settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from components.glossary import explanations, term, with_terms


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    # Shown on hover.
    explanation: str = ""


def answer(sentence: str, figures: Sequence[KeyFigure] = ()) -> Component:
    """What a page opens with."""
    tiles = [
        html.Div([html.Dt(_explained(figure)), html.Dd(figure.value)], className="key-figure")
        for figure in figures
    ]
    return html.Section(
        [html.P(with_terms(sentence), className="answer"), html.Dl(tiles, className="key-figures")],
        className="card",
    )


def _explained(figure: KeyFigure) -> Component | str:
    parts = (part.rstrip(".") for part in (figure.explanation, explanations(figure.label)) if part)
    explanation = ". ".join(parts)
    return term(figure.label, f"{explanation}.") if explanation else figure.label


def notice(message: str | list[Any], *, is_problem: bool = False) -> Component:
    return html.Div(
        message,
        className="notice problem" if is_problem else "notice",
        role="alert" if is_problem else "status",
    )


def needs_upload(what: str) -> Component:
    """A page's empty state."""
    return notice([f"This page needs {what}. ", dcc.Link("Upload a file", href="/data"), "."])


def hint(text: str) -> Component:
    return html.P(text, className="hint")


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
    caveat: str = "",
    saved: pd.DataFrame | None = None,
    **grid_props: Any,
) -> Component:
    """A sortable table. `formats` holds a d3 number format for each column that needs one.

    It saves as CSV and Excel, with its `caveat`. Where its cells are an excerpt or a wording,
    `saved` holds the numbers to save instead.
    """
    columns = []
    for name in table.columns:
        column: dict[str, Any] = {"field": name, "headerName": name}
        if explanation := explanations(str(name)):
            column["headerTooltip"] = explanation
        if name in (formats or {}):
            pattern = (formats or {})[name]
            formatter = f"params.value == null ? '' : d3.format('{pattern}')(params.value)"
            column |= {"valueFormatter": {"function": formatter}, "type": "rightAligned"}
            column["context"] = {"format": pattern}
        columns.append(column | (column_options or {}).get(name, {}))
    grid = dag.AgGrid(
        id=table_id,
        columnDefs=columns,
        defaultColDef={"flex": 1, "minWidth": 90, "wrapHeaderText": True, "autoHeaderHeight": True},
        **table_contents(table, grid_props.pop("dashGridOptions", {})),
        **grid_props,
    )
    return _savable(grid, caveat, saved)


def table_contents(table: pd.DataFrame, grid_options: dict[str, Any]) -> dict[str, Any]:
    """What changes in a `data_table` with its rows. A long one scrolls."""
    is_short = len(table) <= 20
    options = {
        "suppressFieldDotNotation": True,
        "enableCellTextSelection": True,
        "tooltipShowDelay": 300,
        "rowHeight": 34,
        "domLayout": "autoHeight" if is_short else "normal",
    }
    return {
        "rowData": table_rows(table),
        "dashGridOptions": options | grid_options,
        "style": {"height": None if is_short else 480},
    }


def plain_table(table: pd.DataFrame, *, caveat: str = "") -> Component:
    """A few rows of text, which draw much sooner than a sortable table."""
    return _savable(html_table(table), caveat, None)


def html_table(table: pd.DataFrame) -> Component:
    rows = [html.Tr([html.Td(cell) for cell in row]) for row in table.fillna("").to_numpy()]
    head = html.Thead(html.Tr([html.Th(name) if name else html.Td() for name in table.columns]))
    return html.Table([head, html.Tbody(rows)], className="plain-table")


def _savable(table: Component, caveat: str, saved: pd.DataFrame | None) -> Component:
    """assets/tables.js answers the buttons, with the rows as they are sorted and filtered."""
    buttons = [
        html.Button(label, title=f"Save the table as {label}", className=f"save-{suffix}")
        for label, suffix in (("CSV", "csv"), ("Excel", "xlsx"))
    ]
    extras: dict[str, Any] = {"data-caveat": caveat}
    if saved is not None:
        extras["data-saved"] = saved.to_json(orient="split", index=False, date_format="iso")
    return html.Div(
        [table, html.Div(buttons, className="save-buttons")], className="savable", **extras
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
