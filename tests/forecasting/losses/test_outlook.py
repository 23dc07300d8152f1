import numpy as np
import pandas as pd
import pytest

from forecasting.losses.outlook import loss_outlook
from forecasting.losses.period import coming_period, whole_days
from forecasting.losses.scenarios import Calibration, band_80, recent_origins
from forecasting.losses.schedule import issue_schedule, issued_schedules, settle
from grid.errors import GridLensError
from grid.network.settings import Metering, update_settings
from grid.network.study import Study
from tests.forecasting.losses.predictions import nodal_period, prediction_with_errors, steady_day
from tests.grid.network.cases import cigre, daily_loads, runpp_loss_mw, store_loads

LOADS = {"Load R1_MW": 14.0, "Load R12_MW": 14.0}
DAYS = 20


def loss_at_mw(load_mw):
    net = cigre().copy_of_net()
    net.load.loc[[0, 8], "scaling"] = load_mw / 14.994
    return runpp_loss_mw(net)


def steady_study(store, **options):
    columns = {name: np.full(24 * DAYS, mw) for name, mw in LOADS.items()}
    return Study.open(store, store_loads(store, columns, **options))


def outlook_with_errors(study, errors_mw, start="2024-01-21"):
    errors = np.reshape(errors_mw, (-1, 1, 1))
    prediction = prediction_with_errors(study.read(), errors, steady_day(start, LOADS))
    return loss_outlook(study, nodal_period(prediction))


def test_the_band_solves_whole_joint_errors(store):
    outlook = outlook_with_errors(steady_study(store), np.full(DAYS, 2.0))
    curve = outlook.curves["nodal"]
    low_mw, high_mw = band_80(curve.scenarios_mw)
    assert curve.loss_mw == pytest.approx(loss_at_mw(14), rel=1e-6)
    assert low_mw == pytest.approx(loss_at_mw(12), rel=1e-6)
    assert high_mw == pytest.approx(loss_at_mw(16), rel=1e-6)
    assert curve.energy_band_mwh(outlook.hours) == pytest.approx(
        24 * np.array([low_mw[0], high_mw[0]])
    )


def test_a_violation_has_its_time_and_the_share_of_scenarios(store):
    # A quarter of the past errors would overload the transformer, and then only if upwards.
    outlook = outlook_with_errors(steady_study(store), [1.5, 0, 0, 0] * 5)
    (found,) = outlook.violations
    assert (found.kind, found.name) == ("Overload", "Trafo 0-1")
    assert (found.first_step, found.last_step, found.probability) == (0, 23, 0.125)
    assert found.value < 100


def test_a_backtest_band_uses_only_errors_known_at_its_origin(store):
    prediction = prediction_with_errors(
        steady_study(store).read(), 0, steady_day("2024-01-21", LOADS)
    )
    assert recent_origins(prediction, before=10).tolist() == list(range(10))
    prediction.origin_times[:] -= np.timedelta64(12, "h")
    assert recent_origins(prediction, before=10).tolist() == list(range(9))


def test_metered_losses_calibrate_the_nodal_forecast(store):
    loads = daily_loads(DAYS)
    plain = Study.open(store, store_loads(store, loads, name="plain"))
    computed_mw = plain.actual_mw(plain.read()).to_numpy()
    infeed_kw = 1e3 * (loads["Load R1_MW"] + 0.05 + 1.2 * computed_mw)
    dataset = store_loads(store, loads | {"Infeed_kW": infeed_kw})
    metering = Metering.of(dataset, ["Infeed_kW"], ["Load R1_MW"])
    update_settings(store, dataset, lambda settings: settings.changed(metering=metering))
    study = Study.open(store, dataset)
    measured = study.read(study.placement.columns)
    future = measured.iloc[:24].shift(DAYS, "D")
    outlook = loss_outlook(study, nodal_period(prediction_with_errors(measured, 0, future)))
    assert outlook.curves["nodal"].loss_mw == pytest.approx(0.05 + 1.2 * computed_mw[:24])


def test_one_wild_reading_does_not_tilt_the_calibration():
    computed = np.linspace(1, 2, 200)
    metered = 0.5 + 2 * computed + np.random.default_rng(0).normal(0, 0.01, 200)
    metered[-1] = 500
    assert Calibration.fit(computed, metered).factor == pytest.approx(2, abs=0.02)


def test_without_a_forecast_the_last_whole_measured_day_is_shown(store):
    study = Study.open(store, store_loads(store, {"Load R1_MW": np.full(60, 10)}))
    period = coming_period(study, 1)
    assert (period.is_forecast, period.title) == (False, "on Tue 2 Jan 2024")
    with pytest.raises(GridLensError, match="forecast for that period"):
        issue_schedule(study, loss_outlook(study, period), "nodal")


@pytest.mark.parametrize(("day", "periods"), [("2024-03-31", 46), ("2024-10-27", 50)])
def test_a_schedule_follows_the_clock_change(store, day, periods):
    study = steady_study(store, zone="Europe/London")
    update_settings(store, study.dataset, lambda settings: settings.changed(settlement_minutes=30))
    study = Study.open(store, study.dataset)
    future = steady_day(day, LOADS, "Europe/London")
    assert whole_days(future.index, 1) == [slice(0, periods // 2)]
    prediction = prediction_with_errors(study.read(), 0, future)
    table = issue_schedule(study, loss_outlook(study, nodal_period(prediction)), "nodal").table()
    assert table["period"].tolist() == list(range(1, periods + 1))
    assert set(table["delivery_day"]) == {day}
    assert table["loss_mwh"].to_numpy() == pytest.approx(loss_at_mw(14) / 2, abs=1e-6)


def test_a_schedule_is_kept_as_issued_and_settled_on_what_was_measured(store):
    study = steady_study(store)
    future = steady_day("2024-01-20", dict.fromkeys(LOADS, 12.0))
    future.iloc[5] = 12_000
    outlook = loss_outlook(study, nodal_period(prediction_with_errors(study.read(), 0, future)))
    issued = issue_schedule(study, outlook, "nodal")
    assert issued.periods[5].loss_mwh is None
    assert issue_schedule(study, outlook, "nodal") == issued
    later = issue_schedule(study, outlook_with_errors(study, np.ones(DAYS)), "nodal")
    assert {s.id: s for s in issued_schedules(store, study.dataset)} == {
        issued.id: issued,
        later.id: later,
    }
    settled = settle(store, study.dataset, [issued, later])
    assert settled["measured_periods"].to_dict() == {issued.id: 23, later.id: 0}
    error_mwh = 23 * (loss_at_mw(14) - loss_at_mw(12))
    assert settled.loc[issued.id, "error_mwh"] == pytest.approx(error_mwh, rel=1e-5)
    assert pd.isna(settled.loc[later.id, "error_mwh"])
