from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecasting.backtest import Backtest
from forecasting.models.catalogue import CATALOGUE
from forecasting.source import Source
from forecasting.splits import split_rows
from forecasting.task import Plan, Task
from forecasting.training import train
from grid.errors import GridLensError
from tests.forecasting.signals import NOISE_MAE, QUICK, cycles, stored, task_of


@pytest.mark.parametrize(
    ("choices", "plan"),
    [
        ({"horizon": 6, "gap": 2}, Plan(models=("ridge", "lightgbm", "rnn"), test_steps=240)),
        ({"horizon": 5}, Plan(models=("ridge",), test_steps=240, strategy="recursive", folds=3)),
        ({"horizon": 1, "step": "1D"}, Plan(models=("ridge",), test_steps=10)),
        ({}, Plan(models=("ridge",), test_steps=240)),
    ],
    ids=["direct", "recursive with refits", "daily from hourly", "delivery day"],
)
def test_altering_the_future_changes_no_earlier_forecast_band_or_choice(store, choices, plan):
    table = cycles().assign(**{"Q [Mvar]": lambda t: t["North [MW]"] / 3})
    table.iloc[-125:-120, 0] = np.nan
    table.iloc[[-300, -121], 1] = 90
    altered = table.copy()
    altered.iloc[-120:] = altered.iloc[-120:] * -7 + 500
    plan = plan.model_copy(update={"models": (*plan.models, "ensemble"), "recipe": QUICK})
    outcomes = []
    for name, values in (("true", table), ("altered", altered)):
        runs = stored(store, values, name)
        run = train(runs, task_of(runs, targets=table.columns[:2].tolist(), **choices), plan)
        outcomes.append((run, {e.model: runs.backtest(run, e.model) for e in run.entries}))
    (run, forecasts), (altered_run, altered_forecasts) = outcomes

    assert run.inputs == ("Q [Mvar]",)
    assert [(e.model, e.validation, e.members) for e in run.ranked] == [
        (e.model, e.validation, e.members) for e in altered_run.ranked
    ]
    for model, true in forecasts.items():
        other, is_before = altered_forecasts[model], true.origins < table.index[-120]
        assert 0 < is_before.sum() < len(is_before)
        np.testing.assert_allclose(true.forecast[is_before], other.forecast[is_before], rtol=1e-6)
        np.testing.assert_allclose(true.bands[:, is_before], other.bands[:, is_before], rtol=1e-6)
    assert not np.allclose(forecasts["ridge"].forecast, altered_forecasts["ridge"].forecast)


def test_naive_scores_match_a_calculation_by_hand_on_raw_values(store):
    table = cycles(zone="UTC")
    table.iloc[-50, 0] = 300
    runs = stored(store, table)
    run = train(runs, task_of(runs, horizon=24), Plan(models=(), test_steps=240))
    last_known = table.iloc[-241:-1:24].to_numpy().repeat(24, axis=0)
    errors = {
        "persistence": last_known - table.iloc[-240:].to_numpy(),
        "seasonal_naive": (table.shift(168) - table).iloc[-240:].to_numpy(),
    }
    for model, error in errors.items():
        test = run.entry(model).test
        by_hand = (np.abs(error).mean(), np.sqrt(np.mean(error**2)), error.mean())
        assert (test.mae, test.rmse, test.bias) == pytest.approx(by_hand)


def test_ridge_nears_the_noise_floor_and_its_bands_hold_what_they_promise(store):
    runs = stored(store, cycles(300))
    run = train(runs, task_of(runs, horizon=4), Plan(models=("ridge",)))
    ridge, naive = run.entry("ridge").test, run.entry("seasonal_naive").test
    assert NOISE_MAE * 0.95 < ridge.mae < NOISE_MAE * 1.25 < naive.mae
    assert (ridge.coverage_80, ridge.coverage_95) == pytest.approx((0.8, 0.95), abs=0.03)
    assert ridge.pinball < naive.pinball


def test_an_input_known_ahead_is_used_only_where_it_is_marked(store):
    table = cycles()[["North [MW]"]]
    table["Wind"] = np.random.default_rng(1).normal(0, 1, len(table))
    table["North [MW]"] -= 3 * table["Wind"]
    table.iloc[-10:, 0] = np.nan
    runs, plan = stored(store, table), Plan(models=("ridge",))
    tasks = [
        task_of(runs, targets=["North [MW]"], horizon=1, known_ahead=known)
        for known in ([], ["Wind"])
    ]
    unmarked, marked = (train(runs, task, plan).entry("ridge").test.mae for task in tasks)
    assert marked < 0.8 < 2.2 < unmarked
    issued = runs.issued_forecast(tasks[1], runs.latest_issue(tasks[1]))
    assert issued.times.equals(table.index[-10:])
    assert np.corrcoef(issued.forecast.ravel(), table["Wind"].iloc[-10:])[0, 1] < -0.5


def test_targets_in_different_units_count_alike(store):
    table = cycles().set_axis(["P [MW]", "Q [kvar]"], axis=1)
    errors = []
    for name, scale in (("small", 1), ("large", 1000)):
        runs = stored(store, table * [1, scale], name)
        run = train(runs, task_of(runs, horizon=3), Plan(models=("ridge",)))
        errors.append([entry.rank_error for entry in run.entries])
    assert errors[0] == pytest.approx(errors[1], rel=1e-3)


def test_a_recursive_forecast_equals_one_step_forecasts_that_came_true(store):
    runs = stored(store, cycles())
    task = task_of(runs, horizon=3, cleaned=False)
    source, plan = Source.of(store, runs.dataset), Plan(strategy="recursive")
    backtest, model = Backtest(source, task, plan), CATALOGUE["ridge"].build()
    model.fit(backtest.first_lesson)
    origin = backtest.spans["test"].origins[:1]
    forecast = model.predict(backtest.encoder, origin, 3)[0]
    table = source.table.copy()
    table.iloc[origin[0] + 1 : origin[0] + 3] = forecast[:2]
    come_true = Backtest(replace(source, table=table), task, plan)
    third = model.predict(come_true.encoder, origin + 2, 1)[0, 0]
    assert third == pytest.approx(forecast[2], rel=1e-4)


@given(st.integers(1, 30), st.integers(0, 20), st.integers(1, 40), st.integers(30, 300))
def test_spans_never_overlap_and_the_last_forecast_ends_on_the_last_row(horizon, gap, stride, test):
    times = pd.date_range("2024-01-01", periods=1500, freq="h")
    task = Task(targets=("P",), step_s=3600, horizon=horizon, gap=gap)
    split = split_rows(times, task, Plan(test_steps=test, stride=stride))
    tested = split.test.lead_rows(task)
    assert 1500 - test <= tested.min() <= tested.max() == 1499
    assert split.validation.lead_rows(task).max() <= split.test.origins[0]
    assert set(np.diff(split.test.origins)) <= {stride}


@pytest.mark.parametrize(("last_day", "hours"), [("2024-03-30", 23), ("2024-10-26", 25)])
def test_tomorrow_is_the_local_delivery_day(store, last_day, hours):
    table = cycles(400, "2023-10-01").loc[:last_day].iloc[-2000:-14]
    runs = stored(store, table)
    task = task_of(runs, gap=14)
    run = train(runs, task, Plan(models=("ridge",)))
    times = runs.issued_forecast(task, runs.latest_issue(task)).times
    assert (len(times), times[0].hour, times[-1].hour) == (hours, 0, 23)
    assert times[0].date() == (pd.Timestamp(last_day) + pd.Timedelta(days=1)).date()
    assert set(runs.backtest(run, "ridge").origins.hour) == {9}


def test_too_few_rows_are_refused_with_the_number_needed(store):
    runs = stored(store, cycles(3))
    with pytest.raises(GridLensError, match=r"needs about \d+ rows .* there are 72"):
        task_of(runs, horizon=24)
    assert runs.tasks() == []


@pytest.mark.parametrize(("step", "step_s"), [("7500ms", 7.5), ("1875ms", 1.875), ("30004ms", 30)])
def test_a_step_is_rounded_only_where_it_is_nearly_whole(store, step, step_s):
    assert task_of(stored(store, cycles(0.1, step=step)), horizon=2).step_s == step_s
