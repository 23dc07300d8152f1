"""Each standard as a list of clauses: what is measured, over what, and against which limit."""

from dataclasses import dataclass, replace
from typing import Literal

from grid.quality.limits.tables import (
    IEEE_519,
    LOW_VOLTAGE_V,
    PLANNING_LEVELS,
    HarmonicLimits,
    current_limits,
)
from grid.quality.survey.measures import title_of
from grid.quality.survey.survey import DAY_S, SHORT_S, VERY_SHORT_S, WEEK_S

Side = Literal["either", "above", "below"]


@dataclass(frozen=True)
class Clause:
    measure: str
    wave: str
    # NaN until the operator gives what it depends on.
    limit: float
    order: int | None = None
    # Of the values, over any span, that must be within the limit.
    share: float = 0.95
    step_s: float = SHORT_S
    span_s: float = WEEK_S
    # Set for a limit on the distance from nominal, in %.
    side: Side | None = None
    # What about the clause no public source was found to confirm.
    unconfirmed: str = ""

    @property
    def is_harmonic(self) -> bool:
        return self.measure in ("orders", "thd", "tdd")

    @property
    def title(self) -> str:
        if self.side is None:
            return title_of(self.measure, self.wave, self.order)
        sides = {"either": "off", "above": "above", "below": "below"}
        return f"{'Voltage' if self.wave else 'Frequency'} {sides[self.side]} nominal"

    @property
    def statistic(self) -> str:
        """
        >>> Clause("thd", "v", 8.0).statistic
        '95 % of 10 min values, any week'
        """
        share = "All" if self.share == 1 else f"{100 * self.share:g} % of"
        step = f"{self.step_s / 60:g} min" if self.step_s >= 60 else f"{self.step_s:g} s"
        span = "week" if self.span_s == WEEK_S else "day"
        return f"{share} {'2 h' if self.measure == 'plt' else step} values, any {span}"


def clauses_of(
    limits: HarmonicLimits, level_v: float, short_circuit_ratio: float | None
) -> list[Clause]:
    voltage = _harmonic_clauses(limits, "v", "thd")
    if limits.name == IEEE_519:
        every = voltage + _daily(voltage, 1.5) + _ieee_current(level_v, short_circuit_ratio)
        doubt = "that the 2022 edition keeps the statistic of 2014"
        return [replace(clause, unconfirmed=doubt) for clause in every]
    if limits.name == PLANNING_LEVELS:
        daily = [
            _daily([clause], 1.3 + 0.7 * (clause.order - 5) / 45)[0]
            for clause in voltage
            if clause.order
        ]
        return [replace(clause, unconfirmed="the statistic") for clause in voltage + daily]
    return voltage + _european_supply(is_low_voltage=level_v <= LOW_VOLTAGE_V)


def _harmonic_clauses(limits: HarmonicLimits, wave: str, total: str) -> list[Clause]:
    orders = [
        Clause(
            "orders",
            wave,
            limit,
            order,
            unconfirmed="the limit" * (order in limits.unconfirmed_orders),
        )
        for order, limit in sorted(limits.orders_pct.items())
    ]
    return [Clause(total, wave, limits.thd_pct), *orders]


def _daily(clauses: list[Clause], multiple: float) -> list[Clause]:
    return [
        replace(
            clause,
            limit=multiple * clause.limit,
            share=0.99,
            step_s=VERY_SHORT_S,
            span_s=DAY_S,
        )
        for clause in clauses
    ]


def _ieee_current(level_v: float, short_circuit_ratio: float | None) -> list[Clause]:
    if short_circuit_ratio is None:
        return [Clause("tdd", "i", float("nan"))]
    weekly = _harmonic_clauses(current_limits(level_v, short_circuit_ratio), "i", "tdd")
    rarer = [replace(clause, limit=1.5 * clause.limit, share=0.99) for clause in weekly]
    return weekly + rarer + _daily(weekly, 2.0)


def _european_supply(*, is_low_voltage: bool) -> list[Clause]:
    """The frequency is that of an interconnected system, with its year judged week by week."""
    return [
        Clause("rms", "v", 10.0, share=0.95 if is_low_voltage else 0.99, side="either"),
        Clause("rms", "v", 10.0 if is_low_voltage else 15.0, share=1, side="above"),
        Clause("rms", "v", 15.0, share=1, side="below"),
        Clause("frequency", "", 1.0, share=0.995, step_s=10, side="either"),
        Clause("frequency", "", 4.0, share=1, step_s=10, side="above"),
        Clause("frequency", "", 6.0, share=1, step_s=10, side="below"),
        Clause("unbalance", "v", 2.0),
        Clause("plt", "v", 1.0),
    ]
