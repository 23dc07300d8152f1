"""The datasets of the configured workspace, for pages and commands."""

from app.settings import current_workspace
from grid.measurements.store import DatasetStore


def current_store() -> DatasetStore:
    return DatasetStore(current_workspace())
