"""How far each method's loss forecasts fell from the actual losses over the test span."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forecasting.losses.prediction import Method, Prediction, in_zone
from forecasting.losses.scenarios import NodalMethod, band_80, recent_origins, scenario_values
from grid.network.study import Study
from grid.progress import Report


class Score(BaseModel, frozen=True):
    method: Method
    cleaned: bool
    model: str
    # None where no step has both a forecast and an actual loss.
    mape_pct: float | None
    error_mwh_per_day: float | None
    coverage_80: float | None
    scored_steps: int
    # Steps with an actual loss whose forecast did not converge.
    failed_steps: int
    # At the backtest's `times`.
    forecast_mw: tuple[float | None, ...] = ()


@dataclass(frozen=True)
class SpanForecasts:
    """Each is [test origin, lead]. The band's first axis holds its two ends."""

    times: np.ndarray
    is_counted: np.ndarray
    loss_mw: np.ndarray
    band_mw: np.ndarray


def nodal_test(study: Study, prediction: Prediction, report: Report) -> SpanForecasts:
    """Bands need hundreds of flows for each forecast, so pandapower alone is spared them."""
    first, times = prediction.first_test, prediction.lead_times
    method = NodalMethod.calibrated(study, prediction, slice(first))
    loss_mw = method.losses_mw(prediction.past[first:], times[first:], report=report)
    band_mw = np.full((2, *loss_mw.shape), np.nan)
    sample = prediction.table(prediction.past[-1:], times[-1:]).iloc[:3]
    if study.losses(sample).solver == "power-grid-model":
        for at, origin in enumerate(range(first, len(times))):
            report(at / len(loss_mw), "Solving error scenarios")
            known = recent_origins(prediction, before=origin)
            scenarios_mw = method.scenarios_mw(prediction.past[origin], times[origin], known)
            band_mw[:, at] = band_80(scenarios_mw)
    return _test_forecasts(prediction, loss_mw, band_mw)


def series_test(prediction: Prediction) -> SpanForecasts:
    """For a method that forecasts the losses themselves."""
    first, past = prediction.first_test, prediction.past
    bands = [
        band_80(scenario_values(prediction, past[at], recent_origins(prediction, before=at)))
        for at in range(first, len(past))
    ]
    return _test_forecasts(prediction, past[first:, :, 0], np.stack(bands, axis=1)[..., 0])


def _test_forecasts(
    prediction: Prediction, loss_mw: np.ndarray, band_mw: np.ndarray
) -> SpanForecasts:
    tests = slice(prediction.first_test, None)
    is_counted = np.isfinite(prediction.measured[tests]).any(axis=2)
    return SpanForecasts(prediction.lead_times[tests], is_counted, loss_mw, band_mw)


def score(
    method: Method, cleaned: bool, model: str, forecasts: SpanForecasts, actual_mw: pd.Series
) -> Score:
    counted = forecasts.is_counted
    actual = actual_mw.reindex(in_zone(forecasts.times[counted], actual_mw.index.tz)).to_numpy()
    error_mw = pd.Series(np.abs(forecasts.loss_mw[counted] - actual))
    low, high = forecasts.band_mw[:, counted]
    is_inside = pd.Series((low <= actual) & (actual <= high))[np.isfinite(low + actual)]
    return Score(
        method=method,
        cleaned=cleaned,
        model=model,
        mape_pct=_mean(100 * error_mw / np.where(actual != 0, np.abs(actual), np.nan)),
        error_mwh_per_day=_mean(24 * error_mw),
        coverage_80=_mean(is_inside),
        scored_steps=error_mw.count(),
        failed_steps=np.isfinite(actual).sum() - error_mw.count(),
    )


def _mean(values: pd.Series) -> float | None:
    return float(values.mean()) if values.count() else None
