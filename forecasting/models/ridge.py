"""Ridge regression on the shared features, for all leads at once."""

from pathlib import Path

import numpy as np

from forecasting.features import Features
from forecasting.lesson import Lesson
from forecasting.models.forecaster import ChangeForecaster, Watcher, watch_nothing

_PENALTIES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)
_MAX_EXAMPLES = 40_000
_MAX_PATH_POINTS = 48


class Ridge(ChangeForecaster):
    penalty = 1e-2
    weights: np.ndarray

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        examples = lesson.examples()
        inputs = _flat(examples.features.take(slice(_MAX_EXAMPLES)))
        changes = examples.changes[:_MAX_EXAMPLES]
        is_whole = np.isfinite(changes).all(axis=1)
        # Examples with gaps are left out, unless nearly all have one.
        importance = examples.weights[:_MAX_EXAMPLES] * np.where(is_whole, 1, 1e-3)
        changes = np.nan_to_num(changes)
        first = _solutions(inputs, changes, importance, [self.penalty])[0]
        # One reweighting takes least squares most of the way to the least absolute error.
        errors = np.abs(changes - inputs @ first).mean(axis=1)
        importance = importance / (errors + 0.3 * errors.mean() + 1e-6)
        check = lesson.validation_examples()
        if check is None:
            self.weights = _solutions(inputs, changes, importance, [self.penalty])[0]
            return
        candidates = _solutions(inputs, changes, importance, list(_PENALTIES))
        check_inputs = _flat(check.features)
        scores = [
            np.nansum(np.abs(check.changes - check_inputs @ weights) * check.weights[:, None])
            for weights in candidates
        ]
        best = int(np.argmin(scores))
        self.penalty, self.weights = _PENALTIES[best], candidates[best]

    def predict_changes(self, features: Features) -> np.ndarray:
        return _flat(features) @ self.weights

    def save(self, folder: Path) -> None:
        np.savez(folder / "ridge.npz", weights=self.weights, penalty=self.penalty)

    def load(self, folder: Path) -> None:
        with np.load(folder / "ridge.npz") as stored:
            self.weights, self.penalty = stored["weights"], float(stored["penalty"])


def _flat(features: Features) -> np.ndarray:
    count, reach, _ = features.paths.shape
    every = -(-reach // _MAX_PATH_POINTS)
    parts = [features.recent, features.paths[:, ::every], features.ahead[:, :: 2 * every]]
    flat = [part.reshape(count, -1) for part in parts]
    return np.hstack([*flat, features.context, np.ones((count, 1), np.float32)])


def _solutions(
    inputs: np.ndarray, changes: np.ndarray, importance: np.ndarray, penalties: list[float]
) -> list[np.ndarray]:
    root = np.sqrt(importance / importance.sum()).astype(np.float32)[:, None]
    weighted = inputs * root
    gram = (weighted.T @ weighted).astype(float)
    moments = weighted.T @ (changes * root)
    # Each input is penalised by its own size, which is the same as standardising it.
    sizes = np.diag(np.diag(gram) + 1e-3)
    return [np.linalg.solve(gram + p * sizes, moments).astype(np.float32) for p in penalties]
