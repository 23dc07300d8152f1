import pytest

from app.access.accounts import Accounts
from app.jobs import queue
from app.jobs.kinds.train import Request
from app.jobs.records import Job, JobRecords
from tests.browser.accessibility import serious_findings
from tests.browser.uploading import drop
from tests.small_loads import RIDGE, import_loads, runs_and_task


@pytest.fixture(autouse=True)
def _with_login(workspace, monkeypatch):
    monkeypatch.setenv("GRIDLENS_LOGIN", "true")
    Accounts(workspace).add("olga", "a long password", "operator")


def test_an_operator_signs_in_and_follows_cancels_and_retries_jobs(dashboard, store, tmp_path):
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    request = Request(dataset_id=runs.dataset.id, task=task, plan=RIDGE).model_dump(mode="json")
    retrain, records = ("train", "Training", runs.dataset.id, request), JobRecords(store.workspace)

    dashboard.driver.get(f"{dashboard.url}/data")
    dashboard.find("[name=username]").send_keys("olga")
    dashboard.find("[name=password]").send_keys("a long password\n")
    dashboard.text("#account", "olga (operator)")
    dashboard.find("#data-stored")

    # This test stands in for a command that trains.
    job, heartbeat = records.add(Job.new(*retrain))
    started = {"status": "running", "started_s": job.created_s - 60}
    records.update(job.id, fraction=0.25, message="Training Ridge", **started)
    dashboard.text(".job-active", "min left")
    dashboard.open("/data")
    records.update(job.id, fraction=0.5, message="Scoring")
    dashboard.text(".job-active", "Scoring")

    drop(dashboard, tmp_path / "loads.csv")
    dashboard.text("#data-reading .answer", "Read")
    heartbeat.beat()
    heartbeat.close()
    dashboard.text(".job-problem", "Its process was killed")
    dashboard.click("#jobs .job-retry")
    dashboard.wait(lambda: records.all()[-1].status == "done", "the retry")
    dashboard.wait(lambda: not dashboard.find_all(".job"), "the panel to empty")
    assert dashboard.find_all("#data-store")
    assert records.all()[-1].user == "olga"

    dashboard.click("#menu-jobs")
    dashboard.text(".job-list", "interrupted")
    with store.workspace.lock("slot-0"), store.workspace.lock("slot-1"):
        queue.submit(store.workspace, *retrain)
        dashboard.text(".job-active", "Waiting for its turn")
        assert serious_findings(dashboard) == []
        dashboard.click("#jobs .job-cancel")
        dashboard.text(".job-list", "Cancelled by olga")
    dashboard.click("#sign-out")
    dashboard.find("[name=password]")
