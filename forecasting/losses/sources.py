"""Finding the champions that forecast a study's loads and losses, and reading their forecasts."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.issuing import current_issue, issue_forecast
from forecasting.losses.prediction import METHOD_TITLES, Method, Prediction
from forecasting.losses.series import (
    is_energy,
    loss_source,
    loss_target,
    nodal_source,
    nodal_target,
)
from forecasting.records import Issue, Run
from forecasting.run_store import RunStore
from forecasting.task import DAY_S, Task
from grid.network.study import Study
from grid.progress import Report

# Losses go with the square of load, so means over longer steps would understate them.
_COARSEST_STEP_S = 3600


@dataclass(frozen=True)
class _Reading:
    """Which of a task's targets to read, as what, and the factors that turn them into power."""

    targets: list[str]
    columns: list[str]
    factors: list[float]


def latest_predictions(
    study: Study, days: int, methods: Collection[Method]
) -> tuple[dict[Method, Prediction], bool]:
    """Each method's issued forecast, and whether newer data or a newer champion awaits one."""
    runs = RunStore(study.store, study.dataset)
    chosen = {method: one for method, one in _chosen(study, days).items() if method in methods}
    predictions = {
        method: read_prediction(
            study, method, runs.run(task, issue.champion.run_id), issue.champion.model, issue
        )
        for method, (task, issue) in chosen.items()
    }
    return predictions, any(current_issue(runs, task) is None for task, _ in chosen.values())


def update_predictions(study: Study, days: int, report: Report) -> None:
    """Forecast from the latest measurements with the champions as they are."""
    runs, actual_mw = RunStore(study.store, study.dataset), None
    for method, (task, _) in _chosen(study, days).items():
        if current_issue(runs, task) is not None:
            continue
        if method != "nodal":
            actual_mw = study.actual_mw(study.read(), report) if actual_mw is None else actual_mw
            issue_forecast(runs, task, source=loss_source(study, method, actual_mw))
        elif set(task.targets) <= {column.name for column in study.dataset.columns}:
            issue_forecast(runs, task)
        else:
            issue_forecast(runs, task, source=nodal_source(study, task.targets))


def read_prediction(study: Study, method: Method, run: Run, model: str, issue: Issue) -> Prediction:
    """The backtest of `model` in `run`, with the future of `issue`."""
    runs, reading = RunStore(study.store, study.dataset), _reading(study, method, run.task)
    assert reading is not None
    at = [run.task.targets.index(target) for target in reading.targets]
    spans = [runs.backtest(run, model, span) for span in ("validation", "test")]
    issued = runs.issued_forecast(run.task, issue)
    past = np.concatenate([span.forecast for span in spans])[..., at] * reading.factors
    zone = study.dataset.site.timezone
    times = issued.times.tz_convert(zone) if zone and issued.times.tz else issued.times
    return Prediction(
        model=run.entry(model).label,
        step_s=run.task.step_s,
        future=pd.DataFrame(issued.forecast[0][:, at] * reading.factors, times, reading.columns),
        past=past,
        measured=np.concatenate([span.measured for span in spans])[..., at] * reading.factors,
        lead_times=np.concatenate([span.times.values for span in spans]).reshape(past.shape[:2]),
        origin_times=np.concatenate([span.origins.values for span in spans]),
        first_test=len(spans[0].origins),
    )


def _chosen(study: Study, days: int) -> dict[Method, tuple[Task, Issue]]:
    """For each method, the champion that fits the span best, and of those the last trained."""
    runs = RunStore(study.store, study.dataset)

    def misfit(task: Task) -> tuple[bool, ...]:
        horizon_days = task.horizon * task.step_s / DAY_S
        return horizon_days < days, not task.cleaned, horizon_days > 2 * days, not task.delivery_day

    tasks = [
        record.task
        for record in runs.tasks(with_auxiliary=True)
        if record.task.step_s <= max(_COARSEST_STEP_S, 1.05 * study.step_s)
        and (days == 1 or not misfit(record.task)[0])
    ]
    chosen: dict[Method, tuple[Task, Issue]] = {}
    for method in METHOD_TITLES:
        fitting = (task for task in sorted(tasks, key=misfit) if _reading(study, method, task))
        issued = ((task, issue) for task in fitting if (issue := runs.latest_issue(task)))
        if found := next(issued, None):
            chosen[method] = found
    return chosen if ("nodal" if study.has_loads else "direct") in chosen else {}


def _reading(study: Study, method: Method, task: Task) -> _Reading | None:
    """None unless the task forecasts all that the method needs."""
    if method != "nodal":
        reading = _Reading([loss_target(study, method)], ["loss_mw"], [1.0])
        return reading if task.targets == tuple(reading.targets) else None
    names = study.placement.columns
    columns = [study.dataset.column(name) for name in names]
    if not names:
        return None
    if set(task.targets) >= set(targets := list(map(nodal_target, columns))):
        return _Reading(targets, names, [1.0] * len(names))
    # The operator's own champion forecasts the columns as they are in the file.
    if set(task.targets) >= set(names) and not any(column.is_register for column in columns):
        per_hour = 3600 / study.step_s
        return _Reading(names, names, [per_hour if is_energy(c) else 1.0 for c in columns])
    return None
