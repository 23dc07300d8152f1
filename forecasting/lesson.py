"""What a model is given to learn from: the rows known at one point in time."""

import threading
from dataclasses import dataclass, field, replace

import numpy as np

from forecasting.calendar import DAY_SHARE
from forecasting.features import Encoder, Features
from forecasting.task import DAY_S, Recipe
from grid.errors import GridLensError

_MAX_EXAMPLES = 100_000
# Examples times leads, which sets the memory that the features take.
_MAX_EXAMPLE_LEADS = 3_000_000
_MAX_CHECK_EXAMPLES = 2_048


@dataclass(frozen=True)
class Examples:
    """In random order, so that any first part is a fair sample."""

    features: Features
    # [example, lead]
    changes: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.changes)

    def error(self, predicted: np.ndarray) -> float:
        return float(
            np.mean(np.nan_to_num(np.abs(predicted - self.changes)) * self.weights[:, None])
        )


@dataclass
class Lesson:
    encoder: Encoder
    # Only rows before this one may be learnt from.
    rows: int
    recipe: Recipe
    # How much each target's scaled error counts in the score.
    target_weights: np.ndarray
    # The origins that the model will be used at next, which tell the time of day that matters.
    coming_origins: np.ndarray
    # How far ahead it will forecast from them.
    steps: int
    # Whether the coming origins are for validation, so that settings may be chosen on them.
    may_validate: bool = False
    _examples: Examples | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        recipe: Recipe,
        rows: int,
        coming_origins: np.ndarray,
        *,
        steps: int,
        same_unit: bool,
        may_validate: bool = False,
    ) -> "Lesson":
        scales = np.array(encoder.encoding.change_scales[: encoder.history.target_count])
        weights = scales / scales.mean() if same_unit else np.ones(len(scales))
        return cls(encoder, rows, recipe, weights, coming_origins, steps, may_validate)

    def moved(self, encoder: Encoder, rows: int) -> "Lesson":
        """The same lesson from other inputs or other rows."""
        return replace(self, encoder=encoder, rows=rows, _examples=None, _lock=threading.Lock())

    def examples(self) -> Examples:
        """Built once, however many models learn from them at the same time."""
        with self._lock:
            if self._examples is None:
                self._examples = self._encode(*self._sample())
            return self._examples

    def validation_examples(self) -> Examples | None:
        if not self.may_validate:
            return None
        origins, series = every_series(self.coming_origins, self.encoder.history.target_count)
        chosen = np.random.default_rng(0).permutation(len(origins))[:_MAX_CHECK_EXAMPLES]
        return self._encode(origins[chosen], series[chosen])

    def _encode(self, origins: np.ndarray, series: np.ndarray) -> Examples:
        weights = self.target_weights[series] * self.encoder.pace(origins, series)
        return Examples(
            self.encoder.features(origins, series),
            self.encoder.changes(origins, series),
            (weights / weights.mean()).astype(np.float32),
        )

    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        encoding, history = self.encoder.encoding, self.encoder.history
        longest_season = max((r.season for r in encoding.references), default=0)
        first = min(max(encoding.window, longest_season), (self.rows - encoding.reach) // 3)
        is_sound = np.isfinite(history.sound[: self.rows])
        end = self.rows - encoding.reach
        origins, series = np.nonzero(is_sound[first:end] & is_sound[first + 1 : end + 1])
        if not len(origins):
            raise GridLensError("The training rows hold no two measured values in a row.")
        origins += first
        count = int(
            min(_MAX_EXAMPLES, _MAX_EXAMPLE_LEADS // encoding.reach)
            * max(self.recipe.effort, 1) ** 0.5
        )
        random = np.random.default_rng([self.recipe.seed, self.rows])
        # The smallest of these draws are a weighted sample without replacement.
        draws = random.exponential(size=len(origins)) / self._relevance(origins)
        chosen = random.permutation(np.argsort(draws)[:count])
        return origins[chosen], series[chosen]

    def _relevance(self, origins: np.ndarray) -> np.ndarray:
        """Recent origins count more, and so do those near the times of day to be forecast from."""
        day_share = self.encoder.history.calendar[:, DAY_SHARE]
        direction = np.exp(2j * np.pi * day_share[self.coming_origins]).mean()
        nearness = (np.exp(2j * np.pi * day_share[origins]) * np.conj(direction)).real
        age_years = (self.rows - origins) * self.encoder.encoding.step_s / (365 * DAY_S)
        return np.exp(1.5 * nearness - age_years / 3)


def every_series(origins: np.ndarray, target_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each origin paired with each target."""
    return np.repeat(origins, target_count), np.tile(np.arange(target_count), len(origins))
