"""Rolling origins for validation and test, the same for every model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.history import step_offset
from forecasting.task import DAY_S, Plan, Task, duration_text
from grid.errors import GridLensError

_MIN_TRAINING_ORIGINS = 30
_USUAL_TEST_S = 56 * DAY_S
_USUAL_TEST_ROWS = 200


@dataclass(frozen=True)
class Span:
    """Forecasts to score. An origin is the last known row."""

    origins: np.ndarray
    # How many leads count at each origin: delivery days differ in length.
    lead_counts: np.ndarray

    @property
    def fit_rows(self) -> int:
        """The rows that a model may learn from before it forecasts this span."""
        return int(self.origins[0]) + 1

    def lead_rows(self, task: Task) -> np.ndarray:
        """[origin, lead]: the row that each lead forecasts."""
        return self.origins[:, None] + task.gap + 1 + np.arange(task.leads)

    def measured(self, values: np.ndarray, task: Task) -> np.ndarray:
        """[origin, lead, target], NaN where nothing is to be scored."""
        counts = np.arange(task.leads) < self.lead_counts[:, None]
        return np.where(counts[..., None], values[self.lead_rows(task)], np.nan)


@dataclass(frozen=True)
class Split:
    validation: Span
    test: Span


def split_rows(times: pd.DatetimeIndex, task: Task, plan: Plan) -> Split:
    """Training, then validation, then the test span, which ends on the last row."""
    rows = len(times)
    # A delivery day may start anywhere in a span, so two days are needed to hold one.
    shortest = task.leads * (2 if task.delivery_day else 1)
    usual = max(round(_USUAL_TEST_S / task.step_s), _USUAL_TEST_ROWS, 8 * task.horizon)
    test_steps = plan.test_steps or max(min(usual, rows // 5), shortest)
    if test_steps < task.horizon:
        raise GridLensError(
            f"A test span of {test_steps} steps cannot hold a horizon of {task.horizon}. "
            "Lengthen the test span."
        )
    stride = plan.stride or task.horizon
    test = span_between(times, task, rows - test_steps, rows, stride)
    if len(test.origins):
        # A long delivery day's spare leads must not reach the test span either.
        before = test.fit_rows - 2 * (task.leads - task.horizon)
        steps = max(min(max(test_steps, usual, before // 10), before // 5), shortest)
        validation = span_between(times, task, before - steps, before, stride)
        if len(validation.origins) and validation.fit_rows >= _least_training_rows(task):
            return Split(validation, test)
    needed = _least_training_rows(task) + 2 * task.gap + shortest + (plan.test_steps or shortest)
    raise GridLensError(
        f"Too few rows for this horizon: forecasting {task.horizon:,} steps of "
        f"{duration_text(task.step_s)} needs about {max(needed, rows + 1):,} rows to train, "
        f"validate and test on, and there are {rows:,}. Import a longer period, or shorten the "
        f"horizon{' or the test span' if plan.test_steps else ''}."
    )


def _least_training_rows(task: Task) -> int:
    return 2 * task.reach + _MIN_TRAINING_ORIGINS


def span_between(times: pd.DatetimeIndex, task: Task, start: int, end: int, stride: int) -> Span:
    start = max(start, task.gap + 1)
    if not task.delivery_day:
        first_leads = np.arange(end - task.horizon, start - 1, -stride)[::-1]
        return Span(first_leads - task.gap - 1, np.full(len(first_leads), task.horizon))
    with_next = times.append(times[-1:] + step_offset(task.step_s))
    midnights = day_starts(with_next)
    midnights = midnights[(midnights >= start) & (midnights <= end)]
    days = delivery_days(task)
    first_leads, ends = midnights[:-days], midnights[days:]
    return Span(first_leads - task.gap - 1, np.minimum(ends - first_leads, task.leads))


def day_starts(times: pd.DatetimeIndex) -> np.ndarray:
    """The rows that open a local day."""
    dates = times.tz_localize(None).normalize().to_numpy()
    return np.flatnonzero(dates[1:] > dates[:-1]) + 1


def delivery_days(task: Task) -> int:
    return round(task.horizon * task.step_s / DAY_S)
