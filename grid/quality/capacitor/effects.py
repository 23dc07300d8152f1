"""Every quantity on against off: the raw difference, and beside it the bank's true effect."""

from dataclasses import dataclass

import numpy as np

from grid.quality.capacitor.log import BankLog, Signal
from grid.quality.capacitor.matching import Estimate, Matcher


@dataclass(frozen=True)
class Effect:
    """On minus off, in `unit`. `low` and `high` bound the effect at equal load with 95 %."""

    label: str
    unit: str | None
    order: int | None
    raw_off: float
    raw_on: float
    matched: float
    low: float
    high: float
    matched_off: float

    @property
    def raw(self) -> float:
        return self.raw_on - self.raw_off

    @property
    def matched_on(self) -> float:
        return self.matched_off + self.matched

    @property
    def is_shown(self) -> bool:
        """Whether the interval leaves out zero, by more than the arithmetic's own rounding."""
        rounding = 1e-6 * abs(self.matched_off)
        return self.low > rounding or self.high < -rounding

    @property
    def change_pct(self) -> float:
        return 100 * self.matched / abs(self.matched_off) if self.matched_off else float("nan")


def compare(log: BankLog, steps: np.ndarray, power_step: Estimate) -> dict[str, Effect]:
    """By the keys of the log's signals, with the energies as `energy_p`, `energy_q` and so on."""
    matcher = Matcher(log.times, log.values("p"), steps)
    day = 24 * np.array([power_step.value, power_step.low, power_step.high, power_step.off_level])
    from_steps = {"p": power_step, "energy_p": Estimate(*day.tolist())}
    is_on, is_off = steps > 0, steps == 0
    effects = {}
    for key, signal in (log.signals | _energies(log)).items():
        estimate = from_steps.get(key) or matcher.effect(signal.values)
        effects[key] = Effect(
            signal.label,
            signal.unit,
            signal.order,
            raw_off=_mean(signal.values[is_off]),
            raw_on=_mean(signal.values[is_on]),
            matched=estimate.value,
            low=estimate.low,
            high=estimate.high,
            matched_off=estimate.off_level,
        )
    return effects


def _energies(log: BankLog) -> dict[str, Signal]:
    """For a day, since the bank is seldom on and off for equally long."""
    q = log.values("q")
    parts = {
        "energy_p": ("Active energy", "p", log.values("p")),
        "energy_q": ("Lagging reactive energy", "q", np.maximum(q, 0)),
        "energy_q_leading": ("Leading reactive energy", "q", np.maximum(-q, 0)),
        "energy_s": ("Apparent energy", "s", log.values("s")),
    }
    return {
        key: Signal(label, f"{log.unit(power) or 'unit·'}h/day", 24 * values)
        for key, (label, power, values) in parts.items()
        if power in log.signals
    }


def _mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else float("nan")
