import numpy as np
import pytest

from forecasting.champion import pin, roll_back, unpin
from forecasting.issuing import issue_forecast
from forecasting.source import Source
from forecasting.task import Plan
from forecasting.track_record import track_record
from forecasting.training import train
from forecasting.verdict import cautions
from tests.forecasting.signals import NOISE_MAE, cycles, stored, task_of, with_table

NAIVE, RIDGE = Plan(models=(), test_steps=240), Plan(models=("ridge",), test_steps=240)


def reigning(runs, task):
    return runs.record(task).champion.model


def test_only_a_better_model_takes_the_crown_and_the_operator_has_the_last_word(store):
    runs = stored(store, cycles())
    task = task_of(runs, horizon=6)
    first = train(runs, task, NAIVE)
    assert "Nothing beats the naive forecast on validation." in cautions(first)
    assert "common validation origins" in train(runs, task, RIDGE).outcome
    assert "stays the champion" in train(runs, task, NAIVE).outcome
    assert reigning(runs, task) == "ridge"

    roll_back(runs, task)
    assert reigning(runs, task) == "seasonal_naive"
    pin(runs, first, "persistence", Source.of(store, runs.dataset))
    assert "it is pinned" in train(runs, task, RIDGE).outcome
    assert reigning(runs, task) == "persistence"
    unpin(runs, task)
    train(runs, task, RIDGE)
    assert reigning(runs, task) == "ridge"


def test_on_newer_data_the_two_meet_after_the_champions_last_row(store):
    table = cycles(100)
    runs = stored(store, table.iloc[:-120])
    task = task_of(runs, horizon=6)
    train(runs, task, RIDGE)
    runs = with_table(runs, table)
    assert "the 20 origins after the champion's last row" in train(runs, task, NAIVE).outcome
    champion = runs.record(task).champion
    assert (champion.model, champion.last_row) == ("ridge", table.index[-1])


@pytest.mark.parametrize("extra_noise", [0, 2])
def test_new_data_is_forecast_without_training_and_drift_is_pointed_out(store, extra_noise):
    table = cycles(100)
    table.iloc[-168:] += np.random.default_rng(1).normal(0, extra_noise, (168, 2))
    runs = stored(store, table.iloc[:-168])
    task = task_of(runs, horizon=6)
    train(runs, task, RIDGE)
    before = runs.issued_forecast(task, runs.latest_issue(task))
    runs = with_table(runs, table)
    issue = issue_forecast(runs, task)

    assert runs.issued_forecast(task, issue).origins[0] == table.index[-1]
    assert (issue.drift.origins, issue.drift.is_drifting) == (28, extra_noise > 0)
    (scored,) = track_record(runs, task, table["North [MW]"]).itertuples()
    errors = before.forecast[0, :, 0] - table["North [MW]"].iloc[-168:-162]
    assert (scored.scored_steps, scored.mae) == (6, pytest.approx(errors.abs().mean()))


def test_a_projection_keeps_the_cycle_and_is_itself_backtested(store):
    table = cycles(250, zone="UTC")
    runs = stored(store, table.iloc[:-1000])
    task = task_of(runs, horizon=24)
    train(runs, task, Plan(models=("ridge",), test_steps=1400))
    issue = issue_forecast(runs, task, projection_steps=1000)
    projection = runs.issued_forecast(task, issue)
    assert projection.times.equals(table.index[-1000:])
    assert np.abs(projection.forecast[0] - table.iloc[-1000:].to_numpy()).mean() < 2.5 * NOISE_MAE
    assert "Backtested over 1,000 steps" in issue.notes[0]
