"""What an unattended workspace needs: old tables removed, and stale data noticed."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
from filelock import Timeout

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

# Longer than any job that may still be reading an older version.
_SUPERSEDED_KEPT = timedelta(days=7)
_LITTER_KEPT = timedelta(days=1)


def prune_tables(store: DatasetStore, dataset: Dataset) -> None:
    """Each version is a whole table, so daily imports would fill the disk. Originals all stay."""
    long_ago = datetime.now(UTC) - _SUPERSEDED_KEPT
    with suppress(Timeout), store.workspace.removal_lock().acquire(blocking=False):
        for version, successor in zip(dataset.versions, dataset.versions[1:], strict=False):
            if successor.created < long_ago:
                store.table_path(dataset.id, version.id).unlink(missing_ok=True)


def sweep_litter(store: DatasetStore) -> None:
    """Remove what killed processes left half written, once nobody can still be at it."""
    root, datasets = store.workspace.root, store.workspace.folder("datasets")
    with suppress(Timeout), store.workspace.removal_lock().acquire(blocking=False):
        named = {store.table_path(d.id, v.id) for d in store.all() for v in d.versions}
        litter = [
            *root.glob(".restoring-*"),
            *root.glob("uploads/*"),
            *datasets.rglob(".*"),
            *(folder for folder in datasets.iterdir() if not (folder / "manifest.json").exists()),
            *(table for table in datasets.glob("*/tables/*") if table not in named),
        ]
        for path in litter:
            _remove_if_old(path)


def _remove_if_old(path: Path) -> None:
    with suppress(FileNotFoundError):
        if time.time() - path.stat().st_mtime < _LITTER_KEPT.total_seconds():
            return
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def check_fresh(
    store: DatasetStore, dataset: Dataset, max_age_h: float | None, columns: Sequence[str] = ()
) -> None:
    """Refuse if any of the columns has no recent value. With none named, one with a value will do.

    Times without a zone are taken to be on this machine's clock.
    """
    if max_age_h is None:
        return
    if dataset.version.end is None:
        raise GridLensError(f'"{dataset.name}" has no dates, so its age is unknown.')
    table = store.read(dataset, list(columns) or [c.name for c in dataset.numeric_columns])
    now = pd.Timestamp.now(table.index.tz)
    # Rows to come hold forecasts of the weather, which say nothing of the meters.
    past = table[table.index <= now]
    lasts = {f'"{name}" in "{dataset.name}"': past[name].last_valid_index() for name in columns}
    for subject, last in (lasts or {f'"{dataset.name}"': past.last_valid_index()}).items():
        if last is None:
            raise GridLensError(f"{subject} has no value up to now. Check its time zone.")
        # A row is stamped at its interval's start.
        age_h = ((now - last).total_seconds() - (dataset.version.step_s or 0)) / 3600
        if age_h > max_age_h:
            raise GridLensError(
                f"{subject} is stale: its last value is of {last:%Y-%m-%d %H:%M}, {age_h:,.0f} h "
                f"ago, and the limit is {max_age_h:g} h. Import newer measurements."
            )
