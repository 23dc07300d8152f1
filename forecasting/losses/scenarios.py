"""Bands from joint error scenarios.

Nodes err together, hours err together, and losses go with the square of load. So a scenario adds
one past forecast's whole error, over every node and lead, and goes through the power flow.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from forecasting.history import on_grid
from forecasting.losses.prediction import Prediction
from forecasting.task_setup import task_step_s
from grid.network.solver import Observer, solve_losses
from grid.network.study import Study
from grid.progress import Report, report_nothing

# Each past error makes two scenarios. A long horizon takes fewer, to keep the page quick.
_MOST_PAST_ERRORS = 100
_MOST_SCENARIO_STEPS = 20_000
_LEAST_PAST_ERRORS = 5
_USUAL_LEAST_PAST_ERRORS = 20
_LEAST_MEASURED_SHARE = 0.8


def band_80(scenarios: np.ndarray) -> np.ndarray:
    """The 10th and 90th percentile over the first axis. NaN if there are no scenarios."""
    if not len(scenarios):
        return np.full((2, *scenarios.shape[1:]), np.nan)
    # A step at which no scenario converged has no band, which needs no warning.
    with warnings.catch_warnings(action="ignore"):
        # Weibull's positions give a new value the stated chance of falling inside.
        return np.nanquantile(scenarios, [0.1, 0.9], axis=0, method="weibull")


def recent_origins(prediction: Prediction, before: int | None = None) -> np.ndarray:
    """The latest origins whose errors are known, for a backtest origin or for the future."""
    origins = (
        np.arange(len(prediction.past)) if before is None else prediction.scored_before(before)
    )
    errors = prediction.measured[origins] - prediction.past[origins]
    origins = origins[np.isfinite(errors).mean(axis=(1, 2)) >= _LEAST_MEASURED_SHARE]
    affordable = max(_MOST_SCENARIO_STEPS // (2 * errors.shape[1]), _USUAL_LEAST_PAST_ERRORS)
    if len(origins) < _LEAST_PAST_ERRORS:
        return origins[:0]
    return origins[-min(_MOST_PAST_ERRORS, affordable) :]


def both_ways(errors: np.ndarray) -> np.ndarray:
    """Each error also with its sign turned, so that a past season's drift is not carried on."""
    # An unmeasured lead, such as a day's 25th hour, takes the error of the lead before it.
    leads = np.arange(errors.shape[1]).reshape(-1, *[1] * (errors.ndim - 2))
    latest_known = np.maximum.accumulate(np.where(np.isfinite(errors), leads, 0), axis=1)
    known = np.nan_to_num(np.take_along_axis(errors, latest_known, axis=1))
    return np.concatenate([known, -known])


def scenario_values(
    prediction: Prediction, forecast: np.ndarray, origins: np.ndarray
) -> np.ndarray:
    """[scenario, lead, column] around `forecast`, from the errors at `origins`."""
    return forecast + both_ways(prediction.measured[origins] - prediction.past[origins])


@dataclass(frozen=True)
class Calibration:
    """Metered losses as a line through computed ones: what the model lacks, fixed and with load."""

    offset_mw: float = 0.0
    factor: float = 1.0

    @classmethod
    def fit(cls, computed_mw: np.ndarray, metered_mw: np.ndarray) -> Self:
        is_pair = np.isfinite(computed_mw + metered_mw)
        computed, metered = computed_mw[is_pair], metered_mw[is_pair]
        if len(computed) < 2 or np.ptp(computed) == 0:
            return cls()
        factor, offset_mw = np.polyfit(computed, metered, 1)
        # A meter's outliers must not tilt the line, so it is fitted again without them.
        misfit = np.abs(metered - offset_mw - factor * computed)
        is_usual = misfit <= 5 * np.median(misfit)
        if np.ptp(computed[is_usual]) > 0:
            factor, offset_mw = np.polyfit(computed[is_usual], metered[is_usual], 1)
        return cls(float(offset_mw), float(factor))

    def __call__(self, computed_mw: np.ndarray) -> np.ndarray:
        return self.offset_mw + self.factor * computed_mw


@dataclass(frozen=True)
class NodalMethod:
    """Nodal forecasts through the power flow, calibrated if losses are metered."""

    study: Study
    prediction: Prediction
    calibration: Calibration
    # [origin, lead]: what the meter read beyond the calibrated losses of the measured loads.
    unexplained_mw: np.ndarray

    @classmethod
    def calibrated(cls, study: Study, prediction: Prediction, origins: slice) -> Self:
        """On the times that the forecasts of `origins` covered."""
        times = prediction.lead_times
        plain = cls(study, prediction, Calibration(), np.zeros(times.shape))
        if not study.is_metered:
            return plain
        index = prediction.table(prediction.measured, times).index
        readings = study.metered_mw(study.read(study.settings.metering.columns)).to_frame()
        grid = on_grid(readings, prediction.step_s, source_step_s=task_step_s(study.dataset))
        metered_mw = grid.reindex(index).to_numpy().reshape(times.shape)
        computed_mw = plain.losses_mw(prediction.measured, times)
        calibration = Calibration.fit(computed_mw[origins], metered_mw[origins])
        return cls(study, prediction, calibration, metered_mw - calibration(computed_mw))

    def losses_mw(
        self,
        loads: np.ndarray,
        times: np.ndarray,
        observe: Observer | None = None,
        report: Report = report_nothing,
    ) -> np.ndarray:
        """[forecast, lead] from [forecast, lead, column]."""
        if not len(loads):
            return np.empty(loads.shape[:2])
        study = self.study
        powers = study.powers(self.prediction.table(loads, times))
        losses = solve_losses(
            study.network, powers, solver=study.settings.solver, observe=observe, report=report
        )
        return self.calibration(losses.total_mw).reshape(loads.shape[:2])

    def scenarios_mw(
        self,
        forecast: np.ndarray,
        times: np.ndarray,
        origins: np.ndarray,
        observe: Observer | None = None,
        report: Report = report_nothing,
    ) -> np.ndarray:
        """[scenario, lead] around one forecast of the loads."""
        loads = scenario_values(self.prediction, forecast, origins)
        solved_mw = self.losses_mw(loads, times, observe, report)
        return solved_mw + both_ways(self.unexplained_mw[origins])
