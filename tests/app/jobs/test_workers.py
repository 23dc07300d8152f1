"""Training through a real Redis and real workers."""

import pytest

from app.jobs.broker import CPU_QUEUE, GPU_QUEUE, Broker
from app.jobs.records import JobRecords
from forecasting.training import train
from tests.processes import GRIDLENS, processes_on, redis_server, running, until
from tests.small_loads import RIDGE, import_loads, runs_and_task, scores

TRAIN = ("train", "Loads", "--horizon", 6, "--test-steps", 72, "--models", "ridge,ensemble")


def test_a_killed_workers_model_is_finished_by_another(store, tmp_path, monkeypatch):
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    records = JobRecords(store.workspace)

    def steps():
        return [s for job in records.all() for s in JobRecords(store.workspace, job.id).all()]

    with redis_server(tmp_path) as url:
        monkeypatch.setenv("GRIDLENS_BROKER_URL", url)
        with (
            running(GRIDLENS, "worker", "--no-gpu", "--concurrency", 1) as doomed,
            running(GRIDLENS, *TRAIN) as command,
        ):
            held = until(lambda: [step for step in steps() if step.status == "running"], "a step")
            doomed.kill()
            with running(GRIDLENS, "worker", "--gpu") as other:
                assert command.wait(240) == 0, command.stdout.read()
                (queues,) = until(Broker().workers, "the worker's answer").values()
                assert set(queues) == {CPU_QUEUE, GPU_QUEUE}
                other.terminate()
                assert other.wait(60) == 0
    until(lambda: not processes_on(store.workspace), "every process to leave")
    attempts = [step.status for step in steps() if step.title == held[0].title]
    assert attempts == ["interrupted", "done"]
    (spread,) = runs.runs(task)
    assert runs.crowned().champion.run_id == spread.id
    local = train(runs, task, RIDGE)
    assert scores(spread) == {name: pytest.approx(pair) for name, pair in scores(local).items()}


def test_a_broker_that_is_down_is_named_without_its_password(
    gridlens, store, tmp_path, monkeypatch
):
    import_loads(store, tmp_path)
    assert "No broker is set" in gridlens("worker").stderr
    with redis_server(tmp_path) as url:
        # This Redis knows no such user, so it refuses the connection.
        monkeypatch.setenv("GRIDLENS_BROKER_URL", url.replace("//", "//olga:hidden@"))
        outcome = gridlens(*TRAIN)
    assert outcome.code == 2
    assert "The broker at 127.0.0.1" in outcome.stderr
    assert "hidden" not in outcome.stderr
