import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grid.errors import GridLensError
from grid.quality.limits.assessment import assess
from grid.quality.limits.tables import current_limits, voltage_limits
from grid.quality.limits.weeks import worst_span
from grid.quality.limits.wording import caveats, headline
from grid.quality.settings import QualitySettings
from grid.quality.study import open_study
from grid.quality.survey.measures import Key
from tests.waveforms import SHIFTS_DEG, quiet_log, store_table


def study_of(store, log, nominal_v=400, **settings):
    dataset = store_table(store, log, kind="trend", nominal_v=nominal_v)
    QualitySettings.change(store, dataset, **settings)
    return open_study(store, dataset)


def finding(assessment, title):
    return next(one for one in assessment.findings if one.clause.title == title)


@given(seed=st.integers(0, 999), share=st.sampled_from([0.5, 0.95, 0.99, 1]))
def test_the_worst_span_is_that_of_a_search_through_all(seed, share):
    random = np.random.default_rng(seed)
    values = np.where(random.random(300) < 0.04, np.nan, random.gamma(2, size=300).round(1))
    spans = [span[~np.isnan(span)] for span in np.lib.stride_tricks.sliding_window_view(values, 80)]
    levels = [np.quantile(s, share, method="inverted_cdf") for s in spans if len(s) >= 76]
    worst = worst_span(values, ~np.isnan(values), 80, share)
    assert (worst and worst.value) == max(levels, default=None)


def test_a_pass_names_the_closest_clause(store):
    study = study_of(store, quiet_log(7).assign(**{"H5_UL2_[%]": 4.26}))
    assert headline(study, assess(study)) == (
        "Harmonics within EN 50160:2010; closest is the 5th on L2, at 71 % of its limit."
    )
    assert finding(assess(study), "Voltage flicker Plt").status == "not assessed"


@pytest.mark.parametrize(("rows_over", "status"), [(50, "passed"), (51, "failed")])
def test_a_week_that_straddles_two_fixed_ones_is_judged(store, rows_over, status):
    log = quiet_log(14)
    log.iloc[1_008 - 25 : 1_008 - 25 + rows_over, log.columns.get_loc("H7_UL3_[%]")] = 5.5
    assert finding(assess(study_of(store, log)), "Voltage 7th harmonic").status == status


def test_flagged_and_interrupted_rows_are_left_out_and_counted(store):
    log = quiet_log(8).assign(Flag="")
    log.iloc[100:130, :-1] = 0.0
    log.iloc[1_100:1_110, log.columns.get_indexer(["UL1_[V]", "Flag"])] = [150.0, "X"]
    assessment = assess(study_of(store, log))
    assert finding(assessment, "Voltage below nominal").status == "passed"
    assert caveats(assessment)[0].startswith("40 of 1,152 ten-minute intervals")


@pytest.mark.parametrize(
    "log", [quiet_log(6), quiet_log(8).drop(quiet_log(8).index[500:560]), quiet_log(30, "h")]
)
def test_no_verdict_without_a_valid_week_of_ten_minute_values(store, log):
    study = study_of(store, log)
    assert {one.status for one in assess(study).findings} == {"not assessed"}
    assert "a guide, not a verdict" in headline(study, assess(study))


def test_minutes_are_aggregated_by_their_squares(store):
    log = quiet_log(7, "min")[["UL1_[V]", "H5_UL1_[%]"]].copy()
    log["H5_UL1_[%]"] = np.tile([1.0, 9.0], len(log) // 2)
    assessment = assess(study_of(store, log))
    assert finding(assessment, "Voltage 5th harmonic").value == pytest.approx(41**0.5)
    assert finding(assessment, "Voltage THD").status == "not assessed"


def test_orders_logged_in_volts_become_shares(store):
    log = quiet_log(1)[[]].assign(**{"H1_UL1_[V]": 230.0, "H5_UL1_[V]": 6.9})
    assert study_of(store, log).survey.overall()[Key("orders", "v", "L1")][5] == pytest.approx(3)


def test_a_lasting_low_voltage_fails_and_a_wrong_nominal_is_not_used(store):
    study = study_of(store, quiet_log(7).assign(**{"UL3_[V]": 203.0}))
    low = finding(assess(study), "Voltage off nominal")
    assert (low.status, low.where) == ("failed", "L3")
    assert "Not met: voltage off nominal on L3" in headline(study, assess(study))
    mistaken = open_study(store, store.update_site(study.dataset, nominal_voltage_v=20_000))
    assert finding(assess(mistaken), "Voltage off nominal").status == "not assessed"


def test_ieee_519_judges_current_against_demand_and_asks_for_it(store):
    log = quiet_log(7)
    for phase in SHIFTS_DEG:
        log[[f"I{phase}_[A]", f"THD_I{phase}_[%]", f"H5_I{phase}_[%]"]] = [
            100 * 1.04**0.5,
            20.0,
            20.0,
        ]
    study = study_of(store, log)
    assert finding(assess(study, "519"), "Current TDD").remark == "Needs Isc and I_L"
    QualitySettings.change(
        store, study.dataset, demand_current_a=250, short_circuit_current_a=7_500
    )
    assessment = assess(open_study(store, study.dataset), "519")
    tdd, fifth = finding(assessment, "Current TDD"), finding(assessment, "Current 5th harmonic")
    assert (tdd.value, tdd.clause.limit, tdd.status) == (pytest.approx(8), 8, "passed")
    assert (fifth.value, fifth.clause.limit, fifth.status) == (pytest.approx(8), 7, "failed")
    assert {f.remark for f in assessment.findings if f.clause.step_s == 3} == {"Needs 3 s values"}


def test_three_second_values_answer_the_daily_test(store):
    log = quiet_log(1, "3s")[["UL1_[V]", "H5_UL1_[%]"]].copy()
    log.iloc[::50, 1] = 7.6
    (failed,) = [f for f in assess(study_of(store, log), "519").findings if f.status == "failed"]
    assert (failed.clause.statistic, failed.clause.limit) == ("99 % of 3 s values, any day", 7.5)


def test_an_unconfirmed_limit_says_so(store):
    study = study_of(store, quiet_log(7).assign(**{"H21_UL1_[%]": 0.6}))
    assert finding(assess(study), "Voltage 21st harmonic").status == "failed"
    assert not caveats(assess(study))
    assert finding(assess(study, "2022"), "Voltage 21st harmonic").status == "passed"
    assert "Unconfirmed" in caveats(assess(study, "2022"))[0]
    with pytest.raises(GridLensError, match="not among the standards for this voltage"):
        assess(study, "61000")


def test_limits_at_the_edges_of_their_tables():
    assert [voltage_limits(v)[0].thd_pct for v in (69_000, 69_001, 161_001)] == [5, 2.5, 1.5]
    assert [current_limits(480, ratio).thd_pct for ratio in (19.9, 20, 1_000)] == [5, 8, 20]
    assert [current_limits(v, 60).orders_pct[17] for v in (20e3, 110e3, 400e3)] == [4, 2, 1.15]
    planning = voltage_limits(20_000)[2].orders_pct
    assert [planning[h] for h in (10, 17, 21, 25)] == pytest.approx([0.47, 1.7, 0.2, 1.092])


def test_an_analyser_wired_the_other_way_round_does_not_fail_on_unbalance(store):
    study = study_of(store, quiet_log(7).assign(Unbalance_U=25_000.0))
    assert finding(assess(study), "Voltage unbalance").value == pytest.approx(0.4)
    assert study.is_counter_rotating


def test_zeros_where_an_analyser_did_not_measure_do_not_hide_its_phase_order(store):
    log = quiet_log(7)
    study = study_of(store, log.assign(Unbalance_U=25_000.0 * (log.index.hour < 8)))
    assert finding(assess(study), "Voltage unbalance").value == pytest.approx(0.4)


def test_a_long_log_is_judged_from_kept_values_as_from_its_rows(store):
    log = quiet_log(8, "1min")
    log["H5_UL1_[%]"] = np.random.default_rng(0).gamma(9, 0.5, len(log))
    dataset = study_of(store, log).dataset
    study = open_study(store, dataset)
    assert study.overview.step_s == 600
    rms = (log["H5_UL1_[%]"] ** 2).resample("10min").mean() ** 0.5
    weeks = np.lib.stride_tricks.sliding_window_view(rms, 1008)
    expected = np.quantile(weeks, 0.95, axis=1, method="inverted_cdf").max()
    assert finding(assess(study), "Voltage 5th harmonic").value == pytest.approx(expected, 1e-3)
    assert study.between((0, 3600)).overview.step_s == 60


def test_a_logger_s_marker_is_no_power_factor(store):
    log = quiet_log(1).assign(cos_phi=0.9)
    log.iloc[3, -1] = 327.67
    assert study_of(store, log).survey.overall()[Key("dpf")] == pytest.approx(0.9)


@pytest.mark.parametrize("volts", [6_120, 6_120 / 3**0.5])
def test_a_voltage_that_names_no_phase_is_a_line_s_or_a_phase_s(store, volts):
    study = study_of(store, quiet_log(7)[[]].assign(U_V=volts), nominal_v=6_000)
    assert study.supply.measured_v == pytest.approx(6_120)
    assert finding(assess(study), "Voltage off nominal").value == pytest.approx(2)
