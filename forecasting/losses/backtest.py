"""Training the loss methods, and scoring them on the same rolling origins."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from forecasting.champion import pin
from forecasting.history import on_grid
from forecasting.issuing import issue_forecast
from forecasting.losses.prediction import Method, in_zone
from forecasting.losses.record import Backtest, basis_of, store_backtest
from forecasting.losses.scoring import Score, SpanForecasts, nodal_test, score, series_test
from forecasting.losses.series import loss_source, loss_target, nodal_source, nodal_target
from forecasting.losses.sources import read_prediction
from forecasting.models.catalogue import NAIVE_MODELS, SEASONAL_NAIVE, chosen_models
from forecasting.records import Run
from forecasting.run_store import RunStore
from forecasting.splits import split_rows
from forecasting.task import DAY_S, MAX_REACH_STEPS, Plan, Task, duration_text
from forecasting.task_setup import task_step_s
from forecasting.training import train
from grid.errors import GridLensError
from grid.network.study import Study
from grid.network.totals import total_of
from grid.progress import Report, report_nothing

_DIRECT_MODELS = ("eresnet",)
# Data finer than the first is forecast as means over the second.
_FINEST_STEP_S, _COARSER_STEP_S = 300, 900
# Rough shares of the time that training takes.
_COSTS: dict[Method, float] = {"nodal": 10, "direct": 2, "seasonal_naive": 0.3}


class Request(BaseModel, frozen=True):
    """Counts are in the data's own steps."""

    days: PositiveInt = 1
    # With it, forecasts lie a day apart and the last ends on the last row. Without it they are
    # of whole delivery days.
    test_steps: PositiveInt | None = None
    # None for the settings' gap, or else the steps from the last row to the next midnight.
    gap: NonNegativeInt | None = None
    # For both methods, in place of the default models and eResNet.
    models: tuple[str, ...] | None = None
    with_raw: bool = True


def run_backtest(study: Study, request: Request, report: Report = report_nothing) -> Backtest:
    """Afterwards each method has a champion with an issued forecast, and the scores are stored."""
    task, plan, test_start = _setup(study, request)
    tested = study.known_before(test_start)
    trainer = _Trainer.of(tested, task, plan, _part(report, 0, 0.03, ""))
    learners: list[Method] = ["nodal", "direct"] if study.has_loads else ["direct"]
    trials: list[tuple[Method, bool]] = [("seasonal_naive", False)]
    # Cleaned data first, so that a run that is stopped half way has made the forecast to buy on.
    trials += [(method, True) for method in learners]
    trials += [(method, False) for method in learners if request.with_raw]
    edges = np.cumsum([0.4, *(_COSTS[method] for method, _ in trials), _COSTS["direct"] / 2])
    edges /= edges[-1]
    results = []
    for (method, cleaned), start, end in zip(trials, edges, edges[1:], strict=False):
        stage = f"{method.replace('_', ' ').capitalize()}, {'cleaned' if cleaned else 'raw'} data. "
        results.append(trainer.trial(method, cleaned, _part(report, start, end, stage)))
    if basis_of(tested) != basis_of(study):
        # Borrowed profiles peaked in the test span, so tomorrow's loss series is another one.
        final = _Trainer.of(study, task, plan, report_nothing)
        final.train("seasonal_naive", False, report_nothing)
        final.train("direct", True, _part(report, edges[-2], 1, "Direct, all data. "))
    backtest = _record(study, request, task, results, trainer.actual_on_grid_mw)
    store_backtest(study, backtest)
    return backtest


def job_parameters(study: Study, request: Request) -> dict[str, Any]:
    """Refuses at once, and not after a wait in the queue, what could not be trained."""
    _setup(study, request)
    asked = request.model_dump(mode="json")
    return {"dataset_id": study.dataset.id, "network": study.network_key, "request": asked}


def _setup(study: Study, request: Request) -> tuple[Task, Plan, pd.Timestamp]:
    """A task that lacks only its targets, the plan, and the time at which the test span starts."""
    chosen_models(request.models)
    own_s = task_step_s(study.dataset)
    step_s = own_s if own_s >= _FINEST_STEP_S else _COARSER_STEP_S
    if DAY_S % step_s:
        raise GridLensError(
            f"A day is not a whole number of {duration_text(step_s)} steps, so it cannot be "
            "forecast. Import loads at a step such as 15 min or 1 h."
        )
    table = on_grid(study.read(), step_s, source_step_s=own_s)
    times, day_steps = table.loc[: table.last_valid_index()].index, round(DAY_S / step_s)
    hours = study.settings.gap_hours
    if request.gap is not None:
        gap = math.ceil(request.gap * own_s / step_s)
    elif hours is not None:
        gap = math.ceil(3600 * hours / step_s)
    else:
        gap = max(day_steps - 1 - int((3600 * times[-1].hour + 60 * times[-1].minute) // step_s), 0)
    task = Task(
        targets=(),
        step_s=step_s,
        horizon=request.days * day_steps,
        gap=gap,
        delivery_day=request.test_steps is None and step_s < DAY_S,
    )
    if task.reach > MAX_REACH_STEPS:
        raise GridLensError(
            f"Gap and horizon come to {task.reach:,} steps, and the limit is {MAX_REACH_STEPS:,}. "
            "Shorten the gap."
        )
    test_steps = request.test_steps and math.ceil(request.test_steps * own_s / step_s)
    plan = Plan(models=request.models, test_steps=test_steps, stride=day_steps)
    return task, plan, times[split_rows(times, task, plan).test.fit_rows]


@dataclass(frozen=True)
class _Trainer:
    study: Study
    task: Task
    plan: Plan
    actual_mw: pd.Series
    actual_on_grid_mw: pd.Series

    @classmethod
    def of(cls, study: Study, task: Task, plan: Plan, report: Report) -> "_Trainer":
        table = study.read()
        actual_mw = study.actual_mw(table, report)
        if actual_mw.count() < len(table.dropna()) / 2 or not actual_mw.count():
            explanation = total_of(study, table, actual_mw.to_numpy()).explanation
            raise GridLensError(f"There are too few losses to learn from. {explanation}")
        grid = on_grid(actual_mw.to_frame(), task.step_s, source_step_s=task_step_s(study.dataset))
        return cls(study, task, plan, actual_mw, grid.iloc[:, 0])

    @property
    def _runs(self) -> RunStore:
        return RunStore(self.study.store, self.study.dataset)

    def train(self, method: Method, cleaned: bool, report: Report) -> Run:
        study, plan = self.study, self.plan
        if method == "nodal":
            targets = tuple(nodal_target(study.dataset.column(n)) for n in study.placement.columns)
            source = nodal_source(study, targets)
        else:
            targets, source = (
                (loss_target(study, method),),
                loss_source(study, method, self.actual_mw),
            )
            models = (plan.models or _DIRECT_MODELS) if method == "direct" else NAIVE_MODELS
            plan = plan.model_copy(update={"models": models})
        task = self.task.model_copy(update={"targets": targets, "cleaned": cleaned})
        run = train(self._runs, task, plan, report, source=source, is_auxiliary=True)
        if method == "seasonal_naive":
            _require_done(run, SEASONAL_NAIVE)
            pin(self._runs, run, SEASONAL_NAIVE, source=source)
            issue_forecast(self._runs, task, source=source)
        return run

    def trial(self, method: Method, cleaned: bool, report: Report) -> tuple[Score, SpanForecasts]:
        run = self.train(method, cleaned, _part(report, 0, 0.95, ""))
        ranked = [entry.model for entry in run.ranked]
        learnt = [model for model in ranked if model not in NAIVE_MODELS]
        model = {"nodal": ranked, "direct": learnt or ranked}.get(method, [SEASONAL_NAIVE])[0]
        _require_done(run, model)
        issue = self._runs.latest_issue(run.task)
        assert issue is not None
        prediction = read_prediction(self.study, method, run, model, issue)
        if method == "nodal":
            forecasts = nodal_test(self.study, prediction, _part(report, 0.95, 1, ""))
        else:
            forecasts = series_test(prediction)
        return score(
            method, cleaned, prediction.model, forecasts, self.actual_on_grid_mw
        ), forecasts


def _require_done(run: Run, model: str) -> None:
    entry = run.entry(model)
    if entry.status != "done":
        raise GridLensError(f"{entry.label} could not be trained on the losses: {entry.reason}")


def _part(report: Report, start: float, end: float, stage: str) -> Report:
    def report_part(fraction: float, message: str) -> None:
        report(float(start + (end - start) * fraction), stage + message)

    return report_part


def _record(
    study: Study,
    request: Request,
    task: Task,
    results: list[tuple[Score, SpanForecasts]],
    actual_mw: pd.Series,
) -> Backtest:
    def series(span: SpanForecasts) -> pd.Series:
        """Forecasts of a week overlap, so only those that follow one another are drawn."""
        drawn = span.is_counted & (np.arange(len(span.times))[::-1] % request.days == 0)[:, None]
        return pd.Series(span.loss_mw[drawn], in_zone(span.times[drawn], actual_mw.index.tz))

    def stored(values: pd.Series) -> tuple[float | None, ...]:
        return tuple(None if np.isnan(value) else value for value in values)

    table = pd.concat([series(span) for _, span in results], axis=1)
    return Backtest(
        created=datetime.now(UTC),
        days=request.days,
        gap_hours=task.gap * task.step_s / 3600,
        dataset_version=study.dataset.version.id,
        basis=basis_of(study),
        is_metered=study.is_metered,
        scores=tuple(
            found.model_copy(update={"forecast_mw": stored(table[at])})
            for at, (found, _) in enumerate(results)
        ),
        times=tuple(table.index.to_pydatetime()),
        actual_mw=stored(actual_mw.reindex(table.index)),
    )
