"""power-grid-model, which solves thousands of steps in one call."""

from typing import Any

import numpy as np
from power_grid_model import CalculationMethod, PowerGridModel, initialize_array

from grid.network.conversion import COMPONENTS, convert
from grid.network.flow import SolverName, States
from grid.network.model import Network, Powers

# Below this, starting threads costs more than it saves.
_THREADED_STEPS = 500


class BatchSolver:
    name: SolverName = "power-grid-model"

    def __init__(self, network: Network) -> None:
        self._network = network
        data, self._parts = convert(network)
        self._model = PowerGridModel(data, system_frequency=network.net.f_hz)
        self._line_ids = data["line"]["id"] if "line" in data else np.array([], dtype=np.int32)
        self._branches = [
            (component, ends, _rated_currents_a(network, element))
            for element, (component, ends) in COMPONENTS.items()
            if component in data
        ]

    def connect_lines(self, connected_ends: np.ndarray) -> None:
        """Switch the from and to ends of every line, without converting the network again."""
        lines = initialize_array("update", "line", len(self._line_ids))
        lines["id"] = self._line_ids
        lines["from_status"], lines["to_status"] = connected_ends.T
        self._model.update(update_data={"line": lines})

    def solve(self, powers: Powers) -> States:
        # Iterating on currents reuses one factorisation, but gives up sooner near collapse.
        states = self._run(powers, CalculationMethod.iterative_current)
        failed = np.flatnonzero(np.isnan(states.total_loss_mw))
        if len(failed):
            states.put(failed, self._run(powers[failed], CalculationMethod.newton_raphson))
        return states

    def _run(self, powers: Powers, method: CalculationMethod) -> States:
        parts = self._parts
        loads = {
            "id": np.tile(parts.ids, (len(powers), 1)),
            "p_specified": powers.p_mw.take(parts.injection, axis=1) * parts.w_per_mw,
            "q_specified": powers.q_mvar.take(parts.injection, axis=1) * parts.var_per_mvar,
        }
        wanted: Any = {
            component: [f"{quantity}_{end}" for quantity in "pi" for end in ends]
            for component, ends, _ in self._branches
        }
        output = self._model.calculate_power_flow(
            update_data={"sym_load": loads},
            calculation_method=method,
            error_tolerance=1e-9,
            max_iterations=20,
            output_component_types=wanted | {"node": ["u_pu"]},
            threading=0 if len(powers) >= _THREADED_STEPS else -1,
            continue_on_batch_error=True,
            decode_error=False,
        )
        with np.errstate(all="ignore"):
            states = self._states(output)
        if self._model.batch_error is not None:
            failed = self._model.batch_error.failed_scenarios
            states.put(failed, States.unsolved(self._network, len(failed)))
        return states

    def _states(self, output: Any) -> States:
        loss_w, p_w, loading = [], [], []
        for component, ends, rated_a in self._branches:
            results = output[component]
            loss_w.append(sum(results[f"p_{end}"] for end in ends))
            p_w.append(results[f"p_{ends[0]}"])
            shares = [results[f"i_{end}"] / a for end, a in zip(ends, rated_a, strict=True)]
            loading.append(np.nan_to_num(np.maximum.reduce(shares), posinf=0, copy=False))
        voltage_pu = output["node"]["u_pu"]
        return States(
            loss_mw=np.hstack(loss_w) / 1e6,
            p_mw=np.hstack(p_w) / 1e6,
            loading_pct=np.hstack(loading) * 100,
            voltage_pu=np.where(voltage_pu > 0, voltage_pu, np.nan),
        )


def _rated_currents_a(network: Network, element: str) -> list[np.ndarray]:
    """For each end, what pandapower's `loading_percent` counts as 100 %."""
    table = network.net[element]
    if element == "line":
        rated_ka = [table["max_i_ka"] * table["df"] * table["parallel"]] * 2
    elif element == "trafo":
        rating_mva = table["sn_mva"] * table["df"] * table["parallel"]
        rated_ka = [rating_mva / table[f"vn_{side}_kv"] / 3**0.5 for side in ("hv", "lv")]
    else:
        sides = ("hv", "mv", "lv")
        rated_ka = [table[f"sn_{side}_mva"] / table[f"vn_{side}_kv"] / 3**0.5 for side in sides]
    return [1e3 * current.to_numpy(dtype=float) for current in rated_ka]
