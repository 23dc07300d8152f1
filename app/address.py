"""Keeps a page's view in the address, so that a link or the Back button restores it.

assets/address.js does the writing. A change that the page already shows draws nothing again.
"""

from urllib.parse import parse_qsl

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    clientside_callback,
    dcc,
    set_props,
)
from dash.development.base_component import Component

from app.page import DATASET_STORE, LOCATION, REDRAW
from app.time_range import TimeRange, moment_text, range_query, tidied
from grid.workspace.files import new_id

# Holds the path and query to draw.
ADDRESS = "address"
# Hands a callback the query as it is now.
SEARCH = State(LOCATION, "search")
RANGE_FIELDS = ("range-from", "range-to")
_CHANGES = "address-changes"


def stores() -> list[Component]:
    location = dcc.Location(LOCATION, refresh="callback-nav")
    return [location, dcc.Store(ADDRESS), dcc.Store(_CHANGES), dcc.Store(REDRAW)]


def query_of(search: str | None) -> dict[str, str]:
    return dict(parse_qsl((search or "").lstrip("?")))


def keep_in_address(**changes: str | None) -> None:
    """From any callback, at most once. None takes a key out."""
    _change(changes, is_shown=True)


def go_to(**changes: str | None) -> None:
    """Draw this page again with other values in its query, keeping the rest."""
    _change(changes, is_shown=False)


def keep_time_range(time_range: TimeRange | None) -> None:
    """From a callback that has zoomed or filtered its page to this range."""
    time_range = time_range and tidied(time_range)
    keep_in_address(**{"from": None, "to": None} | range_query(time_range))
    for field, end in zip(RANGE_FIELDS, time_range or (None, None), strict=True):
        set_props(field, {"value": "" if end is None else moment_text(end)})


def _change(changes: dict[str, str | None], *, is_shown: bool) -> None:
    set_props(_CHANGES, {"data": {"changes": changes, "isShown": is_shown, "id": new_id()}})


clientside_callback(
    ClientsideFunction("address", "follow"),
    Output(ADDRESS, "data"),
    Input(LOCATION, "pathname"),
    Input(LOCATION, "search"),
    Input(REDRAW, "data"),
)
clientside_callback(
    ClientsideFunction("address", "change"),
    Input(_CHANGES, "data"),
    State(DATASET_STORE, "data", allow_optional=True),
    prevent_initial_call=True,
)
