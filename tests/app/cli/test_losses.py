import pandapower
import pytest

from tests.grid.network.cases import from_pandapower, store_loads


def test_losses_of_cigre_mv_at_nominal_load(gridlens, store):
    store_loads(store, {"feeder_MW": [5.0] * 4}, step="30min")
    result = gridlens("losses", "loads", "--json").json
    assert result["loss_mwh"] == pytest.approx(2 * (0.23375 + 0.06983), abs=2e-5)
    assert (result["steps"], result["failed_steps"]) == (4, 0)
    assert result["solver"] == "power-grid-model"
    assert "Illustration" in gridlens("losses", "loads").stdout


def test_an_own_network_serves_that_run_alone(gridlens, store, tmp_path):
    store_loads(store, {"feeder_MW": [5.0] * 2})
    pandapower.to_json(from_pandapower("case33bw").net, str(tmp_path / "feeder.json"))
    result = gridlens("losses", "loads", "--network", tmp_path / "feeder.json", "--json").json
    assert result["loss_mwh"] == pytest.approx(2 * 0.20268, abs=2e-5)
    assert gridlens("losses", "loads", "--json").json["network"] == "CIGRE MV"


def test_a_missing_network_file_gets_a_sentence(gridlens, store, tmp_path):
    store_loads(store, {"feeder_MW": [5.0] * 2})
    outcome = gridlens("losses", "loads", "--network", tmp_path / "none.json")
    assert (outcome.code, outcome.stdout) == (2, "")
    assert "No such file" in outcome.stderr


def test_a_backtest_option_without_a_backtest_gets_a_sentence(gridlens, store):
    store_loads(store, {"feeder_MW": [5.0] * 2})
    outcome = gridlens("losses", "loads", "--week")
    assert outcome.code == 2
    assert "Add --train or --test-steps" in outcome.stderr
