"""A waveform that is too long to hold, as blocks of rows in time order."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from weakref import finalize

import pandas as pd

from grid.measurements.dataset import Dataset

# Files of this size, or a table of this size in memory, are handled in blocks.
LONG_BYTES = 1 << 27
BLOCK_VALUES = 1 << 22


def is_long(dataset: Dataset) -> bool:
    size_bytes = 8 * dataset.version.rows * (len(dataset.columns) + 1)
    has_text = any(column.is_text for column in dataset.columns)
    return dataset.kind == "waveform" and size_bytes > LONG_BYTES and not has_text


@dataclass(frozen=True, order=True)
class _Place:
    first: Any
    last: Any
    offset: int


class Spool:
    """Blocks that wait in a nameless file, which no crash leaves behind."""

    def __init__(self, folder: Path | None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._places: list[_Place] = []
        self.rows = 0
        finalize(self, self._file.close)

    def append(self, block: pd.DataFrame) -> None:
        self._places.append(_Place(block.index[0], block.index[-1], self._file.seek(0, 2)))
        pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
        self.rows += len(block)

    @property
    def has_overlap(self) -> bool:
        return any(a.last >= b.first for a, b in pairwise(sorted(self._places)))

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for place in sorted(self._places):
            self._file.seek(place.offset)
            yield pickle.load(self._file)


def in_step(*tables: Iterable[pd.DataFrame]) -> Iterator[list[pd.DataFrame]]:
    """The tables' blocks, cut at the same times.

    >>> one, other = pd.DataFrame(index=[1, 2, 3]), pd.DataFrame(index=[2])
    >>> [[list(block.index) for block in pair] for pair in in_step([one], [other])]
    [[[1, 2], [2]], [[3], []]]
    """
    sources = [iter(table) for table in tables]
    heads = [next(source) for source in sources]
    while ends := [head.index[-1] for head in heads if len(head)]:
        stops = [head.index.searchsorted(min(ends), "right") for head in heads]
        yield [head.iloc[:stop] for head, stop in zip(heads, stops, strict=True)]
        heads = [
            head.iloc[stop:] if stop < len(head) else next(source, head.iloc[:0])
            for head, stop, source in zip(heads, stops, sources, strict=True)
        ]
