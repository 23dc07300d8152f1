"""Datasets in the workspace: one folder each, with a manifest and unchanging tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from statistics import median_low
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from grid.errors import GridLensError
from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset, Kind, Site, Source, Version
from grid.measurements.derived import measured_names, with_derived
from grid.workspace import Workspace, audit
from grid.workspace.files import (
    Model,
    atomic_path,
    is_id,
    new_id,
    read_model,
    read_models,
    remove_folder,
    write_model,
)

_MANIFEST = "manifest.json"
_LONGEST_NAME = 120
_VALUES_A_GROUP = 1 << 23

# Whole, or as blocks in time order.
Table: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]


@dataclass(frozen=True)
class DatasetStore:
    """A table's index is named "time" and ascends.

    It holds instants in the site's zone (UTC if only offsets are known), naive times for data
    without a zone, or elapsed seconds for a waveform. A trend row is stamped at its interval's
    start. Numbers are float64, in the file's own units.
    """

    workspace: Workspace

    def all(self) -> list[Dataset]:
        """The operator's own datasets before simulated ones, and the latest changed first."""
        datasets = read_models(self.workspace.folder("datasets"), f"*/{_MANIFEST}", Dataset)
        return sorted(datasets, key=lambda d: (not d.simulated, d.version.created), reverse=True)

    def get(self, dataset_id: str) -> Dataset:
        path = self.workspace.folder("datasets") / str(dataset_id) / _MANIFEST
        dataset = read_model(path, Dataset) if is_id(dataset_id) else None
        if dataset is None:
            raise GridLensError("That dataset no longer exists. Choose another one.")
        return dataset

    def find(self, name: str) -> Dataset | None:
        return next((dataset for dataset in self.all() if dataset.name == name), None)

    def named(self, name: str) -> Dataset:
        dataset = self.find(name)
        if dataset is None:
            known = ", ".join(f'"{other.name}"' for other in self.all()) or "none"
            raise GridLensError(f'No dataset is named "{name}". Import it first. Stored: {known}.')
        return dataset

    def folder(self, dataset: Dataset) -> Path:
        """Whatever is derived from a dataset lives here, and goes when it is deleted."""
        return self.workspace.folder("datasets") / dataset.id

    def read(
        self,
        dataset: Dataset,
        columns: Sequence[str] | None = None,
        *,
        version_id: str | None = None,
        between: tuple[Any, Any] | None = None,
    ) -> pd.DataFrame:
        """Raw values, of the latest version unless another is named. `between` keeps its ends."""
        path = self.table_path(dataset.id, version_id or dataset.version.id)
        stored = None if columns is None else measured_names(dataset, columns)
        table = pd.read_parquet(path, columns=stored, filters=between and _between(path, *between))
        return _as_read(table, dataset, columns)

    def column_groups(self, dataset: Dataset) -> Iterator[pd.DataFrame]:
        """`read`, a few columns at a time."""
        names = [column.name for column in dataset.columns]
        width = max(_VALUES_A_GROUP // dataset.version.rows, 1)
        return (self.read(dataset, names[at : at + width]) for at in range(0, len(names), width))

    def blocks(
        self, dataset: Dataset, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        """`read`, a block at a time."""
        stored = None if columns is None else measured_names(dataset, columns)
        with pq.ParquetFile(self.table_path(dataset.id, dataset.version.id)) as file:
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, stored, use_pandas_metadata=True).to_pandas()
                yield _as_read(table, dataset, columns)

    def create(
        self,
        name: str,
        kind: Kind,
        table: Table,
        columns: Sequence[Column],
        *,
        site: Site | None = None,
        sources: Sequence[Source] = (),
        simulated: bool = False,
        dataset_id: str | None = None,
    ) -> Dataset:
        with self.workspace.lock("dataset-names"):
            self._check_name_is_free(name)
            dataset_id = dataset_id or new_id()
            dataset = Dataset(
                id=dataset_id,
                name=name,
                kind=kind,
                simulated=simulated,
                site=site or Site(),
                columns=tuple(columns),
                versions=(self.write_version(dataset_id, table, sources),),
            )
            write_model(self.folder(dataset) / _MANIFEST, dataset)
        return dataset

    def rename(self, dataset: Dataset, name: str) -> Dataset:
        name = check_name(name)
        with self.workspace.lock("dataset-names"):
            if name != dataset.name:
                self._check_name_is_free(name)
                audit.record(self.workspace, "renamed", dataset.name, f"to {name}")
            return self.update(dataset, lambda current: current.model_copy(update={"name": name}))

    def _check_name_is_free(self, name: str) -> None:
        if self.find(name) is not None:
            raise GridLensError(f'A dataset is already named "{name}". Choose another name.')

    def update(self, dataset: Dataset, change: Callable[[Dataset], Dataset]) -> Dataset:
        """Apply `change` to the manifest as it is now, so that no other update is lost."""
        with self.workspace.lock(f"dataset-{dataset.id}"):
            changed = change(self.get(dataset.id))
            write_model(self.folder(dataset) / _MANIFEST, changed)
        return changed

    def update_site(self, dataset: Dataset, **facts: object) -> Dataset:
        def with_facts(current: Dataset) -> Dataset:
            site = Site.model_validate(current.site.model_dump() | facts)
            return current.model_copy(update={"site": site})

        return self.update(dataset, with_facts)

    def delete(self, dataset: Dataset) -> None:
        with self.workspace.lock(f"dataset-{dataset.id}"):
            remove_folder(self.folder(dataset), marker=_MANIFEST)
        audit.record(self.workspace, "deleted", dataset.name)

    def read_settings(self, dataset: Dataset, name: str, model: type[Model]) -> Model:
        """An analysis's stored choices for this dataset, or its defaults."""
        return read_model(self._settings_path(dataset, name), model) or model()

    def write_settings(self, dataset: Dataset, name: str, settings: BaseModel) -> None:
        write_model(self._settings_path(dataset, name), settings)
        # Every import writes what it learnt of its source's format.
        if name != "reading":
            audit.record(self.workspace, "changed settings of", dataset.name, name)

    def write_version(self, dataset_id: str, table: Table, sources: Sequence[Source]) -> Version:
        """Write a table. It becomes part of the dataset once the manifest names it."""
        version_id, rows, ends = new_id(), 0, []
        steps_s: list[float] = []
        blocks = iter([table] if isinstance(table, pd.DataFrame) else table)
        with atomic_path(self.table_path(dataset_id, version_id)) as draft:
            for index in _write_blocks(draft, blocks):
                rows += len(index)
                steps_s += filter(None, [usual_step_s(index)])
                ends += [index[0], index[-1]] if isinstance(index, pd.DatetimeIndex) else []
        return Version(
            id=version_id,
            created=datetime.now(UTC),
            rows=rows,
            start=ends[0].to_pydatetime(warn=False) if ends else None,
            end=ends[-1].to_pydatetime(warn=False) if ends else None,
            step_s=median_low(steps_s) if steps_s else None,
            sources=tuple(sources),
        )

    def table_path(self, dataset_id: str, version_id: str) -> Path:
        return self.workspace.folder("datasets") / dataset_id / "tables" / f"{version_id}.parquet"

    def original_path(self, dataset_id: str, sha256: str) -> Path:
        return self.workspace.folder("datasets") / dataset_id / "originals" / sha256

    def _settings_path(self, dataset: Dataset, name: str) -> Path:
        return self.folder(dataset) / "settings" / f"{name}.json"


def _as_read(table: pd.DataFrame, dataset: Dataset, columns: Sequence[str] | None) -> pd.DataFrame:
    if isinstance(table.index, pd.DatetimeIndex) and table.index.tz is not None:
        table.index = table.index.tz_convert(dataset.site.timezone or "UTC")
    return with_derived(table, dataset, columns)


def _between(path: Path, first: Any, last: Any) -> list[tuple[str, str, pa.Scalar]]:
    kind = pq.read_schema(path).field("time").type
    return [("time", ">=", pa.scalar(first, kind)), ("time", "<=", pa.scalar(last, kind))]


def _as_stored(block: pd.DataFrame) -> pa.Table:
    index = block.index.tz_convert("UTC") if getattr(block.index, "tz", None) else block.index
    return pa.Table.from_pandas(block.set_axis(index.rename("time"), copy=False), None, True)


def _write_blocks(path: Path, blocks: Iterator[pd.DataFrame]) -> Iterator[pd.Index]:
    """Yields each block's times, in UTC if they have a zone, once it is written."""
    tables = map(_as_stored, filter(len, blocks))
    first = next(tables)
    # Measured values seldom repeat, so a dictionary of them only costs time.
    texts = [field.name for field in first.schema if pa.types.is_string(field.type)]
    with pq.ParquetWriter(
        path, first.schema, write_statistics=["time"], use_dictionary=texts
    ) as file:
        for table in chain([first], tables):
            file.write_table(table)
            yield pd.Index(table["time"].to_pandas())


def check_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise GridLensError(
            f"Give the dataset a name of 1 to {_LONGEST_NAME} characters, on one line."
        )
    return name


def usual_step_s(index: pd.Index) -> float | None:
    if len(index) < 2:
        return None
    is_dated = isinstance(index, pd.DatetimeIndex)
    steps = np.diff(index.asi8 if is_dated else index.values)
    step = np.quantile(steps, 0.5, method="lower", overwrite_input=True)
    return float(np.timedelta64(step, index.unit) / np.timedelta64(1, "s") if is_dated else step)
