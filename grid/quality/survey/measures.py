"""The glossary: each quantity's name, its unit, and how it is aggregated over time."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from grid.measurements.columns import Quantity

TOTAL = "total"
PHASES, LINES = ("L1", "L2", "L3"), ("L12", "L23", "L31")
WAVE_NAMES = {"v": "Voltage", "i": "Current", "x": "Signal"}
WAVE_UNITS = {"v": "V", "i": "A", "x": "file's unit"}
# In place of a wave, this marks a power from before the instrument transformers' correction.
UNCORRECTED = "uncorrected"


class Key(NamedTuple):
    measure: str
    wave: str = ""
    # A phase, "total", or the name of a channel that has no phase of its own.
    where: str = TOTAL


@dataclass(frozen=True)
class Measure:
    title: str
    # None for the unit of the wave.
    unit: str | None
    rule: Literal["mean", "rms", "cubic", "min", "max"] = "mean"
    # The measure that this one is a share of, which weights its aggregation.
    share_of: str | None = None


def _distortion(title: str) -> Measure:
    return Measure(title, "%", "rms", "fundamental")


MEASURES = {
    "thd": _distortion("THD"),
    "group_thd": _distortion("THD of groups"),
    "interharmonic_total": _distortion("interharmonics"),
    "tdd": Measure("TDD", "%", "rms"),
    "k_factor": Measure("K-factor", "ratio", "mean", "rms"),
    # These three hold a column for each order.
    "orders": _distortion("harmonic subgroups"),
    "groups": _distortion("harmonic groups"),
    "interharmonics": _distortion("interharmonic subgroups"),
    "rms": Measure("RMS", None, "rms"),
    "fundamental": Measure("fundamental", None, "rms"),
    "phasor": Measure("phasor", None),
    "minimum": Measure("minimum", None, "min"),
    "maximum": Measure("maximum", None, "max"),
    # 1 where there is too little of the wave for its distortion to mean anything.
    "absent": Measure("absent", "ratio", "min"),
    "unbalance": Measure("unbalance", "%", "rms"),
    "pst": Measure("flicker Pst", "p.u.", "cubic"),
    "plt": Measure("flicker Plt", "p.u.", "cubic"),
    "frequency": Measure("Frequency", "Hz"),
    "p": Measure("Active power P", "W"),
    "q": Measure("Reactive power Q", "var"),
    "s": Measure("Apparent power S", "VA"),
    "d": Measure("Distortion power D", "var"),
    "pf": Measure("Power factor", "ratio", share_of="s"),
    "dpf": Measure("Displacement power factor", "ratio", share_of="s1"),
    "p1": Measure("Fundamental active power P1", "W"),
    "ph": Measure("Harmonic active power PH", "W"),
    "s1": Measure("Fundamental apparent power S1", "VA"),
    "n": Measure("Non-active power N", "var"),
    "sn": Measure("Non-fundamental apparent power SN", "VA"),
    "di": Measure("Current distortion power DI", "var"),
    "dv": Measure("Voltage distortion power DV", "var"),
    "sh": Measure("Harmonic apparent power SH", "VA"),
    "qb": Measure("Budeanu's reactive power QB", "var"),
    "db": Measure("Budeanu's distortion power DB", "var"),
    "se": Measure("Effective apparent power Se", "VA"),
    "pfe": Measure("Effective power factor", "ratio", share_of="se"),
    "p1_positive": Measure("Positive-sequence active power P1+", "W"),
    "q1_positive": Measure("Positive-sequence reactive power Q1+", "var"),
    "su1": Measure("Unbalance power SU1", "VA"),
}
SPECTRA = ("orders", "groups", "interharmonics")
DISTORTIONS = tuple(name for name, one in MEASURES.items() if one.share_of == "fundamental")

# The measure and wave that a log's column holds.
LOGGED = {
    Quantity.VOLTAGE: ("rms", "v"),
    Quantity.CURRENT: ("rms", "i"),
    Quantity.VOLTAGE_THD: ("thd", "v"),
    Quantity.CURRENT_THD: ("thd", "i"),
    Quantity.VOLTAGE_HARMONIC: ("orders", "v"),
    Quantity.CURRENT_HARMONIC: ("orders", "i"),
    Quantity.VOLTAGE_UNBALANCE: ("unbalance", "v"),
    Quantity.CURRENT_UNBALANCE: ("unbalance", "i"),
    Quantity.SHORT_TERM_FLICKER: ("pst", "v"),
    Quantity.LONG_TERM_FLICKER: ("plt", "v"),
    Quantity.FREQUENCY: ("frequency", ""),
    Quantity.ACTIVE_POWER: ("p", ""),
    Quantity.REACTIVE_POWER: ("q", ""),
    Quantity.APPARENT_POWER: ("s", ""),
    Quantity.DISTORTION_POWER: ("d", ""),
    Quantity.POWER_FACTOR: ("pf", ""),
    Quantity.DISPLACEMENT_POWER_FACTOR: ("dpf", ""),
}


def unit_of(measure: str, wave: str) -> str:
    return MEASURES[measure].unit or WAVE_UNITS[wave]


def title_of(measure: str, wave: str, order: int | None = None) -> str:
    """
    >>> title_of("thd", "v"), title_of("orders", "i", 21), title_of("p", "")
    ('Voltage THD', 'Current 21st harmonic', 'Active power P')
    """
    title = MEASURES[measure].title if order is None else f"{ordinal(order)} harmonic"
    return f"{WAVE_NAMES.get(wave, '')} {title}".strip()


def ordinal(number: int) -> str:
    """
    >>> [ordinal(order) for order in (2, 3, 11, 13, 21)]
    ['2nd', '3rd', '11th', '13th', '21st']
    """
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
