"""Ridge regression on the shared features, for all leads at once."""

from pathlib import Path

import numpy as np

from forecasting.features import Features
from forecasting.lesson import Lesson
from forecasting.models.forecaster import ChangeForecaster, Watcher, watch_nothing

_PENALTIES = (1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 1e-1, 1.0)
_MAX_EXAMPLES, _MAX_SHARED_ROWS = 40_000, 200_000
# The calendar's effects are few and large, and the other inputs' are many and small.
_CALENDAR_PENALTY_SHARE = 0.02


class Ridge(ChangeForecaster):
    """Also the linear shortcut of every network, and the first guess that LightGBM is shown."""

    penalty = 1e-2
    # [input, lead], with the offsets in the last row.
    weights: np.ndarray
    # For each feature known ahead. Weather acts alike at every lead, so the leads share them.
    effects: np.ndarray

    def __init__(self, outline_points: int = 48) -> None:
        self._outline_points = outline_points

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        examples = lesson.examples()
        features = examples.features.take(slice(_MAX_EXAMPLES))
        inputs = self._inputs(features)
        changes = examples.changes[:_MAX_EXAMPLES]
        is_whole = np.isfinite(changes).all(axis=1)
        # Examples with gaps are left out, unless nearly all have one.
        worth = examples.weights[:_MAX_EXAMPLES] * np.where(is_whole, 1, 1e-3)
        changes, importance = np.nan_to_num(changes), worth
        self.effects = _shared_effects(features, changes, worth)
        changes = changes - features.ahead @ self.effects
        shares = np.ones(inputs.shape[1])
        shares[-1 - features.marks.shape[1] :] = _CALENDAR_PENALTY_SHARE
        # Reweighting takes least squares most of the way to the least absolute error.
        for _ in range(2):
            weights = _solutions(inputs, changes, importance, shares, [self.penalty])[0]
            errors = np.abs(changes - inputs @ weights).mean(axis=1)
            importance = worth / (errors + 0.2 * errors.mean() + 1e-6)
        check = lesson.validation_examples()
        if check is None:
            self.weights = _solutions(inputs, changes, importance, shares, [self.penalty])[0]
            return
        candidates = _solutions(inputs, changes, importance, shares, list(_PENALTIES))
        check_inputs, effect = self._inputs(check.features), check.features.ahead @ self.effects
        best = int(np.argmin([check.error(check_inputs @ w + effect) for w in candidates]))
        self.penalty, self.weights = _PENALTIES[best], candidates[best]

    def predict_changes(self, features: Features) -> np.ndarray:
        return self._inputs(features) @ self.weights + features.ahead @ self.effects

    def save(self, folder: Path) -> None:
        np.savez(
            folder / "ridge.npz", weights=self.weights, effects=self.effects, penalty=self.penalty
        )

    def load(self, folder: Path) -> None:
        with np.load(folder / "ridge.npz") as stored:
            self.weights, self.effects = stored["weights"], stored["effects"]
            self.penalty = float(stored["penalty"])

    def _inputs(self, features: Features) -> np.ndarray:
        flat = features.flat(self._outline_points)
        return np.hstack([flat, np.ones((len(flat), 1), np.float32)])


def _shared_effects(features: Features, changes: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """One regression over all leads, in which the references account for the rest."""
    count, reach, width = features.ahead.shape
    if not width:
        return np.zeros(0, np.float32)
    count = min(count, _MAX_SHARED_ROWS // reach + 1)
    standings = np.repeat(features.standings[:count, None], reach, axis=1)
    parts = [features.ahead[:count], features.paths[:count], standings, np.ones((count, reach, 1))]
    inputs = np.concatenate(parts, axis=-1, dtype=np.float32).reshape(count * reach, -1)
    wanted, importance = changes[:count].reshape(-1, 1), np.repeat(worth[:count], reach)
    (weights,) = _solutions(inputs, wanted, importance, np.ones(inputs.shape[1]), [Ridge.penalty])
    return weights[:width, 0]


def _solutions(
    inputs: np.ndarray,
    changes: np.ndarray,
    importance: np.ndarray,
    shares: np.ndarray,
    penalties: list[float],
) -> list[np.ndarray]:
    root = np.sqrt(importance / importance.sum()).astype(np.float32)[:, None]
    weighted = inputs * root
    gram = (weighted.T @ weighted).astype(float)
    moments = weighted.T @ (changes * root)
    # Each input is penalised by its own size, which is the same as standardising it.
    sizes = (np.diag(gram) - gram[-1] ** 2 + 1e-3) * shares
    return [
        np.linalg.solve(gram + np.diag(p * sizes), moments).astype(np.float32) for p in penalties
    ]
