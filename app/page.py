"""What a page module declares, and what it is handed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from dash import State
from dash.development.base_component import Component
from flask import Blueprint

from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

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


def page_url(path: str, dataset_id: str | None) -> str:
    return f"{path}?{urlencode({'dataset': dataset_id})}" if dataset_id else path
