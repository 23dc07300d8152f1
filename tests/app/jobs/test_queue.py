import errno
import time
from contextlib import closing

import pytest

from app.jobs import queue
from app.jobs.heartbeat import Heartbeat
from app.jobs.kinds import train as train_kind
from app.jobs.records import KEPT_ENDED_JOBS, Job, JobRecords
from grid.errors import GridLensError
from tests.processes import GRIDLENS, processes_on, running, until
from tests.small_loads import RIDGE, import_loads, runs_and_task, write_loads


@pytest.fixture
def records(workspace):
    return JobRecords(workspace)


@pytest.fixture
def retrain(store, tmp_path):
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    request = train_kind.Request(dataset_id=runs.dataset.id, task=task, plan=RIDGE)
    return store.workspace, "train", "Training", runs.dataset.id, request.model_dump(mode="json")


def test_a_job_waits_for_a_slot_and_survives_a_second_click(records, retrain, monkeypatch):
    monkeypatch.setenv("GRIDLENS_JOB_SLOTS", "1")
    with records.workspace.lock("slot-0"):
        job = queue.submit(*retrain)
        assert queue.submit(*retrain).id == job.id
        until(lambda: b"killed" in records.path(job.id, "heartbeat").read_bytes(), "a beat")
        assert records.get(job.id).status == "queued"
    until(lambda: not processes_on(records.workspace), "the runner to leave")
    assert records.get(job.id).status == "done"
    assert "Bringing the champion up to date" in records.log(job.id)


def test_a_killed_job_is_interrupted_at_once_and_a_cancelled_one_leaves(records, retrain):
    workspace = records.workspace
    with workspace.lock("slot-0"), workspace.lock("slot-1"):
        job = queue.submit(*retrain)
        (runner,) = until(lambda: processes_on(workspace), "the runner")
        runner.kill()
        until(lambda: records.get(job.id).status == "interrupted", "the verdict", 5)
        again = queue.retry(workspace, job.id)
        assert queue.cancel(workspace, again.id).status == "cancelled"
        until(lambda: not processes_on(workspace), "the runner to leave")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (MemoryError(), "ran out of memory"),
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full"),
        (KeyError("x"), "errors.log"),
    ],
)
def test_a_failed_job_gives_its_cause(records, retrain, monkeypatch, fault, cause):
    def fail(*_arguments):
        raise fault

    monkeypatch.setattr(train_kind, "run", fail)
    with pytest.raises(GridLensError, match=cause):
        queue.run_now(*retrain)
    assert [job.status for job in records.all()] == ["failed"]


def test_a_job_that_dies_with_no_memory_left_says_so(records, monkeypatch):
    class Memory:
        total, available = 8e9, 1e8

    monkeypatch.setattr("psutil.virtual_memory", Memory)
    job, heartbeat = records.add(Job.new("train", "Training", None, {}))
    with closing(heartbeat):
        heartbeat.beat()
        assert records.get(job.id).is_active
    assert "ran out of memory" in records.get(job.id).message


def test_a_step_delivered_twice_is_taken_once(workspace):
    steps, step = JobRecords(workspace, "0" * 12), Job.new("train_step", "Ridge", None, {})
    steps.write(step)
    first, second = steps.claim(step.id), steps.claim(step.id)
    assert (type(first), second) == (Heartbeat, None)
    first.close()


def test_only_the_last_jobs_are_kept(records):
    for number in range(KEPT_ENDED_JOBS + 3):
        records.write(Job.new("x", str(number), None, {}).model_copy(update={"status": "done"}))
    records.add(Job.new("x", "new", None, {}))[1].close()
    assert [job.title for job in records.all()][::KEPT_ENDED_JOBS] == ["3", "new"]


def test_time_left_follows_the_pace():
    now_s = time.time()
    job = Job.new("x", "", None, {}).model_copy(update={"started_s": now_s - 30, "fraction": 0.25})
    assert job.time_left_s(now_s) == pytest.approx(90)


def test_two_imports_at_once_both_land_and_the_champion_forecasts_anew(retrain, store, tmp_path):
    queue.run_now(*retrain)
    february = write_loads(tmp_path / "february.csv", days=2, start="2024-02-02")
    january = write_loads(tmp_path / "january.csv", days=2, start="2024-01-31")
    with (
        running(GRIDLENS, "import", "Loads", february) as one,
        running(GRIDLENS, "import", "Loads", january) as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0)
    until(lambda: not processes_on(store.workspace), "the forecasts")
    runs, task = runs_and_task(store, store.named("Loads"))
    assert runs.dataset.version.rows == 34 * 24
    assert runs.dataset.version.id in {issue.dataset_version for issue in runs.issues(task)}
