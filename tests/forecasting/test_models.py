import sys

import numpy as np
import pytest

from forecasting.backtest import Backtest
from forecasting.models import architectures
from forecasting.models.catalogue import CATALOGUE
from forecasting.models.network_frame import build_network, network_inputs
from forecasting.source import Source
from forecasting.task import Plan, Recipe
from forecasting.training import train
from tests.forecasting.signals import QUICK, cycles, stored, task_of

NETWORKS = [name for name, spec in CATALOGUE.items() if spec.family == "network"]


def backtest_of(store, table, recipe=QUICK):
    runs = stored(store, table)
    return Backtest(Source.of(store, runs.dataset), task_of(runs, horizon=2), Plan(recipe=recipe))


def test_every_architecture_reads_its_window_whatever_its_length(store):
    lesson = backtest_of(store, cycles(20), Recipe(window=5)).first_lesson
    inputs = network_inputs(lesson.examples().features.take(slice(4)))
    moved = inputs | {"window": inputs["window"] + 1}
    sizes = set()
    for name in NETWORKS:
        network = build_network(getattr(architectures, name), inputs, QUICK)
        assert not np.asarray(network(inputs)).any()
        network.set_weights([weights + 0.05 for weights in network.get_weights()])
        assert not np.allclose(network(inputs), network(moved)), name
        sizes.add(network.count_params())
    assert len(sizes) == len(NETWORKS) == 16


@pytest.mark.parametrize("name", ["lightgbm", "furnace_hybrid"])
def test_it_learns_what_no_line_can_and_forecasts_the_same_once_stored(store, tmp_path, name):
    """The logistic map: the next value is a parabola of the last."""
    table, level = cycles(120)[["North [MW]"]], 0.3
    table["North [MW]"] = [level := 3.9 * level * (1 - level) for _ in range(len(table))]
    backtest = backtest_of(store, table, Recipe(units=64, epochs=12, learning_rate=0.01))
    model, loaded = CATALOGUE[name].build(), CATALOGUE[name].build()
    trial, ridge = backtest.run(name, model), backtest.run("ridge", CATALOGUE["ridge"].build())
    assert backtest.validation_error(trial.validation) < 0.6 * backtest.validation_error(
        ridge.validation
    )
    model.save(tmp_path)
    loaded.load(tmp_path)
    origins = backtest.spans["test"].origins
    np.testing.assert_allclose(loaded.predict(backtest.encoder, origins, 2), trial.test, atol=1e-5)


def test_a_model_that_cannot_be_loaded_stays_listed_with_its_reason(store, monkeypatch):
    monkeypatch.setitem(sys.modules, "forecasting.models.boosting", None)
    runs = stored(store, cycles(20))
    run = train(runs, task_of(runs, horizon=2), Plan(models=("ridge", "lightgbm", "ensemble")))
    assert (run.ranked[-1].model, run.ranked[-1].status) == ("lightgbm", "failed")
    assert "OpenMP" in run.ranked[-1].reason
    assert runs.record(run.task).champion is not None


@pytest.mark.parametrize("value", [0.0, 5.0])
def test_a_constant_signal_is_forecast_as_that_constant(store, value):
    runs = stored(store, cycles(20) * 0 + value)
    task = task_of(runs, horizon=3)
    run = train(runs, task, Plan(models=("ridge", "lightgbm", "ensemble"), recipe=QUICK))
    assert [entry.status for entry in run.entries] == ["done"] * 5
    assert runs.issued_forecast(task, runs.latest_issue(task)).forecast == pytest.approx(value)
