"""Twenty signed-in users browse for two minutes under gunicorn while a job trains.

Run as `uv run python -m benchmarks.many_users`, with GRIDLENS_TEST_DATA naming the real files.
"""

import argparse
import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from app.access.accounts import Accounts
from app.datasets import current_store
from app.jobs import queue
from app.jobs.kinds.train import Request
from app.jobs.records import JobRecords
from forecasting.run_store import RunStore
from forecasting.task import Plan, Recipe
from grid.demo import install_demo
from tests.browser.dashboard import serving
from tests.crowd import Crowd
from tests.processes import GRIDLENS
from tests.visitor import Visitor

USERS, PAUSE_S = 20, (5, 15)
PASSWORD = "a long password"


def prepare(store):
    install_demo(store)
    loads = Path(os.environ["GRIDLENS_TEST_DATA"], "tasks", "zone-loads.csv.gz")
    for command in (["import", "Zones", loads], ["train", "Zones", "--models", "ridge"]):
        subprocess.run([GRIDLENS, *command], check=True, stdout=subprocess.DEVNULL)
    accounts = [(f"user{number}", PASSWORD) for number in range(USERS)]
    for number, account in enumerate(accounts):
        Accounts(store.workspace).add(*account, "viewer" if number % 2 else "operator")
    return accounts


def start_training(store):
    """The default models, with enough effort to outlast the browsing."""
    runs = RunStore(store, store.named("Zones"))
    plan = Plan(recipe=Recipe(effort=20))
    request = Request(dataset_id=runs.dataset.id, task=runs.crowned().task, plan=plan)
    parameters = request.model_dump(mode="json")
    return queue.submit(store.workspace, "train", "Training", runs.dataset.id, parameters)


def main(folder, duration_s):
    os.environ.update(
        GRIDLENS_WORKSPACE=str(folder / "workspace"), GRIDLENS_DEMO="false", GRIDLENS_LOGIN="true"
    )
    store = current_store()
    accounts = prepare(store)
    with serving(folder / "server.log") as url:
        (master,) = psutil.Process().children()
        crowd = Crowd(url, store, PAUSE_S)
        # Until each web worker has drawn each page, its memory grows by imports and caches.
        for _ in range(6):
            visitor = Visitor(url, *accounts[0]).load()
            for view in crowd.views():
                visitor.http.close()
                visitor.open(*view)
        job, memory_mb, over = start_training(store), [], threading.Event()

        def weigh():
            while not over.wait(1):
                memory_mb.append(sum(w.memory_info().rss for w in master.children()) / 1e6)

        threading.Thread(target=weigh, daemon=True).start()
        try:
            crowd.browse(accounts, duration_s)
            state = JobRecords(store.workspace).get(job.id)
        finally:
            over.set()
            queue.cancel(store.workspace, job.id)
        time.sleep(6)
        idle_mb = [round(worker.memory_info().rss / 1e6) for worker in master.children()]

    timings = pd.DataFrame(crowd.timings, columns=["what", "s"])
    print(timings.groupby("what").s.describe(percentiles=[0.5, 0.95]).round(2).to_string())
    print(f"The job was {state.status} at the end: {state.message}")
    print(
        f"Errors: {len(crowd.errors)} {crowd.errors[:3]}; server log: {len(log_of(folder))} bytes"
    )
    for what, times_s in (("Page and zoom callbacks", timings.s), ("Polls", crowd.polls_s)):
        median_s, slow_s = np.percentile(times_s, [50, 95])
        print(
            f"{what}: {len(times_s):,}, {np.mean(np.less(times_s, 1)):.1%} under 1 s, "
            f"median {median_s:.2f} s, 95th percentile {slow_s:.2f} s"
        )
    parts = np.array_split(memory_mb, duration_s // 30)
    medians = ", ".join(f"{np.median(part):.0f}" for part in parts)
    print(f"The watcher and each web worker, idle again: {idle_mb} MB resident")
    print(f"Their resident memory by half minute: {medians} MB")


def log_of(folder):
    return (folder / "server.log").read_text()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=2)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), 60 * parser.parse_args().minutes)
