"""Which column the page shows, and how. The choice is in the address, so it can be bookmarked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Self

from dash import State, dcc
from dash.development.base_component import Component

from grid.measurements.cleaning.health import signal_columns
from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset
from grid.measurements.derived import power_unit

PATH = "/health"
SELECTION_STORE = "health-selection"
SELECTION = State(SELECTION_STORE, "data")
# Takes a new value after each restore, exclusion or undo.
DECIDED = "health-decided"


@dataclass(frozen=True)
class Selection:
    column: str
    view: str = "measured"

    @classmethod
    def from_query(cls, dataset: Dataset, query: Mapping[str, str], default: str) -> Self:
        names = [column.name for column in signal_columns(dataset)]
        name = query["column"] if query.get("column") in names else default
        view = query.get("view", "")
        return cls(name, view) if view in views_of(dataset.column(name)) else cls(name)

    def store(self) -> Component:
        return dcc.Store(SELECTION_STORE, data=asdict(self))


def views_of(column: Column) -> dict[str, str]:
    """The ways to see a column, with their labels."""
    views = {"measured": "As measured"}
    if column.is_register:
        views["consumption"] = "As consumption"
    if power_unit(column) not in (None, column.unit):
        views["power"] = "As power"
    return views
