"""The calendar as model inputs, read from the site's own clock."""

from collections.abc import Sequence

import holidays
import numpy as np
import pandas as pd

# The columns of `calendar_table`.
DAY_SHARE, WEEKDAY, YEAR_SHARE, HOLIDAY, YEAR_END = 0, 1, 2, 3, 8
SPECIAL_DAYS = slice(3, None)


def calendar_table(times: pd.DatetimeIndex, country: str | None) -> np.ndarray:
    """For each time: its share of the day, weekday, share of the year, and special-day marks."""
    clock = times.tz_localize(None)
    midnights = clock.normalize()
    day_numbers, days = pd.factorize(midnights)
    day_share = (clock - midnights) / pd.Timedelta(days=1)
    by_day = np.column_stack(
        [days.dayofweek, days.dayofyear / 365.25, *_special_days(days, country)]
    )
    return np.column_stack([day_share, by_day[day_numbers]]).astype(np.float32)


def waves(share: np.ndarray, orders: Sequence[int]) -> np.ndarray:
    """[row, wave]: the sines and cosines of a share of the day or the year."""
    angles = np.float32(2 * np.pi) * share[:, None] * np.array(orders, np.float32)
    return np.hstack([np.sin(angles), np.cos(angles)])


def _special_days(days: pd.DatetimeIndex, country: str | None) -> list[np.ndarray]:
    shares = _holiday_shares(country, range(days.year.min() - 1, days.year.max() + 2))

    def holiday(shift_days: int) -> np.ndarray:
        shifted = days + pd.Timedelta(days=shift_days)
        return shares.reindex(shifted, fill_value=0.0).to_numpy() * (shifted.dayofweek < 5)

    def year_end(shift_days: int) -> np.ndarray:
        shifted = days + pd.Timedelta(days=shift_days)
        return ((shifted.month == 12) & (shifted.day >= 24)) | (shifted.dayofyear <= 1)

    # Yesterday and last week matter because the models lean on those days' paths.
    return [*map(holiday, (0, 1, -1, -2, -7)), *map(year_end, (0, -1, -7))]


def _holiday_shares(country: str | None, years: range) -> pd.Series:
    """The share of a country's regions that keep each holiday: most of Britain's are regional."""
    regions = holidays.list_supported_countries().get(country or "")
    if regions is None:
        return pd.Series(index=pd.DatetimeIndex([]), dtype=float)
    calendars = [
        holidays.country_holidays(str(country), subdiv=region or None, years=years)
        for region in regions or [""]
    ]
    dates = pd.DatetimeIndex([date for calendar in calendars for date in list(calendar)])
    return dates.value_counts() / len(calendars)
