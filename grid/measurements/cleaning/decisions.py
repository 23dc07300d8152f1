"""The operator's word on spans of time, which outweighs what cleaning finds."""

from datetime import datetime, timedelta, tzinfo
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

_SETTINGS = "cleaning"
Action = Literal["restore", "exclude"]


class Decision(BaseModel, frozen=True):
    action: Action
    # None for every column.
    column: str | None
    # The first and the last time that it covers.
    start: datetime
    end: datetime

    def rows(self, times: pd.DatetimeIndex) -> slice:
        start, end = (_in_zone(time, times.tz) for time in (self.start, self.end))
        return slice(int((times < start).sum()), int((times <= end).sum()))


class _Decisions(BaseModel, frozen=True):
    decisions: tuple[Decision, ...] = ()


def read_decisions(store: DatasetStore, dataset: Dataset) -> tuple[Decision, ...]:
    """In the order made. Where two overlap, the later one holds."""
    return store.read_settings(dataset, _SETTINGS, _Decisions).decisions


def parse_span(first: str, last: str, dataset: Dataset) -> tuple[datetime, datetime]:
    """Typed times, on the site's clock unless they carry an offset. A last date is a whole day."""
    try:
        start, end = (datetime.fromisoformat(text.strip()) for text in (first, last))
    except ValueError:
        start = end = datetime.min
    if not (1700 < start.year < 2200 and 1700 < end.year < 2200):
        raise GridLensError(
            "Give the span's first and last time like 2024-03-31 14:30. "
            "Zooming the chart or clicking a finding fills them in."
        )
    if len(last.strip()) <= len("2024-03-31"):
        end += timedelta(days=1, microseconds=-1)
    is_naive = dataset.version.start is None or dataset.version.start.tzinfo is None
    zone = None if is_naive else dataset.site.timezone or "UTC"
    return _in_zone(start, zone).to_pydatetime(), _in_zone(end, zone).to_pydatetime()


def decide(store: DatasetStore, dataset: Dataset, decision: Decision) -> None:
    if decision.column is not None:
        dataset.column(decision.column)
    rows = decision.rows(store.read(dataset, []).index)
    if rows.start >= rows.stop:
        raise GridLensError(
            f"No row lies from {decision.start:%Y-%m-%d %H:%M} to {decision.end:%Y-%m-%d %H:%M}. "
            "Choose a span within the data, with its start first."
        )
    _rewrite(store, dataset, drop=decision, append=(decision,))


def undo(store: DatasetStore, dataset: Dataset, decision: Decision) -> None:
    _rewrite(store, dataset, drop=decision, append=())


def decided_rows(
    decisions: tuple[Decision, ...], name: str, times: pd.DatetimeIndex
) -> tuple[np.ndarray, np.ndarray]:
    """The masks of a column's restored rows and of its excluded ones."""
    is_restored, is_excluded = np.zeros((2, len(times)), bool)
    for decision in decisions:
        if decision.column in (None, name):
            rows = decision.rows(times)
            is_restored[rows] = decision.action == "restore"
            is_excluded[rows] = decision.action == "exclude"
    return is_restored, is_excluded


def apply_decisions(
    store: DatasetStore, dataset: Dataset, raw: pd.DataFrame, cleaned: pd.DataFrame
) -> pd.DataFrame:
    """`cleaned` with the raw values in restored spans and NaN in excluded ones.

    A derived signal is also unknown wherever one of its terms is excluded.
    """
    decisions = read_decisions(store, dataset)
    decided = cleaned.copy()
    for column in dataset.numeric_columns if decisions else ():
        if column.name not in cleaned:
            continue
        is_restored, is_excluded = decided_rows(decisions, column.name, raw.index)
        for term in column.terms:
            is_excluded |= decided_rows(decisions, term.column, raw.index)[1]
        values = cleaned[column.name].mask(is_restored, raw[column.name])
        decided[column.name] = values.mask(is_excluded)
    return decided


def _rewrite(
    store: DatasetStore, dataset: Dataset, *, drop: Decision, append: tuple[Decision, ...]
) -> None:
    with store.workspace.lock(f"cleaning-{dataset.id}"):
        kept = tuple(each for each in read_decisions(store, dataset) if each != drop)
        store.write_settings(dataset, _SETTINGS, _Decisions(decisions=kept + append))


def _in_zone(time: datetime, zone: tzinfo | str | None) -> pd.Timestamp:
    """A decision outlives the naming of a zone for data that had none."""
    stamp = pd.Timestamp(time)
    if stamp.tz is None or zone is None:
        return stamp.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
    return stamp.tz_convert(zone)
