"""Ridge regression on the shared features, for all leads at once."""

from pathlib import Path

import numpy as np

from forecasting.features import AHEAD_VIEWS, Features
from forecasting.lesson import Lesson
from forecasting.models.forecaster import ChangeForecaster, Watcher, watch_nothing

_PENALTIES = (1e-4, 1e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0, 3.0, 10.0)
_SHARED_PENALTY, _ADAPTATIONS = 0.3, 3
_MAX_EXAMPLES, _MAX_SHARED_ROWS = 40_000, 200_000
# The calendar's effects are few and large, and the other inputs' are many and small.
_CALENDAR_PENALTY_SHARE, _MAX_CALENDAR_PENALTY = 0.02, 0.006


class Ridge(ChangeForecaster):
    """Also the linear shortcut of every network, and the first guess that LightGBM is shown."""

    penalty = 1e-2
    # [input, lead], with the offsets in the last row.
    weights: np.ndarray
    # For each of `Features.shared`. Weather acts alike at every lead, so the leads share them.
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
        changes = changes - features.shared() @ self.effects
        # The offset counts as one more of the calendar's marks.
        marks = features.marks.shape[1] + 1
        # Reweighting takes least squares most of the way to the least absolute error.
        for _ in range(2):
            weights = _Regression(inputs, changes, importance, marks).solve(self.penalty)
            errors = np.abs(changes - inputs @ weights).mean(axis=1)
            importance = worth / (errors + 0.2 * errors.mean() + 1e-6)
        regression = _Regression(inputs, changes, importance, marks)
        if (check := lesson.validation_examples()) is not None:
            checked, effect = self._inputs(check.features), check.features.shared() @ self.effects
            self.penalty = min(
                _PENALTIES, key=lambda p: check.error(checked @ regression.adapted(p) + effect)
            )
        self.weights = regression.adapted(self.penalty)

    def predict_changes(self, features: Features) -> np.ndarray:
        return self._inputs(features) @ self.weights + features.shared() @ self.effects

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
    """One regression over all leads, which a short history can bear."""
    _, reach, width = features.ahead.shape
    if not width:
        return np.zeros(0, np.float32)
    count = _MAX_SHARED_ROWS // reach + 1
    shared = features.take(slice(count)).shared()
    inputs = np.pad(shared.reshape(-1, shared.shape[2]), ((0, 0), (0, 1)), constant_values=1)
    wanted, importance = changes[:count].reshape(-1, 1), np.repeat(worth[:count], reach)
    regression = _Regression(inputs, wanted, importance, marks=inputs.shape[1] - width)
    # One penalty for all sizes, or an input that only drifts would be magnified into a season.
    even = regression.variances[:width].mean() / regression.variances[:width]
    weights = regression.solve(_SHARED_PENALTY, even)[:, 0]
    # Operators mark all their weather. Inputs that do little are held back, each as a whole.
    for _ in range(_ADAPTATIONS):
        parts = (inputs[:, :width] * weights[:width]).reshape(len(inputs), -1, AHEAD_VIEWS)
        effects = parts.sum(axis=2).std(axis=0)
        shares = np.repeat(1 / (effects / (effects.max() + 1e-30) + 0.02), AHEAD_VIEWS)
        weights = regression.solve(_SHARED_PENALTY, even * shares)[:, 0]
    return weights[:-1]


class _Regression:
    """Weighted least squares. The last `marks` inputs, ending in ones, are hardly penalised."""

    def __init__(
        self, inputs: np.ndarray, changes: np.ndarray, importance: np.ndarray, marks: int
    ) -> None:
        root = np.sqrt(importance / importance.sum()).astype(np.float32)[:, None]
        weighted = inputs * root
        self._gram = (weighted.T @ weighted).astype(float)
        self._moments = weighted.T @ (changes * root)
        # Each input is penalised by its own size, which is the same as standardising it.
        self.variances = np.diag(self._gram) - self._gram[-1] ** 2 + 1e-3
        self._marks = marks

    def solve(self, penalty: float, shares: np.ndarray | float = 1.0) -> np.ndarray:
        """[input, lead]. `shares` scale the penalty of each input but the marks."""
        of_marks = min(penalty * _CALENDAR_PENALTY_SHARE, _MAX_CALENDAR_PENALTY)
        penalties = np.full(len(self._gram), of_marks)
        penalties[: -self._marks] = penalty * shares
        penalised = self._gram + np.diag(penalties * self.variances)
        return np.linalg.solve(penalised, self._moments).astype(np.float32)

    def adapted(self, penalty: float) -> np.ndarray:
        """Inputs that do little are held back more, and those that do much are let go."""
        weights = self.solve(penalty)
        for _ in range(_ADAPTATIONS):
            effects = np.sqrt(np.mean(weights**2, axis=1) * self.variances)[: -self._marks]
            weights = self.solve(penalty, 1 / (effects / (effects.mean() + 1e-30) + 0.1))
        return weights
