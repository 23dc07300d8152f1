"""Issued forecasts, scored against the measurements as they stand now."""

import pandas as pd

from forecasting.history import measured_rows
from forecasting.models.catalogue import CATALOGUE
from forecasting.run_store import RunStore
from forecasting.task import Task
from forecasting.task_setup import task_step_s

_LISTED_ISSUES = 30


def measured_targets(runs: RunStore, task: Task, targets: list[str]) -> pd.DataFrame:
    """On the task's grid."""
    task = task.model_copy(update={"targets": tuple(targets)})
    table = runs.store.read(runs.dataset, targets)
    return measured_rows(table, task, source_step_s=task_step_s(runs.dataset))


def track_record(runs: RunStore, task: Task, measured: pd.Series) -> pd.DataFrame:
    """The latest issued forecasts of one target that have been measured since, newest first."""
    rows = []
    for issue in runs.issues(task)[:_LISTED_ISSUES]:
        if issue.dataset_version == runs.dataset.version.id:
            continue
        issued = runs.issued_forecast(task, issue).of_target(str(measured.name))
        # The dataset may have been given a zone since.
        stamps = measured.index if issued.index.tz else measured.index.tz_localize(None)
        actual = measured.set_axis(stamps).loc[~stamps.duplicated()].reindex(issued.index)
        errors = (issued["forecast"] - actual).dropna()
        if len(errors):
            is_inside = actual.between(issued["low_80"], issued["high_80"])[errors.index]
            rows.append(
                {
                    "first_lead": issued.index[0],
                    "model": CATALOGUE[issue.champion.model].label,
                    "scored_steps": len(errors),
                    "steps": len(issued),
                    "mae": errors.abs().mean(),
                    "bias": errors.mean(),
                    "coverage_80": is_inside.mean(),
                }
            )
    return pd.DataFrame(rows)
