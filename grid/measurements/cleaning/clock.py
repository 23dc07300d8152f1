"""Where each row falls in the day and in the week, on the site's clock."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from grid.measurements.derived.intervals import seconds_from_start

HOUR_S = 3600
DAY_S = 24 * HOUR_S
_SHORTEST_SLOT_S = 300


@dataclass(frozen=True)
class Clock:
    step_s: float
    elapsed_s: np.ndarray
    day_slot: np.ndarray
    slots_per_day: int
    # Days since 1970.
    day: np.ndarray

    @classmethod
    def of(cls, times: pd.DatetimeIndex, *, fit_rows: int | None = None) -> Self:
        """The step is the usual one among the first `fit_rows` rows."""
        elapsed_s = seconds_from_start(times)
        steps_s = np.diff(elapsed_s[:fit_rows])
        step_s = float(np.quantile(steps_s, 0.5, method="lower")) if len(steps_s) else 0.0
        step_s = step_s or HOUR_S
        slots = max(round(DAY_S / max(step_s, _SHORTEST_SLOT_S)), 1)
        local_s = times.tz_localize(None).values.astype("datetime64[s]").astype(np.int64)
        day, second = np.divmod(local_s, DAY_S)
        return cls(step_s, elapsed_s, second * slots // DAY_S, slots, day)

    @property
    def week_slot(self) -> np.ndarray:
        return self.day % 7 * self.slots_per_day + self.day_slot

    def rows_in(self, duration_s: float) -> int:
        return int(duration_s / self.step_s)

    def take(self, rows: slice | np.ndarray) -> "Clock":
        return Clock(
            self.step_s,
            self.elapsed_s[rows],
            self.day_slot[rows],
            self.slots_per_day,
            self.day[rows],
        )
