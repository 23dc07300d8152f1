"""Where a network's losses arise, and where it breaks its limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.network.flow import States
from grid.network.model import BRANCH_ENDS, Network, has_tap_changer
from grid.network.settings import Limits


def no_load_mw(network: Network, states: States) -> np.ndarray:
    """[step, branch]: the loss that voltage alone causes, in iron and in insulation."""
    parts = []
    for element in BRANCH_ENDS:
        at_unit_voltage_mw = _shunt_losses_mw(network, element)
        buses = network.ends(element).to_numpy(dtype=int)
        positions = network.bus_positions(buses.ravel()).reshape(buses.shape)
        squared = np.nan_to_num(states.voltage_pu[:, positions]) ** 2
        parts.append((squared * at_unit_voltage_mw).sum(axis=2))
    shunt_mw = np.minimum(np.hstack(parts), states.loss_mw)
    # An open branch carries no load, so all that it loses is no-load loss.
    return np.where(network.branches["is_closed"], shunt_mw, states.loss_mw)


def _shunt_losses_mw(network: Network, element: str) -> np.ndarray:
    """[branch, end]: the pi model's conductances, at the nominal voltage of each end's bus."""
    table = network.net[element]
    bus_kv = network.ends(element).map(network.net.bus["vn_kv"].get).to_numpy(dtype=float)
    if element == "line":
        siemens = table["g_us_per_km"] * 1e-6 * table["length_km"] * table["parallel"]
        return siemens.to_numpy()[:, None] / 2 * bus_kv**2
    sides = [end.removesuffix("_bus") for end in BRANCH_ENDS[element]]
    tap_pct = (table["tap_pos"] - table["tap_neutral"]) * table["tap_step_percent"]
    tap_pct = tap_pct.astype(float).where(has_tap_changer(table), 0)
    winding_kv = np.column_stack(
        [
            table[f"vn_{side}_kv"] * (1 + tap_pct / 100 * (table["tap_side"] == side))
            for side in sides
        ]
    ).astype(float)
    iron_mw = (table["pfe_kw"] * table.get("parallel", 1)).to_numpy(dtype=float) / 1e3
    return iron_mw[:, None] / len(sides) * (bus_kv / winding_kv) ** 2


def loss_ranking(network: Network, states: States, hours: np.ndarray) -> pd.DataFrame:
    """Branches by their loss over the solved steps, the largest first."""
    loss_mwh = hours @ np.nan_to_num(states.loss_mw)
    no_load_mwh = hours @ np.nan_to_num(no_load_mw(network, states))
    ranking = network.branches[["element", "name"]].assign(
        loss_mwh=loss_mwh,
        load_loss_mwh=loss_mwh - no_load_mwh,
        no_load_loss_mwh=no_load_mwh,
        share_pct=100 * loss_mwh / (loss_mwh.sum() or np.nan),
        peak_loading_pct=np.nan_to_num(states.loading_pct).max(axis=0),
    )
    return ranking.sort_values("loss_mwh", ascending=False, kind="stable")


def limit_excess(states: States, limits: Limits) -> dict[str, np.ndarray]:
    """For each kind of limit, [step, element]: how far beyond it, in per unit. NaN is unsolved."""
    return {
        "Overload": (states.loading_pct - limits.max_loading_pct) / 100,
        "Undervoltage": limits.min_voltage_pu - states.voltage_pu,
        "Overvoltage": states.voltage_pu - limits.max_voltage_pu,
    }


def worst_excess(states: States, limits: Limits) -> float:
    """The sum over all elements of their worst excess, and so 0 within the limits."""
    excesses = limit_excess(states, limits).values()
    return float(sum(np.fmax(excess, 0).max(axis=0).sum() for excess in excesses))


def closest_to_limits(network: Network, states: States) -> list[tuple[str, str, int, float]]:
    """For each kind of limit: the element and the step that come closest, and their value."""
    extremes = [
        ("Overload", network.branches["name"], states.loading_pct, np.nanargmax),
        ("Undervoltage", network.bus_names, states.voltage_pu, np.nanargmin),
        ("Overvoltage", network.bus_names, states.voltage_pu, np.nanargmax),
    ]
    found = []
    for kind, names, values, pick in extremes:
        step, element = np.unravel_index(pick(values), values.shape)
        found.append((kind, names.iloc[element], int(step), float(values[step, element])))
    return found


@dataclass(frozen=True)
class Violation:
    """A run of consecutive steps in which one element may break one limit."""

    kind: str
    name: str
    first_step: int
    last_step: int
    # At the run's worst step: loading in %, or voltage in per unit.
    value: float
    # At the run's likeliest step. None where no scenarios were solved.
    probability: float | None


class ViolationCounter:
    """Counts the scenarios that break each limit, as the solver works through them."""

    def __init__(self, expected: States, limits: Limits) -> None:
        self._expected, self._limits = expected, limits
        self._steps = len(expected.loss_mw)
        self._solved = np.zeros(self._steps)
        self._broken = {
            kind: np.zeros(excess.shape) for kind, excess in limit_excess(expected, limits).items()
        }

    def add(self, rows: np.ndarray, states: States) -> None:
        """`rows` count through whole scenarios, laid end to end."""
        steps = rows % self._steps
        np.add.at(self._solved, steps, np.isfinite(states.total_loss_mw))
        for kind, excess in limit_excess(states, self._limits).items():
            row, element = np.nonzero(excess > 0)
            np.add.at(self._broken[kind], (steps[row], element), 1)

    def violations(self, network: Network, least_probability: float = 0.05) -> list[Violation]:
        """Wherever the expected flow breaks a limit, or enough scenarios do. Likeliest first."""
        found = []
        for kind, excess in limit_excess(self._expected, self._limits).items():
            is_overload = kind == "Overload"
            names = network.branches["name"] if is_overload else network.bus_names
            values = self._expected.loading_pct if is_overload else self._expected.voltage_pu
            chance = self._broken[kind] / np.maximum(self._solved, 1)[:, None]
            is_listed = (excess > 0) | (chance >= least_probability)
            edges = np.diff(is_listed.T.astype(int), prepend=0, append=0)
            for (element, first), end in zip(
                np.argwhere(edges > 0), np.nonzero(edges < 0)[1], strict=True
            ):
                worst = first + np.nan_to_num(excess[first:end, element], nan=-np.inf).argmax()
                likeliest = float(chance[first:end, element].max()) if self._solved.any() else None
                value = float(values[worst, element])
                found.append(
                    Violation(kind, names.iloc[element], int(first), int(end - 1), value, likeliest)
                )
        return sorted(found, key=lambda one: (-(one.probability or 0), one.first_step))
