"""A leaderboard row's fitted models: one, or the ensemble's several with their weights."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from forecasting.features import Encoder
from forecasting.lesson import Lesson
from forecasting.models.catalogue import CATALOGUE
from forecasting.models.ensemble import blend
from forecasting.models.forecaster import Forecaster
from grid.workspace.files import flush_folder

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """These models are too small to use several cores each, so each core takes one."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 6))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class Committee:
    weights: Mapping[str, float]
    models: Mapping[str, Forecaster]

    @classmethod
    def load(cls, folder: Path, weights: Mapping[str, float]) -> "Committee":
        models = {name: CATALOGUE[name].build() for name in weights}
        for name, model in models.items():
            model.load(folder / name)
        return cls(weights, models)

    def save(self, folder: Path) -> None:
        for name in self.weights:
            (folder / name).mkdir(parents=True, exist_ok=True)
            self.models[name].save(folder / name)
            flush_folder(folder / name)

    def fit(self, lesson: Lesson) -> None:
        slowest_first = sorted(self.weights, key=lambda name: -CATALOGUE[name].cost)
        side_by_side(lambda name: self.models[name].fit(lesson), slowest_first)

    def predict(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        forecasts = {
            name: self.models[name].predict(encoder, origins, steps) for name in self.weights
        }
        return blend(forecasts, self.weights)
