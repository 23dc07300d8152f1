"""Fifty kills at random moments of imports and training, and a disk that fills up.

Run as `uv run python -m benchmarks.crashes`. The full disk is a tmpfs in a mount namespace of its
own, so that part needs Linux.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from app.datasets import current_store
from app.doctor import check_contents
from app.jobs.records import JobRecords
from forecasting.task import Plan, Recipe
from forecasting.training import train
from tests.kills import Kills
from tests.processes import GRIDLENS, running, until
from tests.small_loads import import_loads, runs_and_task

PLAN = Plan(models=("ridge", "lightgbm", "ensemble"), test_steps=240, recipe=Recipe(effort=0.3))


def kill_fifty_times(folder):
    kills, chance = Kills(current_store(), folder, PLAN, days=365), random.Random(0)
    counts = {kills.kill_import: 20, kills.kill_command: 22, kills.kill_server: 8}
    took_s = {kill: kill(None) for kill in counts}
    kills.outcomes.clear()
    order = [kill for kill, count in counts.items() for _ in range(count)]
    chance.shuffle(order)
    for kill in order:
        kill(chance.uniform(0, took_s[kill]))
    print(f"{len(order)} kills, with nothing lost or damaged and no process left:")
    for outcome, count in sorted(kills.outcomes.items()):
        print(f"  {outcome}: {count}")
    kills.kill_command(None)


def fill_the_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "none", folder], check=True)
    store = current_store()
    runs, task = runs_and_task(store, import_loads(store, folder, days=365), PLAN)
    train(runs, task, PLAN)
    champion, records = runs.crowned().champion, JobRecords(store.workspace)
    options = ["--horizon", 6, "--test-steps", 240, "--models", "ridge,lightgbm,ensemble"]
    with running(GRIDLENS, "train", "Loads", *options) as command:
        until(lambda: len(runs.runs(task)) == 2, "the second run")
        until(lambda: runs.runs(task)[0].entry("ridge").status == "done", "a finished model")
        subprocess.run(["cp", "/dev/zero", folder / "filler"], stderr=subprocess.DEVNULL)
        print(f"Full disk: exit code {command.wait()}, {command.stdout.read().strip()!r}")
    (job,) = records.all()
    print(f"  its record: {job.status}, {job.message!r}")
    assert (runs.crowned().champion, check_contents()) == (champion, [])
    broken = runs.runs(task)[0]
    (folder / "filler").unlink()
    subprocess.run([GRIDLENS, "jobs", "--retry", job.id], check=True, stdout=subprocess.DEVNULL)
    retried = runs.runs(task)[0]
    assert (retried.is_finished, retried.entry("ridge")) == (True, broken.entry("ridge"))
    print("  the champion is intact, and the retry kept the finished models")


def main(part=None, folder=None):
    if part == "disk":
        os.environ["GRIDLENS_WORKSPACE"] = f"{folder}/workspace"
        fill_the_disk(Path(folder))
        return
    os.environ["GRIDLENS_DEMO"] = "false"
    if shutil.which("unshare"):
        with tempfile.TemporaryDirectory() as disk:
            command = [sys.executable, "-m", "benchmarks.crashes", "disk", disk]
            subprocess.run(["unshare", "--map-root-user", "--mount", *command], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GRIDLENS_WORKSPACE"] = f"{scratch}/workspace"
        kill_fifty_times(Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
