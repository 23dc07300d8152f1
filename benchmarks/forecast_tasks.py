"""The public forecasting tasks, and the peers' settings for each."""

import os
from dataclasses import dataclass
from pathlib import Path

from grid.measurements.dataset import Dataset
from grid.measurements.importing import import_files
from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.options import ReadOptions
from grid.measurements.store import DatasetStore


@dataclass(frozen=True)
class BenchmarkTask:
    name: str
    zone: str | None
    horizon: int
    test_steps: int
    target_mae: float
    # The rows that NHITS looks back on, and the lags that mlforecast is given.
    season: int
    lags: tuple[int, ...]
    target: str | None = None

    @property
    def targets(self) -> list[str]:
        return [self.target] if self.target else []

    @property
    def path(self) -> Path:
        return next((data_folder() / "tasks").glob(f"{self.name}.csv*"))


def data_folder() -> Path:
    return Path(os.environ["GRIDLENS_TEST_DATA"])


def imported(store: DatasetStore, name: str) -> Dataset:
    task = TASKS[name]
    files = [InputFile(task.path, task.path.name)]
    return import_files(store, name, files, ReadOptions(timezone=task.zone)).dataset


def _lags(last: int, *seasons: int) -> tuple[int, ...]:
    return (*range(1, last + 1), *seasons)


TASKS = {
    task.name: task
    for task in (
        BenchmarkTask("gb-daily", "Europe/London", 1, 432, 850, 28, _lags(12)),
        BenchmarkTask("substation-flow", "Europe/Amsterdam", 4, 880, 1.36, 96, _lags(24, 96)),
        BenchmarkTask("vertical-flow", "Europe/Berlin", 4, 3504, 152, 96, _lags(24, 96, 672)),
        BenchmarkTask("steel-plant", "Asia/Seoul", 4, 3504, 16.0, 336, _lags(24, 96, 672)),
        BenchmarkTask(
            "site-thd", None, 10, 8000, 0.046, 336, _lags(30, 60, 120, 200, 1440), "THD_V_pct"
        ),
        BenchmarkTask("zone-loads", "America/New_York", 48, 2688, 46.5, 336, _lags(48, 336)),
    )
}
