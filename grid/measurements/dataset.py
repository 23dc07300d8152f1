"""The manifest of a stored dataset."""

from datetime import datetime
from typing import Literal

import pandas as pd
from pydantic import BaseModel, PositiveFloat

from grid.errors import GridLensError
from grid.measurements.columns import Column

Kind = Literal["trend", "waveform"]


class Site(BaseModel, frozen=True):
    """Facts that no file holds, asked for once when an analysis first needs them."""

    timezone: str | None = None
    country: str | None = None
    # Line to line.
    nominal_voltage_v: PositiveFloat | None = None
    short_circuit_mva: PositiveFloat | None = None


class Source(BaseModel, frozen=True):
    """An uploaded file. The original is kept under its checksum."""

    filename: str
    sha256: str


class Version(BaseModel, frozen=True):
    """One table, which never changes once written."""

    id: str
    created: datetime
    rows: int
    # None for a waveform timed in elapsed seconds.
    start: datetime | None
    end: datetime | None
    # The usual distance between rows.
    step_s: float | None
    sources: tuple[Source, ...] = ()


class Dataset(BaseModel, frozen=True):
    id: str
    name: str
    kind: Kind
    simulated: bool = False
    site: Site = Site()
    columns: tuple[Column, ...]
    versions: tuple[Version, ...]

    @property
    def version(self) -> Version:
        return self.versions[-1]

    @property
    def sources(self) -> tuple[Source, ...]:
        """Every file that has gone into the dataset, once."""
        return tuple(dict.fromkeys(s for version in self.versions for s in version.sources))

    @property
    def is_naive(self) -> bool:
        """Whether its times are dates without a zone."""
        return self.version.start is not None and self.version.start.tzinfo is None

    @property
    def span(self) -> tuple[pd.Timestamp, pd.Timestamp] | None:
        """Its first and last time on the site's clock. None if it has no date."""
        if self.version.start is None:
            return None
        ends = pd.DatetimeIndex([self.version.start, self.version.end])
        first, last = ends if self.is_naive else ends.tz_convert(self.site.timezone or "UTC")
        return first, last

    @property
    def label(self) -> str:
        """The name to show, which says so if the data is simulated."""
        return f"{self.name} (simulated)" if self.simulated else self.name

    @property
    def numeric_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if not column.is_text)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        names = ", ".join(column.name for column in self.columns[:20])
        raise GridLensError(f'"{self.name}" has no column "{name}". Its columns include: {names}.')
