"""A dataset as CSV."""

from collections.abc import Iterator

import pandas as pd

from grid.csv_export import csv_pieces, time_unit_of
from grid.measurements.blocks import is_long
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore


def dataset_csv(store: DatasetStore, dataset: Dataset, *, cleaned: bool = False) -> Iterator[str]:
    """`time`, then the columns in the file's own units."""
    if is_long(dataset):
        return _in_blocks(store, dataset)
    if cleaned:
        from grid.measurements.cleaning import cleaned_view

        table = cleaned_view(store, dataset)
    else:
        table = store.read(dataset)
    return csv_pieces(_with_time(table))


def _in_blocks(store: DatasetStore, dataset: Dataset) -> Iterator[str]:
    unit = time_unit_of(block.index for block in store.blocks(dataset, []))
    for number, block in enumerate(store.blocks(dataset)):
        yield from csv_pieces(_with_time(block), with_header=not number, time_unit=unit)


def _with_time(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(names="time", allow_duplicates=True)
