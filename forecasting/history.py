"""A dataset's columns on a regular time grid, as the models see them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.calendar import calendar_table
from forecasting.task import DAY_S, Task
from grid.errors import GridLensError

# Older rows add little, and one stray stamp from 1970 must not fill the memory.
MAX_ROWS = 1_500_000
_MAX_DETAIL_BLOCKS = 24
_MIN_STEP_COVERAGE = 0.9


@dataclass(frozen=True)
class History:
    """Arrays are [row, column], and run on past the last measurement to hold the future's inputs.

    No value but those of `ahead` and `calendar` depends on a later row.
    """

    times: pd.DatetimeIndex
    # Rows up to the last measured target.
    rows: int
    # The targets as measured, for scores and the naive forecasts. NaN where missing.
    measured: np.ndarray
    # The targets to learn from. NaN where missing or faulty.
    sound: np.ndarray
    # Sound targets and then inputs, with the last value held over gaps.
    known: np.ndarray
    ahead: np.ndarray
    # [row, known column, block]: the course of the finer measurements within each step.
    detail: np.ndarray
    calendar: np.ndarray

    @property
    def target_count(self) -> int:
        return self.measured.shape[1]


def step_offset(step_s: float) -> pd.DateOffset:
    """Whole days follow the local calendar, whatever the clocks do."""
    return pd.tseries.frequencies.to_offset(pd.Timedelta(seconds=step_s))


def on_grid(table: pd.DataFrame, step_s: float, *, source_step_s: float) -> pd.DataFrame:
    """Means over each step. A coarser step that is not nearly covered is missing."""
    table = table.loc[table.index[-1] - pd.Timedelta(seconds=min(MAX_ROWS * step_s, 4e9)) :]
    if step_s <= source_step_s:
        if step_s < DAY_S:
            # Loggers' stamps jitter, so each row goes to the nearest grid point.
            step = pd.Timedelta(seconds=step_s)
            anchor = _usual_grid_point(table.index, step)
            table = table.set_axis(
                anchor + step * np.round((table.index - anchor) / step).astype(int)
            )
        return table.resample(step_offset(step_s), origin="start").mean()
    steps = table.resample(step_offset(step_s))
    means = steps.mean()
    ends = means.index.append(means.index[-1:] + step_offset(step_s))
    expected = ((ends[1:] - ends[:-1]).total_seconds() / source_step_s).to_numpy()
    return means.where(steps.count().ge(_MIN_STEP_COVERAGE * expected, axis=0))


def _usual_grid_point(times: pd.DatetimeIndex, step: pd.Timedelta) -> pd.Timestamp:
    phases = pd.Series((times - times[0]) % step)
    return times[0] + phases.mode()[0]


def measured_rows(table: pd.DataFrame, task: Task, *, source_step_s: float) -> pd.DataFrame:
    """The targets on the task's grid, up to the last measured one."""
    grid = on_grid(table[list(task.targets)], task.step_s, source_step_s=source_step_s)
    last = grid.last_valid_index()
    if last is None:
        raise GridLensError(
            "The targets hold no values at this step. Choose others, or a finer step."
        )
    last_stamp = table[list(task.targets)].last_valid_index()
    is_unfinished = last_stamp + 1.5 * pd.Timedelta(seconds=source_step_s) < last + step_offset(
        task.step_s
    )
    return grid.loc[:last].iloc[: -1 if is_unfinished else None]


def build_history(
    measured: pd.DataFrame,
    sound: pd.DataFrame,
    task: Task,
    *,
    source_step_s: float,
    country: str | None,
    future_steps: int,
) -> History:
    """`measured` is from `measured_rows`; `sound` holds targets and inputs at the source's step."""
    times = pd.date_range(
        measured.index[0], periods=len(measured) + future_steps, freq=step_offset(task.step_s)
    )
    grid = on_grid(sound, task.step_s, source_step_s=source_step_s).reindex(times)
    past = grid.drop(columns=list(task.known_ahead)).iloc[: len(measured)].reindex(times)
    return History(
        times=times,
        rows=len(measured),
        measured=measured.reindex(times).to_numpy(float),
        sound=past[list(task.targets)].to_numpy(float),
        known=_held(past),
        ahead=_held(grid[list(task.known_ahead)]),
        detail=_detail(sound[past.columns], times, task.step_s, source_step_s),
        calendar=calendar_table(times, country),
    )


def _held(table: pd.DataFrame) -> np.ndarray:
    """Before a column's first value there is nothing to hold, and it stays missing."""
    return table.ffill().to_numpy(float)


def _detail(
    fine: pd.DataFrame, times: pd.DatetimeIndex, step_s: float, source_step_s: float
) -> np.ndarray:
    blocks = min(int(step_s // source_step_s), _MAX_DETAIL_BLOCKS)
    if blocks < 2:
        return np.empty((len(times), fine.shape[1], 0), np.float32)
    fine = fine.loc[times[0] : times[-1]].ffill()
    row = np.minimum(times.searchsorted(fine.index, side="right") - 1, len(times) - 2)
    share = (fine.index - times[row]) / (times[row + 1] - times[row])
    cell = row * blocks + (share.to_numpy() * blocks + 1e-9).astype(int)
    means = fine.groupby(cell).mean().reindex(range(len(times) * blocks)).ffill()
    return means.to_numpy(np.float32).reshape(len(times), blocks, -1).transpose(0, 2, 1)
