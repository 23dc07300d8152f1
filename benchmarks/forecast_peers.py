"""mlforecast and NHITS on one task: `python -m benchmarks.forecast_peers PEER TASK`.

The last line printed is the test MAE and the seconds to fit and score, imports left out.
"""

import json
import logging
import sys
import tempfile
import time
from contextlib import chdir

import pandas as pd

from benchmarks.forecast_tasks import TASKS, BenchmarkTask


def long_table(task: BenchmarkTask) -> tuple[pd.DataFrame, pd.Timedelta]:
    """Peers take no gaps, so `y` is filled. Scores use `measured`."""
    wide = pd.read_csv(task.path, index_col="time")
    wide.index = pd.to_datetime(wide.index, utc=True).tz_localize(None).rename("ds")
    wide = wide[[task.target]] if task.target else wide
    table = wide.reset_index().melt("ds", var_name="unique_id", value_name="measured")
    table["y"] = table.groupby("unique_id")["measured"].transform(lambda y: y.ffill().bfill())
    return table, wide.index[1] - wide.index[0]


def mlforecast(task: BenchmarkTask, step: pd.Timedelta):
    from lightgbm import LGBMRegressor
    from mlforecast import MLForecast
    from mlforecast.target_transforms import LocalStandardScaler

    is_daily = step >= pd.Timedelta(days=1)
    peer = MLForecast(
        {"forecast": LGBMRegressor(n_estimators=300, verbosity=-1)},
        freq=pd.tseries.frequencies.to_offset(step),
        lags=list(task.lags),
        date_features=["dayofweek", "dayofyear"] if is_daily else ["hour", "minute", "dayofweek"],
        target_transforms=[LocalStandardScaler()],
    )
    return lambda table, **windows: peer.cross_validation(table, h=task.horizon, **windows)


def nhits(task: BenchmarkTask, step: pd.Timedelta):
    from neuralforecast import NeuralForecast
    from neuralforecast.models import NHITS

    logging.disable(logging.INFO)
    quiet = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
    model = NHITS(task.horizon, task.season, scaler_type="robust", alias="forecast", **quiet)
    return NeuralForecast([model], freq=pd.tseries.frequencies.to_offset(step)).cross_validation


def main(peer: str, task: BenchmarkTask) -> None:
    table, step = long_table(task)
    backtest = {"mlforecast": mlforecast, "nhits": nhits}[peer](task, step)
    started_s = time.perf_counter()
    # Lightning writes into the working folder.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        forecasts = backtest(
            table.drop(columns="measured"),
            n_windows=task.test_steps // task.horizon,
            step_size=task.horizon,
            refit=False,
        )
    scored = forecasts.merge(table, on=["unique_id", "ds"])
    mae = (scored["forecast"] - scored["measured"]).abs().mean()
    print(json.dumps({"mae": mae, "seconds": time.perf_counter() - started_s}))


if __name__ == "__main__":
    main(sys.argv[1], TASKS[sys.argv[2]])
