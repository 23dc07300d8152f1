"""The losses of the coming day or week, by each method, with bands and likely violations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.losses.period import Period
from forecasting.losses.prediction import Method, Prediction
from forecasting.losses.scenarios import (
    Calibration,
    NodalMethod,
    band_80,
    recent_origins,
    scenario_values,
)
from grid.network.findings import Violation, ViolationCounter
from grid.network.flow import Flow
from grid.network.study import Study
from grid.network.totals import Total, step_hours, total_of
from grid.progress import Report, report_nothing


@dataclass(frozen=True)
class Curve:
    """One value a step, and [scenario, step] for its band."""

    model: str
    loss_mw: np.ndarray
    scenarios_mw: np.ndarray

    def energy_band_mwh(self, hours: np.ndarray) -> np.ndarray:
        """Over the steps that have a loss, from the scenarios that solved all of them."""
        is_solved = np.isfinite(self.loss_mw)
        return band_80(self.scenarios_mw[:, is_solved] @ hours[is_solved])


@dataclass(frozen=True)
class Outlook:
    period: Period
    hours: np.ndarray
    # The first is the one to lead with. Of a measured period, "nodal" is what the power flow
    # gives and "direct" what the meter read.
    curves: dict[Method, Curve]
    total: Total
    # None without loads.
    flow: Flow | None
    violations: list[Violation]
    calibration: Calibration | None

    @property
    def times(self) -> pd.DatetimeIndex:
        return self.period.loads.index

    @property
    def method(self) -> Method:
        return next(iter(self.curves))


def loss_outlook(
    study: Study, period: Period, *, is_patient: bool = False, report: Report = report_nothing
) -> Outlook:
    """Scenarios take pandapower minutes, so it solves them only for a patient caller."""
    loads = period.loads
    curves: dict[Method, Curve] = {}
    flow, violations, calibration = None, [], None
    if study.has_loads:
        flow = study.flow(loads)
        counter = ViolationCounter(flow.states, study.settings.limits)
        curves["nodal"] = _certain(flow.losses.total_mw)
        if nodal := period.predictions.get("nodal"):
            is_quick = is_patient or flow.losses.solver == "power-grid-model"
            recent = slice(None) if is_quick else slice(-2, None)
            method = NodalMethod.calibrated(study, nodal.origins(recent), slice(None))
            known = recent_origins(method.prediction)
            scenarios_mw = method.scenarios_mw(
                nodal.future.to_numpy(), loads.index.values, known, counter.add, report
            )
            loss_mw = method.calibration(flow.losses.total_mw)
            curves["nodal"] = Curve(nodal.model, loss_mw, scenarios_mw)
            calibration = method.calibration if study.is_metered else None
        violations = counter.violations(study.network)
    if study.is_metered and not period.is_forecast:
        curves["direct"] = _certain(study.metered_mw(loads).to_numpy())
    curves |= {name: _series_curve(p) for name, p in period.predictions.items() if name != "nodal"}
    total = total_of(study, loads, next(iter(curves.values())).loss_mw)
    return Outlook(
        period, step_hours(study, loads.index), curves, total, flow, violations, calibration
    )


def _certain(loss_mw: np.ndarray) -> Curve:
    return Curve("", loss_mw, np.empty((0, len(loss_mw))))


def _series_curve(prediction: Prediction) -> Curve:
    future = prediction.future.to_numpy()
    scenarios = scenario_values(prediction, future, recent_origins(prediction))
    return Curve(prediction.model, future[:, 0], scenarios[..., 0])
