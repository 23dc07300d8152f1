"""From files to a new dataset, or to a new version of one."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import pandas as pd
from pydantic import BaseModel

from grid.errors import GridLensError
from grid.measurements.blocks import Spool, in_step, is_long
from grid.measurements.columns import Column
from grid.measurements.corrections import with_corrections
from grid.measurements.dataset import Dataset, Site, Source
from grid.measurements.joining import join_columns, join_tables
from grid.measurements.known_ahead import without_superseded
from grid.measurements.originals import KeepOriginals, copying_originals
from grid.measurements.reading import limits
from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.files import Reading, check_joinable, in_utc, read_files
from grid.measurements.reading.options import Context, Decision, Habits, ReadOptions, counted
from grid.measurements.reading.tables import Measurements
from grid.measurements.reading.zones import in_zone
from grid.measurements.site import check_country, check_timezone, country_of
from grid.measurements.store import DatasetStore, Table, check_name
from grid.workspace import audit
from grid.workspace.files import new_id

_HABITS = "reading"


class _StoredHabits(BaseModel):
    sources: dict[str, Habits] = {}


@dataclass(frozen=True)
class Extension:
    """What new files do to a stored dataset."""

    joined: Measurements
    added_rows: int
    # Values that both have, and that differ, by column.
    differing: Mapping[str, int]
    is_changed: bool


@dataclass(frozen=True)
class Imported:
    dataset: Dataset
    decisions: tuple[Decision, ...]
    added_rows: int
    differing_values: int = 0
    is_changed: bool = True
    is_replaced: bool = False

    @property
    def summary(self) -> str:
        name, version = self.dataset.name, self.dataset.version
        size = f"{counted(version.rows, 'row')} of {counted(len(self.dataset.columns), 'column')}"
        if len(self.dataset.versions) == 1 and self.is_changed:
            return f'Stored "{name}": {size}.'
        change = f"Added {counted(self.added_rows, 'row')}" if self.is_changed else "Nothing new"
        summary = f'{change}: "{name}" has {size}.'
        if self.differing_values:
            outcome = "replaced" if self.is_replaced else "kept as stored"
            differing = counted(self.differing_values, "value")
            summary += f" {differing} differed in the overlap: {outcome}."
        return summary


def read_for(
    store: DatasetStore, dataset: Dataset | None, files: Sequence[InputFile], options: ReadOptions
) -> Reading:
    """Read files as they would be stored. A dataset lends its zone and its source's habits."""
    site_zone = dataset.site.timezone if dataset else None
    zone = check_timezone(options.timezone) if options.timezone else site_zone
    options = options.model_copy(update={"timezone": zone})
    habits = _habits(store, dataset, zone) if dataset else {}
    reading = read_files(files, options, habits, store.workspace.folder("uploads"))
    columns = with_corrections(
        store.workspace, reading.measurements.columns, dataset.columns if dataset else ()
    )
    return replace(reading, measurements=replace(reading.measurements, columns=columns))


def _habits(store: DatasetStore, dataset: Dataset, zone: str | None) -> dict[str, Habits]:
    """Once its zone is known, a dataset's own rows may show that its clock never changes."""
    habits = store.read_settings(dataset, _HABITS, _StoredHabits).sources
    if zone is None or not dataset.is_naive or is_long(dataset):
        return habits
    context = Context(f'"{dataset.name}"', ReadOptions())
    in_zone(next(_measured(store, dataset)), zone, context)
    return {source: known.model_copy(update=context.found) for source, known in habits.items()}


def _measured(
    store: DatasetStore, dataset: Dataset, zone: str | None = None
) -> Iterator[pd.DataFrame]:
    """One block, unless it is a long waveform."""
    names = [column.name for column in dataset.columns if not column.is_derived]
    context = Context(f'"{dataset.name}"', ReadOptions())
    for block in store.blocks(dataset, names) if is_long(dataset) else [store.read(dataset, names)]:
        yield in_zone(block, zone, context) if zone and dataset.is_naive else block


def extension(
    store: DatasetStore, dataset: Dataset, new: Measurements, *, replace_values: bool = False
) -> Extension:
    if dataset.simulated:
        raise GridLensError(f'"{dataset.name}" is simulated. Give measured data its own name.')
    derived = {column.name for column in dataset.columns if column.is_derived}
    if taken := derived.intersection(new.table.columns):
        raise GridLensError(f'"{taken.pop()}" is a derived signal here. Rename the file\'s column.')
    zone = dataset.site.timezone or new.timezone
    old_blocks = map(in_utc, _measured(store, dataset, zone))
    stored = Measurements(dataset.kind, next(old_blocks), dataset.columns)
    check_joinable(stored, new, f'"{dataset.name}"', "the new data")
    columns = join_columns(dataset.columns, new.columns)
    limits.check_column_count(len(columns), f'With these files, "{dataset.name}"')
    measured = [column for column in columns if not column.is_derived]
    spool = Spool(store.workspace.folder("uploads")) if new.spool or is_long(dataset) else None
    sides = chain([stored.table], old_blocks), map(in_utc, new.blocks)
    added_rows, differing, is_changed = 0, Counter[str](), zone != dataset.site.timezone
    for old, added in in_step(*sides) if spool else zip(*sides, strict=True):
        kept = old if spool else without_superseded(store, dataset, old, added)
        joined = join_tables([kept, added], measured, replace=replace_values)
        added_rows += len(joined.table) - len(old)
        differing.update(joined.differing)
        is_changed = is_changed or not joined.table.equals(old)
        if spool:
            spool.append(joined.table)
    table = next(iter(spool)) if spool else joined.table
    whole = Measurements(dataset.kind, table, columns, zone, spool)
    return Extension(whole, added_rows, dict(+differing), is_changed)


def import_files(
    store: DatasetStore,
    name: str,
    files: Sequence[InputFile],
    options: ReadOptions,
    *,
    country: str | None = None,
    replace_values: bool = False,
) -> Imported:
    """Create the dataset or extend it. Files that cannot be read change nothing."""
    name, country = check_name(name), country and check_country(country)
    lock = store.workspace.lock(f"import-{hashlib.sha256(name.encode()).hexdigest()[:12]}")
    with lock, copying_originals(store, files) as keep_originals:
        dataset = store.find(name)
        reading = read_for(store, dataset, files, options)
        if dataset is None:
            imported = _create(store, name, reading, keep_originals, country)
        else:
            imported = _extend(store, dataset, reading, keep_originals, replace_values)
            if country:
                imported = replace(imported, dataset=store.update_site(dataset, country=country))
        store.write_settings(imported.dataset, _HABITS, _StoredHabits(sources=reading.habits))
        audit.record(store.workspace, "imported", name, ", ".join(file.name for file in files[:20]))
    return imported


def _create(
    store: DatasetStore,
    name: str,
    reading: Reading,
    keep_originals: KeepOriginals,
    country: str | None,
) -> Imported:
    new, dataset_id = reading.measurements, new_id()
    site = Site(timezone=new.timezone, country=country or country_of(new.timezone))
    try:
        sources = keep_originals(dataset_id)
        dataset = store.create(
            name,
            new.kind,
            new.blocks,
            new.columns,
            site=site,
            sources=sources,
            dataset_id=dataset_id,
        )
    except BaseException:
        shutil.rmtree(store.workspace.folder("datasets") / dataset_id, ignore_errors=True)
        raise
    return Imported(dataset, reading.decisions, added_rows=new.rows)


def _extend(
    store: DatasetStore,
    dataset: Dataset,
    reading: Reading,
    keep_originals: KeepOriginals,
    replace_values: bool,
) -> Imported:
    outcome: list[Extension] = []

    def extended(current: Dataset) -> Dataset:
        outcome.append(
            extension(store, current, reading.measurements, replace_values=replace_values)
        )
        if not outcome[0].is_changed:
            return current
        joined = outcome[0].joined
        sources = keep_originals(current.id)
        table = joined.blocks
        return _with_version(store, current, table, joined.columns, joined.timezone, sources)

    dataset = store.update(dataset, extended)
    (change,) = outcome
    differing = sum(change.differing.values())
    return Imported(
        dataset, reading.decisions, change.added_rows, differing, change.is_changed, replace_values
    )


def set_timezone(store: DatasetStore, dataset: Dataset, zone: str) -> Dataset:
    """Instants are only shown on another clock. Times without a zone are placed in this one."""

    def placed(current: Dataset) -> Dataset:
        if not current.is_naive:
            return current.model_copy(update={"site": _site_in(current.site, zone)})
        table = _measured(store, current, zone)
        store.write_settings(current, _HABITS, _StoredHabits(sources=_habits(store, current, zone)))
        return _with_version(store, current, table, current.columns, zone, ())

    return store.update(dataset, placed)


def _site_in(site: Site, zone: str | None) -> Site:
    """The country follows the zone, unless the operator has chosen another."""
    is_chosen = site.country not in (None, country_of(site.timezone))
    country = site.country if is_chosen else country_of(zone)
    return site.model_copy(update={"timezone": zone, "country": country})


def _with_version(
    store: DatasetStore,
    dataset: Dataset,
    table: Table,
    columns: tuple[Column, ...],
    zone: str | None,
    sources: Sequence[Source],
) -> Dataset:
    versions = (*dataset.versions, store.write_version(dataset.id, table, sources))
    site = _site_in(dataset.site, zone)
    return dataset.model_copy(update={"columns": columns, "versions": versions, "site": site})
