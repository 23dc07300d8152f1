"""How much of the time a dataset covers."""

import numpy as np
import pandas as pd

from grid.measurements.derived.intervals import interval_lengths_s, own_rows, seconds_from_start


def absent_rows(times: pd.DatetimeIndex) -> pd.DataFrame:
    """Where rows are missing altogether: each gap's `first` and `last` time, and its `rows`."""
    lengths_s = interval_lengths_s(times)[:-1]
    rows = np.round(np.diff(seconds_from_start(times)) / lengths_s) - 1
    before = np.flatnonzero(rows > 0)
    step = pd.to_timedelta(lengths_s[before], unit="s")
    first = times[before] + step
    last = first.where(rows[before] == 1, times[before + 1] - step)
    return pd.DataFrame({"first": first, "last": last, "rows": rows[before].astype(int)})


def daily_completeness_pct(values: pd.Series) -> pd.Series:
    """By local date, the share of the day that has a value, within the record's own span."""
    values = own_rows(values)
    times = values.index
    lengths_s = np.nan_to_num(interval_lengths_s(times), nan=1)
    starts_s = seconds_from_start(times)
    covered_s = np.cumsum(lengths_s * np.isfinite(values.to_numpy(float)))
    # The time covered so far, at each row's start and end.
    knots_s = np.column_stack([starts_s, starts_s + lengths_s]).ravel()
    totals_s = np.column_stack([np.append(0, covered_s[:-1]), covered_s]).ravel()

    first, last = times[[0, -1]].tz_localize(None).normalize()
    dates = pd.date_range(first, last + pd.Timedelta(days=1))
    midnights = dates.tz_localize(
        times.tz, ambiguous=np.ones(len(dates), bool), nonexistent="shift_forward"
    )
    edges_s = np.clip((midnights - times[0]).total_seconds(), 0, knots_s[-1])
    covered = pd.Series(np.diff(np.interp(edges_s, knots_s, totals_s)), dates[:-1])
    return (100 * covered / np.diff(edges_s)).round(2)
