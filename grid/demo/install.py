"""Puts the demo datasets into a workspace once, and takes them out for good."""

from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from grid.demo import furnace, loads, mill
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace.files import read_model, write_model

FURNACE_NAME = "Demo arc furnace"
MILL_NAME = "Demo rolling mill"
LOADS_NAME = "Demo network loads"


class _Record(BaseModel):
    # By name, the id of each demo dataset that was made, or None where it is not wanted.
    datasets: dict[str, str | None] = {}


def install_demo(store: DatasetStore) -> list[Dataset]:
    """Build whatever this workspace has never had, and return that."""
    made = []
    with store.workspace.lock("demo"):
        record = _read_record(store)
        for name, build in _BUILDERS.items():
            if name in record.datasets:
                continue
            if store.find(name) is None:
                made.append(build(store))
            record.datasets[name] = _demo_id(store, name)
            write_model(_record_path(store), record)
    return made


def remove_demo(store: DatasetStore) -> None:
    with store.workspace.lock("demo"):
        record = _read_record(store)
        record.datasets = {name: _demo_id(store, name) for name in _BUILDERS} | record.datasets
        write_model(_record_path(store), record)
        for dataset in store.all():
            if dataset.simulated and dataset.id in record.datasets.values():
                store.delete(dataset)


def _demo_id(store: DatasetStore, name: str) -> str | None:
    """A build that was interrupted may have left a dataset unrecorded. A user's own is not ours."""
    dataset = store.find(name)
    return dataset.id if dataset is not None and dataset.simulated else None


def _record_path(store: DatasetStore) -> Path:
    return store.workspace.root / "demo.json"


def _read_record(store: DatasetStore) -> _Record:
    return read_model(_record_path(store), _Record) or _Record()


def _build_furnace(store: DatasetStore) -> Dataset:
    heat = furnace.simulate_heat()
    return store.create(
        FURNACE_NAME, "waveform", heat.table, heat.columns, site=furnace.SITE, simulated=True
    )


def _build_mill(store: DatasetStore) -> Dataset:
    table = mill.mill_log()
    return store.create(MILL_NAME, "trend", table, mill.COLUMNS, site=mill.SITE, simulated=True)


def _build_loads(store: DatasetStore) -> Dataset:
    table = loads.network_loads()
    return store.create(LOADS_NAME, "trend", table, loads.COLUMNS, site=loads.SITE, simulated=True)


_BUILDERS: dict[str, Callable[[DatasetStore], Dataset]] = {
    MILL_NAME: _build_mill,
    FURNACE_NAME: _build_furnace,
    LOADS_NAME: _build_loads,
}
