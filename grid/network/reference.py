"""pandapower's `runpp`, a step at a time: the reference, and the solver of last resort."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from grid.errors import GridLensError
from grid.network.flow import SolverName, States
from grid.network.model import BRANCH_ENDS, DEMAND_SIGNS, Network, Powers


@contextmanager
def quietly() -> Iterator[None]:
    """pandapower warns and logs about matters that we report ourselves or do not rely on."""
    logging.getLogger("pandapower").setLevel(logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


class ReferenceSolver:
    name: SolverName = "pandapower"

    def __init__(self, network: Network) -> None:
        self._network = network
        self._net = net = network.copy_of_net()
        for element in DEMAND_SIGNS:
            self._net[element]["scaling"] = 1.0
        # What `runpp` would start from, but spends a third of each call working out.
        set_points_pu = [*net.ext_grid["vm_pu"][net.ext_grid["in_service"]]]
        set_points_pu += [*net.gen["vm_pu"][net.gen["in_service"]]]
        self._start = {"init_vm_pu": np.mean(set_points_pu), "lightsim2grid": False}

    def solve(self, powers: Powers) -> States:
        states = States.unsolved(self._network, len(powers))
        for step in range(len(powers)):
            self._set_powers(powers.p_mw[step], powers.q_mvar[step])
            if self._converges():
                self._read_results(states, step)
        return states

    def _set_powers(self, p_mw: np.ndarray, q_mvar: np.ndarray) -> None:
        for element, rows in self._network.injections.groupby("element"):
            self._net[element].loc[rows["number"], "p_mw"] = p_mw[rows.index]
            self._net[element].loc[rows["number"], "q_mvar"] = q_mvar[rows.index]

    def _converges(self) -> bool:
        from pandapower import LoadflowNotConverged, runpp

        try:
            with quietly():
                # power-grid-model's transformer is the pi model.
                runpp(self._net, trafo_model="pi", numba=False, max_iteration=20, **self._start)
        except LoadflowNotConverged:
            return False
        except Exception as error:
            raise GridLensError(
                f"pandapower cannot solve this network: {error}. Check it with pandapower's "
                "diagnostic, and load it again."
            ) from error
        return True

    def _read_results(self, states: States, step: int) -> None:
        def of_branches(column: str) -> np.ndarray:
            parts = [
                self._net[f"res_{element}"][column.format(ends[0].removesuffix("_bus"))]
                for element, ends in BRANCH_ENDS.items()
            ]
            # A branch without supply has no results, and carries nothing.
            return np.nan_to_num(np.concatenate(parts).astype(float), posinf=0)

        states.loss_mw[step] = of_branches("pl_mw")
        states.p_mw[step] = of_branches("p_{}_mw")
        states.loading_pct[step] = of_branches("loading_percent")
        states.voltage_pu[step] = self._net.res_bus["vm_pu"]
