"""Scores, pooled over origins, leads and targets, against raw measurements."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy import special

from forecasting.bands import LEVELS
from forecasting.forecasts import Forecasts

# MAPE is left out once a hundredth of the values are this small against the mean.
_NEAR_ZERO_SHARE = 0.05


class Scores(BaseModel, frozen=True):
    """A score that the data leaves undefined is None."""

    mae: float
    rmse: float
    mse: float
    # Forecast less measured.
    bias: float
    # The share of the better naive forecast's error that is removed.
    skill: float | None
    # The mean absolute error in each forecast's highest value.
    peak_error: float
    coverage_80: float
    coverage_95: float
    pinball: float
    mape_pct: float | None
    smape_pct: float
    # These three are taken target by target: pooling would reward telling a large from a small.
    r2: float | None
    pearson_r: float | None
    pearson_p: float | None


@dataclass(frozen=True)
class Yardstick:
    """The one error by which models are ranked: MAE, or MAE over naive's where units differ."""

    # For each target.
    weights: np.ndarray
    naive_error: float

    @classmethod
    def of(
        cls, measured: np.ndarray, naive_forecasts: list[np.ndarray], *, same_unit: bool
    ) -> "Yardstick":
        if same_unit:
            plain = cls(np.ones(measured.shape[2]), 0.0)
            return cls(plain.weights, min(plain.error(f, measured) for f in naive_forecasts))
        errors = [np.nan_to_num(np.abs(f - measured)).sum(axis=(0, 1)) for f in naive_forecasts]
        best = np.min(errors, axis=0)
        # A target that naive forecasts exactly, such as a constant, tells models apart in nothing.
        is_told = best > 0
        weights = np.divide(
            np.isfinite(measured).sum(),
            best * max(is_told.sum(), 1),
            out=np.zeros(len(best)),
            where=is_told,
        )
        return cls(weights, float(is_told.any()))

    def errors_by_origin(self, forecast: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Their mean is the `error`."""
        sums = np.nansum(np.abs(forecast - measured) * self.weights, axis=(1, 2))
        return sums * len(sums) / max(np.isfinite(measured).sum(), 1)

    def error(self, forecast: np.ndarray, measured: np.ndarray) -> float:
        return float(self.errors_by_origin(forecast, measured).mean())

    def skill(self, forecast: np.ndarray, measured: np.ndarray) -> float | None:
        return 1 - self.error(forecast, measured) / self.naive_error if self.naive_error else None


def score(forecasts: Forecasts, yardstick: Yardstick) -> Scores:
    is_scored = np.isfinite(forecasts.measured) & np.isfinite(forecasts.forecast)
    measured, forecast = forecasts.measured[is_scored], forecasts.forecast[is_scored]
    errors, bands = forecast - measured, forecasts.bands[:, is_scored]
    shortfall = measured - bands
    magnitudes = np.abs(measured) + np.abs(forecast)
    peaks = [
        np.where(is_scored, values, -np.inf).max(axis=1)[is_scored.any(axis=1)]
        for values in (forecasts.forecast, forecasts.measured)
    ]
    r2, pearson_r, pearson_p = _agreement(forecasts, is_scored)
    return Scores(
        mae=np.abs(errors).mean(),
        rmse=np.sqrt(np.mean(errors**2)),
        mse=np.mean(errors**2),
        bias=errors.mean(),
        skill=yardstick.skill(forecasts.forecast, forecasts.measured),
        peak_error=np.abs(peaks[0] - peaks[1]).mean(),
        coverage_80=np.mean((bands[1] <= measured) & (measured <= bands[2])),
        coverage_95=np.mean((bands[0] <= measured) & (measured <= bands[3])),
        pinball=np.mean(shortfall * (LEVELS[:, None] - (shortfall < 0))),
        mape_pct=None
        if _nears_zero(forecasts, is_scored)
        else 100 * np.mean(np.abs(errors / measured)),
        smape_pct=200 * np.mean(np.abs(errors) / np.where(magnitudes > 0, magnitudes, 1)),
        r2=r2,
        pearson_r=pearson_r,
        pearson_p=pearson_p,
    )


def _by_target(values: np.ndarray, is_scored: np.ndarray) -> list[np.ndarray]:
    return [values[..., i][is_scored[..., i]] for i in np.flatnonzero(is_scored.any(axis=(0, 1)))]


def _nears_zero(forecasts: Forecasts, is_scored: np.ndarray) -> bool:
    sizes = _by_target(np.abs(forecasts.measured), is_scored)
    return any(s.min() == 0 or np.quantile(s, 0.01) < _NEAR_ZERO_SHARE * s.mean() for s in sizes)


def _agreement(forecasts: Forecasts, is_scored: np.ndarray) -> tuple[float | None, ...]:
    """Mean R², mean Pearson's ρ, and the largest of its p-values."""
    rows = []
    for measured, forecast in zip(
        _by_target(forecasts.measured, is_scored),
        _by_target(forecasts.forecast, is_scored),
        strict=True,
    ):
        if len(measured) > 2 and np.ptp(measured) > 0 and np.ptp(forecast) > 0:
            r = np.corrcoef(measured, forecast)[0, 1]
            p = special.betainc(len(measured) / 2 - 1, 0.5, max(1 - r**2, 0))
            rows.append((1 - np.mean((forecast - measured) ** 2) / measured.var(), r, p))
    if not rows:
        return None, None, None
    table = np.array(rows)
    return table[:, 0].mean(), table[:, 1].mean(), table[:, 2].max()


def differs(errors: np.ndarray, other_errors: np.ndarray) -> bool:
    """Whether two models' errors by origin differ at the 5 % level.

    This is the Diebold-Mariano test, with Newey and West's allowance for dependence in time.
    """
    difference = errors - other_errors
    count = len(difference)
    if count < 3:
        return False
    centred, lags = difference - difference.mean(), int(count ** (1 / 3))
    variance = centred @ centred + 2 * sum(
        (1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag]) for lag in range(1, lags + 1)
    )
    margin = special.stdtrit(count - 1, 0.975) * np.sqrt(variance / count / (count - 1))
    return bool(abs(difference.mean()) > margin)
