"""A busbar with its supply, its load and a bank. Impedances are per unit on 1 MVA."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

SUPPLY_X_OVER_R = 10.0
REACTOR_X_OVER_R = 50.0
# Motors and drives damp little, so only part of the load counts as a resistance.
RESISTIVE_SHARE = 0.5


def capacitor_voltage_gain(orders: ArrayLike, detuning: float) -> np.ndarray:
    """The voltage across the capacitor over that of the busbar.

    >>> capacitor_voltage_gain([1], 0.07).round(3).tolist()
    [1.075]
    """
    order = np.asarray(orders)
    return 1 / np.abs(1 - detuning * order * (order - 1j / REACTOR_X_OVER_R))


@dataclass(frozen=True)
class Circuit:
    short_circuit_mva: float
    # What the bank delivers at nominal voltage, its reactor included.
    bank_mvar: float = 0.0
    # The reactor's reactance as a fraction of the capacitor's: 0.07 for a 7 % reactor.
    detuning: float = 0.0
    load_mw: float = 0.0

    def with_bank(self, bank_mvar: float) -> Self:
        return replace(self, bank_mvar=bank_mvar)

    @property
    def resonance_order(self) -> float:
        """The order at which the bank resonates with the supply, 1/√(p + X_s/X_C).

        >>> round(Circuit(200, 8).resonance_order, 1)
        5.0
        """
        if self.bank_mvar <= 0:
            return float("nan")
        return (self.detuning + self.supply_impedance(1).imag.item() * self._capacitor_mvar) ** -0.5

    @property
    def voltage_rise_pct(self) -> float:
        return 100 * self.bank_mvar / self.short_circuit_mva

    def supply_impedance(self, orders: ArrayLike) -> np.ndarray:
        resistance = 1 / (self.short_circuit_mva * np.hypot(1, SUPPLY_X_OVER_R))
        return resistance * (1 + 1j * SUPPLY_X_OVER_R * np.asarray(orders))

    def bank_admittance(self, orders: ArrayLike) -> np.ndarray:
        order = np.asarray(orders)
        reactor = self.detuning * (1 / REACTOR_X_OVER_R + 1j * order)
        return self._capacitor_mvar / (reactor - 1j / order)

    def impedance(self, orders: ArrayLike) -> np.ndarray:
        """What a harmonic current that enters the busbar meets."""
        damping = RESISTIVE_SHARE * abs(self.load_mw)
        return 1 / (1 / self.supply_impedance(orders) + self.bank_admittance(orders) + damping)

    def amplification(self, orders: ArrayLike) -> np.ndarray:
        """Harmonic voltage with the bank over that without, wherever the harmonic comes from."""
        return np.abs(self.impedance(orders) / self.with_bank(0).impedance(orders))

    @property
    def _capacitor_mvar(self) -> float:
        return self.bank_mvar * (1 - self.detuning)
