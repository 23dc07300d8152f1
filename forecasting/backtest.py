"""The rolling-origin backtest that every model goes through.

A model learns from the training rows and forecasts the validation span. It is then brought up to
date and forecasts the test span. Every choice is made on validation alone.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from forecasting.bands import Bands, calibrate
from forecasting.encoding import learn_encoding
from forecasting.features import Encoder
from forecasting.forecasts import Forecasts
from forecasting.lesson import Lesson
from forecasting.metrics import Yardstick
from forecasting.models.catalogue import CATALOGUE, NAIVE_MODELS
from forecasting.models.ensemble import blend, blend_weights
from forecasting.models.forecaster import Epoch, Forecaster, Watcher, watch_nothing
from forecasting.source import Source
from forecasting.splits import split_rows
from forecasting.task import Plan, Task
from grid.errors import GridLensError

# Of a model's time, the first fit's share.
_FIRST_FIT_SHARE = 0.7


@dataclass(frozen=True)
class Trial:
    """One model's forecasts, [origin, step, target], from the step after each origin."""

    validation: np.ndarray
    test: np.ndarray
    # The models that make it up, and their weights.
    members: dict[str, float]
    fit_s: float
    forecast_s: float


class Backtest:
    def __init__(self, source: Source, task: Task, plan: Plan) -> None:
        self.task, self.plan = task, plan
        times = source.measured(task).index
        split = split_rows(times, task, plan)
        self.spans = {"validation": split.validation, "test": split.test}
        fit_rows = split.validation.fit_rows
        self.inputs = source.choose_inputs(task, times[fit_rows])
        self.history = source.history(
            task, self.inputs, fit_until=times[fit_rows], future_steps=2 * task.reach
        )
        self._check_values()
        encoding = learn_encoding(
            self.history,
            fit_rows,
            step_s=task.step_s,
            reach=1 if plan.strategy == "recursive" else task.reach,
            window=plan.recipe.window,
        )
        self.encoder = Encoder(encoding, self.history)
        self.same_unit = source.has_one_unit(task)
        lesson = partial(
            Lesson.of, self.encoder, plan.recipe, same_unit=self.same_unit, steps=task.reach
        )
        self.first_lesson = lesson(fit_rows, split.validation.origins, may_validate=True)
        folds = np.array_split(split.test.origins, min(plan.folds, len(split.test.origins)))
        self._fold_lessons = [lesson(int(origins[0]) + 1, origins) for origins in folds]
        self.yardsticks = self._yardsticks()

    def run(self, name: str, model: Forecaster, watch: Watcher = watch_nothing) -> Trial:
        started_s = time.perf_counter()
        model.fit(self.first_lesson, lambda done, epoch: watch(done * _FIRST_FIT_SHARE, epoch))
        validation, forecast_s = self._timed_forecast(model, self.first_lesson)
        tests = []
        for number, lesson in enumerate(self._fold_lessons):

            def watch_fold(done: float, _epoch: Epoch | None, number: int = number) -> None:
                share = (number + done) / len(self._fold_lessons)
                watch(_FIRST_FIT_SHARE + share * (1 - _FIRST_FIT_SHARE), None)

            model.fit(lesson, watch_fold)
            test, fold_s = self._timed_forecast(model, lesson)
            tests.append(test)
            forecast_s += fold_s
        trial = Trial(
            validation=validation,
            test=np.concatenate(tests),
            members={name: 1.0},
            fit_s=time.perf_counter() - started_s - forecast_s,
            forecast_s=forecast_s,
        )
        if CATALOGUE[name].family != "naive" and not np.isfinite(trial.validation).all():
            raise GridLensError("Its training diverged. Lower the learning rate.")
        return trial

    def validation_errors(self, validation: np.ndarray) -> np.ndarray:
        """By origin."""
        measured = self.spans["validation"].measured(self.history.measured, self.task)
        return self.yardsticks["validation"].errors_by_origin(
            validation[:, self.task.gap :], measured
        )

    def validation_error(self, validation: np.ndarray) -> float:
        return float(self.validation_errors(validation).mean())

    def blend(self, trials: Mapping[str, Trial]) -> Trial:
        usable = {n: t for n, t in trials.items() if np.isfinite(t.validation).all()}
        validations = {name: trial.validation for name, trial in usable.items()}
        weights = blend_weights(validations, self.validation_error)
        return Trial(
            validation=blend(validations, weights),
            test=blend({name: trial.test for name, trial in usable.items()}, weights),
            members=weights,
            fit_s=sum(trials[name].fit_s for name in weights),
            forecast_s=sum(trials[name].forecast_s for name in weights),
        )

    def bands(self, trial: Trial) -> Bands:
        origins = self.spans["validation"].origins
        measured = self.history.measured[origins[:, None] + 1 + np.arange(self.task.reach)]
        return calibrate(self.encoder, origins, trial.validation, measured)

    def forecasts(self, span_name: str, trial: Trial, bands: Bands) -> Forecasts:
        span, gap = self.spans[span_name], self.task.gap
        forecast = getattr(trial, span_name)
        return Forecasts(
            targets=self.task.targets,
            origins=self.history.times[span.origins],
            times=self.history.times[span.lead_rows(self.task).ravel()],
            forecast=forecast[:, gap:],
            measured=span.measured(self.history.measured, self.task),
            bands=bands.around(self.encoder, span.origins, forecast)[:, :, gap:],
        )

    def _timed_forecast(self, model: Forecaster, lesson: Lesson) -> tuple[np.ndarray, float]:
        started_s = time.perf_counter()
        forecast = model.predict(self.encoder, lesson.coming_origins, self.task.reach)
        return forecast, time.perf_counter() - started_s

    def _yardsticks(self) -> dict[str, Yardstick]:
        trials = []
        for name in NAIVE_MODELS:
            # Too short a history has no seasonal naive; the leaderboard's row says so.
            with suppress(GridLensError):
                trials.append(self.run(name, CATALOGUE[name].build()))
        return {
            name: Yardstick.of(
                span.measured(self.history.measured, self.task),
                [getattr(trial, name)[:, self.task.gap :] for trial in trials],
                same_unit=self.same_unit,
            )
            for name, span in self.spans.items()
        }

    def _check_values(self) -> None:
        measured = self.history.measured
        for name, span in self.spans.items():
            if not np.isfinite(span.measured(measured, self.task)).any():
                raise GridLensError(
                    f"Nothing was measured in the {name} span, from "
                    f"{self.history.times[span.fit_rows]:%Y-%m-%d %H:%M}. "
                    "Choose a test span of another length."
                )
        has_values = np.isfinite(measured[: self.spans["validation"].fit_rows]).any(axis=0)
        if not has_values.all():
            raise GridLensError(
                f'"{self.task.targets[int(np.argmin(has_values))]}" has no value in the training '
                "rows. Leave it out of the targets, or import earlier data."
            )
