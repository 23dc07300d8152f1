"""What a column of measurements means."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel


class Quantity(StrEnum):
    ACTIVE_POWER = "p"
    REACTIVE_POWER = "q"
    APPARENT_POWER = "s"
    DISTORTION_POWER = "d"
    ACTIVE_ENERGY = "energy_p"
    REACTIVE_ENERGY = "energy_q"
    APPARENT_ENERGY = "energy_s"
    VOLTAGE = "v"
    CURRENT = "i"
    FREQUENCY = "f"
    POWER_FACTOR = "pf"
    DISPLACEMENT_POWER_FACTOR = "dpf"
    VOLTAGE_THD = "thd_v"
    CURRENT_THD = "thd_i"
    VOLTAGE_HARMONIC = "harmonic_v"
    CURRENT_HARMONIC = "harmonic_i"
    VOLTAGE_UNBALANCE = "unbalance_v"
    CURRENT_UNBALANCE = "unbalance_i"
    SHORT_TERM_FLICKER = "pst"
    LONG_TERM_FLICKER = "plt"
    STATE = "state"
    FLAG = "flag"


Phase = Literal["L1", "L2", "L3", "L12", "L23", "L31", "N"]


class Term(BaseModel, frozen=True):
    """One column's part in a signed sum."""

    column: str
    sign: Literal[1, -1] = 1


class Column(BaseModel, frozen=True):
    """A column, named by its header. Whatever the header does not tell is None."""

    name: str
    is_text: bool = False
    quantity: Quantity | None = None
    # In its usual spelling: "kW", "Mvar", "kWh", "V", "%".
    unit: str | None = None
    # None for a total or a mean over the phases.
    phase: Phase | None = None
    order: int | None = None
    statistic: Literal["mean", "min", "max"] = "mean"
    # A running meter reading, as opposed to energy per interval.
    is_register: bool = False
    # Set where a meter keeps the two signs in separate columns.
    direction: Literal["import", "export", "lagging", "leading"] | None = None
    # A derived signal is this sum of measured columns. It is computed on reading, never stored.
    terms: tuple[Term, ...] = ()

    @property
    def is_derived(self) -> bool:
        return bool(self.terms)
