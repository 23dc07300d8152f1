"""Rows put in time order, each time once."""

import numpy as np
import pandas as pd

from grid.measurements.reading import periods, zones
from grid.measurements.reading.options import Context, counted
from grid.measurements.reading.stamps import is_ascending

# Beyond these, disagreeing rows with one stamp are no strays: the stamps are not the whole story.
_MOST_STRAYS, _MOST_STRAY_SHARE = 3, 0.01


def is_newest_first(times: pd.DataFrame) -> bool:
    if is_ascending(times["time"]):
        return False
    steps = np.diff(times["time"].values.view(np.int64))
    if "period" in times and not steps.any():
        steps = np.diff(times["period"])
    return bool((steps < 0).sum() > (steps > 0).sum())


def each_time_once(
    times: pd.DataFrame, values: pd.DataFrame, zone: str | None, context: Context
) -> pd.DataFrame:
    """The values indexed by time. Rows with one stamp fill each other's gaps; the first wins."""
    index = pd.DatetimeIndex(times["time"], name="time")
    values = values.set_axis(index, copy=False)
    if is_ascending(times["time"]):
        return values
    is_repeat = times.duplicated(["series", "time"]).to_numpy()
    if not is_repeat.any():
        return values.sort_index(kind="stable")
    is_involved = times.duplicated(["series", "time"], keep=False).to_numpy()
    twins = values[is_involved].groupby([times["series"].to_numpy()[is_involved], "time"])
    differs = (twins.nunique() > 1).any(axis=1)
    if not times.attrs.get("has_offsets"):
        wall = index[is_repeat].tz_convert(zone).tz_localize(None) if index.tz else index[is_repeat]
        step = periods.usual_step(times["time"])
        if zone is None or differs.any():
            zones.check_no_repeated_hour(pd.Series(wall), step, zone, context)
    _check_strays(differs, int((twins.size() - 1)[differs].sum()), times, context)
    merged = twins.first().droplevel(0)
    return pd.concat([values[~is_involved], merged]).sort_index(kind="stable")


def _check_strays(
    differs: pd.Series, lost_rows: int, times: pd.DataFrame, context: Context
) -> None:
    count = int(differs.sum())
    if not count:
        context.note(
            "Repeats", f"{counted(len(differs), 'time')} came twice, and each is kept once."
        )
        return
    series, time = differs.idxmax()
    rows = sorted(times["row"][(times["time"] == time) & (times["series"] == series)])
    found = (
        f"{counted(count, 'time')} came more than once with different values, "
        f"first in rows {rows[0]} and {rows[1]}."
    )
    if lost_rows > max(min(_MOST_STRAYS, len(times) / 5), _MOST_STRAY_SHARE * len(times)):
        raise context.problem(
            f"{found} Export the times in full, with seconds and AM or PM, or add a column that "
            "names each row's series (--layout long). For a waveform, give --sample-rate."
        )
    context.note("Repeats", f"{found} The first measured is kept.")
