"""Inputs known ahead, such as a weather forecast, which a newer file may bring up to date."""

from collections.abc import Sequence

import pandas as pd
from pydantic import BaseModel

from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

_SETTINGS = "known-ahead"


class _Marks(BaseModel):
    # By column, the targets that it is known ahead of.
    targets: dict[str, tuple[str, ...]] = {}


def mark_known_ahead(
    store: DatasetStore, dataset: Dataset, columns: Sequence[str], targets: Sequence[str]
) -> None:
    if not columns:
        return
    with store.workspace.lock(f"{_SETTINGS}-{dataset.id}"):
        marks = store.read_settings(dataset, _SETTINGS, _Marks).targets
        added = {name: tuple(sorted({*marks.get(name, ()), *targets})) for name in columns}
        store.write_settings(dataset, _SETTINGS, _Marks(targets=marks | added))


def without_superseded(
    store: DatasetStore, dataset: Dataset, old: pd.DataFrame, new: pd.DataFrame
) -> pd.DataFrame:
    """`old`, less the inputs after the last measured target that `new` has a newer value for."""
    marks = store.read_settings(dataset, _SETTINGS, _Marks).targets
    names = {column.name for column in dataset.columns}
    kept = old.copy(deep=False)
    for name in marks.keys() & {*old.columns} & {*new.columns}:
        is_measured = (
            store.read(dataset, [t for t in marks[name] if t in names]).notna().any(axis=1)
        )
        # A file that ends sooner holds an older forecast.
        if not is_measured.any() or not _reaches(new[name], old[name]):
            continue
        is_ahead = ~is_measured[::-1].cummax()[::-1].to_numpy()
        kept[name] = old[name].mask(is_ahead & new[name].reindex(old.index).notna())
    return kept


def _reaches(new: pd.Series, old: pd.Series) -> bool:
    new_end, old_end = new.last_valid_index(), old.last_valid_index()
    return new_end is not None and old_end is not None and new_end >= old_end
