"""The networks' speed against the studies' own recipes: `uv run python -m benchmarks.networks`."""

from forecasting.models.network import Network  # isort: skip

import tempfile
import time
import timeit
from pathlib import Path

import keras
import numpy as np
from keras import layers
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.forecast_tasks import TASKS, imported
from forecasting.backtest import Backtest
from forecasting.source import Source
from forecasting.task import Plan, Recipe
from forecasting.task_setup import define_task
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace

_WINDOW = 24


def backtest_of(store: DatasetStore, name: str, **choices: object) -> Backtest:
    task, dataset = TASKS[name], imported(store, name)
    plan = Plan(test_steps=task.test_steps, **choices)
    defined = define_task(store, dataset, plan, targets=task.targets, horizon=task.horizon)
    return Backtest(Source.of(store, dataset), defined, plan)


def published_autoencoder(backtest: Backtest) -> np.ndarray:
    """Test forecasts after 100 epochs of plain `fit` at batch 32, on min-max scaled levels."""
    rows, horizon = backtest.first_lesson.rows, backtest.task.horizon
    values = backtest.history.known[:, 0]
    low, span = np.nanmin(values[:rows]), np.ptp(values[:rows])
    windows = sliding_window_view(((values - low) / span).astype(np.float32), _WINDOW + horizon)
    known = windows[: rows - _WINDOW - horizon, :, None]
    model = keras.Sequential(
        [
            layers.LSTM(32),
            layers.Dense(16, activation="relu"),
            layers.RepeatVector(horizon),
            layers.LSTM(32, return_sequences=True),
            layers.Dense(1),
        ]
    )
    model.compile("adam", "mse")
    model.fit(known[:, :_WINDOW], known[:, _WINDOW:], batch_size=32, epochs=100, verbose=0)
    tested = windows[backtest.spans["test"].origins + 1 - _WINDOW, :_WINDOW, None]
    return model.predict(tested, verbose=0) * span + low


def time_autoencoders(backtest: Backtest) -> None:
    measured = backtest.spans["test"].measured(backtest.history.measured, backtest.task)
    recipes = {
        "ours": lambda: backtest.run("lstm_autoencoder", Network("lstm_autoencoder")).test,
        "the study's recipe": lambda: published_autoencoder(backtest),
    }
    for name, forecast in recipes.items():
        started_s = time.perf_counter()
        mae = np.nanmean(np.abs(forecast() - measured))
        print(
            f"LSTM autoencoder, {name}: MAE {mae:.1f} MW in {time.perf_counter() - started_s:.1f} s"
        )


def time_recursion(backtest: Backtest) -> None:
    hybrid, origin = Network("cnn_gru_lstm"), backtest.spans["test"].origins[-1:]
    hybrid.fit(backtest.first_lesson)
    times_s = timeit.repeat(
        lambda: hybrid.predict(backtest.encoder, origin, 10), number=1, repeat=30
    )
    print(f"Ten recursive steps of CNN-GRU-LSTM: {1000 * np.median(times_s):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = DatasetStore(Workspace.open(Path(folder)))
        brief = Recipe(window=200, epochs=1, effort=0.2)
        time_recursion(backtest_of(store, "site-thd", strategy="recursive", recipe=brief))
        time_autoencoders(backtest_of(store, "vertical-flow"))


if __name__ == "__main__":
    main()
