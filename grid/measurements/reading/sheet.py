"""A file's cells, whichever format they came from."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from grid.measurements.reading.headers import Header
from grid.measurements.reading.stamps import is_stamp


@dataclass(frozen=True)
class Sheet:
    """A column is trimmed text, or already numbers or times where the format left no doubt."""

    header: Header
    columns: dict[str, pa.Array]
    # Each row's number in the file, from 1.
    rows: np.ndarray
    # The decimal mark that goes with the separator, if there is one.
    usual_decimal: str = ""

    @classmethod
    def below(cls, header: Header, columns: list[pa.Array], usual_decimal: str = "") -> Self:
        rows = np.arange(len(columns[0]), dtype=np.int32) + header.height + 1
        return cls(header, dict(zip(header.names, columns, strict=True)), rows, usual_decimal)

    @property
    def source(self) -> str:
        """Identifies files of one origin."""
        return " | ".join(self.header.names[:3])

    def keeping(self, is_kept: np.ndarray) -> Self:
        if is_kept.all():
            return self
        mask = pa.array(is_kept)
        columns = {name: cells.filter(mask) for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[is_kept])

    def side_by_side(self) -> list[Self]:
        """A historian may give each signal a time column of its own, all under one header."""
        names = list(self.columns)
        twins = (p for p, name in enumerate(names) if re.sub(r" \(\d+\)$", "", name) == names[0])
        starts = [place for place in twins if any(map(is_stamp, self.sample(names[place], 3)))]
        edges = [*starts, len(names)]
        if len(starts) < 2 or starts[0] or min(np.diff(edges)) < 2:
            return [self]
        tables = ({name: self.columns[name] for name in names[a:b]} for a, b in pairwise(edges))
        return [replace(self, columns=columns) for columns in tables]

    def sample(self, name: str, count: int = 40) -> list[str]:
        """Filled cells from all along a column, as text."""
        cells = self.columns[name]
        places = np.unique(np.linspace(0, len(cells) - 1, count).astype(int))
        return [str(cell) for cell in cells.take(places).to_pylist() if _is_filled(cell)]

    def row(self, place: int) -> list[str]:
        cells = (column[place].as_py() for column in self.columns.values())
        return [str(cell) if _is_filled(cell) else "" for cell in cells]


def _is_filled(cell: object) -> bool:
    return cell != "" and pd.notna(cell)
