"""Lagging and leading energy in each billing month, under any bank."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.quality.capacitor.log import BankLog


@dataclass(frozen=True)
class Design:
    """Equal steps. One step is fixed. More are switched so that the site never leads by them."""

    # In the unit of the log's Q.
    size: float
    steps: int = 1

    def remaining(self, q: np.ndarray) -> np.ndarray:
        """
        >>> Design(30, steps=3).remaining(np.array([-5.0, 25, 50])).tolist()
        [-5.0, 5.0, 20.0]
        """
        if self.steps == 1:
            return q - self.size
        step = self.size / self.steps
        return q - step * np.clip(np.floor(q / step), 0, self.steps)


NO_BANK = Design(0.0)


def reactive_share(power_factor: float) -> float:
    """The reactive energy that a power factor allows for each unit of active energy: tan φ."""
    return float(np.tan(np.arccos(power_factor)))


def power_factor(active: np.ndarray, reactive: np.ndarray) -> np.ndarray:
    return active / np.hypot(active, reactive)


class Billing:
    """Sorts each month's Q once, so that trying a design costs next to nothing."""

    def __init__(self, log: BankLog, q: np.ndarray) -> None:
        p = np.abs(log.p_like_q())
        known = np.isfinite(p + q)
        self.q, self.hours = q[known], log.hours[known]
        month = log.times[known].tz_localize(None).to_numpy().astype("datetime64[M]")
        names, month = np.unique(month, return_inverse=True)
        active, hours = np.bincount(month, p[known] * self.hours), np.bincount(month, self.hours)
        # The few hours by which a log runs into another month are no bill.
        billed = np.flatnonzero((hours >= 0.1 * hours.max(initial=0)) & (active > 0))
        self.months = [str(name) for name in names[billed]]
        self.active, self.billed_hours = active[billed], float(hours[billed].sum())
        self._months = [_Month(self.q[month == one], self.hours[month == one]) for one in billed]

    def energies(self, sizes: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Lagging and leading energy, by month and by size of bank."""
        both = np.array([month.energies(sizes, steps) for month in self._months])
        return both[:, 0], both[:, 1]

    def table(self, design: Design) -> pd.DataFrame:
        lagging, leading = (e[:, 0] for e in self.energies(np.array([design.size]), design.steps))
        columns = {"active": self.active, "lagging": lagging, "leading": leading}
        columns["lagging_pf"] = power_factor(self.active, lagging)
        columns["leading_pf"] = power_factor(self.active, leading)
        return pd.DataFrame(columns, index=self.months)


class _Month:
    def __init__(self, q: np.ndarray, hours: np.ndarray) -> None:
        order = np.argsort(q)
        self._q = q[order]
        self._hours_above = np.append(np.cumsum(hours[order][::-1])[::-1], 0)
        self._energy_above = np.append(np.cumsum((q * hours)[order][::-1])[::-1], 0)

    def energies(self, sizes: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        fixed = sizes if steps == 1 else np.zeros_like(sizes)
        first = np.searchsorted(self._q, fixed)
        lagging = self._energy_above[first] - fixed * self._hours_above[first]
        leading = np.maximum(lagging - self._energy_above[0] + fixed * self._hours_above[0], 0)
        if steps > 1:
            thresholds = np.outer(sizes / steps, np.arange(1, steps + 1))
            hours_in = self._hours_above[np.searchsorted(self._q, thresholds)].sum(axis=1)
            lagging = lagging - sizes / steps * hours_in
        return lagging, leading
