"""What a bank saves in a year, under the operator's tariff."""

from dataclasses import dataclass

import numpy as np

from grid.quality.capacitor.billing import NO_BANK, Billing, Design, reactive_share
from grid.quality.capacitor.circuit import REACTOR_X_OVER_R, Circuit
from grid.quality.capacitor.settings import BankSettings

_HOURS_A_YEAR = 8760
_CAPACITOR_KW_PER_KVAR = 0.0002


@dataclass(frozen=True)
class Savings:
    """For a year, in the tariff's currency. None where a price or the supply is unknown."""

    charges_avoided: float | None
    # In the supply, less what the bank itself loses.
    losses_saved_kwh: float | None
    losses_saved: float | None
    cost: float | None

    @property
    def payback_years(self) -> float | None:
        """Infinite if the bank saves nothing."""
        if self.cost is None or (self.charges_avoided is None and self.losses_saved is None):
            return None
        yearly = (self.charges_avoided or 0) + (self.losses_saved or 0)
        return self.cost / yearly if yearly > 0 else float("inf")


def yearly_savings(
    billing: Billing,
    design: Design,
    circuit: Circuit | None,
    to_kvar: float,
    settings: BankSettings,
) -> Savings:
    """Against having no bank, with the logged span standing for the year."""
    charges = None
    if settings.lagging_price_per_kvarh is not None or settings.leading_price_per_kvarh is not None:
        avoided = _charges(billing, NO_BANK, settings) - _charges(billing, design, settings)
        charges = avoided * to_kvar * _HOURS_A_YEAR / billing.billed_hours
    saved_kwh = None if circuit is None else _losses_saved_kwh(billing, design, circuit, to_kvar)
    energy_price, bank_price = settings.energy_price_per_kwh, settings.bank_price_per_kvar
    return Savings(
        charges,
        saved_kwh,
        None if saved_kwh is None or energy_price is None else saved_kwh * energy_price,
        None if bank_price is None else bank_price * design.size * to_kvar,
    )


def _charges(billing: Billing, design: Design, settings: BankSettings) -> float:
    """Each month, the reactive energy beyond what the target allows is charged."""
    months = billing.table(design)
    sides = (
        ("lagging", settings.pf_target, settings.lagging_price_per_kvarh),
        ("leading", settings.leading_pf_target, settings.leading_price_per_kvarh),
    )
    return sum(
        (price or 0) * (months[side] - months["active"] * reactive_share(target)).clip(0).sum()
        for side, target, price in sides
    )


def _losses_saved_kwh(billing: Billing, design: Design, circuit: Circuit, to_kvar: float) -> float:
    before_kvar, after_kvar = billing.q * to_kvar, design.remaining(billing.q) * to_kvar
    supply_kw = circuit.supply_impedance(1).real * (before_kvar**2 - after_kvar**2) / 1000
    own_share = _CAPACITOR_KW_PER_KVAR + circuit.detuning / REACTOR_X_OVER_R
    own_kw = own_share * (before_kvar - after_kvar)
    return float(np.average(supply_kw - own_kw, weights=billing.hours)) * _HOURS_A_YEAR
