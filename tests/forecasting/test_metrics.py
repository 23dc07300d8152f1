import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from forecasting.bands import LEVELS
from forecasting.breakdown import errors_by_state
from forecasting.forecasts import Forecasts
from forecasting.metrics import Yardstick, differs, score
from forecasting.models.ensemble import blend_weights


def forecasts_of(measured, forecast):
    times = pd.date_range("2024-01-01", periods=len(measured), freq="h")
    bands = forecast + stats.norm.ppf(LEVELS)[:, None]
    shape = (-1, 4, 1)
    return Forecasts(
        ("P",),
        times[::4],
        times,
        forecast.reshape(shape),
        measured.reshape(shape),
        bands.reshape(4, *shape),
    )


def scores_of(measured, forecast):
    forecasts = forecasts_of(measured, forecast)
    naive = [forecasts.measured + 2]
    return score(forecasts, Yardstick.of(forecasts.measured, naive, same_unit=True))


def test_scores_agree_with_scikit_learn_and_scipy():
    random = np.random.default_rng(0)
    measured = random.normal(20, 0.3, 200)
    forecast = measured + random.normal(0.2, 1, 200)
    scores, pearson = scores_of(measured, forecast), stats.pearsonr(measured, forecast)
    pinballs = [
        metrics.mean_pinball_loss(measured, forecast + stats.norm.ppf(level), alpha=level)
        for level in LEVELS
    ]
    expected = {
        "mae": metrics.mean_absolute_error(measured, forecast),
        "rmse": metrics.root_mean_squared_error(measured, forecast),
        "mape_pct": 100 * metrics.mean_absolute_percentage_error(measured, forecast),
        "r2": metrics.r2_score(measured, forecast),
        "pearson_r": pearson.statistic,
        "pearson_p": pearson.pvalue,
        "pinball": np.mean(pinballs),
        "coverage_80": np.mean(np.abs(measured - forecast) <= stats.norm.ppf(0.9)),
        "skill": 1 - metrics.mean_absolute_error(measured, forecast) / 2,
    }
    assert scores.model_dump(include=set(expected)) == pytest.approx(expected)


def test_a_signal_that_crosses_zero_has_no_mape():
    measured = np.sin(np.arange(400) / 7)
    assert scores_of(measured, measured + 0.1).mape_pct is None


def test_equal_models_are_seldom_told_apart_and_unequal_ones_nearly_always():
    errors = np.abs(np.random.default_rng(0).normal(size=(300, 2, 200)))
    assert np.mean([differs(one, other) for one, other in errors]) < 0.09
    assert np.mean([differs(one, 1.5 * other) for one, other in errors]) > 0.95


def test_the_ensemble_shares_weight_among_equals_and_gives_none_to_a_poor_model():
    noise = np.random.default_rng(0).normal(size=(3, 5000))
    forecasts = {"one": noise[0], "other": noise[1], "poor": 20 + noise[2]}
    weights = blend_weights(forecasts, lambda forecast: np.abs(forecast).mean())
    assert weights == pytest.approx({"one": 0.5, "other": 0.5}, abs=0.06)


def test_errors_are_split_by_the_state_at_the_time_forecast():
    is_on = np.arange(40) >= 12
    rows = forecasts_of(np.zeros(40), np.where(is_on, 3.0, -1.0)).of_target("P")
    table = errors_by_state(rows, pd.Series(is_on.astype(float), rows.index))
    assert table.to_dict("index") == {
        "0": {"mae": 1, "bias": -1, "count": 12},
        "1": {"mae": 3, "bias": 3, "count": 28},
    }
