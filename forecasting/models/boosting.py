"""LightGBM on the absolute error. One model serves every lead, and is told which it is."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

from forecasting.features import Features
from forecasting.lesson import Examples, Lesson
from forecasting.models.forecaster import ChangeForecaster, Watcher, watch_nothing
from forecasting.models.ridge import Ridge

_MAX_ROWS = 120_000
_TREES = 400
_FEWEST_TREES, _PATIENCE = 10, 50
_PARAMETERS: dict[str, Any] = {
    "objective": "l1",
    "learning_rate": 0.08,
    "extra_trees": True,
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
    """Validation chooses the number of trees. An update grows that many afresh."""

    booster: lightgbm.Booster | None = None

    def __init__(self) -> None:
        self._ridge = Ridge()

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        recipe, check = lesson.recipe, lesson.validation_examples()
        self._ridge.fit(lesson)
        random = np.random.default_rng([recipe.seed, lesson.rows])
        rows = self._dataset(lesson.examples(), random)
        trees = max(round(_TREES * recipe.effort), _FEWEST_TREES)
        if self.booster is not None:
            trees = self.booster.num_trees()
        done = iter(range(1, trees + 1))
        stopping = [] if check is None else [lightgbm.early_stopping(_PATIENCE, verbose=False)]
        leaves = int(np.clip(min(lesson.examples().changes.size, _MAX_ROWS) // 400, 7, 63))
        self.booster = lightgbm.train(
            _PARAMETERS | {"seed": recipe.seed, "num_leaves": leaves},
            rows,
            trees,
            valid_sets=[] if check is None else [self._dataset(check, random)],
            callbacks=[lambda _: watch(next(done) / trees, None), *stopping],
        )

    def predict_changes(self, features: Features) -> np.ndarray:
        assert self.booster is not None
        guess = self._ridge.predict_changes(features)
        example, lead = np.indices(guess.shape).reshape(2, -1)
        rows = _rows(features, guess, example, lead)
        return np.reshape(self.booster.predict(rows, num_threads=1), guess.shape)

    def save(self, folder: Path) -> None:
        assert self.booster is not None
        self._ridge.save(folder)
        self.booster.save_model(folder / "lightgbm.txt")

    def load(self, folder: Path) -> None:
        self._ridge.load(folder)
        self.booster = lightgbm.Booster(model_file=folder / "lightgbm.txt")

    def _dataset(self, examples: Examples, random: np.random.Generator) -> lightgbm.Dataset:
        example, lead = np.nonzero(np.isfinite(examples.changes))
        chosen = np.sort(random.permutation(len(example))[:_MAX_ROWS])
        example, lead = example[chosen], lead[chosen]
        guess = self._ridge.predict_changes(examples.features)
        return lightgbm.Dataset(
            _rows(examples.features, guess, example, lead),
            examples.changes[example, lead],
            weight=examples.weights[example],
        )


def _rows(
    features: Features, guess: np.ndarray, example: np.ndarray, lead: np.ndarray
) -> np.ndarray:
    window = features.recent.shape[1]
    lags = np.unique(np.geomspace(1, window, 12).round().astype(int))
    paths = features.paths[example, lead]
    # Trees cannot add, so each reference also comes as the level it reached, not only its change.
    levels = paths - features.standings[example]
    return np.hstack(
        [
            lead[:, None],
            guess[example, lead, None],
            features.calendar[example, lead][:, [0, 1, 3]],
            paths,
            levels,
            features.ahead[example, lead],
            features.recent[:, -lags].reshape(len(features.recent), -1)[example],
            features.context[example],
            features.marks[example],
        ],
        dtype=np.float32,
    )
