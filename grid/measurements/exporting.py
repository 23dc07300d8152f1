"""A dataset as CSV."""

from collections.abc import Iterator

from grid.csv_export import csv_pieces
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore


def dataset_csv(store: DatasetStore, dataset: Dataset, *, cleaned: bool = False) -> Iterator[str]:
    """`time`, then the columns in the file's own units."""
    if cleaned:
        from grid.measurements.cleaning import cleaned_view

        table = cleaned_view(store, dataset)
    else:
        table = store.read(dataset)
    return csv_pieces(table.reset_index(names="time", allow_duplicates=True))
