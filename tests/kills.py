"""Kills imports and training at random moments, and checks what is left."""

import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd
import psutil

from app.doctor import check_contents
from app.jobs.kinds.train import Request
from app.jobs.records import Job, JobRecords
from forecasting.committee import Committee
from forecasting.issuing import issue_forecast
from forecasting.training import train
from tests.browser.dashboard import serving
from tests.processes import GRIDLENS, processes_on, running, until
from tests.small_loads import import_loads, runs_and_task, write_loads
from tests.visitor import Visitor


class Kills:
    """Each method starts real work and kills it, or with no moment lets it end and times it."""

    def __init__(self, store, folder, plan, days):
        self.store, self.folder, self.plan, self.days = store, folder, plan, days
        self.records, self.outcomes = JobRecords(store.workspace), Counter()
        import_loads(store, folder, days=days)
        train(*self._runs_and_task(), plan)

    def kill_import(self, after_s):
        """A day is added to the dataset, wholly or not at all."""
        path = write_loads(self.folder / "more.csv", days=self.days + 1)
        uploads = self.store.workspace.folder("uploads")
        before = set(uploads.iterdir())
        with running(GRIDLENS, "import", "Loads", path) as command:
            until(lambda: set(uploads.iterdir()) - before or command.poll() is not None, "a start")
            took_s = self._kill(command, after_s, lambda: command.poll() is not None)
        table = self.store.read(self.store.named("Loads"))
        assert len(table) in (24 * self.days, 24 * (self.days + 1))
        assert np.array_equal(table, pd.read_csv(path, index_col=0)[: len(table)])
        self.outcomes[f"import {'landed' if len(table) > 24 * self.days else 'undone'}"] += 1
        self.days = len(table) // 24
        self._check()
        return took_s

    def kill_command(self, after_s):
        options = ["--horizon", 6, "--test-steps", self.plan.test_steps]
        options += ["--models", ",".join(self.plan.models), "--effort", self.plan.recipe.effort]
        with (
            self._training("command") as job,
            running(GRIDLENS, "train", "Loads", *options) as command,
        ):
            until(job, "the job to run")
            return self._kill(command, after_s, lambda: not job().is_active)

    def kill_server(self, after_s):
        """Only gunicorn's master is killed. Its workers and its job must leave by themselves."""
        runs, task = self._runs_and_task()
        request = Request(dataset_id=runs.dataset.id, task=task, plan=self.plan)
        earlier = Job.new("train", "Training", runs.dataset.id, request.model_dump(mode="json"))
        self.records.write(earlier.model_copy(update={"status": "cancelled"}))
        with self._training("server") as job, serving(self.folder / "server.log") as url:
            visitor = Visitor(url).load()
            acting = next(s for s in visitor.callbacks if s["inputs"][0]["id"] == "job-action")
            visitor.call(acting, acting["inputs"][0], {"job": earlier.id, "action": "retry"})
            until(job, "the job to run")
            ours = psutil.Process().children()
            (master,) = [p for p in processes_on(self.store.workspace) if p in ours]
            return self._kill(master, after_s, lambda: not job().is_active)

    @contextmanager
    def _training(self, victim):
        known = {job.id for job in self.records.all()}

        def job():
            return next((j for j in self.records.all() if j.id not in known and j.started_s), None)

        runs, task = self._runs_and_task()
        finished = self._finished_models(runs, task)
        yield job
        self._check()
        assert job().status in ("interrupted", "done"), job().message
        newest = runs.runs(task)[0]
        kept = {model for model in finished if model[0] == newest.id}
        assert kept <= self._finished_models(runs, task)
        self.outcomes[f"{victim}'s job {job().status}"] += 1
        self.outcomes["retries that carried on"] += bool(kept)

    def _kill(self, process, after_s, has_ended):
        started_s = time.monotonic()
        if after_s is None:
            until(has_ended, "the work to end", 600)
        else:
            time.sleep(after_s)
            process.kill()
        return time.monotonic() - started_s

    def _check(self):
        until(lambda: not processes_on(self.store.workspace), "every process to leave")
        assert self.records.active() == []
        assert check_contents() == []
        runs, task = self._runs_and_task()
        issue = issue_forecast(runs, task, projection_steps=6)
        assert np.isfinite(runs.issued_forecast(task, issue).forecast).all()
        newest = runs.runs(task)[0]
        for entry in (entry for entry in newest.entries if entry.status == "done"):
            Committee.load(runs.run_folder(newest), entry.members)
            assert np.isfinite(runs.backtest(newest, entry.model).forecast).all()

    def _finished_models(self, runs, task):
        return {
            (run.id, entry.model, entry.fit_s)
            for run in runs.runs(task)
            for entry in run.entries
            if entry.status == "done" and entry.model != "ensemble"
        }

    def _runs_and_task(self):
        return runs_and_task(self.store, self.store.named("Loads"), self.plan)
