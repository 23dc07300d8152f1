"""Which step of the bank is in service on each row, and where that knowledge comes from."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.meaning import switch_state
from grid.quality.capacitor.kept import Kept
from grid.quality.capacitor.log import BankLog, join_logs, read_log
from grid.quality.capacitor.settings import BankSettings, Mark, Source

_MAX_STEPS = 32
_BANK_NAME = re.compile(r"bank|cap|kond|cond|pfc|komp|comp|filter|ste[pg]|stage", re.IGNORECASE)


@dataclass(frozen=True)
class States:
    # 0 is off. NaN where the state is unknown, or the rows are left out.
    steps: np.ndarray
    source: Source
    column: str | None = None

    @cached_property
    def levels(self) -> list[int]:
        return sorted(int(step) for step in pd.unique(self.steps) if np.isfinite(step))

    @cached_property
    def above_lowest(self) -> np.ndarray:
        """A bank that is never fully off is compared with its lowest step."""
        return self.steps - min(self.levels, default=0)


def state_columns(dataset: Dataset) -> list[Column]:
    """Those whose name speaks of a bank come first."""
    columns = [column for column in dataset.columns if column.quantity == Quantity.STATE]
    return sorted(columns, key=lambda column: not _BANK_NAME.search(column.name))


def read_states(kept: Kept, settings: BankSettings) -> tuple[BankLog, States]:
    store, dataset = kept.store, kept.dataset
    log = read_log(store, dataset)
    source = settings.source
    column = settings.state_column or next((c.name for c in state_columns(dataset)), None)
    if source in ("automatic", "column"):
        source = "found" if column is None else "column"
    if source == "column" and column is not None:
        values = store.read(dataset, [dataset.column(column).name])[column]
        return log, States(_marked(steps_from_column(values), log, settings), source, column)
    if source == "files":
        if kept.off_dataset is None:
            raise GridLensError("Choose the log that was taken with the bank off.")
        log, steps = join_logs(log, read_log(store, kept.off_dataset))
    elif source == "marked":
        # Someone who marks only "on" means the rest to be off, and the other way round.
        marked = {mark.step > 0 for mark in settings.marks if mark.step is not None}
        steps = np.full(len(log.times), np.nan if len(marked) == 2 else float(marked == {False}))
    else:
        steps = kept.found_steps(log)
    return log, States(_marked(steps, log, settings), source)


def steps_from_column(values: pd.Series) -> np.ndarray:
    """From 0 and 1, on and off, closed and open, or step numbers.

    >>> steps_from_column(pd.Series(["open", "Closed", "2", None])).tolist()
    [0.0, 1.0, 2.0, nan]
    """
    codes, distinct = pd.factorize(values)
    seen = pd.Series(distinct)
    numbers = pd.to_numeric(seen, errors="coerce").astype(float).fillna(switch_state(seen))
    # A logger that averages the state writes a fraction on the row where it switches.
    numbers = numbers.where((numbers >= 0) & (numbers % 1 == 0))
    steps = np.append(numbers.to_numpy(), np.nan)[codes]
    unreadable = np.isnan(steps) & (codes >= 0)
    if unreadable.sum() > 0.2 * np.sum(codes >= 0) or not 0 < numbers.nunique() <= _MAX_STEPS:
        examples = ", ".join(f'"{value}"' for value in distinct[:4]) or "nothing"
        raise GridLensError(
            f'Column "{values.name}" holds {examples}, which is not the state of a bank. Choose a '
            "column of 0 and 1, on and off, open and closed, or step numbers."
        )
    return steps


def _marked(steps: np.ndarray, log: BankLog, settings: BankSettings) -> np.ndarray:
    steps = steps.copy()
    for mark in settings.marks:
        first, end = (row_at(log.times, time) for time in (mark.start, mark.end))
        steps[first:end] = np.nan if mark.step is None else mark.step
    return steps


def row_at(times: pd.DatetimeIndex, time: datetime) -> int:
    """The first row from `time` on. A time without a zone is read on the site's clock."""
    stamp = pd.Timestamp(time)
    if times.tz is None:
        stamp = stamp.tz_localize(None)
    elif stamp.tz is None:
        stamp = stamp.tz_localize(times.tz, ambiguous=True, nonexistent="shift_forward")
    return int(np.sum(times < stamp))


def range_mark(log: BankLog, start: datetime, end: datetime, step: int | None) -> Mark:
    if row_at(log.times, start) >= row_at(log.times, end):
        raise GridLensError(f"The log has no rows from {start} to {end}. Choose a range inside it.")
    return Mark(start=start, end=end, step=step)


def moving_mark(log: BankLog, states: States, row: int, time: datetime | None) -> Mark:
    """The mark that moves the switching at `row` to `time`, or with None undoes it."""
    held = pd.Series(states.steps).ffill().to_numpy()
    if not 0 < row < len(held) or not abs(held[row] - held[row - 1]) > 0:
        raise GridLensError("That switching has already been changed. Reload the page.")
    if time is None:
        later = np.flatnonzero(held[row:] != held[row])
        target = row + int(later[0]) if len(later) else len(held)
    else:
        target = row_at(log.times, time)
        if not 0 < target < len(held):
            raise GridLensError(f"{time} lies outside the log. Give a time inside it.")
    edges = log.times.append(log.times[-1:] + pd.Timedelta(seconds=1))
    step = held[row - 1] if target > row else held[row]
    return Mark(start=edges[min(row, target)], end=edges[max(row, target)], step=int(step))
