"""Days cut into numbered periods, and stamps that mark an interval's end."""

import numpy as np
import pandas as pd

from grid.measurements.reading import zones
from grid.measurements.reading.options import Context
from grid.measurements.reading.stamps import is_ascending
from grid.measurements.reading.time_columns import PERIODS_A_DAY

DAY = pd.Timedelta(days=1)


def usual_step(times: pd.Series) -> pd.Timedelta:
    steps = np.diff(times.values.view(np.int64))
    if (steps <= 0).any():
        steps = np.diff(np.unique(times.values.view(np.int64)))
    middle = np.quantile(steps, 0.5, method="lower", overwrite_input=True) if len(steps) else 0
    return pd.Timedelta(int(middle))


def period_starts(
    times: pd.DataFrame, zone: str | None, context: Context, *, is_hour: bool
) -> pd.Series:
    """Instants if the periods count from local midnight, and wall times if they name the clock."""
    days, periods = times["time"], times["period"] - min(times["period"].min(), 1)
    if "minute" in times:
        return days + pd.to_timedelta(periods * 60 + times["minute"], "min")
    counts = (periods + 1).where(times["has_values"]).groupby(days).max().dropna()
    step = _period_length(counts, context, is_hour=is_hour)
    context.note("Time", f"Numbered periods of {step.total_seconds() / 60:g} minutes.")
    usual = DAY / step
    if zone is None or days.dt.tz is not None:
        is_short = (counts == usual * 23 / 24) & counts.index.month.isin([3, 4, 9, 10])
        odd = counts[(counts > usual) | (is_short & (counts.index.dayofweek == 6))]
        if len(odd):
            day = f"{odd.index[0].date()} has {odd.iloc[0]:.0f} periods, as at a clock change."
            raise zones.ask_for_zone(day, context)
        return days + periods * step
    lengths = (_midnights(counts.index + DAY, zone) - _midnights(counts.index, zone)) / step
    excess = counts[counts > np.maximum(lengths, usual)]
    if len(excess):
        day = f"{excess.index[0].date()} has {excess.iloc[0]:.0f} periods"
        raise zones.ask_for_zone(f"{day}, more than that day has in {zone}.", context)
    names_clock = ((lengths != usual) & (counts == usual)).any()
    if names_clock or (context.options.clock or context.known.clock) in ("standard", "utc"):
        return days + periods * step
    context.note("Zone", f"Periods count from midnight in {zone}, through any clock change.")
    return pd.Series(_midnights(pd.DatetimeIndex(days), zone), times.index) + periods * step


def _midnights(days: pd.DatetimeIndex, zone: str) -> pd.DatetimeIndex:
    is_first = np.ones(len(days), bool)
    return days.tz_localize(zone, is_first, nonexistent="shift_forward").tz_convert("UTC")


def _period_length(counts: pd.Series, context: Context, *, is_hour: bool) -> pd.Timedelta:
    # Only a day that another follows is known to be whole.
    whole = counts.iloc[:-1] if len(counts) > 1 else counts[counts > 25]
    fitting = (n for n in PERIODS_A_DAY if counts.max() <= n + n // 24)
    per_day = next(fitting, 0)
    is_shown = (whole >= per_day - per_day // 24).any() or (is_hour and per_day == 24)
    shown = 1440 / per_day if per_day and is_shown else None
    minutes = context.options.step_minutes or shown or context.known.step_minutes
    if minutes is None:
        raise context.question(
            "The periods are numbered, but no whole day shows their length. How many minutes?",
            "step_minutes",
            "30",
        )
    context.found["step_minutes"] = minutes
    return pd.Timedelta(minutes=minutes)


def with_closing_midnights(times: pd.DataFrame) -> pd.DataFrame:
    """Some loggers stamp a day's last interval 00:00 of the same date. It is 24:00."""
    wall = times["time"]
    if wall.dt.tz is not None or is_ascending(wall):
        return times
    step, by_series = usual_step(wall), wall.groupby(times["series"])
    is_midnight = wall == wall.dt.normalize()
    back, onward = by_series.shift(1) - wall, by_series.shift(-1) - wall
    closes = is_midnight & back.between(DAY / 2, DAY - step) & ~(onward < DAY)
    if 2 * closes.sum() > is_midnight.sum():
        times["time"] = wall.mask(closes, wall + DAY)
        times.attrs["stamps"] = "end"
    return times


def covers_days_by_their_ends(edges: pd.DatetimeIndex, step: pd.Timedelta) -> bool:
    """Rows from one step past midnight. Hourly ones may start so by chance: they must end at it."""
    first, last = edges
    is_cut_short = step < DAY / 24 and last + step != (last + step).normalize()
    return (
        step < DAY
        and first - step == first.normalize()
        and (last == last.normalize() or is_cut_short)
    )
