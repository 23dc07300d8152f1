from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grid.demo import mill
from grid.quality.capacitor import wording
from grid.quality.capacitor.settings import Mark
from grid.quality.capacitor.states import moving_mark
from tests.grid.quality.capacitor.planted import found_and_false, study_of, with_bank


def found_steps(log):
    return study_of(log.drop(columns="bank")).states.steps


def test_switchings_are_found_on_real_traces(trace):
    logs = [with_bank(trace, seed, rows=2688) for seed in range(1000, 1005)]
    found, false = np.mean([found_and_false(log["bank"], found_steps(log)) for log in logs], axis=0)
    assert found >= 0.95
    assert false <= 0.05


def test_no_switching_is_invented_on_real_traces(trace):
    assert study_of(trace).events.empty


def test_a_plant_s_daily_steps_are_no_bank_in_a_short_log(trace):
    logs = (with_bank(trace, seed, rows=672, kvar=0) for seed in range(20))
    assert not any(found_steps(log).any() for log in logs)


@pytest.mark.parametrize("first_row_share", [1, 0.6])
def test_a_bank_on_a_timer_is_found(operation, first_row_share):
    minute = np.arange(len(operation.times)) % 1440
    state = 1.0 * ((minute >= 480) & (minute < 1080))
    share = state - np.diff(state, prepend=0) * (1 - first_row_share)
    assert found_and_false(state, found_steps(mill.meter(operation, share))) == (1, 0)


@pytest.mark.parametrize("steps", [0, 1])
def test_a_log_without_switching_says_so(operation, state, steps):
    log = mill.meter(operation, state * 0 + steps)
    for study in (study_of(log), study_of(log.drop(columns="bank"))):
        assert study.events.empty
        assert study.effects == {}
        assert wording.finding(study).startswith("No switching")


def test_a_switching_inside_an_interval_is_found_once(operation, state):
    share = state - np.diff(state, prepend=state[0]) * np.random.default_rng(0).random(len(state))
    assert found_and_false(state, found_steps(mill.meter(operation, share))) == (1, 0)


def test_a_single_switching_is_found(operation):
    state = 1.0 * (np.arange(len(operation.times)) >= 4000)
    assert (found_steps(mill.meter(operation, state)) == state).all()


def test_a_bank_that_follows_the_load_closely_is_found(operation):
    state = 1.0 * (operation.p_mw + np.random.default_rng(0).normal(0, 0.3, 10_080) > 3.9)
    found, false = found_and_false(state, found_steps(mill.meter(operation, state)))
    assert found > 0.99
    assert false < 0.01


def test_a_motor_is_no_bank(operation, state):
    motor = replace(operation, p_mw=operation.p_mw + state, q_mvar=operation.q_mvar + 2 * state)
    assert not found_steps(mill.meter(motor, 0 * state)).any()


@pytest.mark.parametrize("second_step", [1, 2])
@pytest.mark.parametrize("has_column", [True, False])
def test_a_bank_with_several_steps(operation, state, second_step, has_column):
    steps = state + second_step * mill.busy_spells(operation.p_mw, np.random.default_rng(8), 170)
    log = mill.meter(operation, steps, mill.CIRCUIT.with_bank(0.7))
    study = study_of(log if has_column else log.drop(columns="bank"), mill.SITE)
    assert np.mean(study.states.steps == steps) > 0.99
    expected = {step: 0.7 * step for step in range(2 + second_step)}
    assert study.supplied_by_step == pytest.approx(expected, rel=0.03)


def test_switchings_imply_the_short_circuit_power_without_tap_changes(operation, state):
    rows = np.flatnonzero(np.diff(state)) + 1
    tap = 0.0125 * ((np.arange(len(state)) >= rows[3]) & (np.arange(len(state)) < rows[8]))
    log = mill.meter(replace(operation, source_pu=operation.source_pu + tap), state)
    study = study_of(log, mill.SITE)
    assert study.events["row"].tolist() == rows.tolist()
    assert study.events.loc[[3, 8], "is_tap_change"].all()
    assert study.events.loc[[3, 8], "short_circuit_mva"].isna().all()
    assert study.events["is_tap_change"].sum() <= 4
    assert study.implied_short_circuit_mva == pytest.approx(120, rel=0.03)


def test_a_voltage_that_ignores_the_bank_implies_nothing(log):
    log["U_V"] = np.random.default_rng(0).normal(6000, 10, len(log))
    assert study_of(log).implied_short_circuit_mva is None


@pytest.mark.parametrize("rating_kvar", [None, 2000])
@pytest.mark.parametrize("share", [0.9, 1.0, 1.08])
def test_drift_either_way_warns_but_a_higher_voltage_does_not(operation, state, share, rating_kvar):
    is_late = np.arange(len(state)) > len(state) / 2
    raised = replace(operation, source_pu=operation.source_pu + 0.04 * is_late)
    log = mill.meter(raised, state * np.where(is_late, share, 1)).assign(bank=state)
    drift = study_of(log, mill.SITE, rating_kvar=rating_kvar).drift
    if share == 1:
        assert drift is None
    else:
        assert drift.delivered == pytest.approx(2 * share, rel=0.02)


def test_events_can_be_removed_and_moved(log):
    study = study_of(log)
    rows = study.events["row"].tolist()
    removed = moving_mark(study.log, study.states, rows[2], None)
    moved = moving_mark(study.log, study.states, rows[0], log.index[rows[0] - 5])
    corrected = study_of(log, marks=(removed, moved)).events["row"].tolist()
    assert corrected == [rows[0] - 5, rows[1], *rows[4:]]


def test_marked_ranges_stand_in_for_a_state_column(operation):
    state = 1.0 * (np.arange(len(operation.times)) // 1440 % 2)
    starts = operation.times[1440::2880].tz_localize(None)
    marks = [Mark(start=start, end=start + pd.Timedelta(days=1), step=1) for start in starts]
    log = mill.meter(operation, state).drop(columns="bank")
    assert (study_of(log, mill.SITE, source="marked", marks=marks).states.steps == state).all()


@given(st.integers(0, 10_000), st.sampled_from([0.1, 5, 500]))
def test_noise_of_any_memory_holds_no_switching(seed, memory_rows):
    random = np.random.default_rng(seed)
    p_kw = 500 + 100 * mill.wander(random, 1500, 20)
    q_kvar = 0.6 * p_kw + 40 * mill.wander(random, 1500, memory_rows)
    times = pd.date_range("2024", periods=1500, freq="10min")
    assert study_of(pd.DataFrame({"P_kW": p_kw, "Q_kvar": q_kvar}, index=times)).events.empty
