"""Whether a bank is safe on this supply: resonance, distortion, voltage rise and its own duty."""

from dataclasses import dataclass, replace

import numpy as np

from grid.quality.capacitor.circuit import Circuit, capacitor_voltage_gain
from grid.quality.limits.tables import voltage_limits

# The orders of six-pulse drives, taken as strong where none were measured.
USUAL_ORDERS = (5, 7, 11, 13)
MAX_STEP_RISE_PCT = 3.0
_NEAR_SHARE, _STRONG_AMPLIFICATION = 0.1, 3.0

# In % of the capacitor's own rating.
DUTY_LIMITS_PCT = {
    "IEEE 18-2002": {"voltage": 110.0, "peak": 120.0, "current": 135.0, "kvar": 135.0},
    "IEC 60871-1": {"voltage": 110.0, "current": 130.0},
}
DUTY_LABELS = {
    "voltage": "RMS voltage",
    "peak": "Peak voltage",
    "current": "RMS current",
    "kvar": "Reactive power",
}


@dataclass(frozen=True)
class Busbar:
    """The busbar in one state of its bank. What is unknown is None, or empty."""

    short_circuit_mva: float | None
    load_mw: float
    nominal_voltage_v: float | None
    # The 99th percentile of the voltage, and the 95th of each harmonic in % of the fundamental.
    voltage_pu: float | None
    spectrum_pct: dict[int, float]

    @property
    def strong_orders(self) -> tuple[int, ...]:
        if not self.spectrum_pct:
            return USUAL_ORDERS
        least_pct = max(0.1, 0.3 * max(self.spectrum_pct.values()))
        return tuple(order for order, pct in self.spectrum_pct.items() if pct >= least_pct)

    @property
    def thd_pct(self) -> float | None:
        return float(np.linalg.norm(list(self.spectrum_pct.values()))) or None

    def circuit(self, bank_mvar: float, detuning: float) -> Circuit | None:
        if self.short_circuit_mva is None:
            return None
        return Circuit(self.short_circuit_mva, bank_mvar, detuning, self.load_mw)

    def stepped(self, bank_mvar: float, detuning: float, steps: int) -> list[Circuit]:
        """The circuit at each of a bank's equal steps, or none if there is nothing to build on."""
        whole = self.circuit(bank_mvar, detuning)
        if whole is None or bank_mvar <= 0:
            return []
        return [whole.with_bank(bank_mvar * (step + 1) / steps) for step in range(steps)]

    def with_bank(self, circuit: Circuit, *, removed: bool = False) -> "Busbar":
        """As the circuit predicts it once the bank is switched in, or with `removed`, out."""
        sign = -1 if removed else 1
        gains = circuit.amplification(list(self.spectrum_pct)) ** sign
        spectrum = dict(
            zip(self.spectrum_pct, gains * list(self.spectrum_pct.values()), strict=True)
        )
        voltage_pu = self.voltage_pu and self.voltage_pu + sign * circuit.voltage_rise_pct / 100
        return replace(self, voltage_pu=voltage_pu, spectrum_pct=spectrum)


@dataclass(frozen=True)
class Assessment:
    """A figure that cannot be assessed is None."""

    resonance_order: float | None
    voltage_rise_pct: float | None
    thd_pct: float | None
    # By the keys of `DUTY_LABELS`, in % of the capacitor's rating.
    duty_pct: dict[str, float]
    problems: tuple[str, ...]


def capacitor_duty_pct(
    bus: Busbar, detuning: float, capacitor_voltage_v: float | None = None
) -> dict[str, float]:
    """Without a rated voltage, the capacitors are taken to be rated for their place in the circuit.

    >>> bus = Busbar(None, 0, 400, voltage_pu=1.0, spectrum_pct={5: 10.0})
    >>> {name: round(pct, 1) for name, pct in capacitor_duty_pct(bus, 0).items()}
    {'voltage': 100.0, 'peak': 109.5, 'current': 111.2, 'kvar': 104.0}
    """
    if bus.voltage_pu is None or bus.nominal_voltage_v is None:
        return {}
    orders = np.array([1, *bus.spectrum_pct])
    shape = np.array([100.0, *bus.spectrum_pct.values()])
    gains = capacitor_voltage_gain(orders, detuning)
    rated_pu = capacitor_voltage_v / bus.nominal_voltage_v if capacitor_voltage_v else gains[0]
    parts = bus.voltage_pu * shape / np.linalg.norm(shape) * gains / rated_pu
    duty = {"voltage": np.linalg.norm(parts)}
    if bus.spectrum_pct:
        duty["peak"] = parts.sum()
        duty["current"] = np.linalg.norm(orders * parts)
        duty["kvar"] = orders @ parts**2
    return {name: 100 * float(value) for name, value in duty.items()}


def assess_planned(bus: Busbar, circuits: list[Circuit]) -> Assessment:
    """A bank, at each of its steps, on a busbar that has none. Every step must be safe."""
    if not circuits:
        return Assessment(None, None, None, {}, ())
    whole = circuits[-1]
    buses = [bus.with_bank(circuit) for circuit in circuits]
    duties = [capacitor_duty_pct(one, whole.detuning) for one in buses]
    duty = {name: max(one[name] for one in duties) for name in duties[0]}
    worst = max(buses, key=lambda one: one.thd_pct or 0)
    problems = _problems(bus, worst, circuits, duty)
    return Assessment(whole.resonance_order, whole.voltage_rise_pct, worst.thd_pct, duty, problems)


def assess_installed(
    off: Busbar,
    on: Busbar,
    circuits: list[Circuit],
    detuning: float,
    capacitor_voltage_v: float | None,
) -> Assessment:
    """The bank in the log. Its distortion and duty are as measured, and need no circuit."""
    duty = capacitor_duty_pct(on, detuning, capacitor_voltage_v)
    problems = _problems(off, on, circuits, duty)
    if not circuits:
        return Assessment(None, None, on.thd_pct, duty, problems)
    whole = circuits[-1]
    return Assessment(whole.resonance_order, whole.voltage_rise_pct, on.thd_pct, duty, problems)


def _problems(
    off: Busbar, on: Busbar, circuits: list[Circuit], duty_pct: dict[str, float]
) -> tuple[str, ...]:
    found = [problem for circuit in circuits if (problem := _resonance_problem(off, circuit))][:1]
    rise_pct = max(np.diff([0, *(circuit.voltage_rise_pct for circuit in circuits)]), default=0)
    if rise_pct > MAX_STEP_RISE_PCT:
        found.append(
            f"One step moves the voltage by {rise_pct:.1f} %, more than {MAX_STEP_RISE_PCT:g} %."
        )
    found += _distortion_problems(off, on)
    for name, pct in duty_pct.items():
        broken = [
            f"{limits[name]:g} % of {standard}"
            for standard, limits in DUTY_LIMITS_PCT.items()
            if pct > limits.get(name, np.inf)
        ]
        if broken:
            found.append(
                f"{DUTY_LABELS[name]} at the capacitors is {pct:.0f} % of their rating, "
                f"above the {' and the '.join(broken)}."
            )
    return tuple(found)


def _resonance_problem(bus: Busbar, circuit: Circuit) -> str | None:
    orders = np.array(bus.strong_orders)
    gains = circuit.amplification(orders)
    is_near = np.abs(circuit.resonance_order / orders - 1) <= _NEAR_SHARE
    gains = np.where(is_near | (gains >= _STRONG_AMPLIFICATION), gains, 0)
    if not gains.any():
        return None
    kind = "is strong here" if bus.spectrum_pct else "drives commonly emit"
    return (
        f"The resonance at order {circuit.resonance_order:.1f} is near order "
        f"{orders[gains.argmax()]}, which {kind}, and amplifies it about {gains.max():.1f} times."
    )


def _distortion_problems(off: Busbar, on: Busbar) -> list[str]:
    """Only what the bank makes worse is held against it."""
    limits = voltage_limits(off.nominal_voltage_v or 400)[0]
    levels: list[tuple[str, float, float, float | None]]
    levels = [("Voltage THD", on.thd_pct or 0, off.thd_pct or 0, limits.thd_pct)]
    levels += [
        (f"Order {order}", pct, off.spectrum_pct.get(order, 0), limits.orders_pct.get(order))
        for order, pct in on.spectrum_pct.items()
    ]
    return [
        f"{name} reaches {pct:.1f} % with the bank, above the {limit:g} % of {limits.name}."
        for name, pct, before_pct, limit in levels
        if limit is not None and pct > max(limit, 1.02 * before_pct)
    ]
