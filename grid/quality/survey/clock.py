"""Time as seconds, whether or not a record has a date."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from grid.measurements.dataset import Dataset


@dataclass(frozen=True)
class Clock:
    """Seconds count from a midnight, so that whole multiples of ten minutes lie on the clock."""

    # None for a record timed in elapsed seconds, which keeps its own.
    origin: pd.Timestamp | None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        if dataset.version.start is None:
            return cls(None)
        start = pd.Timestamp(dataset.version.start).as_unit("ns")
        if start.tz is None:
            return cls(start.floor("D"))
        return cls(start.tz_convert("UTC").floor("D").tz_convert(dataset.site.timezone or "UTC"))

    @property
    def origin_s(self) -> float:
        return 0.0 if self.origin is None else self.origin.value / 1e9

    def seconds(self, times: np.ndarray) -> np.ndarray:
        """From a stored table's times: UTC or naive `datetime64`, or seconds already."""
        if self.origin is None:
            return times.astype(np.float64, copy=False)
        return (times.astype("datetime64[ns]", copy=False).view(np.int64) - self.origin.value) / 1e9

    def instants(self, times_s: np.ndarray) -> pd.DatetimeIndex:
        """To the millisecond. A record without a date is placed at the start of 1970."""
        milliseconds = np.rint(np.asarray(times_s) * 1e3).astype(np.int64)
        offsets = pd.TimedeltaIndex((milliseconds * 10**6).view("timedelta64[ns]"))
        return (pd.Timestamp(0) if self.origin is None else self.origin) + offsets

    def label(self, time_s: float, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
        if self.origin is None:
            return f"{time_s:,.3f} s"
        return self.instants(np.array([time_s]))[0].strftime(pattern)
