"""Runs that are broken off, and runs that are pruned."""

import errno

import pytest

from forecasting import pruning
from forecasting.champion import pin
from forecasting.contest import Contest
from forecasting.models.ridge import Ridge
from forecasting.source import Source
from forecasting.training import train
from grid.measurements.cleaning.decisions import Decision, decide, parse_span
from grid.workspace import audit
from tests.small_loads import RIDGE, import_loads, runs_and_task, scores


def fill_the_disk(*_arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def broken_off(store, tmp_path, monkeypatch):
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(Contest, "judge", fill_the_disk)
        with pytest.raises(OSError, match="No space"):
            train(runs, task, RIDGE)
    return runs, task, runs.runs(task)[0]


def test_a_retry_keeps_the_finished_models_and_scores_as_an_unbroken_run(broken_off):
    runs, task, broken = broken_off
    retried, unbroken = train(runs, task, RIDGE), train(runs, task, RIDGE)
    assert retried.id == broken.id != unbroken.id
    assert retried.entry("ridge").fit_s == broken.entry("ridge").fit_s
    assert scores(retried) == scores(unbroken)
    assert not list(runs.folder(task).rglob("trial.npz"))


def test_a_retry_starts_afresh_once_the_cleaning_has_changed(broken_off, store):
    runs, task, broken = broken_off
    start, end = parse_span("2024-01-05", "2024-01-06", runs.dataset)
    decide(store, runs.dataset, Decision(action="exclude", column=None, start=start, end=end))
    assert train(runs, task, RIDGE).id != broken.id


def test_a_run_that_is_still_being_trained_is_not_taken_over(broken_off):
    runs, task, broken = broken_off
    with pruning.training_lock(runs, broken):
        assert train(runs, task, RIDGE).id != broken.id


def test_a_full_disk_fails_the_run_and_leaves_the_champion(store, tmp_path, monkeypatch):
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    train(runs, task, RIDGE)
    champion = runs.crowned().champion
    monkeypatch.setattr(Ridge, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        train(runs, task, RIDGE)
    assert runs.crowned().champion == champion


def test_pruning_spares_the_newest_the_pinned_and_former_champions(store, tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "KEPT_RUNS", 2)
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    crowned, pinned = train(runs, task, RIDGE), train(runs, task, RIDGE)
    pin(runs, pinned, "persistence", Source.of(store, runs.dataset))
    dropped, *newest = (train(runs, task, RIDGE) for _ in range(3))
    assert {run.id for run in runs.runs(task)} == {run.id for run in (crowned, pinned, *newest)}
    assert not runs.run_folder(dropped).exists()
    actions = [event.action for event in audit.events(store.workspace, 10)]
    assert actions == ["pinned", "promoted", "imported"]
