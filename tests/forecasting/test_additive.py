import numpy as np
import pandas as pd
import pytest

from forecasting.backtest import Backtest
from forecasting.models.additive import Additive
from forecasting.source import Source
from forecasting.task import Plan
from forecasting.training import train
from tests.forecasting.signals import NOISE_MAE, cycles, stored, task_of

LOADS = ["North [MW]", "South [MW]"]


def windy(days=70):
    """A wind farm feeds in at North. The pressure has no effect."""
    table, random = cycles(days), np.random.default_rng(2)
    for name in ("Wind", "Pressure"):
        weather = pd.Series(random.normal(size=len(table))).ewm(span=24).mean().ewm(span=8).mean()
        table[name] = ((weather - weather.mean()) / weather.std()).to_numpy()
    table["North [MW]"] -= 12 / (1 + np.exp(-2.5 * (table["Wind"] - 0.5)))
    return table


def backtest_of(store, table, name="Loads", plan=None, **choices):
    runs = stored(store, table, name)
    task = task_of(runs, targets=LOADS, known_ahead=["Wind", "Pressure"], **choices)
    return Backtest(Source.of(store, runs.dataset), task, plan or Plan(test_steps=240))


def test_it_nears_the_noise_floor_under_a_power_curve_and_is_the_same_once_stored(store, tmp_path):
    table = windy()
    table.iloc[300:500, 0] = np.nan
    backtest = backtest_of(store, table, horizon=24)
    trial = backtest.run("additive", model := Additive())
    errors = np.abs(trial.test.reshape(-1, 2) - table[LOADS].to_numpy()[-240:]).mean(axis=0)
    assert (errors < 1.3 * NOISE_MAE).all()
    model.save(tmp_path)
    (loaded := Additive()).load(tmp_path)
    again = loaded.predict(backtest.encoder, backtest.spans["test"].origins, 24)
    np.testing.assert_array_equal(again, trial.test)


def test_one_origin_may_reach_further_than_a_batch_holds(store, monkeypatch):
    backtest = backtest_of(store, windy(), horizon=24)
    trial = backtest.run("additive", model := Additive())
    monkeypatch.setattr("forecasting.models.additive._ROWS_AT_ONCE", 10)
    again = model.predict(backtest.encoder, backtest.spans["test"].origins, 24)
    np.testing.assert_allclose(again, trial.test)


@pytest.mark.parametrize("horizon", [1, 24])
def test_no_later_measurement_and_no_input_past_the_horizon_changes_a_forecast(store, horizon):
    table, altered = windy(), windy()
    altered.iloc[-120 - horizon :, :2] += 50
    altered.iloc[-120:, 2:] *= -3
    true, other = (
        backtest_of(store, one, name, horizon=horizon).run("additive", Additive()).test
        for name, one in (("true", table), ("altered", altered))
    )
    np.testing.assert_allclose(true[: 120 // horizon], other[: 120 // horizon], rtol=1e-6)
    assert not np.allclose(true[120 // horizon], other[120 // horizon])


@pytest.mark.parametrize(
    ("days", "choices"), [(4, {"horizon": 2}), (150, {"horizon": 3, "step": "1D"}), (30, {})]
)
def test_it_beats_persistence_on_short_daily_and_delivery_day_tasks(store, days, choices):
    backtest = backtest_of(store, windy(days), plan=Plan(), **choices)
    trial, naive = backtest.run("additive", Additive()), backtest.yardsticks["test"]
    measured = backtest.spans["test"].measured(backtest.history.measured, backtest.task)
    last = backtest.history.measured[backtest.spans["test"].origins][:, None]
    ours, theirs = (
        naive.errors_by_origin(forecast, measured).mean()
        for forecast in (trial.test[:, backtest.task.gap :], last + 0 * measured)
    )
    assert ours < theirs


def test_it_joins_the_usual_models_only_with_inputs_known_ahead(store, monkeypatch):
    monkeypatch.setattr("forecasting.models.catalogue.DEFAULT_MODELS", ("ridge",))
    runs = stored(store, windy())
    plain, marked = (
        train(runs, task_of(runs, targets=LOADS[:1], horizon=24, known_ahead=known), Plan())
        for known in ([], ["Wind"])
    )
    assert "additive" not in [entry.model for entry in plain.entries]
    assert marked.ranked[0].model == "additive"
