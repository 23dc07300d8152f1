"""Power flow over many steps: the batch solver, wherever `runpp` confirms it."""

from collections.abc import Callable

import numpy as np

from grid.network.batch import BatchSolver
from grid.network.flow import Flow, Losses, SolverName, States
from grid.network.model import Network, Powers
from grid.network.reference import ReferenceSolver
from grid.progress import Report, report_nothing

RELATIVE_TOLERANCE = 1e-6
# What `runpp` itself leaves unbalanced.
_ABSOLUTE_TOLERANCE_MW = 1e-8
# Steps times branches in one call, which bounds the memory that a long span takes.
_CELLS_PER_BATCH = 500_000
_STEPS_PER_REFERENCE_REPORT = 50

# Takes the numbers of some steps, and their states.
Observer = Callable[[np.ndarray, States], None]


def solve(network: Network, powers: Powers, *, solver: SolverName = "power-grid-model") -> Flow:
    """Losses, with the state of every bus and branch at every step."""
    states = States.unsolved(network, len(powers))
    return Flow(solve_losses(network, powers, solver=solver, observe=states.put), states)


def solve_losses(
    network: Network,
    powers: Powers,
    *,
    solver: SolverName = "power-grid-model",
    observe: Observer | None = None,
    report: Report = report_nothing,
) -> Losses:
    """Losses alone, in little memory however long the span."""
    reason = ""
    if solver == "power-grid-model":
        batch, reason = checked_batch_solver(network, powers)
        if batch is not None:
            steps_per_call = max(_CELLS_PER_BATCH // len(network.branches), 1)
            by_kind = _sweep(batch, network, powers, steps_per_call, observe, report)
            return Losses(*by_kind, solver=batch.name)
    reference = ReferenceSolver(network)
    by_kind = _sweep(reference, network, powers, _STEPS_PER_REFERENCE_REPORT, observe, report)
    return Losses(*by_kind, solver=reference.name, fallback_reason=reason)


def checked_batch_solver(network: Network, powers: Powers) -> tuple[BatchSolver | None, str]:
    """The batch solver if it agrees with `runpp` on these powers, or else the reason why not."""
    try:
        batch = BatchSolver(network)
        sample = _steps_to_check(batch, network, powers[powers.is_known])
        fast = batch.solve(sample)
    except Exception as error:
        # The converter and the solver raise many kinds of error, and all mean the same here.
        cause = str(error).strip().partition("\n")[0].rstrip("!.")
        return None, f"The batch solver cannot model this network ({cause})."
    exact = ReferenceSolver(network).solve(sample)
    # Near voltage collapse `runpp` may give up first, which says nothing against the batch.
    solved = np.isfinite(exact.total_loss_mw)
    losses_agree = np.allclose(
        fast.total_loss_mw[solved],
        exact.total_loss_mw[solved],
        rtol=RELATIVE_TOLERANCE,
        atol=_ABSOLUTE_TOLERANCE_MW,
    )
    voltages_agree = np.allclose(
        fast.voltage_pu[solved], exact.voltage_pu[solved], rtol=RELATIVE_TOLERANCE, equal_nan=True
    )
    if losses_agree and voltages_agree:
        return batch, ""
    return None, "The batch solver did not agree with pandapower on this network."


def _steps_to_check(batch: BatchSolver, network: Network, powers: Powers) -> Powers:
    """The heaviest step that has a solution, the lightest step, and the median one."""
    if not len(powers):
        return powers
    by_demand = np.argsort(powers.p_mw @ network.injections["demand_sign"].to_numpy())
    ranks = np.unique(np.linspace(0, len(powers) - 1, 32).round().astype(int))
    candidates = by_demand[ranks]
    solvable = candidates[np.isfinite(batch.solve(powers[candidates]).total_loss_mw)]
    if not len(solvable):
        return powers[by_demand[:1]]
    return powers[np.unique(solvable[[0, len(solvable) // 2, -1]])]


def _sweep(
    solver: BatchSolver | ReferenceSolver,
    network: Network,
    powers: Powers,
    steps_per_call: int,
    observe: Observer | None,
    report: Report,
) -> tuple[np.ndarray, np.ndarray]:
    """The losses of lines and of transformers."""
    line_mw, transformer_mw = np.full((2, len(powers)), np.nan)
    lines = len(network.net.line)
    known = np.flatnonzero(powers.is_known)
    for start in range(0, len(known), steps_per_call):
        report(start / len(known), f"Solving the power flow with {solver.name}")
        steps = known[start : start + steps_per_call]
        states = solver.solve(powers[steps])
        line_mw[steps] = states.loss_mw[:, :lines].sum(axis=1)
        transformer_mw[steps] = states.total_loss_mw - line_mw[steps]
        if observe is not None:
            observe(steps, states)
    return line_mw, transformer_mw
