"""Each column at a glance: its range through time, and how much of it is missing."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from grid.measurements.blocks import is_long
from grid.measurements.cache import Arrays, cache_path, kept_arrays
from grid.measurements.dataset import Dataset
from grid.measurements.skim import Skim
from grid.measurements.store import DatasetStore

_STRETCHES = 60


@dataclass(frozen=True)
class Outline:
    """Each array has a row for each column."""

    names: np.ndarray
    missing_share: np.ndarray
    # The extremes in each stretch of rows. NaN for a column of text.
    lows: np.ndarray
    highs: np.ndarray
    # The first few texts. Empty for a column of numbers.
    examples: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """
        >>> outline = Outline.of(pd.DataFrame({"P": [1, None], "bank": ["on", "off"]}))
        >>> outline.missing_share.tolist(), outline.examples.tolist(), outline.measured
        ([0.5, 0.0], ['', 'on, off'], ['P'])
        """
        starts = np.unique(np.linspace(0, len(table), _STRETCHES, False).astype(int))
        lows, highs = np.full((2, table.shape[1], len(starts)), np.nan)
        examples = [""] * table.shape[1]
        for place, (_, cells) in enumerate(table.items()):
            if cells.dtype == object:
                examples[place] = ", ".join(cells.dropna().unique()[:4])[:80]
            else:
                lows[place] = np.fmin.reduceat(cells.to_numpy(), starts)
                highs[place] = np.fmax.reduceat(cells.to_numpy(), starts)
        missing = np.array([pd.isna(cells.to_numpy()).mean() for _, cells in table.items()])
        return cls(np.array(list(table)), missing, lows, highs, np.array(examples))

    @classmethod
    def skimmed(cls, skim: Skim) -> Self:
        return replace(cls.of(skim.table), missing_share=skim.missing_share)

    @classmethod
    def kept(cls, store: DatasetStore, dataset: Dataset) -> Self:
        if is_long(dataset):
            return cls.skimmed(Skim.kept(store, dataset))
        # It depends on no column's meaning, so a correction need not wait for it.
        sums = [column for column in dataset.columns if column.is_derived]
        path = cache_path(store, dataset.model_copy(update={"columns": tuple(sums)}), "outline")

        def make() -> Arrays:
            parts = [vars(cls.of(group)) for group in store.column_groups(dataset)]
            return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

        return cls(**kept_arrays(path, make))

    @property
    def measured(self) -> list[str]:
        """The columns that hold a number."""
        return self.names[~np.isnan(self.lows).all(axis=1)].tolist()
