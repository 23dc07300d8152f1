"""Purchase schedules: MWh by settlement period, kept as issued and scored once measured."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forecasting.losses.outlook import Outlook
from forecasting.losses.prediction import METHOD_TITLES, Method
from forecasting.losses.scenarios import band_80
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.network.study import Study
from grid.network.totals import step_hours
from grid.workspace.files import is_id, new_id, read_model, read_models, write_model

_SHORTEST_USUAL_PERIOD_S = 900


class SettlementPeriod(BaseModel, frozen=True):
    start: datetime
    end: datetime
    # None where the forecast did not converge, or has no band.
    loss_mwh: float | None
    low_80_mwh: float | None
    high_80_mwh: float | None


class Schedule(BaseModel, frozen=True):
    """Never changed once written."""

    id: str
    issued: datetime
    method: Method
    model: str
    network_key: str
    network: str
    note: str
    periods: tuple[SettlementPeriod, ...]

    @property
    def total_mwh(self) -> float:
        return sum(period.loss_mwh or 0.0 for period in self.periods)

    def table(self) -> pd.DataFrame:
        """A period's number counts from 1 within its local day, to 46 or 50 at a clock change."""
        table = pd.DataFrame([period.model_dump() for period in self.periods])
        for column in "start", "end":
            table[column] = [getattr(period, column).isoformat() for period in self.periods]
        days = table["start"].str[:10]
        first = self.periods[0]
        midnight = first.start.replace(hour=0, minute=0, second=0)
        skipped = (first.start - midnight) // (first.end - first.start)
        table.insert(0, "delivery_day", days)
        table.insert(1, "period", 1 + days.groupby(days).cumcount() + skipped * (days == days[0]))
        return table.round(6).assign(
            method=self.method,
            model=self.model,
            network=self.network,
            issued=self.issued.isoformat(timespec="seconds"),
        )


def issue_schedule(study: Study, outlook: Outlook, method: Method) -> Schedule:
    """Store the outlook's schedule. Issuing the same figures again returns the first issue."""
    if not outlook.period.is_forecast or method not in outlook.curves:
        raise GridLensError(
            f"There is no {METHOD_TITLES[method].lower()} forecast for that period. Train it on "
            "the Losses page, or with gridlens losses --train (and --week for a week)."
        )
    curve = outlook.curves[method]
    edges = _settlement_edges(study, outlook)
    overlap_h = _overlap_hours(edges[:-1], edges[1:], outlook.times, outlook.hours)
    loss_mwh = _energy_mwh(curve.loss_mw, overlap_h)
    if np.isnan(loss_mwh).all():
        raise GridLensError(f"No period has a forecast. {outlook.total.explanation}")
    low_mwh, high_mwh = band_80(_energy_mwh(curve.scenarios_mw, overlap_h))
    rows = zip(edges[:-1], edges[1:], loss_mwh, low_mwh, high_mwh, strict=True)
    periods = tuple(
        SettlementPeriod.model_validate(
            dict(zip(SettlementPeriod.model_fields, map(_stored, row), strict=True))
        )
        for row in rows
    )
    notes = ["Simulated data" if study.dataset.simulated else "", study.caveat]
    schedule = Schedule(
        id=new_id(),
        issued=datetime.now(UTC),
        method=method,
        model=curve.model,
        network_key=study.network_key,
        network=study.network_title if study.has_loads else "metered",
        note=". ".join(filter(None, notes)),
        periods=periods,
    )
    with study.store.workspace.lock(f"loss-schedules-{study.dataset.id}"):
        latest = issued_schedules(study.store, study.dataset)[:1]
        figures = schedule.model_dump(exclude={"id", "issued"})
        if latest and latest[0].model_dump(exclude={"id", "issued"}) == figures:
            return latest[0]
        write_model(_folder(study.store, study.dataset) / f"{schedule.id}.json", schedule)
    return schedule


def issued_schedules(store: DatasetStore, dataset: Dataset) -> list[Schedule]:
    """The latest first."""
    schedules = read_models(_folder(store, dataset), "[!.]*.json", Schedule)
    return sorted(schedules, key=lambda schedule: schedule.issued, reverse=True)


def issued_schedule(store: DatasetStore, dataset: Dataset, schedule_id: str) -> Schedule:
    path = _folder(store, dataset) / f"{schedule_id}.json"
    schedule = read_model(path, Schedule) if is_id(schedule_id) else None
    if schedule is None:
        raise GridLensError("That schedule is not on record. Choose one from the list.")
    return schedule


def settle(store: DatasetStore, dataset: Dataset, schedules: list[Schedule]) -> pd.DataFrame:
    """By schedule id, over the periods measured so far: their count, actual MWh and error MWh.

    The error adds up each period's surplus and shortfall alike, since both are paid for.
    """
    rows = [
        {"id": schedule.id, "network_key": schedule.network_key} | period.model_dump()
        for schedule in schedules
        for period in schedule.periods
    ]
    periods = pd.DataFrame(rows).astype({"loss_mwh": float}).assign(actual_mwh=np.nan)
    for key, own in periods.groupby("network_key"):
        periods.loc[own.index, "actual_mwh"] = _actual_mwh(Study.open(store, dataset, key), own)
    periods["error_mwh"] = (periods["loss_mwh"] - periods["actual_mwh"]).abs()
    by_schedule = periods.groupby("id")
    sums = by_schedule[["actual_mwh", "error_mwh"]].sum(min_count=1)
    return sums.assign(measured_periods=by_schedule["error_mwh"].count())


def _actual_mwh(study: Study, periods: pd.DataFrame) -> np.ndarray:
    table = study.read()
    starts, ends = (
        pd.DatetimeIndex(pd.to_datetime(periods[edge], utc=True)) for edge in ("start", "end")
    )
    actual_mwh, hours = np.full(len(periods), np.nan), step_hours(study, table.index)
    instants = table.index.values
    first = np.maximum(instants.searchsorted(starts.values, side="right") - 1, 0)
    last = instants.searchsorted(ends.values)
    needed = np.unique(np.concatenate([np.arange(*span) for span in zip(first, last, strict=True)]))
    actual_mw = np.full(len(table), np.nan)
    actual_mw[needed] = study.actual_mw(table.iloc[needed])
    for at, rows in enumerate(map(slice, first, last)):
        start, end = starts[at : at + 1], ends[at : at + 1]
        overlap_h = _overlap_hours(start, end, table.index[rows], hours[rows])
        if np.isclose(overlap_h.sum(), (end[0] - start[0]).total_seconds() / 3600, rtol=0.01):
            actual_mwh[at] = _energy_mwh(actual_mw[rows], overlap_h)[0]
    return actual_mwh


def _settlement_edges(study: Study, outlook: Outlook) -> pd.DatetimeIndex:
    """The bounds of the whole periods that the outlook covers, counted from local midnight."""
    times, minutes = outlook.times, study.settings.settlement_minutes
    length_s = 60 * minutes if minutes else max(3600 * outlook.hours[0], _SHORTEST_USUAL_PERIOD_S)
    end = times[-1] + pd.Timedelta(hours=outlook.hours[-1])
    edges = pd.date_range(times[0].normalize(), end, freq=pd.Timedelta(seconds=round(length_s)))
    edges = edges[edges >= times[0]]
    if len(edges) < 2:
        raise GridLensError("The forecast covers no whole settlement period. Train a day ahead.")
    return edges


def _overlap_hours(
    starts: pd.DatetimeIndex, ends: pd.DatetimeIndex, times: pd.DatetimeIndex, hours: np.ndarray
) -> np.ndarray:
    """[period, step]: how long each step lies within each period."""
    start_h, end_h, step_h = (
        (index.values - starts.values[0]) / np.timedelta64(1, "h")
        for index in (starts, ends, times)
    )
    overlap_h = np.minimum(end_h[:, None], step_h + hours) - np.maximum(start_h[:, None], step_h)
    return np.where(overlap_h > 1e-9, overlap_h, 0.0)


def _energy_mwh(power_mw: np.ndarray, overlap_h: np.ndarray) -> np.ndarray:
    """By period along the last axis. NaN if any of a period's steps is."""
    has_failed = np.isnan(power_mw) @ (overlap_h > 0).T
    return np.where(has_failed, np.nan, np.nan_to_num(power_mw) @ overlap_h.T)


def _stored(value: pd.Timestamp | float) -> str | float | None:
    """A time keeps its offset but not its zone, as it will once it is read back."""
    if isinstance(value, pd.Timestamp):
        return value.isoformat()
    return float(value) if np.isfinite(value) else None


def _folder(store: DatasetStore, dataset: Dataset) -> Path:
    return store.folder(dataset) / "losses" / "schedules"
