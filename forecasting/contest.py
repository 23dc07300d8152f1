"""A run's models, each tried and stored on its own: by a thread, or by another machine."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from forecasting.backtest import Backtest, Trial
from forecasting.committee import Committee
from forecasting.metrics import differs, score
from forecasting.models.catalogue import CATALOGUE, ENSEMBLE, ModelSpec
from forecasting.models.forecaster import Epoch, Forecaster
from forecasting.records import Run
from forecasting.run_store import RunStore
from grid.errors import GridLensError
from grid.workspace.files import atomic_path, write_model

# Of a run's time, the backtest's share. The rest brings the champion up to date.
BACKTEST_SHARE = 0.85


class Contest:
    """A model is finished once the stored run says so, which is written after its files."""

    def __init__(self, runs: RunStore, run: Run, backtest: Backtest) -> None:
        self.runs, self.run = runs, run
        self._backtest = backtest
        self._models: dict[str, Forecaster] = {}
        self._trials: dict[str, Trial] = {}

    def waiting(self) -> list[ModelSpec]:
        """Quick models give the first rows at once. Slow ones go next, so cores end together."""
        names = [e.model for e in self.run.entries if e.status != "done" and e.model != ENSEMBLE]
        specs = [CATALOGUE[name] for name in names]
        return sorted(specs, key=lambda spec: (spec.cost > 1, -spec.cost * (spec.cost > 1)))

    def try_model(self, spec: ModelSpec, advance: Callable[[float], None]) -> None:
        """A model's own fault becomes a failed row. The machine's is raised."""
        if self.run.entry(spec.name).status == "done":
            return
        curve: list[Epoch] = []

        def watch(fraction: float, epoch: Epoch | None) -> None:
            if epoch is not None:
                curve.append(epoch)
                self._update(spec.name, curve=tuple(curve))
            advance(fraction)

        self._update(spec.name, status="training", curve=())
        advance(0.0)
        try:
            model = spec.build()
            trial = self._backtest.run(spec.name, model, watch)
            Committee(trial.members, {spec.name: model}).save(self.runs.run_folder(self.run))
            with atomic_path(self._trial_path(spec.name)) as draft:
                np.savez(draft, validation=trial.validation, test=trial.test)
            self._models[spec.name] = model
            self._keep(spec.name, trial, model.device)
        except (OSError, MemoryError):
            raise
        except Exception as error:
            is_plain = isinstance(error, GridLensError)
            reason = str(error) if is_plain else f"{type(error).__name__}: {str(error)[:200]}"
            self._update(spec.name, status="failed", reason=reason)
        advance(1.0)

    def judge(self) -> Committee:
        """Blend the ensemble, find the ties, and return the best on validation."""
        done = [e.model for e in self.run.entries if e.status == "done" and e.model != ENSEMBLE]
        if not done:
            raise GridLensError(f"No model could be trained: {self.run.entries[0].reason}")
        self._trials = {name: self._trials.get(name) or self._stored_trial(name) for name in done}
        if any(entry.model == ENSEMBLE for entry in self.run.entries):
            self._keep(ENSEMBLE, self._backtest.blend(self._trials), "")
        self.run = self.run.model_copy(update={"tied": self._tied()})
        members = self.run.ranked[0].members
        elsewhere = {name: weight for name, weight in members.items() if name not in self._models}
        loaded = Committee.load(self.runs.run_folder(self.run), elsewhere)
        return Committee(members, {**self._models, **loaded.models})

    def close(self, outcome: str) -> Run:
        self.run = self.run.model_copy(update={"is_finished": True, "outcome": outcome})
        self.runs.write_run(self.run)
        for entry in self.run.entries:
            self._trial_path(entry.model).unlink(missing_ok=True)
        return self.run

    def _keep(self, name: str, trial: Trial, device: str) -> None:
        backtest, folder = self._backtest, self.runs.model_folder(self.run, name)
        bands = backtest.bands(trial)
        write_model(folder / "bands.json", bands)
        scores = {}
        for span, yardstick in backtest.yardsticks.items():
            forecasts = backtest.forecasts(span, trial, bands)
            forecasts.save(folder / f"{span}.parquet")
            scores[span] = score(forecasts, yardstick)
        self._trials[name] = trial
        self._update(
            name,
            status="done",
            members=trial.members,
            fit_s=trial.fit_s,
            forecast_s=trial.forecast_s,
            device=device,
            rank_error=backtest.validation_error(trial.validation),
            **scores,
        )

    def _stored_trial(self, name: str) -> Trial:
        entry = self.run.entry(name)
        with np.load(self._trial_path(name)) as stored:
            return Trial(
                validation=stored["validation"],
                test=stored["test"],
                members=entry.members,
                fit_s=entry.fit_s or 0.0,
                forecast_s=entry.forecast_s or 0.0,
            )

    def _trial_path(self, name: str) -> Path:
        """The forecasts as the ensemble needs them, kept only until the run is finished."""
        return self.runs.model_folder(self.run, name) / "trial.npz"

    def _tied(self) -> tuple[str, ...]:
        errors = {
            entry.model: self._backtest.validation_errors(self._trials[entry.model].validation)
            for entry in self.run.ranked
            if entry.status == "done"
        }
        best, *others = errors
        return tuple(name for name in others if not differs(errors[best], errors[name]))

    def _update(self, name: str, **changes: Any) -> None:
        task = self.run.task
        with self.runs.store.workspace.lock(f"runs-{self.runs.dataset.id}-{task.id}"):
            stored = self.runs.run(task, self.run.id)
            entries = tuple(
                entry.model_copy(update=changes) if entry.model == name else entry
                for entry in stored.entries
            )
            self.run = stored.model_copy(update={"entries": entries})
            self.runs.write_run(self.run)
