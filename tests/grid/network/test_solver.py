import numpy as np
import pandapower
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grid.network.findings import loss_ranking, no_load_mw
from grid.network.model import Network, Powers
from grid.network.solver import solve, solve_losses
from tests.grid.network.cases import (
    AGREEMENT_CASES,
    cigre,
    random_powers,
    runpp_loop_mw,
    runpp_loss_mw,
)


def test_stock_cigre_mv_at_nominal_load():
    network = cigre()
    losses = solve_losses(network, network.nominal_powers())
    assert losses.line_mw[0] == pytest.approx(0.23375, abs=5e-6)
    assert losses.transformer_mw[0] == pytest.approx(0.06983, abs=5e-6)


@pytest.mark.parametrize("case", AGREEMENT_CASES)
def test_the_batch_solver_agrees_with_runpp(case):
    network = AGREEMENT_CASES[case]()
    powers = random_powers(network, 6)
    losses = solve_losses(network, powers)
    assert losses.solver == "power-grid-model"
    np.testing.assert_allclose(losses.total_mw, runpp_loop_mw(network, powers), rtol=1e-6)


@pytest.mark.parametrize("solver", ["power-grid-model", "pandapower"])
def test_states_are_those_of_runpp(solver):
    network = cigre(trafo__tap_pos=[2.0, 0.0])
    flow = solve(network, network.nominal_powers(), solver=solver)
    net = network.copy_of_net()
    runpp_loss_mw(net)
    assert flow.losses.solver == solver
    np.testing.assert_allclose(flow.states.voltage_pu[0], net.res_bus.vm_pu, rtol=1e-7)
    loading = [*net.res_line.loading_percent, *net.res_trafo.loading_percent]
    np.testing.assert_allclose(flow.states.loading_pct[0], loading, atol=1e-5)
    sent_mw = [*net.res_line.p_from_mw, *net.res_trafo.p_hv_mw]
    np.testing.assert_allclose(flow.states.p_mw[0], sent_mw, atol=1e-6)


def test_a_three_winding_transformer_counts():
    net = cigre().copy_of_net()
    middle, low = (pandapower.create_bus(net, kv) for kv in (20, 10))
    pandapower.create_transformer3w(net, 0, middle, low, "63/25/38 MVA 110/20/10 kV")
    pandapower.create_loads(net, [middle, low], p_mw=[10.0, 15.0])
    network = Network(net)
    losses = solve_losses(network, network.nominal_powers())
    assert losses.total_mw[0] == pytest.approx(runpp_loss_mw(network.copy_of_net()), rel=1e-6)


def test_a_network_that_will_not_convert_goes_to_pandapower():
    net = cigre().copy_of_net()
    pandapower.create_gen(net, 7, p_mw=1.0, vm_pu=0.97)
    network = Network(net)
    losses = solve_losses(network, network.nominal_powers(2))
    assert losses.solver == "pandapower"
    assert "cannot model" in losses.fallback_reason
    assert losses.total_mw == pytest.approx(runpp_loss_mw(network.copy_of_net()))


def test_a_network_that_converts_wrongly_fails_the_check():
    # The converter drops a tap's angle, which drives a current around the closed loop.
    network = cigre(switch__closed=True, trafo__tap_pos=[5.0, 0.0], trafo__tap_step_degree=60.0)
    losses = solve_losses(network, network.nominal_powers(2))
    assert losses.solver == "pandapower"
    assert "did not agree" in losses.fallback_reason
    assert losses.total_mw == pytest.approx(runpp_loss_mw(network.copy_of_net()))


@pytest.mark.parametrize("solver", ["power-grid-model", "pandapower"])
def test_a_failed_step_stays_empty_and_spoils_no_other(solver):
    network = cigre()
    nominal = network.nominal_powers(4)
    factors = np.array([[1], [1000], [np.nan], [1]])
    flow = solve(network, Powers(nominal.p_mw * factors, nominal.q_mvar * factors), solver=solver)
    assert flow.losses.solver == solver
    np.testing.assert_allclose(flow.losses.total_mw, [0.303582, np.nan, np.nan, 0.303582], 1e-5)
    assert np.isnan(flow.states.voltage_pu[1:3]).all()


def test_no_load_loss_is_what_remains_without_load():
    network = cigre(trafo__pfe_kw=20.0, trafo__tap_pos=[8.0, 0.0], line__c_nf_per_km=0.0)
    states = solve(network, Powers(*np.zeros((2, 1, 18)))).states
    iron_mw = 0.020 * 1.03**2
    assert no_load_mw(network, states)[0, -2:] == pytest.approx([iron_mw, iron_mw], rel=1e-4)


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_ranking_adds_up_to_the_total(seed):
    network = cigre(trafo__pfe_kw=20.0)
    flow = solve(network, random_powers(network, 4, seed))
    ranking = loss_ranking(network, flow.states, np.full(4, 0.5))
    assert ranking["loss_mwh"].is_monotonic_decreasing
    parts_mwh = ranking[["load_loss_mwh", "no_load_loss_mwh"]].to_numpy()
    assert (parts_mwh >= 0).all()
    assert parts_mwh.sum() == pytest.approx(flow.losses.total_mw.sum() / 2)
