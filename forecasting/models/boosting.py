"""LightGBM on the absolute error. One model serves every lead, and is told which it is."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

from forecasting.features import Features
from forecasting.lesson import Lesson
from forecasting.models.forecaster import ChangeForecaster, Watcher, watch_nothing

_MAX_ROWS = 120_000
_TREES = 400
_UPDATE_TREES = 120
_PARAMETERS: dict[str, Any] = {
    "objective": "l1",
    "learning_rate": 0.06,
    "num_leaves": 63,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}


class Boosting(ChangeForecaster):
    booster: lightgbm.Booster | None = None

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        examples, recipe = lesson.examples(), lesson.recipe
        example, lead = np.nonzero(np.isfinite(examples.changes))
        random = np.random.default_rng([recipe.seed, lesson.rows])
        chosen = np.sort(random.permutation(len(example))[:_MAX_ROWS])
        example, lead = example[chosen], lead[chosen]
        rows = lightgbm.Dataset(
            _rows(examples.features, example, lead),
            examples.changes[example, lead],
            weight=examples.weights[example] if np.ptp(examples.weights) else None,
        )
        trees = max(round((_TREES if self.booster is None else _UPDATE_TREES) * recipe.effort), 10)
        done = iter(range(1, trees + 1))
        self.booster = lightgbm.train(
            _PARAMETERS
            | {"seed": recipe.seed, "num_leaves": int(np.clip(len(lead) // 400, 7, 63))},
            rows,
            trees,
            init_model=self.booster,
            callbacks=[lambda _: watch(next(done) / trees, None)],
        )

    def predict_changes(self, features: Features) -> np.ndarray:
        assert self.booster is not None
        shape = features.paths.shape[:2]
        example, lead = np.indices(shape).reshape(2, -1)
        return np.reshape(
            self.booster.predict(_rows(features, example, lead), num_threads=1), shape
        )

    def save(self, folder: Path) -> None:
        assert self.booster is not None
        self.booster.save_model(folder / "lightgbm.txt")

    def load(self, folder: Path) -> None:
        self.booster = lightgbm.Booster(model_file=folder / "lightgbm.txt")


def _rows(features: Features, example: np.ndarray, lead: np.ndarray) -> np.ndarray:
    window = features.recent.shape[1]
    lags = np.unique(np.geomspace(1, window, 12).round().astype(int))
    paths = features.paths[example, lead]
    # Trees cannot add, so each reference also comes as the level it reached, not only its change.
    levels = paths - features.standings[example]
    return np.hstack(
        [
            lead[:, None],
            features.calendar[example, lead][:, [0, 1, 3]],
            paths,
            levels,
            features.ahead[example, lead],
            features.recent[:, -lags].reshape(len(features.recent), -1)[example],
            features.context[example],
        ],
        dtype=np.float32,
    )
