"""One model's forecasts, past and future, in the form that the loss methods need."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Literal, Self

import numpy as np
import pandas as pd

Method = Literal["nodal", "direct", "seasonal_naive"]
METHOD_TITLES: dict[Method, str] = {
    "nodal": "Nodal",
    "direct": "Direct",
    "seasonal_naive": "Seasonal naive",
}


@dataclass(frozen=True)
class Prediction:
    """Past forecasts are [origin, lead, column], oldest first, each made without hindsight."""

    model: str
    step_s: float
    # By time, one row a lead.
    future: pd.DataFrame
    past: np.ndarray
    # NaN where nothing was measured, or the lead does not count.
    measured: np.ndarray
    # [origin, lead], and for each origin its last known row. In UTC if the data has a zone.
    lead_times: np.ndarray
    origin_times: np.ndarray
    # The origins from this one on are the test span. Those before it chose the model.
    first_test: int

    def leads(self, chosen: slice) -> Self:
        """A lead beyond those that were backtested borrows the last one's past."""
        past = np.minimum(np.arange(len(self.future))[chosen], self.past.shape[1] - 1)
        return replace(
            self,
            future=self.future.iloc[chosen],
            past=self.past[:, past],
            measured=self.measured[:, past],
            lead_times=self.lead_times[:, past],
        )

    def origins(self, chosen: slice) -> Self:
        return replace(
            self,
            past=self.past[chosen],
            measured=self.measured[chosen],
            lead_times=self.lead_times[chosen],
            origin_times=self.origin_times[chosen],
        )

    def table(self, values: np.ndarray, times: np.ndarray) -> pd.DataFrame:
        """Several forecasts, [forecast, lead, column], laid end to end."""
        index = in_zone(np.broadcast_to(times, values.shape[:2]).ravel(), self.future.index.tz)
        return pd.DataFrame(values.reshape(len(index), -1), index, self.future.columns)

    def scored_before(self, origin: int) -> np.ndarray:
        """The origins whose every lead had been measured when `origin` was forecast."""
        is_counted = np.isfinite(self.measured).any(axis=2)
        is_later = is_counted & (self.lead_times > self.origin_times[origin])
        return np.flatnonzero(~is_later.any(axis=1)[:origin])


def in_zone(times: np.ndarray, zone: tzinfo | None) -> pd.DatetimeIndex:
    index = pd.DatetimeIndex(times)
    return index if zone is None else index.tz_localize("UTC").tz_convert(zone)
