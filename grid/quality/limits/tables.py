"""Harmonic limits, by edition. They come from secondary sources, not the standards' own texts."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

LOW_VOLTAGE_V, MEDIUM_VOLTAGE_V = 1_000, 36_000
EN_50160, EN_50160_2022 = "EN 50160:2010", "EN 50160:2022"
IEEE_519, PLANNING_LEVELS = "IEEE 519-2022", "IEC TR 61000-3-6:2008"


@dataclass(frozen=True)
class HarmonicLimits:
    name: str
    orders_pct: dict[int, float]
    thd_pct: float
    highest_thd_order: int = 50
    # Orders whose limit no public source was found to confirm.
    unconfirmed_orders: frozenset[int] = field(default_factory=frozenset)


_EN_50160_PCT = dict.fromkeys(range(6, 25, 2), 0.5) | {2: 2.0, 4: 1.0}
_EN_50160_PCT |= {3: 5.0, 9: 1.5, 15: 0.5, 21: 0.5}
_EN_50160_PCT |= {5: 6.0, 7: 5.0, 11: 3.5, 13: 3.0, 17: 2.0, 19: 1.5, 23: 1.5, 25: 1.5}
_RAISED_AT_LOW_VOLTAGE_PCT = {15: 1.0, 21: 0.75}

_PLANNING_PCT = {order: 1.9 * 17 / order - 0.2 for order in range(17, 50, 2)}
_PLANNING_PCT |= dict.fromkeys(range(21, 50, 6), 0.2)
_PLANNING_PCT |= {order: 0.25 * 10 / order + 0.22 for order in range(10, 51, 2)}
_PLANNING_PCT |= {2: 1.8, 4: 1.0, 6: 0.5, 8: 0.5, 3: 4.0, 9: 1.2, 15: 0.3}
_PLANNING_PCT |= {5: 5.0, 7: 4.0, 11: 3.0, 13: 2.5}

_IEEE_519_UP_TO_V = (1_000, 69_000, 161_000)
# Each order, and THD.
_IEEE_519_VOLTAGE_PCT = ((5.0, 8.0), (3.0, 5.0), (1.5, 2.5), (1.0, 1.5))
_IEEE_519_BANDS_FROM_ORDER = (11, 17, 23, 35)
# From this Isc/I_L: each band of orders, and TDD.
_IEEE_519_DISTRIBUTION_PCT = {
    0: (4.0, 2.0, 1.5, 0.6, 0.3, 5.0),
    20: (7.0, 3.5, 2.5, 1.0, 0.5, 8.0),
    50: (10.0, 4.5, 4.0, 1.5, 0.7, 12.0),
    100: (12.0, 5.5, 5.0, 2.0, 1.0, 15.0),
    1000: (15.0, 7.0, 6.0, 2.5, 1.4, 20.0),
}
_IEEE_519_TRANSMISSION_PCT = {
    0: (1.0, 0.5, 0.38, 0.15, 0.1, 1.5),
    25: (2.0, 1.0, 0.75, 0.3, 0.15, 2.5),
    50: (3.0, 1.5, 1.15, 0.45, 0.22, 3.75),
}


def voltage_limits(nominal_voltage_v: float) -> list[HarmonicLimits]:
    """The sets that fit a line-to-line voltage.

    >>> [(limits.name, limits.thd_pct) for limits in voltage_limits(20_000)]
    [('EN 50160:2010', 8.0), ('IEEE 519-2022', 5.0), ('IEC TR 61000-3-6:2008', 6.5)]
    """
    order_pct, thd_pct = _IEEE_519_VOLTAGE_PCT[bisect_left(_IEEE_519_UP_TO_V, nominal_voltage_v)]
    ieee = HarmonicLimits(IEEE_519, dict.fromkeys(range(2, 51), order_pct), thd_pct)
    european = HarmonicLimits(EN_50160, _EN_50160_PCT, 8.0, 40)
    if nominal_voltage_v <= LOW_VOLTAGE_V:
        raised = _RAISED_AT_LOW_VOLTAGE_PCT
        amended = HarmonicLimits(EN_50160_2022, _EN_50160_PCT | raised, 8.0, 40, frozenset(raised))
        return [european, amended, ieee]
    if nominal_voltage_v <= MEDIUM_VOLTAGE_V:
        return [european, ieee, HarmonicLimits(PLANNING_LEVELS, _PLANNING_PCT, 6.5)]
    return [ieee, HarmonicLimits(PLANNING_LEVELS, {}, 3.0)]


def current_limits(nominal_voltage_v: float, short_circuit_ratio: float) -> HarmonicLimits:
    """IEEE 519's limits in % of I_L, for a ratio Isc/I_L. Its `thd_pct` is the limit on TDD.

    >>> limits = current_limits(480, 50)
    >>> limits.orders_pct[2], limits.orders_pct[8], limits.orders_pct[11], limits.thd_pct
    (5.0, 10.0, 4.5, 12.0)
    """
    is_transmission = nominal_voltage_v > 161_000
    rows = _IEEE_519_TRANSMISSION_PCT if is_transmission else _IEEE_519_DISTRIBUTION_PCT
    share = 0.5 if 69_000 < nominal_voltage_v <= 161_000 else 1.0
    row = [share * pct for pct in rows[max(r for r in rows if r <= short_circuit_ratio)]]
    orders_pct = {
        order: row[bisect_right(_IEEE_519_BANDS_FROM_ORDER, order)] for order in range(2, 51)
    }
    return HarmonicLimits(IEEE_519, orders_pct | dict.fromkeys((2, 4, 6), row[0] / 2), row[-1])
