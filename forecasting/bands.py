"""80 % and 95 % bands: a model of the error's size, then quantiles of the error by lead.

The size follows what is known at the origin, so the bands widen in a restless week and at the
hours that are usually hard, and keep their coverage when the season changes.
"""

import numpy as np
from pydantic import BaseModel

from forecasting.features import Encoder

BAND_NAMES = ("low_95", "low_80", "high_80", "high_95")
LEVELS = np.array([0.025, 0.1, 0.9, 0.975])
_ERRORS_PER_QUANTILE = 400
_MAX_FITTED_ERRORS = 100_000
_SEASONS_BACK = 7


class Bands(BaseModel, frozen=True):
    # Each target's mean absolute error.
    usual_errors: tuple[float, ...]
    size_coefficients: tuple[float, ...]
    # [step, level], in units of the expected size.
    quantiles: tuple[tuple[float, ...], ...]

    def around(self, encoder: Encoder, origins: np.ndarray, forecast: np.ndarray) -> np.ndarray:
        """[level, origin, step, target]. Past the calibrated steps they widen as a random walk."""
        usual, calibrated = np.array(self.usual_errors), len(self.quantiles)
        step = np.arange(forecast.shape[1])
        signs = _signs_of_trouble(encoder, origins, forecast, usual, calibrated)
        size = usual * np.exp(signs @ np.array(self.size_coefficients))
        widening = np.sqrt(np.maximum((step + 1) / calibrated, 1))
        quantiles = np.array(self.quantiles)[np.minimum(step, calibrated - 1)].T * widening
        return np.maximum(forecast + quantiles[:, None, :, None] * size, encoder.encoding.floors)


def calibrate(
    encoder: Encoder, origins: np.ndarray, forecast: np.ndarray, measured: np.ndarray
) -> Bands:
    """Arrays are [origin, step, target], from forecasts of rows that the model had not seen."""
    errors = measured - forecast
    is_scored = np.isfinite(errors)
    sizes = np.abs(np.where(is_scored, errors, 0))
    usual = np.maximum(sizes.sum(axis=(0, 1)) / np.maximum(is_scored.sum(axis=(0, 1)), 1), 1e-12)
    steps = forecast.shape[1]
    signs = _signs_of_trouble(encoder, origins, forecast, usual, steps)
    every = max(int(is_scored.sum()) // _MAX_FITTED_ERRORS, 1)
    coefficients = _fit_log_size(signs[is_scored][::every], (sizes / usual)[is_scored][::every])
    scaled = errors / (usual * np.exp(signs @ coefficients))
    # Neighbouring leads lend their errors where one lead has too few.
    lent = int(_ERRORS_PER_QUANTILE * steps / is_scored.sum() / 2)
    quantiles = []
    for step in range(steps):
        near = scaled[:, max(step - lent, 0) : step + lent + 1]
        pool = near if np.isfinite(near).any() else scaled
        quantiles.append(np.nanquantile(pool, LEVELS, method="weibull"))
    # The forecast stays inside its own bands, however biased it was.
    signed = np.where(LEVELS < 0.5, np.minimum(quantiles, 0), np.maximum(quantiles, 0))
    return Bands(
        usual_errors=usual.tolist(),
        size_coefficients=coefficients.tolist(),
        quantiles=signed.tolist(),
    )


def _signs_of_trouble(
    encoder: Encoder, origins: np.ndarray, forecast: np.ndarray, usual: np.ndarray, max_step: int
) -> np.ndarray:
    """[origin, step, target, sign]: logarithms of sizes that go with large errors."""
    encoding, target_count = encoder.encoding, forecast.shape[2]
    known = np.nan_to_num(encoder.history.known[: origins.max() + 1, :target_count])
    step = np.arange(1, forecast.shape[1] + 1)
    day = encoding.day_steps if encoding.day_steps > 1 else 7
    # How far the signal moved over the same steps on each of the last days.
    usual_move = np.zeros_like(forecast)
    for back in range(_SEASONS_BACK):
        start = origins[:, None] - day * (back + -(-step // day))
        usual_move += np.abs(known[np.maximum(start + step, 0)] - known[np.maximum(start, 0)])
    sizes = [
        usual_move / _SEASONS_BACK,
        np.abs(forecast - known[origins, None]),
        *(
            encoder.volatility(origins, span)[:, None]
            for span in (3, 12, day, min(7 * day, 28 * encoding.day_steps))
        ),
    ]
    signs = [np.log(size / usual + 0.05) for size in sizes]
    signs += [np.log(np.minimum(step, max_step))[:, None], np.ones(1)]
    return np.stack(np.broadcast_arrays(*signs), axis=-1)


def _fit_log_size(signs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Ridge regression of the errors' logarithms, which outliers and exact zeros cannot upset."""
    penalty = np.diag([10 + 0.01 * len(sizes)] * (signs.shape[1] - 1) + [1e-6])
    return np.linalg.solve(signs.T @ signs + penalty, signs.T @ np.log(sizes + 0.1))
