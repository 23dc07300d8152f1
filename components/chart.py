"""A chart in a card, with buttons that save it as PNG, SVG or CSV."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from dash import dcc, html
from dash.development.base_component import Component

from components.glossary import with_terms
from components.theme import plain
from grid.csv_export import to_csv
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset

_MOST_SAVED_SAMPLES = 1_000_000
_GRAPH_CONFIG: Any = {
    "displaylogo": False,
    "responsive": True,
    # The card has its own save buttons, and no measurement leaves the machine.
    "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]],
}


def chart_part(part: str, name: object) -> dict[str, Any]:
    return {"part": part, "chart": name}


@dataclass(frozen=True)
class Chart:
    """Names a chart's parts, so that a layout and its callbacks agree on them.

    The CSV button saves the figure's numbers. A figure that shows a thinned series sets
    `is_thinned`, and its page answers `csv_button` with a `csv_download` of every row.
    """

    name: str
    is_thinned: bool = False

    @property
    def graph(self) -> dict[str, Any]:
        return chart_part("graph", self.name)

    @property
    def caption(self) -> dict[str, Any]:
        return chart_part("caption", self.name)

    @property
    def csv_button(self) -> dict[str, Any]:
        return chart_part("full-csv" if self.is_thinned else "csv", self.name)

    @property
    def download(self) -> dict[str, Any]:
        return chart_part("full-download" if self.is_thinned else "download", self.name)

    def card(
        self,
        title: str,
        figure: go.Figure,
        dataset: Dataset,
        *,
        caveat: str = "",
        controls: Component | list[Component] | None = None,
        height_px: int = 340,
        period: str = "",
    ) -> Component:
        """`caveat` is a warning that must travel with every export, such as "Illustration".

        An exported image names the period on its time axis. Without one it names `period`, or
        else the range selected on the page, or else the dataset's own.
        """
        source = source_of(dataset)
        notes = ". ".join(filter(None, [source["note"], caveat]))
        caption = {
            "title": plain(title),
            "dataset": plain(dataset.name),
            "period": plain(period),
            "note": notes,
            "file": file_stem(f"{dataset.name} {title}"),
        }
        buttons = {
            "PNG": chart_part("png", self.name),
            "SVG": chart_part("svg", self.name),
            "CSV": self.csv_button,
        }
        save = [
            html.Button(label, id=id_, title=f"Save as {label}", className=label.lower())
            for label, id_ in buttons.items()
        ]
        # In rem, so that a chart grows with the text on a wall screen.
        height = {"height": f"{height_px / 16}rem"}
        head = [
            html.H2(with_terms(title)),
            html.Div(controls, className="controls") if controls is not None else None,
            html.Div(save, className="save-buttons"),
        ]
        return html.Section(
            [
                html.Div(head, className="card-head"),
                dcc.Graph(self.graph, figure=figure, config=_GRAPH_CONFIG, style=height),
                dcc.Store(self.caption, data=caption),
                dcc.Download(self.download),
            ],
            id=f"chart-{self.name}",
            className="card chart",
        )


def source_of(dataset: Dataset) -> dict[str, str]:
    """What an export says of where it comes from."""
    return {
        "name": dataset.name,
        "period": period_text(dataset.span or ()),
        "note": "Simulated data" if dataset.simulated else "",
    }


def period_text(ends: Iterable[pd.Timestamp]) -> str:
    return " to ".join(f"{end:%Y-%m-%d %H:%M}" for end in ends)


def file_stem(text: str) -> str:
    """
    >>> file_stem("Feeder 2/../THD (%)")
    'feeder-2-thd'
    """
    return re.sub(r"\W+", "-", text).strip("-").lower()[:100]


def check_savable(samples: int) -> None:
    if samples > _MOST_SAVED_SAMPLES:
        raise GridLensError(
            f"This range holds {samples:,} samples, more than a spreadsheet takes. "
            "Zoom in, or download the whole dataset on the Data page."
        )


def csv_download(table: pd.DataFrame, caption: dict[str, str]) -> dict[str, Any]:
    """The value for a chart's download, from its numbers and its stored caption."""
    if caption["note"]:
        table = table.assign(note=caption["note"])
    # Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
    return dcc.send_string("\ufeff" + to_csv(table), f"{caption['file']}.csv")
