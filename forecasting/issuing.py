"""The champion's forecast past the last measured row, and projections further out."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from forecasting.bands import BAND_NAMES, calibrate
from forecasting.champion import load_champion
from forecasting.committee import Committee
from forecasting.drift import measure_drift
from forecasting.features import Encoder
from forecasting.forecasts import Forecasts
from forecasting.history import History, step_offset
from forecasting.records import Issue, Run
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.splits import day_starts, delivery_days
from forecasting.task import DAY_S, Task, duration_text
from grid.errors import GridLensError
from grid.workspace.files import new_id, write_model

MAX_PROJECTION_STEPS = 20_000
_PROJECTION_ORIGINS = 30
_MIN_PROJECTION_ORIGINS = 5


def current_issue(runs: RunStore, task: Task) -> Issue | None:
    """The stored forecast, unless the data or the champion has changed since."""
    issue, record = runs.latest_issue(task), runs.record(task)
    if issue is None or record is None or record.champion is None:
        return None
    is_current = (issue.dataset_version, issue.champion.id) == (
        runs.dataset.version.id,
        record.champion.id,
    )
    return issue if is_current else None


def issue_forecast(
    runs: RunStore,
    task: Task,
    *,
    projection_steps: int | None = None,
    source: Source | None = None,
    committee: Committee | None = None,
) -> Issue:
    """Forecast from the last measured row with the champion as it is, and keep the result."""
    if projection_steps is None and (current := current_issue(runs, task)):
        return current
    if not 0 < (projection_steps or 1) <= MAX_PROJECTION_STEPS:
        raise GridLensError(f"A projection runs for 1 to {MAX_PROJECTION_STEPS:,} steps.")
    champion = runs.crowned(task.id).champion
    assert champion is not None
    run = runs.run(task, champion.run_id)
    source = source or Source.of(runs.store, runs.dataset)
    last_row = source.measured(task).index[-1]
    skipped, steps = (
        (0, projection_steps) if projection_steps else _wanted_steps(source, task, last_row)
    )
    history = source.history(task, run.inputs, fit_until=None, future_steps=steps + 2 * task.reach)
    encoder, origin = Encoder(run.encoding, history), np.array([history.rows - 1])
    committee = committee or load_champion(runs, task, champion)
    forecast = committee.predict(encoder, origin, steps)
    bands, notes = runs.bands(run, champion.model), _missing_inputs(source, task, history, steps)
    issue = Issue(
        id=new_id(),
        issued=datetime.now(UTC),
        champion=champion,
        dataset_version=runs.dataset.version.id,
        is_projection=projection_steps is not None,
        drift=measure_drift(runs, run, champion, committee, encoder),
    )
    if steps > task.reach:
        tried = _backtest_projection(runs, run, champion.model, encoder, steps)
        notes.append(_projection_note(task, steps, tried))
        if tried is not None:
            bands = calibrate(encoder, *tried)
    Forecasts(
        targets=task.targets,
        origins=history.times[origin],
        times=history.times[history.rows + skipped : history.rows + steps],
        forecast=forecast[:, skipped:],
        measured=np.full_like(forecast[:, skipped:], np.nan),
        bands=bands.around(encoder, origin, forecast)[:, :, skipped:],
    ).save(runs.issue_path(task, issue, "parquet"))
    issue = issue.model_copy(update={"notes": tuple(notes)})
    write_model(runs.issue_path(task, issue, "json"), issue)
    return issue


def forecast_table(forecasts: Forecasts) -> pd.DataFrame:
    """An issued forecast with a column for each target, and then each target's bands."""
    tables = {target: forecasts.of_target(target) for target in forecasts.targets}
    points = {target: table["forecast"] for target, table in tables.items()}
    bands = {f"{t}_{band}": table[band] for t, table in tables.items() for band in BAND_NAMES}
    return pd.DataFrame(points | bands).reset_index()


def _wanted_steps(source: Source, task: Task, last_row: pd.Timestamp) -> tuple[int, int]:
    """How many steps after the last row lie before the forecast, and how many up to its end."""
    count = (
        task.reach + round(16 * DAY_S / task.step_s) if task.known_ahead or task.delivery_day else 1
    )
    times = pd.date_range(last_row, periods=count, freq=step_offset(task.step_s))
    skipped, steps = task.gap, task.reach
    if task.delivery_day:
        starts = day_starts(times) - 1
        # The day that the task's gap points at, even if the data runs a little early or late.
        first = int(np.argmin(np.abs(starts - task.gap))) if task.gap else 0
        skipped, steps = int(starts[first]), int(starts[first + delivery_days(task)])
    if task.known_ahead:
        # Rows after the last measured target are there to be forecast.
        steps = max(steps, int(np.sum(times[1:] <= source.table.index[-1])))
    return skipped, steps


def _inputs_end(source: Source, task: Task) -> pd.Timestamp:
    ends = [source.table[name].last_valid_index() for name in task.known_ahead]
    return min(end or source.table.index[0] for end in ends)


def _missing_inputs(source: Source, task: Task, history: History, steps: int) -> list[str]:
    if not task.known_ahead or _inputs_end(source, task) >= history.times[history.rows + steps - 1]:
        return []
    return [
        f"An input known ahead ends at {_inputs_end(source, task):%Y-%m-%d %H:%M}, and holds its "
        "last value from there. Import newer values for a better forecast."
    ]


def _backtest_projection(
    runs: RunStore, run: Run, model: str, encoder: Encoder, steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Origins, forecasts and measurements of the same projection by the backtest's own model."""
    history = encoder.history
    tested = runs.backtest(run, model).origins
    # With refits, the stored model has learnt from all but the last fold.
    unseen = np.array_split(np.arange(len(tested)), min(run.plan.folds, len(tested)))[-1]
    first = history.times.tz_localize(None).searchsorted(tested[unseen[0]].tz_localize(None))
    steps = min(steps, (history.rows - 1 - first) * 3 // 4)
    stride = run.task.horizon
    origins = np.arange(history.rows - 1 - stride * -(-steps // stride), first - 1, -stride)[::-1]
    if steps <= run.task.reach or len(origins) < _MIN_PROJECTION_ORIGINS:
        return None
    origins = origins[np.unique(np.linspace(0, len(origins) - 1, _PROJECTION_ORIGINS).astype(int))]
    measured = history.measured[origins[:, None] + 1 + np.arange(steps)]
    if not np.isfinite(measured).any():
        return None
    committee = Committee.load(runs.run_folder(run), run.entry(model).members)
    return origins, committee.predict(encoder, origins, steps), measured


def _projection_note(
    task: Task, steps: int, tried: tuple[np.ndarray, np.ndarray, np.ndarray] | None
) -> str:
    note = f"Past {duration_text(task.reach * task.step_s)} the model runs on its own forecasts. "
    if tried is None:
        return note + "The history is too short to backtest that, so its bands are an estimate."
    origins, forecast, measured = tried
    note += (
        f"Backtested over {forecast.shape[1]:,} steps from {len(origins)} origins, "
        f"its MAE was {np.nanmean(np.abs(forecast - measured)):,.4g}."
    )
    return note + (" Further out, the bands are an estimate." if forecast.shape[1] < steps else "")
