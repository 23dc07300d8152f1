"""What a page module declares, and what it is handed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from dash import State, html, set_props
from dash.development.base_component import Component
from flask import Blueprint

from app.time_range import TimeRange, parse_time_range
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace.files import new_id

DATASET_STORE = "dataset-id"
# Hands a callback the id of the dataset that its page was drawn for.
DATASET_ID = State(DATASET_STORE, "data")
# Setting this store's data to a new value draws the current page again.
REDRAW = "redraw"
# Setting this component's `href` goes to another page.
LOCATION = "location"


@dataclass(frozen=True)
class Visit:
    store: DatasetStore
    dataset: Dataset
    query: Mapping[str, str]

    @property
    def time_range(self) -> TimeRange | None:
        """The range in the address, if the dataset reaches into it."""
        return parse_time_range(self.dataset, self.query)


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    menu_order: int
    layout: Callable[[Visit], Component]
    suits: Callable[[Dataset], bool]
    # What to show when no dataset suits the page.
    empty: Callable[[], Component]
    routes: Blueprint | None = None
    # The page's part of a report, where that is not its layout. Returning None leaves it out.
    report: Callable[[Visit], Component | None] | None = None
    # Paragraphs for a report, on how the page's results are reached.
    method: tuple[str, ...] = ()
    # The operator's choices behind those results, by label.
    settings: Callable[[Visit], Mapping[str, object]] = lambda _visit: {}
    # Whether its layout uses `Visit.time_range`, so that the heading offers to change it.
    follows_time_range: bool = False

    @classmethod
    def without_dataset(
        cls, path: str, title: str, menu_order: int, content: Callable[[], Component]
    ) -> Self:
        """A page about the whole workspace."""
        return cls(path, title, menu_order, lambda _: html.Div(), lambda _: False, content)

    @property
    def name(self) -> str:
        return self.path.strip("/") or "home"


def page_url(path: str, dataset_id: str | None, **query: str) -> str:
    return f"{path}?{urlencode({'dataset': dataset_id} | query)}" if dataset_id else path


def redraw_page() -> None:
    """From any callback."""
    set_props(REDRAW, {"data": new_id()})
