import networkx as nx
import numpy as np
import pytest

from grid.network.changes import changed_network
from grid.network.settings import Limits
from grid.network.solver import solve
from grid.network.switching import find_best_switching
from grid.network.topology import closed_graph, unsupplied_buses
from tests.grid.network.cases import cigre, from_pandapower, random_powers, runpp_loss_mw


def search(network, powers, limits=None, **options):
    hours = np.ones(len(powers))
    return find_best_switching(network, powers, hours, limits or Limits(), **options)


def test_case33bw_reaches_its_known_optimum():
    network = from_pandapower("case33bw")
    best = search(network, network.nominal_powers(), any_line=True)
    net = changed_network(network, best.operations).net
    assert runpp_loss_mw(net) == pytest.approx(0.13955, abs=5e-6)
    # Baran and Wu number the lines from 1.
    assert (net.line.index[~net.line.in_service] + 1).tolist() == [7, 9, 14, 32, 37]
    assert best.is_within_limits


def test_a_voltage_limit_outweighs_a_saving():
    network = from_pandapower("case33bw")
    powers = network.nominal_powers()
    # The least-loss state falls to 0.9378.
    best = search(network, powers, Limits(min_voltage_pu=0.94), any_line=True)
    flow = solve(changed_network(network, best.operations), powers)
    assert best.is_within_limits
    assert flow.states.voltage_pu.min() >= 0.94
    assert 0.13956 < flow.losses.total_mw[0] < 0.141


@pytest.mark.parametrize("is_meshed", [False, True])
def test_no_operation_interrupts_supply_and_the_end_is_radial(is_meshed):
    network = cigre(switch__closed=True) if is_meshed else cigre()
    powers = random_powers(network, 12)
    operations = search(network, powers, any_line=True).operations
    for done in range(1, len(operations) + 1):
        assert unsupplied_buses(changed_network(network, operations[:done])) == []
    switched = changed_network(network, operations)
    assert nx.is_tree(closed_graph(switched))
    assert (
        solve(switched, powers).losses.total_mw.sum() < solve(cigre(), powers).losses.total_mw.sum()
    )


@pytest.mark.parametrize("solver", ["power-grid-model", "pandapower"])
def test_only_switches_are_operated_unless_any_line_may_be(solver):
    network = cigre()
    best = search(network, network.nominal_powers(), any_line=False, solver=solver)
    # Each of its loops has one line with switches, which is open already.
    assert best.operations == ()
    assert not best.is_within_limits
