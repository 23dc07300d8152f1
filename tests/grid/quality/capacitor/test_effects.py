import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grid.demo import mill
from grid.quality.capacitor import wording
from grid.quality.capacitor.matching import Matcher
from tests.grid.quality.capacitor.planted import bank_size_kvar, study_of, thd_verdicts, with_bank

COLUMNS = {"q": "Q_Mvar", "v": "U_V", "i": "I_A", "pf": "PF", "thd_v": "THD_V_pct"}
COLUMNS |= {"thd_i": "THD_I_pct", "v_h7": "U_H7_pct", "i_h13": "I_H13_A"}


def test_effects_are_those_of_switching_the_circuit(operation, state, log):
    study = study_of(log, mill.SITE)
    true = mill.meter(operation, state * 0 + 1) - mill.meter(operation, state * 0)
    for key, column in COLUMNS.items():
        assert study.effects[key].matched == pytest.approx(true[column].mean(), rel=0.07), key
    means = log.groupby("bank").mean()
    assert study.effects["i"].raw == pytest.approx(means["I_A"].diff().iloc[-1])
    assert study.effects["p"].raw > 0.4
    assert study.effects["energy_q"].matched == pytest.approx(24 * true["Q_Mvar"].mean(), rel=0.03)
    finding = wording.finding(study)
    assert finding.startswith("The bank supplies 2.0")
    assert "raises the 7th harmonic" in finding
    assert finding.endswith("No change in active power can be shown.")


def test_a_bank_added_to_a_real_trace(trace):
    effects = study_of(with_bank(trace, 1001, rows=10_000, thd_effect=0.3)).effects
    assert effects["q"].matched == pytest.approx(-bank_size_kvar(trace), rel=0.05)
    assert effects["thd_v"].matched == pytest.approx(0.3, abs=0.1)


def test_intervals_are_honest_and_useful(trace):
    covered, detected = thd_verdicts(trace)
    assert covered >= 0.9
    assert detected >= 0.8


def test_current_thd_rises_where_the_amperes_do_not(log):
    log = log[["P_MW", "Q_Mvar", "I_A", "bank"]].copy()
    harmonic_a = 3 * log["P_MW"]
    log["THD_I_pct"] = 100 * harmonic_a / np.sqrt(log["I_A"] ** 2 - harmonic_a**2)
    effects = study_of(log).effects
    assert effects["thd_i"].low > 0.3
    assert effects["i_harmonic"].matched == pytest.approx(0, abs=1e-6)


def test_no_shared_load_means_no_fair_comparison(operation):
    study = study_of(mill.meter(operation, 1.0 * (operation.p_mw > np.median(operation.p_mw))))
    assert wording.finding(study).startswith("No fair comparison exists")
    assert np.isnan(study.effects["q"].matched)
    assert study.effects["q"].raw < 0


def test_a_real_step_in_active_power_is_shown(log):
    log["P_MW"] = 4 + 0.01 * np.random.default_rng(0).normal(size=len(log)) + 0.05 * log["bank"]
    effect = study_of(log).effects["p"]
    assert effect.is_shown
    assert effect.matched == pytest.approx(0.05, abs=0.01)


def test_a_load_that_starts_with_the_bank_is_not_credited_to_it(log):
    log["P_MW"] += 0.8 * log["bank"]
    study = study_of(log)
    assert not study.effects["p"].is_shown
    assert any("switches when the load changes" in note for note in wording.notes(study))


def test_the_interval_of_active_power_holds_zero_when_the_load_works_the_bank(trace):
    shown = 0
    for seed in range(10):
        log = with_bank(trace, seed, rows=2000, kvar=0)[["P_kW", "Q_kvar"]]
        rank = log["P_kW"].rank(pct=True).rolling(4, min_periods=1).mean()
        bank = 1.0 * (rank + 0.2 * mill.wander(np.random.default_rng(seed), 2000, 40) > 0.5)
        study = study_of(log.assign(Q_kvar=log["Q_kvar"] - bank_size_kvar(trace) * bank, bank=bank))
        shown += study.effects["p"].is_shown
    assert shown <= 1


@pytest.mark.parametrize("step", ["1min", "1h"])
def test_a_bank_on_a_timer(operation, step):
    hour = operation.times.hour
    log = mill.meter(operation, 1.0 * ((hour >= 6) & (hour < 20))).resample(step).mean()
    study = study_of(log, mill.SITE)
    assert study.effects["q"].matched == pytest.approx(-2.06, rel=0.03)
    assert "different times of day" in wording.notes(study)[-1]


def test_gaps_and_an_interruption_change_little(log):
    whole = study_of(log).effects["q"].matched
    log.iloc[3000:3200, :-1] = 0
    log.iloc[::17, 1] = np.nan
    assert study_of(log.drop(log.index[5000:6000])).effects["q"].matched == pytest.approx(
        whole, rel=0.01
    )


@given(st.floats(-50, 50), st.integers(0, 1000), st.sampled_from([120, 900, 15_000]))
def test_an_added_step_comes_back_whatever_the_load_does(step, seed, rows):
    random = np.random.default_rng(seed)
    load = random.uniform(1, 2, rows)
    state = 1.0 * (random.random(rows) < load - 1)
    matcher = Matcher(pd.date_range("2024", periods=rows, freq="5min"), load, state)
    estimate = matcher.effect(7 + 30 * load + step * state)
    assert estimate.value == pytest.approx(step, abs=1e-4)
