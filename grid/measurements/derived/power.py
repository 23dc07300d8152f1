"""Energy per interval as power, and a running register as consumption."""

import numpy as np
import pandas as pd

from grid.measurements.columns import Column
from grid.measurements.derived.intervals import interval_lengths_s, own_rows, seconds_from_start
from grid.measurements.meaning.values import seldom_falls
from grid.measurements.units import conversion_factor


def power_unit(column: Column) -> str | None:
    """The unit in which a column of power or energy is seen as power.

    >>> [power_unit(Column(name="x", unit=unit)) for unit in ("kWh", "Mvar", "V", None)]
    ['kW', 'Mvar', None, None]
    """
    unit = (column.unit or "").removesuffix("h")
    return unit if any(conversion_factor(unit, base) for base in ("W", "var", "VA")) else None


def as_power(values: pd.Series, column: Column, unit: str) -> pd.Series | None:
    """Each interval's mean power in `unit`, from power, energy per interval or a register.

    None if the column's unit is unknown, or is of another quantity.

    >>> times = pd.date_range("2024-01-01", periods=2, freq="15min")
    >>> as_power(pd.Series([250.0, 500.0], times), Column(name="E", unit="kWh"), "MW").tolist()
    [1.0, 2.0]
    """
    factor = conversion_factor(power_unit(column), unit)
    if factor is None:
        return None
    if column.unit == power_unit(column):
        return values * factor
    own = own_rows(values)
    power = consumption(own, column) * factor * 3600 / interval_lengths_s(own.index)
    return power.reindex(values.index)


def consumption(values: pd.Series, column: Column) -> pd.Series:
    """Energy per interval. A register's is the next reading less this one.

    That is unknown for the last row, across a gap, at a lost reading and at a reset.
    """
    if not column.is_register:
        return values
    return _register_steps(own_rows(values), column).reindex(values.index)


def _register_steps(values: pd.Series, column: Column) -> pd.Series:
    readings = values.where(values != 0)
    is_lost = (values == 0) & (readings.ffill() > 0) & ~(readings.bfill() < readings.ffill())
    used = -values.mask(is_lost).diff(-1) + 0.0
    # A register of net energy falls whenever the site exports. Any other has been reset.
    if column.direction is not None or seldom_falls(used.to_numpy()):
        used = used.mask(used < 0)
    distances_s = np.diff(seconds_from_start(values.index), append=np.inf)
    return used.mask(distances_s > interval_lengths_s(values.index))
