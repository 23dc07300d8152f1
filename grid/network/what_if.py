"""A changed network beside the base case, under the same loads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.network.changes import Change, Switching, changed_network, changed_powers
from grid.network.findings import worst_excess
from grid.network.flow import Flow
from grid.network.model import Network
from grid.network.settings import LossSettings, update_settings
from grid.network.solver import solve
from grid.network.study import Study
from grid.network.switching import BestSwitching, find_best_switching
from grid.network.topology import unserved_mw, unsupplied_buses
from grid.network.totals import step_hours
from grid.progress import Report, report_nothing


@dataclass(frozen=True)
class Case:
    """Sums are over the steps that both cases solved."""

    network: Network
    flow: Flow
    loss_mwh: float
    unserved_mwh: float
    unsupplied_buses: tuple[str, ...]
    peak_loading_pct: float
    min_voltage_pu: float
    max_voltage_pu: float
    is_within_limits: bool


@dataclass(frozen=True)
class Comparison:
    times: pd.DatetimeIndex
    base: Case
    changed: Case
    compared_steps: int

    @property
    def cut_off_buses(self) -> list[str]:
        return [b for b in self.changed.unsupplied_buses if b not in self.base.unsupplied_buses]

    @property
    def saving_mwh(self) -> float | None:
        """None if the changes leave load unserved: shedding load is no way to save losses."""
        sheds_load = self.cut_off_buses and self.changed.unserved_mwh > 0
        if sheds_load or not self.compared_steps:
            return None
        return self.base.loss_mwh - self.changed.loss_mwh


def compare(study: Study, loads: pd.DataFrame, changes: Sequence[Change]) -> Comparison:
    """Needs no retraining: the loads stay as they are, and only the power flow runs again."""
    networks = study.network, changed_network(study.network, changes)
    base_powers = study.powers(loads)
    powers = base_powers, changed_powers(*networks, changes, base_powers, loads.index)
    flows = study.flow(loads), solve(networks[1], powers[1], solver=study.settings.solver)
    in_both = np.isfinite(flows[0].losses.total_mw + flows[1].losses.total_mw)
    hours = step_hours(study, loads.index)

    def case(which: int) -> Case:
        network, flow = networks[which], flows[which]
        voltages_pu = pd.Series(flow.states.voltage_pu.ravel())
        return Case(
            network=network,
            flow=flow,
            loss_mwh=float(flow.losses.total_mw[in_both] @ hours[in_both]),
            unserved_mwh=float(np.nan_to_num(unserved_mw(network, powers[which])) @ hours),
            unsupplied_buses=tuple(network.bus_names[unsupplied_buses(network)]),
            peak_loading_pct=pd.Series(flow.states.loading_pct.ravel()).max(),
            min_voltage_pu=voltages_pu.min(),
            max_voltage_pu=voltages_pu.max(),
            is_within_limits=worst_excess(flow.states, study.settings.limits) == 0,
        )

    return Comparison(loads.index, case(0), case(1), int(in_both.sum()))


def with_best_switching(
    study: Study,
    loads: pd.DataFrame,
    changes: Sequence[Change],
    *,
    any_line: bool,
    report: Report = report_nothing,
) -> tuple[list[Change], BestSwitching]:
    """`changes` with their line switching replaced by the best that the search finds."""
    kept = [c for c in changes if not (isinstance(c, Switching) and c.element == "line")]
    network = changed_network(study.network, kept)
    best = find_best_switching(
        network,
        changed_powers(study.network, network, kept, study.powers(loads), loads.index),
        step_hours(study, loads.index),
        study.settings.limits,
        any_line=any_line,
        solver=study.settings.solver,
        report=report,
    )
    return [*kept, *best.operations], best


def save_scenario(study: Study, name: str, changes: Sequence[Change] | None) -> list[str]:
    """Store `changes` under `name`, or with None delete it. Returns the names now stored."""
    name, key = name.strip(), study.network_key
    if not name:
        raise GridLensError("Give the scenario a name.")

    def saved(settings: LossSettings) -> LossSettings:
        scenarios = settings.of_network(key).scenarios | {name: changes}
        kept = {other: some for other, some in scenarios.items() if some is not None}
        return settings.with_network(key, scenarios=kept)

    return list(update_settings(study.store, study.dataset, saved).of_network(key).scenarios)
