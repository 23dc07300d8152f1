"""A site's time zone and country."""

from functools import cache
from zoneinfo import available_timezones

import pytz

from grid.errors import GridLensError


@cache
def timezones() -> list[str]:
    return sorted(available_timezones() & pytz.all_timezones_set)


def check_timezone(name: str) -> str:
    """The zone in its own spelling.

    >>> check_timezone("europe/berlin")
    'Europe/Berlin'
    """
    try:
        return str(pytz.timezone(name.strip()).zone)
    except pytz.UnknownTimeZoneError as error:
        raise GridLensError(
            f'"{name}" is not a time zone. Name one such as Europe/Berlin, America/New_York or UTC.'
        ) from error


def country_of(timezone: str | None) -> str | None:
    """
    >>> country_of("Europe/Amsterdam"), country_of("US/Eastern"), country_of("UTC")
    ('NL', 'US', None)
    """
    countries = (code for code, zones in pytz.country_timezones.items() if timezone in zones)
    return next(countries, "US" if (timezone or "").startswith("US/") else None)


def countries() -> dict[str, str]:
    """Names by ISO 3166 code."""
    return dict(pytz.country_names)


def check_country(code: str) -> str:
    if code.upper() not in countries():
        raise GridLensError(f'"{code}" is not a country code. Give two letters, such as DE or GB.')
    return code.upper()
