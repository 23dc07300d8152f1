from dataclasses import replace

import numpy as np
import pytest

from grid.demo import mill
from grid.quality.capacitor import wording
from grid.quality.capacitor.billing import Design
from grid.quality.capacitor.circuit import Circuit
from grid.quality.capacitor.safety import Busbar, assess_installed, capacitor_duty_pct
from tests.grid.quality.capacitor.opendss_scan import scanned_impedance_ohm, scanned_resonance_order
from tests.grid.quality.capacitor.planted import study_of


@pytest.mark.parametrize("detuning", [0, 0.0567, 0.07, 0.14])
@pytest.mark.parametrize(("short_circuit_mva", "bank_mvar"), [(120, 2), (200, 8)])
def test_resonance_and_impedance_agree_with_opendss(short_circuit_mva, bank_mvar, detuning):
    circuit = Circuit(short_circuit_mva, bank_mvar, detuning, load_mw=4)
    assert circuit.resonance_order == pytest.approx(scanned_resonance_order(circuit), rel=0.02)
    orders = np.array([3.0, 5, 7, 11, 13])
    impedance_ohm = 36 * np.abs(circuit.impedance(orders))
    assert impedance_ohm == pytest.approx(scanned_impedance_ohm(circuit, orders), rel=0.01)


def test_duty_is_that_of_the_waveform():
    angle = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    voltage = np.cos(angle) + 0.08 * np.cos(5 * angle) + 0.12 * np.cos(7 * angle)
    voltage *= 1.05 / np.sqrt(2 * np.mean(voltage**2))
    current = np.gradient(voltage, angle)
    bus = Busbar(None, 0, 400, 1.05, {5: 8.0, 7: 12.0})
    duty = capacitor_duty_pct(bus, 0)
    assert duty["voltage"] == pytest.approx(105)
    assert duty["peak"] == pytest.approx(100 * voltage.max())
    assert duty["current"] == pytest.approx(100 * np.sqrt(2 * np.mean(current**2)), rel=1e-3)
    problems = " ".join(assess_installed(bus, bus, [], 0, None).problems)
    assert "135 % of IEEE 18-2002 and the 130 % of IEC 60871-1" in problems


def test_a_reactor_overloads_capacitors_rated_for_the_busbar():
    bus = Busbar(None, 0, 400, 1.0, {})
    assert capacitor_duty_pct(bus, 0.14, 400) == pytest.approx({"voltage": 116.3}, abs=0.1)


def test_resonance_near_a_strong_order_warns_and_a_reactor_cures_it(operation, state, log):
    assert "near order 7" in wording.warnings(study_of(log, mill.SITE))[0]
    detuned = mill.meter(operation, state, replace(mill.CIRCUIT, detuning=0.07))
    assert wording.warnings(study_of(detuned, mill.SITE, detuning_pct=7)) == []


@pytest.mark.parametrize("detuning", [0, 0.07])
def test_what_if_predicts_the_circuit(operation, state, log, detuning):
    predicted = study_of(log, mill.SITE).what_if(Design(1.2), detuning).assessment
    on = mill.meter(operation, state * 0 + 1, Circuit(120, 1.2, detuning))
    rise_pct = (on["U_V"] - mill.meter(operation, state * 0)["U_V"]).mean() / 60
    assert predicted.thd_pct == pytest.approx(on["THD_V_pct"].quantile(0.95), rel=0.07)
    assert predicted.voltage_rise_pct == pytest.approx(rise_pct, rel=0.05)


def test_what_is_unknown_is_not_assessed(log):
    plain = log[["P_MW", "Q_Mvar", "bank"]]
    assert study_of(plain).what_if(Design(1), 0).assessment.resonance_order is None
    assert "give the short-circuit power" in wording.advice(study_of(plain))
    assert study_of(plain, mill.SITE).what_if(Design(1), 0).assessment.thd_pct is None
    typed = study_of(plain, mill.SITE, spectrum_pct=[(5, 2.0)]).what_if(Design(1), 0)
    assert typed.assessment.thd_pct == pytest.approx(2 / (1 - 25 / 120), rel=0.01)
