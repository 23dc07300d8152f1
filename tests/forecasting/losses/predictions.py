"""Predictions whose errors are known, so that no model has to be trained."""

import numpy as np
import pandas as pd

from forecasting.losses.period import Period
from forecasting.losses.prediction import Prediction


def prediction_with_errors(measured, errors, future, *, first_test=0):
    """Day-ahead forecasts of the hourly `measured` table that missed by `errors`."""
    shape = (len(measured) // len(future), len(future), -1)
    measured = measured.iloc[: shape[0] * shape[1]]
    values, times = measured.to_numpy().reshape(shape), measured.index.values.reshape(shape[:2])
    origin_times = times[:, 0] - np.timedelta64(1, "h")
    return Prediction(
        "known", 3600, future, values - errors, values, times, origin_times, first_test
    )


def steady_day(start, columns, zone="UTC"):
    midnight = pd.Timestamp(start, tz=zone)
    times = pd.date_range(midnight, midnight + pd.DateOffset(days=1), freq="h", inclusive="left")
    return pd.DataFrame(columns, index=times, dtype=float)


def nodal_period(prediction):
    return Period(prediction.future, {"nodal": prediction}, is_whole_days=True)
