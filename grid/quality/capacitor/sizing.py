"""The smallest bank that meets the power factor targets in every month, and breaks no limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from grid.quality.capacitor.billing import NO_BANK, Billing, Design, reactive_share
from grid.quality.capacitor.safety import Assessment, Busbar, assess_planned
from grid.quality.capacitor.settings import BankSettings

# A plain bank is cheapest, and 7 % is the usual reactor.
DETUNINGS = (0.0, 0.07, 0.0567, 0.14)
# A fixed bank is preferred to a controller, and a common controller to one with many outputs.
_STEP_COUNTS = ((1,), (2, 3, 4, 5, 6), (8, 10, 12))
_SIZES_TRIED_FOR_SAFETY = 40

Kind = Literal["none", "fixed", "steps", "unreachable"]


@dataclass(frozen=True)
class Recommendation:
    kind: Kind
    design: Design = NO_BANK
    detuning: float = 0.0
    # None where the supply is unknown. For "unreachable", why the smallest design is unsafe.
    assessment: Assessment | None = None


def size_resolution(billing: Billing) -> float:
    """A round number near a hundredth of the peak Q, so that sizes are round too."""
    hundredth = max(float(np.quantile(np.abs(billing.q), 0.99)), 1e-9) / 100
    decade = 10 ** np.floor(np.log10(hundredth))
    return float(decade * max(digit for digit in (1, 2, 5) if digit * decade <= hundredth * 1.001))


def recommend(
    billing: Billing, bus: Busbar, to_mvar: float | None, settings: BankSettings
) -> Recommendation:
    if (billing.table(NO_BANK)["lagging_pf"] >= settings.pf_target).all():
        return Recommendation("none")
    refusal = None
    for design in _designs_on_target(billing, settings):
        kind: Kind = "fixed" if design.steps == 1 else "steps"
        if to_mvar is None or bus.short_circuit_mva is None:
            return Recommendation(kind, design)
        for detuning in DETUNINGS:
            assessment = assess_planned(
                bus, bus.stepped(design.size * to_mvar, detuning, design.steps)
            )
            if not assessment.problems:
                return Recommendation(kind, design, detuning, assessment)
            if refusal is None or len(assessment.problems) < len(refusal.problems):
                refusal = assessment
    return Recommendation("unreachable", assessment=refusal)


def _designs_on_target(billing: Billing, settings: BankSettings) -> Iterator[Design]:
    """In order of preference. Leading energy that is already too high may not grow."""
    active = billing.active[:, None]
    lagging_allowed = active * reactive_share(settings.pf_target)
    leading_now = billing.table(NO_BANK)[["leading"]].to_numpy() * (1 + 1e-9)
    leading_allowed = np.maximum(active * reactive_share(settings.leading_pf_target), leading_now)
    resolution = size_resolution(billing)
    for counts in _STEP_COUNTS:
        designs = []
        for steps in counts:
            sizes = np.round(resolution * steps * np.arange(1, 1500 // steps), 9)
            lagging, leading = billing.energies(sizes, steps)
            meets = ((lagging <= lagging_allowed) & (leading <= leading_allowed)).all(axis=0)
            designs += [Design(float(size), steps) for size in sizes[meets]]
        designs.sort(key=lambda design: (design.size, design.steps))
        yield from designs[:_SIZES_TRIED_FOR_SAFETY]
