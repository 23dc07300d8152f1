import io

import numpy as np
import pandas as pd
import pytest

from forecasting.losses.backtest import Request, run_backtest
from forecasting.losses.outlook import loss_outlook
from forecasting.losses.period import coming_period
from forecasting.run_store import RunStore
from grid.network.settings import update_settings
from grid.network.study import Study
from tests.grid.network.cases import daily_loads, runpp_loop_mw, store_loads


def test_the_command_scores_each_method_against_runpp(gridlens, store):
    dataset = store_loads(store, daily_loads(60))
    arguments = ["--test-steps", 48, "--models", "ridge", "--with-raw", "--json"]
    result = gridlens("losses", "loads", *arguments).json
    study = Study.open(store, dataset)
    losses_mw = runpp_loop_mw(study.network, study.powers(study.read().iloc[-72:]))
    day_ago_pct = 100 * np.mean(np.abs(losses_mw[:-24] / losses_mw[24:] - 1))
    assert result["mape_pct"]["seasonal_naive"] == pytest.approx(day_ago_pct, rel=1e-5)
    for figures in result["mape_pct"], result["raw_mape_pct"]:
        assert 0 < figures["nodal"] < 2 * day_ago_pct
        assert 0 < figures["direct"] < 2 * day_ago_pct
    assert result["actual_losses"] == "computed"
    assert RunStore(store, dataset).tasks() == []


def test_the_operators_champion_forecasts_the_losses_on_any_network(gridlens, store):
    energy_kwh = {"Load R1 [kWh]": 500 * daily_loads(30)["Load R1_MW"]}
    dataset = store_loads(store, energy_kwh, step="30min")
    assert gridlens("train", "loads", "--horizon", 48, "--models", "ridge").code == 0
    forecast = pd.read_csv(io.StringIO(gridlens("forecast", "loads").stdout))
    for network in "cigre-mv", "cigre-mv-reinforced":
        study = Study.open(store, dataset, network)
        period = coming_period(study, 1)
        assert period.title == "on Tue 16 Jan 2024"
        expected_kw = 2 * forecast["Load R1 [kWh]"].to_numpy()
        assert period.loads.to_numpy().ravel() == pytest.approx(expected_kw, rel=1e-5)
    assert not coming_period(study, 7).is_forecast


def test_a_week_ahead_starts_at_the_midnight_after_the_gap(store):
    dataset = store_loads(store, {n: mw[:-14] for n, mw in daily_loads(120).items()})
    update_settings(store, dataset, lambda settings: settings.changed(gap_hours=38))
    study = Study.open(store, dataset)
    run_backtest(study, Request(days=7, models=("ridge",), with_raw=False))
    outlook = loss_outlook(study, coming_period(study, 7))
    assert outlook.period.title == "from Wed 1 May 2024 to Tue 7 May 2024"
    assert list(outlook.curves) == ["nodal", "direct", "seasonal_naive"]
    totals_mwh = [curve.loss_mw.sum() for curve in outlook.curves.values()]
    assert totals_mwh == pytest.approx([totals_mwh[0]] * 3, rel=0.1)


def test_a_meter_alone_is_forecast_directly_and_bought_day_after_day(gridlens, tmp_path):
    times = pd.date_range("2024-01-01", periods=41 * 24, freq="h", tz="UTC", name="time")
    meter = pd.DataFrame({"Losses_kWh": 10 * daily_loads(41)["Load R1_MW"]}, times)
    meter[:-24].to_csv(tmp_path / "first.csv")
    meter[-24:].to_csv(tmp_path / "next.csv")
    gridlens("import", "meter", tmp_path / "first.csv")
    arguments = ["--metered", "Losses_kWh", "--test-steps", 72, "--models", "ridge", "--json"]
    result = gridlens("losses", "meter", *arguments).json
    assert result["loss_mwh"] == pytest.approx(meter["Losses_kWh"][:-24].sum() / 1e3)
    assert (result["mape_pct"]["nodal"], result["actual_losses"]) == (None, "metered")

    gridlens("import", "meter", tmp_path / "next.csv")
    outcome = gridlens("loss-schedule", "meter")
    schedule = pd.read_csv(io.StringIO(outcome.stdout))
    assert set(schedule["delivery_day"]) == {"2024-02-11"}
    assert schedule["loss_mwh"].sum() == pytest.approx(meter[-24:].sum().item() / 1e3, rel=0.1)


@pytest.mark.parametrize(
    ("rows", "factor", "message"), [(50, 1, "Too few rows"), (720, 1000, "kW read as MW")]
)
def test_what_cannot_be_trained_gets_a_sentence(gridlens, store, rows, factor, message):
    store_loads(store, {name: factor * mw[:rows] for name, mw in daily_loads(30).items()})
    outcome = gridlens("losses", "loads", "--test-steps", 24, "--models", "ridge")
    assert outcome.code == 2
    assert message in outcome.stderr
