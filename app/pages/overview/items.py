"""What the overview says of a dataset, kept beside it until something that it rests on changes."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from app.errors import explain
from grid.errors import GridLensError
from grid.measurements.cache import one_at_a_time
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace.files import read_model, write_model

# The most pressing first. The last two need no attention.
Level = Literal["broken", "warning", "ahead", "sound"]
_RESTS_ON = (
    "manifest.json",
    "settings/*.json",
    "tasks/*/task.json",
    "tasks/*/issued",
    "losses/schedules",
    "cache/harmonics",
)
_VERSION = version("gridlens")


class Item(BaseModel, frozen=True):
    level: Level
    topic: str
    text: str
    # Where its evidence is.
    path: str
    query: dict[str, str] = {}


class Review(BaseModel, frozen=True):
    fingerprint: str
    items: tuple[Item, ...]


Check = Callable[[DatasetStore, Dataset], Iterable[Item]]


def kept_items(store: DatasetStore, dataset: Dataset) -> tuple[Item, ...] | None:
    """None if the dataset has to be reviewed first."""
    kept = read_model(_path(store, dataset), Review)
    return kept.items if kept and kept.fingerprint == fingerprint(store, dataset) else None


def review(store: DatasetStore, dataset: Dataset, checks: Sequence[Check]) -> None:
    # A first analysis stores results of its own, which changes the fingerprint once.
    for _ in range(2):
        with one_at_a_time(_path(store, dataset)):
            if kept_items(store, dataset) is None:
                state, dataset = fingerprint(store, dataset), store.get(dataset.id)
                items = tuple(item for check in checks for item in _checked(check, store, dataset))
                write_model(_path(store, dataset), Review(fingerprint=state, items=items))


def _checked(check: Check, store: DatasetStore, dataset: Dataset) -> list[Item]:
    try:
        return list(check(store, dataset))
    except GridLensError:
        # The data do not allow this analysis, and its own page says why.
        return []
    except Exception as error:
        return [Item(level="warning", topic="Not checked", text=explain(error), path="/data")]


def fingerprint(store: DatasetStore, dataset: Dataset) -> str:
    folder = store.folder(dataset)
    paths = sorted(p for pattern in _RESTS_ON for p in folder.glob(pattern) if p.name[0] != ".")
    stamps = [(path.relative_to(folder).as_posix(), path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr((_VERSION, stamps)).encode()).hexdigest()


def _path(store: DatasetStore, dataset: Dataset) -> Path:
    return store.folder(dataset) / "cache" / "overview.json"
