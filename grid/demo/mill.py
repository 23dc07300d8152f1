"""A rolling mill with a switched bank, solved from its circuit so that the truth is known.

`meter` gives the readings for any load and any switching. Calling it with the bank on throughout
and off throughout gives the bank's true effect on every row.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Site
from grid.quality.capacitor.circuit import RESISTIVE_SHARE, Circuit

NOMINAL_VOLTAGE_V = 6000.0
CIRCUIT = Circuit(short_circuit_mva=120.0, bank_mvar=2.0)
SITE = Site(
    timezone="Europe/Berlin",
    country="DE",
    nominal_voltage_v=NOMINAL_VOLTAGE_V,
    short_circuit_mva=CIRCUIT.short_circuit_mva,
)

# Each harmonic current of the drives, as a share of the active current.
_EMISSION = {3: 0.003, 5: 0.026, 7: 0.011, 11: 0.012, 13: 0.008, 17: 0.003, 19: 0.002}
_TAP_STEP = 0.0125
_MINUTES_A_SHIFT = 480

COLUMNS = (
    Column(name="P_MW", quantity=Quantity.ACTIVE_POWER, unit="MW"),
    Column(name="Q_Mvar", quantity=Quantity.REACTIVE_POWER, unit="Mvar"),
    Column(name="U_V", quantity=Quantity.VOLTAGE, unit="V"),
    Column(name="I_A", quantity=Quantity.CURRENT, unit="A"),
    Column(name="PF", quantity=Quantity.POWER_FACTOR),
    Column(name="THD_V_pct", quantity=Quantity.VOLTAGE_THD, unit="%"),
    Column(name="THD_I_pct", quantity=Quantity.CURRENT_THD, unit="%"),
    *(
        Column(name=f"U_H{order}_pct", quantity=Quantity.VOLTAGE_HARMONIC, unit="%", order=order)
        for order in _EMISSION
    ),
    *(
        Column(name=f"I_H{order}_A", quantity=Quantity.CURRENT_HARMONIC, unit="A", order=order)
        for order in _EMISSION
    ),
    Column(name="bank", quantity=Quantity.STATE),
)


@dataclass(frozen=True)
class Operation:
    """All that does not depend on the bank, one value a row."""

    times: pd.DatetimeIndex
    p_mw: np.ndarray
    q_mvar: np.ndarray
    source_pu: np.ndarray
    # Scales the harmonic currents, which vary with the product being rolled.
    emission: np.ndarray


def mill_log(days: int = 14, seed: int = 1) -> pd.DataFrame:
    """One row a minute. The crew mostly switches the bank in for busy spells."""
    random = np.random.default_rng(seed)
    operation = mill_operation(days, random)
    return meter(operation, busy_spells(operation.p_mw, random, mean_rows=200))


def mill_operation(days: int, random: np.random.Generator) -> Operation:
    rows = days * 1440
    times = pd.date_range("2024-04-08", periods=rows, freq="min", tz=SITE.timezone, name="time")
    daytime = np.sin(2 * np.pi * (np.arange(rows) / 1440 - 0.3))
    orders = np.repeat(random.uniform(-1, 1, days * 3), _MINUTES_A_SHIFT)
    production = pd.Series(orders).ewm(span=40).mean().to_numpy()
    billets = 0.1 * np.sin(2 * np.pi * np.arange(rows) / 13)
    p_mw = 3.9 + 0.9 * production + 0.5 * daytime + billets + 0.3 * wander(random, rows, 25)
    q_mvar = 0.6 + 0.57 * p_mw + 0.05 * wander(random, rows, 15)
    taps = np.round(0.7 * np.repeat(wander(random, days * 6, 3), 240))
    source_pu = 1.02 + _TAP_STEP * np.roll(taps, 97) + 0.002 * wander(random, rows, 90)
    return Operation(times, p_mw, q_mvar, source_pu, np.exp(0.1 * wander(random, rows, 40)))


def wander(random: np.random.Generator, rows: int, memory_rows: float) -> np.ndarray:
    """First-order autoregressive noise with a standard deviation of one."""
    weight = 1 - np.exp(-1 / memory_rows)
    shocks = random.normal(size=rows)
    shocks[1:] *= np.sqrt((2 - weight) / weight)
    return pd.Series(shocks).ewm(alpha=weight, adjust=False).mean().to_numpy()


def busy_spells(load: np.ndarray, random: np.random.Generator, mean_rows: int) -> np.ndarray:
    """A bank state, held for spells of random length, that is mostly 1 where load is high."""
    lengths = random.integers(mean_rows // 2, mean_rows * 3 // 2, 2 * len(load) // mean_rows + 2)
    spell = np.repeat(np.arange(len(lengths)), lengths)[: len(load)]
    rank = pd.Series(load).groupby(spell).mean().rank(pct=True).to_numpy()
    is_on = random.random(len(rank)) < np.clip(2 * rank - 0.5, 0.12, 0.88)
    return is_on[spell].astype(float)


def meter(operation: Operation, steps: np.ndarray, circuit: Circuit = CIRCUIT) -> pd.DataFrame:
    """The readings at the incomer, where each of `steps` switches in `circuit.bank_mvar`."""
    voltage_pu, power_mva = _fundamental(operation, steps, circuit)
    base_a = 1e6 / (np.sqrt(3) * NOMINAL_VOLTAGE_V)
    fundamental_a = base_a * np.abs(power_mva) / voltage_pu

    orders = np.array(list(_EMISSION))[:, None]
    supply = circuit.supply_impedance(orders)
    admittance = (
        1 / supply + steps * circuit.bank_admittance(orders) + RESISTIVE_SHARE * operation.p_mw
    )
    drawn_pu = np.outer(list(_EMISSION.values()), operation.p_mw * operation.emission)
    harmonics_pu = drawn_pu / np.abs(admittance)
    harmonics_pct = 100 * harmonics_pu / voltage_pu
    harmonics_a = base_a * harmonics_pu / np.abs(supply)

    thd_v_pct = np.linalg.norm(harmonics_pct, axis=0)
    thd_i_pct = 100 * np.linalg.norm(harmonics_a, axis=0) / fundamental_a
    voltage_v = NOMINAL_VOLTAGE_V * voltage_pu * np.hypot(1, thd_v_pct / 100)
    current_a = fundamental_a * np.hypot(1, thd_i_pct / 100)
    power_factor = 1e6 * power_mva.real / (np.sqrt(3) * voltage_v * current_a)
    readings = [power_mva.real, power_mva.imag, voltage_v, current_a, power_factor]
    readings += [thd_v_pct, thd_i_pct, *harmonics_pct, *harmonics_a, steps]
    names = [column.name for column in COLUMNS]
    return pd.DataFrame(dict(zip(names, readings, strict=True)), index=operation.times).round(5)


def _fundamental(
    operation: Operation, steps: np.ndarray, circuit: Circuit
) -> tuple[np.ndarray, np.ndarray]:
    """The busbar's voltage and the power through the incomer, for a load of constant power."""
    load_mva = operation.p_mw + 1j * operation.q_mvar
    bank = steps * circuit.bank_admittance(1)
    voltage = operation.source_pu.astype(complex)
    for _ in range(8):
        current = np.conj(load_mva / voltage) + bank * voltage
        voltage = operation.source_pu - circuit.supply_impedance(1) * current
    return np.abs(voltage), load_mva + np.conj(bank) * np.abs(voltage) ** 2
