import numpy as np
import pytest

from forecasting.studies import tuning
from forecasting.studies.bench import Bench
from forecasting.studies.presets import PRESETS
from forecasting.studies.results import stored_studies
from forecasting.studies.running import run_study
from forecasting.task import Plan, Recipe
from grid.errors import GridLensError
from tests.forecasting.signals import QUICK, cycles, stored, task_of


def test_leaving_one_out_ranks_the_input_that_leads_the_target_first(store):
    table, noise = cycles()[["North [MW]"]], np.random.default_rng(2).normal(size=(2, 2160))
    table = table.assign(Leading=noise[0], Unrelated=noise[1])
    table["North [MW]"] += 3 * np.roll(noise[0], 1)
    runs = stored(store, table)
    task = task_of(runs, targets=["North [MW]"], inputs=["Leading", "Unrelated"], horizon=1)
    result = run_study(runs, task, Plan(), "inputs", "ridge")
    rises = result.table.set_index("input")["error_rise_pct"]
    assert rises["Leading"] > 100 > 5 > abs(rises["Unrelated"])
    assert stored_studies(runs, task) == [result]


def test_the_sweep_finds_the_window_that_holds_the_signals_memory_and_sees_no_test_row(store):
    table = cycles(200)[["North [MW]"]]
    values = np.random.default_rng(3).normal(size=len(table))
    for row in range(37, len(values)):
        values[row] += 0.9 * values[row - 37]
    table["North [MW]"] = 50 + values
    results = []
    for name, last_values in (("true", values[-500:]), ("altered", 0)):
        table.iloc[-500:, 0] = 50 + last_values
        runs = stored(store, table, name)
        results.append(
            run_study(runs, task_of(runs, horizon=1), Plan(test_steps=500), "sweep", "ridge")
        )
    assert results[0].recipe.window >= 48
    assert results[0].rows == results[1].rows


def test_seeds_differ_for_a_model_that_draws_lots(store):
    runs = stored(store, cycles(30))
    result = run_study(runs, task_of(runs, horizon=2), Plan(recipe=QUICK), "seeds", "lightgbm")
    assert result.table["error"].nunique() == 5


def test_hyperband_spends_its_long_trials_near_the_best_rate(store, monkeypatch):
    monkeypatch.setattr(
        Bench,
        "error",
        lambda _, recipe: abs(np.log(recipe.learning_rate / 0.002)) + 1 / recipe.epochs,
    )
    finding = tuning.hyperband(Bench(None, None, Plan(), None, lambda *_: None))
    assert (len(finding.rows), set(finding.table["epochs"])) == (30, {2, 4, 10})
    assert 0.001 < finding.recipe.learning_rate < 0.004


def test_the_range_test_stops_short_of_the_rates_that_diverge(store):
    runs = stored(store, cycles(30))
    plan = Plan(recipe=Recipe(units=32))
    result = run_study(runs, task_of(runs, horizon=2), plan, "learning-rate", "feed_forward")
    errors = result.table.set_index("learning_rate")["error"]
    assert errors.iloc[-1] > 1.1 * errors.min()
    assert 1e-5 <= result.recipe.learning_rate < errors.index[-1] / 2


def test_a_study_that_cannot_be_run_says_why(store):
    runs = stored(store, cycles(30))
    task = task_of(runs, horizon=2)
    with pytest.raises(GridLensError, match="no inputs to leave out"):
        run_study(runs, task, Plan(), "inputs", "ridge")
    with pytest.raises(GridLensError, match='does not suit "ridge"'):
        run_study(runs, task, Plan(), "hyperband", "ridge")


def test_a_preset_keeps_its_studys_split_and_fits_its_window_to_short_data():
    plan = PRESETS["rolling-mill"].plan(8000)
    assert (plan.test_steps, plan.recipe.window, plan.recipe.learning_rate) == (2000, 200, 0.008)
    assert PRESETS["arc-furnace"].plan(240).recipe.window == 24
