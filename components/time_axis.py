"""Time on a chart's axis. Plotly knows no zones, so the axis keeps one offset and names it."""

from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class TimeAxis:
    """With one offset throughout, both of a repeated hour's passes get their own place.

    >>> times = pd.date_range("2024-10-27 00:00Z", periods=2, freq="h").tz_convert("Europe/Berlin")
    >>> axis = TimeAxis.of(times)
    >>> axis.title, axis.positions(times).tolist()
    ('Time (Europe/Berlin, UTC+01:00)', ['2024-10-27T01:00:00', '2024-10-27T02:00:00'])
    """

    zone: tzinfo | None
    offset: timedelta

    @classmethod
    def of(cls, times: pd.DatetimeIndex) -> Self:
        """The axis on which the last of `times` reads as on the site's clock."""
        return cls(times.tz, (len(times) and times[-1].utcoffset()) or timedelta(0))

    @property
    def title(self) -> str:
        if self.zone is None:
            return "Time (no zone given)"
        names = dict.fromkeys([str(self.zone), str(timezone(self.offset))])
        return f"Time ({', '.join(names)})"

    def positions(self, times: pd.DatetimeIndex) -> np.ndarray:
        naive = self._naive(times)
        whole_seconds = not (naive.microsecond.any() or naive.nanosecond.any())
        return np.datetime_as_string(naive.values, unit="s" if whole_seconds else "us")

    def positions_ms(self, times: pd.DatetimeIndex) -> np.ndarray:
        """Quicker to send and to draw. The axis must then be told that it holds dates."""
        return self._naive(times).as_unit("us").asi8 / 1e3

    def _naive(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        return times if times.tz is None else times.tz_convert(None) + self.offset

    def window(self, time_range: tuple[pd.Timestamp, pd.Timestamp]) -> list[str]:
        """The axis's range that shows these two instants."""
        return self.positions(pd.DatetimeIndex(time_range)).tolist()

    def instant(self, position: str) -> pd.Timestamp:
        """The time at a position that Plotly reports, as after a zoom."""
        naive = pd.Timestamp(position)
        if self.zone is None:
            return naive
        return (naive - self.offset).tz_localize("UTC").tz_convert(self.zone)
