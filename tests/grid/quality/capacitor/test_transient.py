import numpy as np
import pandas as pd
import pytest
from scipy.signal import lsim

from grid.measurements.columns import Column
from grid.quality.capacitor.transient import Record, find_switchings

RATE_HZ, CLOSING_ROW = 12_800, 3_100
CAPACITANCE_F, INDUCTANCE_H, RESISTANCE_OHM = 1e-3, 1.5e-4, 0.02
TIMES_S = np.arange(RATE_HZ) / RATE_HZ
SOURCE_V = 325 * np.sin(2 * np.pi * 49.9 * TIMES_S)


def record(voltage, current):
    columns = [Column(name="x")]
    return Record(pd.Index(TIMES_S), columns, columns, voltage[None], current[None])


def closing():
    """A capacitor switched onto an inductive supply."""
    loop = [INDUCTANCE_H * CAPACITANCE_F, RESISTANCE_OHM * CAPACITANCE_F, 1]
    voltage, current = SOURCE_V.copy(), np.zeros(RATE_HZ)
    after = (SOURCE_V[CLOSING_ROW:], TIMES_S[:-CLOSING_ROW])
    voltage[CLOSING_ROW:] = lsim(([1], loop), *after)[1]
    current[CLOSING_ROW:] = lsim(([CAPACITANCE_F, 0], loop), *after)[1]
    return voltage, current


@pytest.mark.parametrize("polarity", [1, -1])
@pytest.mark.parametrize("load_a", [0, 200])
def test_a_closing_in_the_banks_branch_or_at_the_incomer(polarity, load_a):
    voltage, current = closing()
    current = polarity * (current + load_a * np.sin(2 * np.pi * 49.9 * TIMES_S - 0.6))
    (found,) = find_switchings(record(voltage, current))
    assert (found.action, found.is_ct_reversed) == ("on", polarity < 0)
    assert found.row == pytest.approx(CLOSING_ROW, abs=3)
    assert found.inrush_peak_a == np.abs(current).max()
    natural_hz = 1 / (2 * np.pi * np.sqrt(INDUCTANCE_H * CAPACITANCE_F))
    assert found.inrush_hz == pytest.approx(natural_hz, rel=0.02)
    assert found.delta_q_var == pytest.approx(-3 * 233**2 * 314 * CAPACITANCE_F, rel=0.06)


def test_a_load_or_a_fault_is_no_switching():
    is_late = TIMES_S > 0.4
    assert find_switchings(record(SOURCE_V, SOURCE_V * (1 + is_late))) == []
    fault_a = 5000 * is_late * np.sin(2 * np.pi * 49.9 * TIMES_S - 1.5)
    assert find_switchings(record(SOURCE_V * (1 - 0.4 * is_late), fault_a)) == []
