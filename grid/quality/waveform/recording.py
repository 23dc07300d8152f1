"""A stored waveform, read a block at a time, so that its length does not matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.quality.spectrum.windows import Block
from grid.quality.survey.clock import Clock
from grid.quality.waveform.channels import Channel

_BLOCK_ROWS = 1 << 19


@dataclass(frozen=True)
class Recording:
    path: Path
    clock: Clock
    channels: Sequence[Channel]

    @classmethod
    def of(cls, store: DatasetStore, dataset: Dataset, channels: Sequence[Channel]) -> Self:
        return cls(store.table_path(dataset.id, dataset.version.id), Clock.of(dataset), channels)

    def blocks(self) -> Iterator[Block]:
        with pq.ParquetFile(self.path) as file:
            # One row group at a time: given them all, the reader holds on to what it has read.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BLOCK_ROWS, [group], self._columns):
                    yield self._block(batch)

    def glimpses(self, count: int) -> Iterator[Block]:
        """A few blocks from across the record, its first among them."""
        with pq.ParquetFile(self.path) as file:
            for group in np.unique(np.linspace(0, file.num_row_groups - 1, count).astype(int)):
                yield self._block(next(file.iter_batches(_BLOCK_ROWS, [group], self._columns)))

    def rows(self, first: int, stop: int) -> Block:
        with pq.ParquetFile(self.path, memory_map=True) as file:
            sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
            starts = np.cumsum([0, *sizes])
            groups = np.flatnonzero((starts[:-1] < stop) & (starts[1:] > first))
            table = file.read_row_groups(groups.tolist(), self._columns)
        return self._block(table.slice(first - starts[groups[0]], stop - first))

    @property
    def _columns(self) -> list[str]:
        return ["time", *(channel.name for channel in self.channels)]

    def _block(self, table: pa.Table | pa.RecordBatch) -> Block:
        samples = np.empty((len(self.channels), len(table)), np.float32)
        for row, channel in zip(samples, self.channels, strict=True):
            values = table[channel.name].to_numpy(zero_copy_only=False)
            np.multiply(values, channel.factor, out=row, casting="unsafe")
        return self.clock.seconds(table["time"].to_numpy(zero_copy_only=False)), samples
