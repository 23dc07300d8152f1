import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grid.measurements.dataset import Site
from grid.quality.capacitor import wording
from grid.quality.capacitor.billing import Billing, Design
from grid.quality.capacitor.log import BankLog, Signal
from tests.grid.quality.capacitor.planted import study_of

TIMES = pd.date_range("2023-01-01", "2024-01-01", freq="h", inclusive="left")


def plant(p_kw, q_kvar, site=None, **settings):
    table = pd.DataFrame({"P_kW": p_kw, "Q_kvar": q_kvar}, index=TIMES, dtype=float)
    return study_of(table, site, source="marked", **settings)


def test_a_good_power_factor_needs_no_bank():
    assert plant(1000, 300).recommendation.kind == "none"


def test_the_worst_month_sets_a_fixed_bank():
    found = plant(1000, np.where(TIMES.month == 7, 800, 600)).recommendation
    assert (found.kind, found.design.size) == ("fixed", 475)  # 800 − 1000·tan(acos 0.95) = 471.3


def test_shifts_need_steps():
    is_working = TIMES.hour < 8
    found = plant(np.where(is_working, 1000, 50), np.where(is_working, 900, 30)).recommendation
    assert found.kind == "steps"
    assert 598 <= found.design.size <= 610


def test_a_resonant_size_gets_a_reactor():
    site = Site(short_circuit_mva=24, nominal_voltage_v=400)
    found = plant(1000, 800, site, spectrum_pct=[(5, 2.0), (7, 1.5)]).recommendation
    assert found.detuning == 0.07
    assert found.assessment.problems == ()


def test_no_design_is_offered_that_breaks_a_limit():
    study = plant(1000, 800, Site(short_circuit_mva=0.5))
    assert study.recommendation.kind == "unreachable"
    assert "One step moves the voltage" in wording.advice(study)


def test_money_in_closed_form():
    prices = {"lagging_price_per_kvarh": 0.01, "energy_price_per_kwh": 0.1}
    study = plant(1000, 800, Site(short_circuit_mva=20), bank_price_per_kvar=30, **prices)
    savings = study.what_if(Design(500), 0).savings
    charges = (800 - 1000 * np.tan(np.arccos(0.95))) * 8760 * 0.01
    resistance_ohm = 400**2 / 20e6 / np.hypot(1, 10)
    saved_kw = resistance_ohm * (800e3**2 - 300e3**2) / 400**2 / 1000 - 500 * 0.0002
    assert savings.charges_avoided == pytest.approx(charges)
    assert savings.losses_saved_kwh == pytest.approx(saved_kw * 8760)
    assert savings.payback_years == pytest.approx(15_000 / (charges + saved_kw * 876))
    assert plant(1000, 800).what_if(Design(500), 0).savings.payback_years is None


@given(st.floats(1, 300), st.integers(1, 12), st.integers(0, 99))
def test_billing_equals_adding_up_the_rows(size, steps, seed):
    q = np.random.default_rng(seed).normal(50, 80, len(TIMES))
    log = BankLog(TIMES, {"p": Signal("P", "kW", np.full(len(q), 100.0))})
    months = Billing(log, q).table(Design(size, steps))
    remaining = pd.Series(Design(size, steps).remaining(q))
    for side, sign in (("lagging", 1), ("leading", -1)):
        expected = (sign * remaining).clip(0).groupby(TIMES.month).sum()
        assert months[side].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-6)
