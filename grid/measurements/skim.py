"""The few rows of a long waveform that draw like all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from grid.measurements.blocks import is_long
from grid.measurements.cache import Arrays, cache_path, kept_arrays
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

_STRETCH_ROWS = 2048
# A view of fewer stretches than this would show their steps.
_FEWEST_STRETCHES = 1000


@dataclass(frozen=True)
class Skim:
    # The rows that end a stretch, or hold a column's extreme within one.
    table: pd.DataFrame
    # By column, of all rows.
    missing_share: np.ndarray

    @classmethod
    def of(cls, blocks: Iterable[pd.DataFrame]) -> Self:
        kept, missing, rows = [], [], 0
        for block in blocks:
            kept.append(block.iloc[_telling_rows(block)])
            missing.append(block.isna().sum().to_numpy())
            rows += len(block)
        return cls(pd.concat(kept), np.sum(missing, axis=0) / rows)

    @classmethod
    def kept(cls, store: DatasetStore, dataset: Dataset) -> Self:
        names = [column.name for column in dataset.columns]

        def make() -> Arrays:
            skim = cls.of(block[names] for block in store.blocks(dataset))
            times, values = skim.table.index.values, skim.table.to_numpy()
            return {"times": times, "values": values, "missing": skim.missing_share}

        arrays = kept_arrays(cache_path(store, dataset, "skim"), make)
        index = pd.Index(arrays["times"], name="time")
        if dataset.span and dataset.span[0].tz:
            index = index.tz_localize("UTC").tz_convert(dataset.span[0].tz)
        return cls(pd.DataFrame(arrays["values"], index, names), arrays["missing"])


def rows_to_draw(
    store: DatasetStore, dataset: Dataset, names: Sequence[str], zoom: tuple[Any, Any] | None = None
) -> pd.DataFrame:
    """The whole table, or of a long waveform enough to show this range as it is."""
    if not is_long(dataset):
        return store.read(dataset, names)
    skim = Skim.kept(store, dataset).table[list(names)]
    if zoom is None:
        return skim
    first, last = (int((skim.index < edge).sum()) for edge in zoom)
    if (last - first) / len(skim) * dataset.version.rows > _FEWEST_STRETCHES * _STRETCH_ROWS:
        return skim
    ends = skim.index[[max(first - 1, 0), min(last, len(skim) - 1)]]
    return store.read(dataset, names, between=tuple(ends))


def rows_between(store: DatasetStore, dataset: Dataset, zoom: tuple[Any, Any] | None) -> int:
    if zoom is None:
        return dataset.version.rows
    times = (block.index for block in store.blocks(dataset, []))
    return sum(int(((index >= zoom[0]) & (index <= zoom[1])).sum()) for index in times)


def _telling_rows(block: pd.DataFrame) -> np.ndarray:
    starts = np.arange(0, len(block), _STRETCH_ROWS)
    is_kept = np.zeros(len(block), bool)
    is_kept[starts] = is_kept[starts - 1] = True
    padded = np.empty(len(starts) * _STRETCH_ROWS)
    for _, cells in block.items():
        for worst, best_place in ((np.inf, np.argmin), (-np.inf, np.argmax)):
            padded[: len(block)], padded[len(block) :] = cells.to_numpy(), worst
            padded[np.isnan(padded)] = worst
            is_kept[starts + best_place(padded.reshape(-1, _STRETCH_ROWS), axis=1)] = True
    return np.flatnonzero(is_kept)
