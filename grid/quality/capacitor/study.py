"""Everything that one log says about its bank. Each part is worked out when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from grid.measurements.dataset import Dataset, Site
from grid.measurements.store import DatasetStore
from grid.quality.capacitor import events as switching
from grid.quality.capacitor.active_power import PowerStep, active_power_step
from grid.quality.capacitor.basis import day_fraction
from grid.quality.capacitor.billing import Billing, Design
from grid.quality.capacitor.circuit import Circuit
from grid.quality.capacitor.effects import Effect
from grid.quality.capacitor.kept import Kept
from grid.quality.capacitor.log import BankLog
from grid.quality.capacitor.matching import shared_load_range, shares_time_of_day
from grid.quality.capacitor.money import Savings, yearly_savings
from grid.quality.capacitor.safety import Assessment, Busbar, assess_installed, assess_planned
from grid.quality.capacitor.settings import BankSettings
from grid.quality.capacitor.sizing import Recommendation, recommend
from grid.quality.capacitor.states import States, read_states

# Percentiles of a longer log are taken from a sample of its rows.
_MOST_RANKED_ROWS = 50_000


@dataclass(frozen=True)
class WhatIf:
    months: pd.DataFrame
    circuits: list[Circuit]
    assessment: Assessment
    savings: Savings | None


@dataclass(frozen=True)
class BankStudy:
    log: BankLog
    states: States
    site: Site
    settings: BankSettings
    kept: Kept

    @classmethod
    def of(cls, store: DatasetStore, dataset: Dataset, settings: BankSettings) -> Self:
        off_id = settings.off_dataset_id if settings.source == "files" else None
        kept = Kept(store, dataset, store.get(off_id) if off_id else None)
        return cls(*read_states(kept, settings), dataset.site, settings, kept)

    @property
    def is_switched(self) -> bool:
        return len(self.states.levels) > 1

    @property
    def detuning(self) -> float:
        return self.settings.detuning_pct / 100

    @cached_property
    def events(self) -> pd.DataFrame:
        return switching.switching_events(self.log, self.states.steps, self.site.nominal_voltage_v)

    @cached_property
    def power_step(self) -> PowerStep:
        return active_power_step(self.events, self.log, self.states.above_lowest)

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """Empty if the bank never switches."""
        if not self.is_switched:
            return {}
        return self.kept.effects(self.log, self.states.above_lowest, self.power_step.estimate)

    @cached_property
    def is_fair(self) -> bool:
        """Whether on and off share a range of load."""
        p, steps = self.log.values("p"), self.states.above_lowest
        known = np.isfinite(p)
        return shared_load_range(p[known & (steps > 0)], p[known & (steps == 0)]) is not None

    @property
    def shares_time_of_day(self) -> bool:
        steps = self.states.above_lowest
        known = np.isfinite(steps)
        return shares_time_of_day(day_fraction(self.log.times[known]), steps[known] > 0)

    @cached_property
    def supplied_by_step(self) -> dict[int, float]:
        """The Q that each step supplies, in Q's own unit. Empty unless it acts as a bank."""
        levels, effect = self.states.levels, self.effects.get("q")
        if len(levels) == 2 and effect is not None and np.isfinite(effect.matched):
            return {levels[0]: 0.0, levels[1]: -effect.matched} if effect.high < 0 else {}
        supplied = switching.supplied_by_step(self.events)
        return supplied if sum(supplied.values()) > 0 else {}

    @cached_property
    def implied_short_circuit_mva(self) -> float | None:
        return switching.implied_short_circuit_mva(self.events, self.log)

    @cached_property
    def drift(self) -> switching.Drift | None:
        rating_kvar, to_kvar = self.settings.rating_kvar, self.log.factor("q", "kvar")
        rating = rating_kvar / to_kvar if rating_kvar and to_kvar else None
        return switching.delivery_drift(self.events, self.log, rating)

    @cached_property
    def steps_mvar(self) -> list[float]:
        """The installed bank at each step and nominal voltage: as measured, or else as rated."""
        to_mvar = self.log.factor("q", "Mvar") or 0
        voltage_pu = self.log.voltage_pu(self.site.nominal_voltage_v)
        # The steps of a bank with several come from the switchings, already at nominal voltage.
        if voltage_pu is not None and len(self.supplied_by_step) == 2:
            to_mvar /= np.nan_to_num(switching.known_median(voltage_pu[self._is_on]), nan=1) ** 2
        measured = sorted(q * to_mvar for q in self.supplied_by_step.values() if q * to_mvar > 0)
        return measured or ([self.settings.rating_kvar / 1000] if self.settings.rating_kvar else [])

    @cached_property
    def _is_on(self) -> np.ndarray:
        return self.states.steps > 0

    @cached_property
    def bus_on(self) -> Busbar | None:
        return self._busbar(self._is_on, {}) if self._is_on.any() else None

    @cached_property
    def bus_off(self) -> Busbar:
        """At every load: rows with the bank on count too, with its effect taken out."""
        bus = self._busbar(np.ones_like(self._is_on), self.effects)
        is_always_on = self._is_on.any() and not self.is_switched
        circuit = bus.circuit(max(self.steps_mvar, default=0), self.detuning)
        if is_always_on and circuit is not None:
            bus = bus.with_bank(circuit, removed=True)
        return replace(bus, spectrum_pct=bus.spectrum_pct or dict(self.settings.spectrum_pct))

    def _busbar(self, is_counted: np.ndarray, undone: dict[str, Effect]) -> Busbar:
        rows = np.flatnonzero(is_counted)
        if len(rows) > _MOST_RANKED_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_RANKED_ROWS, replace=False))

        def percentile(key: str, values: np.ndarray, share: float) -> float:
            values = values[rows]
            if key in undone:
                gain = undone[key].matched_on / (undone[key].matched_off or np.nan)
                values = np.where(
                    self._is_on[rows], values / (gain if gain > 0 else np.nan), values
                )
            return float(pd.Series(values).quantile(share))

        spectrum = {
            order: percentile(f"v_h{order}", pct, 0.95)
            for order, pct in self.log.voltage_spectrum_pct().items()
        }
        voltage_pu = self.log.voltage_pu(self.site.nominal_voltage_v)
        return Busbar(
            self.site.short_circuit_mva or self.implied_short_circuit_mva,
            float(np.nanmedian(self.log.values("p"))) * (self.log.factor("p", "MW") or 0),
            self.site.nominal_voltage_v,
            None if voltage_pu is None else percentile("v", voltage_pu, 0.99),
            {order: pct for order, pct in spectrum.items() if np.isfinite(pct)},
        )

    @cached_property
    def circuits(self) -> list[Circuit]:
        """Of the installed bank at each step. Empty without the short-circuit power."""
        found = (self.bus_off.circuit(mvar, self.detuning) for mvar in self.steps_mvar)
        return [circuit for circuit in found if circuit is not None]

    @cached_property
    def installed(self) -> Assessment | None:
        """None if there is no bank. What was not measured with it on is predicted."""
        on = self.bus_on
        if self.circuits:
            predicted = self.bus_off.with_bank(self.circuits[-1])
            on = on or predicted
            on = replace(on, spectrum_pct=on.spectrum_pct or predicted.spectrum_pct)
        if on is None:
            return None
        rated_v = self.settings.capacitor_voltage_v
        return assess_installed(self.bus_off, on, self.circuits, self.detuning, rated_v)

    @cached_property
    def billing_as_measured(self) -> Billing | None:
        if not np.isfinite(self.log.values("p") + self.log.values("q")).any():
            return None
        billing = Billing(self.log, self.log.values("q"))
        return billing if billing.months else None

    @cached_property
    def billing(self) -> Billing | None:
        """Of the load by itself, so that a recommended bank replaces the one in the log."""
        if self.billing_as_measured is None or not self.supplied_by_step:
            return self.billing_as_measured
        supplied = pd.Series(self.states.steps).ffill().bfill().map(self.supplied_by_step)
        return Billing(self.log, self.log.values("q") + supplied.to_numpy())

    @cached_property
    def recommendation(self) -> Recommendation | None:
        """None without reactive power."""
        if self.billing is None:
            return None
        return recommend(self.billing, self.bus_off, self.log.factor("q", "Mvar"), self.settings)

    def what_if(self, design: Design, detuning: float) -> WhatIf:
        """Only for a log with `billing`."""
        assert self.billing is not None
        months, to_mvar = self.billing.table(design), self.log.factor("q", "Mvar")
        circuits = self.bus_off.stepped(design.size * (to_mvar or 0), detuning, design.steps)
        savings = None
        if to_mvar is not None and design.size:
            circuit = circuits[-1] if circuits else None
            savings = yearly_savings(self.billing, design, circuit, 1000 * to_mvar, self.settings)
        return WhatIf(months, circuits, assess_planned(self.bus_off, circuits), savings)
