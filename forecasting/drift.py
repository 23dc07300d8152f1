"""How a champion fares once new measurements arrive."""

from datetime import datetime

import numpy as np
import pandas as pd

from forecasting.champion import on_clock_of
from forecasting.committee import Committee
from forecasting.features import Encoder
from forecasting.metrics import Yardstick
from forecasting.records import Champion, Drift, Run
from forecasting.run_store import RunStore
from forecasting.splits import span_between
from forecasting.task import DAY_S

_WATCHED_S = 7 * DAY_S
_FEWEST_WATCHED, _MOST_WATCHED = 7, 700
# Drift is an error that is both well above the backtest's, and rare within it.
_FEWEST_ORIGINS, _LEAST_RATIO, _RARE_SHARE = 3, 1.5, 0.02


def measure_drift(
    runs: RunStore, run: Run, champion: Champion, committee: Committee, encoder: Encoder
) -> Drift | None:
    """Replays the last week's origins, of those after the champion's last row."""
    task, history = run.task, encoder.history
    times = history.times[: history.rows]
    start = _rows_until(champion.last_row, times) + task.gap
    span = span_between(times, task, start, history.rows, task.horizon)
    wanted = int(np.clip(_WATCHED_S / task.step_s / task.horizon, _FEWEST_WATCHED, _MOST_WATCHED))
    origins, measured = span.origins[-wanted:], span.measured(history.measured, task)[-wanted:]
    if not np.isfinite(measured).any():
        return None
    forecast = committee.predict(encoder, origins, task.reach)[:, task.gap :]
    usual_errors = np.array(runs.bands(run, champion.model).usual_errors)
    yardstick = Yardstick(np.ones_like(usual_errors) if run.same_unit else 1 / usual_errors, 0.0)
    spans = [runs.backtest(run, champion.model, name) for name in ("validation", "test")]
    before = pd.Series(
        np.concatenate([yardstick.errors_by_origin(s.forecast, s.measured) for s in spans])
    )
    error = yardstick.error(forecast, measured)
    ratio = error / max(before.mean(), 1e-12)
    rare = before.rolling(min(len(origins), len(before))).mean().quantile(1 - _RARE_SHARE)
    is_drifting = len(origins) >= _FEWEST_ORIGINS and ratio > _LEAST_RATIO and error > rare
    return Drift(origins=len(origins), error_ratio=ratio, is_drifting=bool(is_drifting))


def _rows_until(time: datetime, times: pd.DatetimeIndex) -> int:
    return int(times.searchsorted(on_clock_of(time, times), side="right"))
