"""Assumed output of PV and wind, for a plant that has no measurements."""

from typing import Literal

import numpy as np
import pandas as pd

Shape = Literal["pv", "wind"]

_PV_PEAK = 0.7
_WIND_CAPACITY_FACTOR = 0.3
SHAPE_DESCRIPTIONS: dict[Shape, str] = {
    "pv": f"sun from 06:00 to 18:00 standard time, peaking at {100 * _PV_PEAK:g} % of its rating",
    "wind": f"a steady {100 * _WIND_CAPACITY_FACTOR:g} % of its rating",
}


def typical_output(shape: Shape, times: pd.DatetimeIndex) -> np.ndarray:
    """Output as a share of the plant's rating.

    >>> typical_output("pv", pd.to_datetime(["2024-06-01 03:00", "2024-06-01 12:00"])).tolist()
    [0.0, 0.7]
    """
    if shape == "wind":
        return np.full(len(times), _WIND_CAPACITY_FACTOR)
    if times.tz is not None and len(times):
        standard_offset = times[0].utcoffset() - (times[0].dst() or pd.Timedelta(0))
        times = times.tz_convert(None) + standard_offset
    hours = times.hour.to_numpy() + times.minute.to_numpy() / 60
    return _PV_PEAK * np.maximum(np.sin(np.pi * (hours - 6) / 12), 0)
