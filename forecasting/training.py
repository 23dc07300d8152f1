"""A run: backtest the models, keep every result as it comes, and settle the championship."""

import threading
from datetime import UTC, datetime
from typing import Any

from forecasting.backtest import Backtest, Trial
from forecasting.champion import settle
from forecasting.committee import Committee, side_by_side
from forecasting.issuing import issue_forecast
from forecasting.metrics import differs, score
from forecasting.models.catalogue import CATALOGUE, ENSEMBLE, ModelSpec, chosen_models
from forecasting.models.forecaster import Epoch, Forecaster
from forecasting.records import Entry, Run
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.task import Plan, Task
from grid.errors import GridLensError
from grid.progress import Report, report_nothing
from grid.workspace.files import new_id, write_model

# Of a run's time, the backtest's share. The rest brings the champion up to date.
_BACKTEST_SHARE = 0.85


def train(
    runs: RunStore,
    task: Task,
    plan: Plan,
    report: Report = report_nothing,
    *,
    source: Source | None = None,
    is_auxiliary: bool = False,
) -> Run:
    """Afterwards the task has a champion that has seen every row, and its forecast is issued."""
    source = source or Source.of(runs.store, runs.dataset)
    specs = chosen_models(plan.models)
    report(0.0, "Cleaning the data")
    backtest = Backtest(source, task, plan)
    run = Run(
        id=new_id(),
        task=task,
        plan=plan,
        created=datetime.now(UTC),
        dataset_version=runs.dataset.version.id,
        inputs=backtest.inputs,
        encoding=backtest.encoder.encoding,
        same_unit=backtest.same_unit,
        entries=tuple(Entry(model=spec.name) for spec in specs),
    )
    _enter(runs, run, is_auxiliary=is_auxiliary)
    contest = _Contest(runs, run, backtest, report)
    contest.hold(specs)
    report(_BACKTEST_SHARE, "Bringing the champion up to date")
    run = contest.run
    winner = Committee(run.ranked[0].members, contest.models)
    outcome, champion = settle(runs, run, source, winner)
    issue_forecast(runs, task, source=source, committee=champion)
    run = run.model_copy(update={"is_finished": True, "outcome": outcome})
    runs.write_run(run)
    return run


def _enter(runs: RunStore, run: Run, *, is_auxiliary: bool) -> None:
    """A task that the operator has trained stays theirs, and other analyses do not reorder it."""
    is_theirs = (record := runs.record(run.task)) is not None and not record.is_auxiliary
    runs.write_run(run)
    if not (is_auxiliary and is_theirs):
        changes = {"last_trained": run.created, "is_auxiliary": is_auxiliary}
        runs.update_record(run.task, lambda record: record.model_copy(update=changes))


class _Contest:
    """Trains the models side by side, and keeps the stored run in step with them."""

    def __init__(self, runs: RunStore, run: Run, backtest: Backtest, report: Report) -> None:
        self.run = run
        self.models: dict[str, Forecaster] = {}
        self._runs, self._backtest, self._report = runs, backtest, report
        self._trials: dict[str, Trial] = {}
        self._shares_done = {entry.model: 0.0 for entry in run.entries}
        self._lock = threading.Lock()

    def hold(self, specs: list[ModelSpec]) -> None:
        singles = [spec for spec in specs if spec.name != ENSEMBLE]
        # Quick models give the first rows at once. Slow ones go next, so that cores end together.
        side_by_side(self._try, sorted(singles, key=lambda s: (s.cost > 1, -s.cost * (s.cost > 1))))
        if not self._trials:
            raise GridLensError(f"No model could be trained: {self.run.entries[0].reason}")
        if len(singles) < len(specs):
            ordered = {s.name: self._trials[s.name] for s in singles if s.name in self._trials}
            self._keep(ENSEMBLE, self._backtest.blend(ordered))
        self.run = self.run.model_copy(update={"tied": self._tied()})

    def _try(self, spec: ModelSpec) -> None:
        def watch(fraction: float, epoch: Epoch | None) -> None:
            if epoch is not None:
                self._update(spec.name, curve=(*self.run.entry(spec.name).curve, epoch))
            if fraction > self._shares_done[spec.name] + 0.02:
                self._advance(spec.name, fraction)

        self._update(spec.name, status="training")
        self._advance(spec.name, 0.0)
        try:
            model = spec.build()
            trial = self._backtest.run(spec.name, model, watch)
            Committee(trial.members, {spec.name: model}).save(self._runs.run_folder(self.run))
            self.models[spec.name] = model
            self._keep(spec.name, trial)
        except (OSError, MemoryError):
            raise
        except Exception as error:
            is_plain = isinstance(error, GridLensError)
            reason = str(error) if is_plain else f"{type(error).__name__}: {str(error)[:200]}"
            self._update(spec.name, status="failed", reason=reason)
        self._advance(spec.name, 1.0)

    def _keep(self, name: str, trial: Trial) -> None:
        backtest, folder = self._backtest, self._runs.model_folder(self.run, name)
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
            rank_error=backtest.validation_error(trial.validation),
            **scores,
        )

    def _tied(self) -> tuple[str, ...]:
        errors = {
            entry.model: self._backtest.validation_errors(self._trials[entry.model].validation)
            for entry in self.run.ranked
            if entry.status == "done"
        }
        best, *others = errors
        return tuple(name for name in others if not differs(errors[best], errors[name]))

    def _update(self, name: str, **changes: Any) -> None:
        with self._lock:
            entries = tuple(
                entry.model_copy(update=changes) if entry.model == name else entry
                for entry in self.run.entries
            )
            self.run = self.run.model_copy(update={"entries": entries})
            self._runs.write_run(self.run)

    def _advance(self, name: str, fraction: float) -> None:
        with self._lock:
            self._shares_done[name] = fraction
            costs = {model: CATALOGUE[model].cost for model in self._shares_done}
            done = sum(costs[model] * share for model, share in self._shares_done.items())
            busy = [entry.label for entry in self.run.entries if entry.status == "training"]
            message = f"Training {' and '.join(busy)}" if busy else "Scoring"
            self._report(_BACKTEST_SHARE * done / sum(costs.values()), message)
