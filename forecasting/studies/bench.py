"""One model, fitted again and again with one thing changed, and scored on validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TypeVar

import numpy as np

from forecasting.backtest import Backtest
from forecasting.committee import side_by_side
from forecasting.lesson import Lesson
from forecasting.models.catalogue import ModelSpec
from forecasting.source import Source
from forecasting.task import Plan, Recipe, Task
from grid.progress import Report

Variant = TypeVar("Variant")


@dataclass(frozen=True)
class Bench:
    source: Source
    task: Task
    plan: Plan
    model: ModelSpec
    report: Report

    @cached_property
    def backtest(self) -> Backtest:
        return Backtest(self.source, self.task, self.plan)

    def recipe(self, **changes: object) -> Recipe:
        return self.plan.recipe.model_copy(update=changes)

    def forecast(self, lesson: Lesson) -> np.ndarray:
        """The validation span's forecasts by a new model that has learnt the lesson."""
        model = self.model.build()
        model.fit(lesson)
        return model.predict(lesson.encoder, lesson.coming_origins, lesson.steps)

    def error(self, recipe: Recipe) -> float:
        """Infinite if training diverged."""
        forecast = self.forecast(replace(self.backtest.first_lesson, recipe=recipe))
        return self.backtest.validation_error(forecast) if np.isfinite(forecast).all() else np.inf

    def each(self, score: Callable[[Variant], float], variants: Sequence[Variant]) -> list[float]:
        finished = count(1)

        def score_and_report(variant: Variant) -> float:
            error, done = score(variant), next(finished)
            self.report(done / len(variants), f"Fitted {done} of {len(variants)}")
            return error

        return side_by_side(score_and_report, variants)
