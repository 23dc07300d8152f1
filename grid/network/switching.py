"""The search for the radial switching state that loses least, by branch exchange."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np

from grid.errors import GridLensError
from grid.network.changes import Switching, changed_network
from grid.network.findings import worst_excess
from grid.network.flow import SolverName, States
from grid.network.model import Network, Powers
from grid.network.reference import ReferenceSolver
from grid.network.settings import Limits
from grid.network.solver import checked_batch_solver, solve
from grid.network.topology import SOURCE, closed_graph
from grid.progress import Report, report_nothing

_TYPICAL_STEPS = 6
_FINALISTS = 8
# The search restarts from random states until it has tried this many, or has nothing new to try.
_STATES_TO_TRY = {"power-grid-model": 3000, "pandapower": 0}
_MOST_RESTARTS = 12

# The positions of the switchable lines that are closed.
Closed = frozenset[int]
# The excess over the limits comes first, so that no saving outweighs a broken limit.
Cost = tuple[float, float]


@dataclass(frozen=True)
class BestSwitching:
    # Each closing comes before the opening that it allows, so no load is interrupted.
    operations: tuple[Switching, ...]
    is_within_limits: bool
    states_tried: int

    @property
    def summary(self) -> str:
        tried = f"The search compared {self.states_tried:,} radial switching states."
        if not self.is_within_limits:
            closest = "This one" if self.operations else "The present one"
            return f"{tried} None stays within the limits. {closest} comes closest."
        return tried if self.operations else f"{tried} None is better than the present one."


def find_best_switching(
    network: Network,
    powers: Powers,
    hours: np.ndarray,
    limits: Limits,
    *,
    any_line: bool,
    solver: SolverName = "power-grid-model",
    report: Report = report_nothing,
) -> BestSwitching:
    """One state for all the steps. Without `any_line`, only lines with a switch are operated.

    States are compared on a few typical steps, and the best few on every step.
    """
    is_known = powers.is_known
    if not is_known.any():
        raise GridLensError("No step has all its loads, so there is nothing to search on.")
    powers, hours = powers[is_known], hours[is_known]
    graph = _SwitchableGraph(network, any_line)
    typical, weights = _typical_steps(network, powers, hours)
    solver, solve_typical = _state_solver(network, graph, typical, solver)
    costs: dict[Closed, Cost] = {}

    def cost(closed: Closed) -> Cost:
        if closed not in costs:
            costs[closed] = _cost(solve_typical(closed), weights, limits)
        return costs[closed]

    random = np.random.default_rng(0)
    start = graph.spanning_tree(~graph.is_closed)
    for restart in range(_MOST_RESTARTS):
        report(restart / _MOST_RESTARTS, f"Searching: {len(costs):,} switching states tried")
        best = _descend(start if restart == 0 else graph.shaken(start, random), graph, cost)
        start = min(start, best, key=cost)
        if len(costs) >= _STATES_TO_TRY[solver]:
            break

    def full_cost(closed: Closed) -> Cost:
        switched = changed_network(network, graph.operations(closed))
        return _cost(solve(switched, powers, solver=solver).states, hours, limits)

    finalists = sorted(costs, key=cost)[: _FINALISTS if _STATES_TO_TRY[solver] else 1]
    # The present state, made radial, comes first and so wins a tie.
    results = {
        state: full_cost(state) for state in [graph.spanning_tree(~graph.is_closed), *finalists]
    }
    winner = min(results, key=results.__getitem__)
    if not np.isfinite(results[winner][1]):
        raise GridLensError("No radial state converges at every step. Check the loads' units.")
    return BestSwitching(graph.operations(winner), results[winner][0] == 0, len(costs))


def _cost(states: States, hours: np.ndarray, limits: Limits) -> Cost:
    loss_mwh = float(states.total_loss_mw @ hours)
    if np.isnan(loss_mwh):
        return np.inf, np.inf
    # Rounded, or numerical noise in an excess that no switching changes would decide.
    return round(worst_excess(states, limits), 3), round(loss_mwh, 9)


def _descend(closed: Closed, graph: "_SwitchableGraph", cost: Callable[[Closed], Cost]) -> Closed:
    """Move each open point in turn to its best place in its loop, until none moves."""
    while True:
        before = closed
        for line in sorted(graph.lines.keys() - closed):
            closed = min([closed, *graph.exchanges(closed, line)], key=cost)
        if closed == before:
            return closed


def _typical_steps(
    network: Network, powers: Powers, hours: np.ndarray
) -> tuple[Powers, np.ndarray]:
    """The middle step of each band of demand, and for the limits the two extreme steps."""
    if len(powers) <= _TYPICAL_STEPS + 2:
        return powers, hours
    by_demand = np.argsort(powers.p_mw @ network.injections["demand_sign"].to_numpy())
    bands = np.array_split(by_demand, _TYPICAL_STEPS)
    steps = [band[len(band) // 2] for band in bands] + [by_demand[0], by_demand[-1]]
    return powers[steps], np.array([hours[band].sum() for band in bands] + [0, 0])


def _state_solver(
    network: Network, graph: "_SwitchableGraph", powers: Powers, solver: SolverName
) -> tuple[SolverName, Callable[[Closed], States]]:
    batch = checked_batch_solver(network, powers)[0] if solver == "power-grid-model" else None
    if batch is None:
        return "pandapower", lambda closed: ReferenceSolver(
            changed_network(network, graph.operations(closed))
        ).solve(powers)
    now = network.connected_ends("line").to_numpy()
    openings = [graph.switching(line, False) for line in graph.lines if graph.is_closed[line]]
    all_open = changed_network(network, openings).connected_ends("line").to_numpy()
    switchable = list(graph.lines)

    def solve_state(closed: Closed) -> States:
        connected = now.copy()
        connected[switchable] = all_open[switchable]
        connected[list(closed)] = True
        batch.connect_lines(connected)
        return batch.solve(powers)

    return batch.name, solve_state


class _SwitchableGraph:
    """Switchable lines, between groups of buses that stay joined whatever is switched.

    All sources are one group, so a radial state that supplies every bus is a spanning tree.
    """

    def __init__(self, network: Network, any_line: bool) -> None:
        net = network.net
        self._numbers = net.line.index
        self.is_closed = network.connected_ends("line").all(axis=1).to_numpy()
        has_switch = net.line.index.isin(net.switch.loc[net.switch["et"] == "l", "element"])
        # Where a network has switches, a line out of service is taken to be unavailable.
        is_available = net.line["in_service"].to_numpy() | (not has_switch.any())
        ends = network.ends("line")
        are_live = ends.isin(net.bus.index[net.bus["in_service"]].tolist()).all(axis=1).to_numpy()
        is_switchable = (has_switch | any_line) & is_available & are_live
        fixed = closed_graph(network, with_lines=False)
        fixed.add_edges_from(ends[self.is_closed & ~is_switchable].values.tolist())
        group = {bus: min(buses) for buses in nx.connected_components(fixed) for bus in buses}
        pairs = {
            int(line): (group[ends.iat[line, 0]], group[ends.iat[line, 1]])
            for line in np.flatnonzero(is_switchable)
        }
        reachable = nx.Graph([(SOURCE, SOURCE), *pairs.values()])
        supplied = nx.node_connected_component(reachable, SOURCE)
        self.lines = {line: pair for line, pair in pairs.items() if pair[0] in supplied}
        if not self.lines:
            raise GridLensError("No line has a switch. Let the search open any line.")

    def spanning_tree(self, reluctance: np.ndarray) -> Closed:
        """Closes the lines of least reluctance first."""
        groups, closed = nx.utils.UnionFind(), set()
        for line in sorted(self.lines, key=reluctance.__getitem__):
            one, other = self.lines[line]
            if groups[one] != groups[other]:
                groups.union(one, other)
                closed.add(line)
        return frozenset(closed)

    def exchanges(self, closed: Closed, line: int) -> Iterator[Closed]:
        """Close `line`, and open each other line of the loop that this makes."""
        for other in self._loop(closed, line):
            yield closed - {other} | {line}

    def shaken(self, closed: Closed, random: np.random.Generator) -> Closed:
        for line in random.permutation(sorted(self.lines.keys() - closed))[:3]:
            choices = [closed, *self.exchanges(closed, int(line))]
            closed = choices[random.integers(len(choices))]
        return closed

    def switching(self, line: int, closed: bool) -> Switching:
        return Switching(element="line", number=int(self._numbers[line]), closed=closed)

    def operations(self, target: Closed) -> tuple[Switching, ...]:
        closed = frozenset(line for line in self.lines if self.is_closed[line])
        steps = []
        for line in sorted(target - closed):
            steps.append(self.switching(line, True))
            surplus = [other for other in self._loop(closed, line) if other not in target][:1]
            steps += [self.switching(other, False) for other in surplus]
            closed = closed.difference(surplus) | {line}
        return (*steps, *(self.switching(line, False) for line in sorted(closed - target)))

    def _loop(self, closed: Closed, line: int) -> list[int]:
        """The closed lines between the two ends of `line`."""
        graph = nx.Graph([(*self.lines[other], {"line": other}) for other in sorted(closed)])
        try:
            path = nx.shortest_path(graph, *self.lines[line])
        except (nx.NodeNotFound, nx.NetworkXNoPath):
            return []
        return [graph.edges[pair]["line"] for pair in nx.utils.pairwise(path)]
