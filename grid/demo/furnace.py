"""A simulated heat of a 100 t arc furnace on a 30 kV line, recorded in bursts.

The furnace draws chosen currents, at harmonic and interharmonic frequencies, from a sinusoidal
source behind an impedance. Each burst is a steady state of that circuit, so its true spectrum and
powers are known from the phasors.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.measurements.columns import Column, Phase, Quantity
from grid.measurements.dataset import Site

NOMINAL_VOLTAGE_V = 30_000.0
SHORT_CIRCUIT_MVA = 2_500.0
SITE = Site(nominal_voltage_v=NOMINAL_VOLTAGE_V, short_circuit_mva=SHORT_CIRCUIT_MVA)
DEMO_BURSTS, STUDY_BURSTS = 240, 4_800

_RATE_HZ, _BURST_SAMPLES, _HEAT_S = 5_000, 1_250, 9_000
_START = pd.Timestamp("2024-03-12 06:00")
_X_OVER_R = 10.0
_PHASES: tuple[Phase, ...] = ("L1", "L2", "L3")
_ROTATION = np.exp(-2j * np.pi / 3 * np.arange(3))
# Each stage, and the share of the heat at which it ends. Electrodes are raised for each basket.
_SCHEDULE = (
    ("idle", 0.04),
    ("melting", 0.30),
    ("idle", 0.35),
    ("melting", 0.60),
    ("idle", 0.63),
    ("refining", 0.96),
    ("idle", 1.0),
)
# By order: current in % of the fundamental while melting, and while refining.
_EMISSION_PCT = {
    0.6: (3.0, 0.2),
    1.0: (100.0, 100.0),
    1.4: (3.5, 0.2),
    2.0: (6.0, 0.3),
    2.5: (2.0, 0.1),
    3.0: (6.5, 0.0),
    3.6: (1.2, 0.0),
    4.0: (2.5, 0.1),
    5.0: (4.5, 3.2),
    6.0: (1.2, 0.0),
    7.0: (2.6, 1.6),
    8.0: (0.6, 0.0),
    9.0: (0.8, 0.0),
    11.0: (0.8, 0.7),
    13.0: (0.6, 0.5),
    17.0: (0.25, 0.2),
    19.0: (0.2, 0.15),
}
ORDERS = np.array(list(_EMISSION_PCT))
_FUNDAMENTAL = list(_EMISSION_PCT).index(1.0)


@dataclass(frozen=True)
class Heat:
    table: pd.DataFrame
    columns: tuple[Column, ...]
    # The truth, by burst. The phasors are RMS, by burst, phase and entry of `ORDERS`.
    stages: np.ndarray
    frequency_hz: np.ndarray
    voltages_v: np.ndarray
    currents_a: np.ndarray


def simulate_heat(bursts: int = DEMO_BURSTS, *, seed: int = 0) -> Heat:
    """Bursts of 250 ms at 5 kHz, spread evenly over two and a half hours."""
    random = np.random.default_rng(seed)
    progress = (np.arange(bursts) + 0.5) / bursts
    names, ends = zip(*_SCHEDULE, strict=True)
    stages = np.array(names)[np.searchsorted(ends, progress)]
    frequency_hz = 50 + 0.03 * np.sin(17 * progress) + random.normal(0, 0.004, bursts)
    currents_a = _furnace_currents(stages, progress, random)
    voltages_v = _bus_voltages(currents_a)
    samples = _sampled(np.concatenate([voltages_v, currents_a], axis=1), frequency_hz)
    # The recorder's noise, in V and A.
    noise = np.repeat([2.0, 0.2], 3)[:, None]
    samples += noise * random.standard_normal(samples.shape, dtype=np.float32)
    columns = tuple(
        Column(name=f"{letter} {phase} [{unit}]", quantity=quantity, unit=unit, phase=phase)
        for letter, unit, quantity in (("U", "V", Quantity.VOLTAGE), ("I", "A", Quantity.CURRENT))
        for phase in _PHASES
    )
    table = pd.DataFrame(samples.T, _times(bursts), [column.name for column in columns])
    return Heat(table, columns, stages, frequency_hz, voltages_v, currents_a)


def _furnace_currents(
    stages: np.ndarray, progress: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    shape = (len(stages), 1, len(ORDERS))
    is_melting = (stages == "melting")[:, None, None]
    melting_pct, refining_pct = np.array(list(_EMISSION_PCT.values())).T
    scatter = np.where(is_melting, 0.25, 0.06) * np.where(ORDERS == 1, 0.35, 1)
    size_a = np.where(is_melting, 13.5 * melting_pct, 11.0 * refining_pct)
    size_a = size_a * random.lognormal(0, scatter, shape)
    size_a *= ((stages != "idle") * (1 + 0.06 * np.sin(40 * progress)))[:, None, None]
    lag = np.where(is_melting, 0.72, 0.55) + random.normal(0, 0.02, (len(stages), 1, 1))
    angle = np.where(ORDERS == 1, -lag, random.uniform(0, 2 * np.pi, shape))
    # With no neutral there is no zero sequence: triplens flow only as unbalance.
    rotation = np.where(ORDERS % 3 == 2, _ROTATION.conj()[:, None], _ROTATION[:, None])
    unbalance = np.where(is_melting, 0.14, 0.015) * np.exp(2j * np.pi * random.random(shape))
    return size_a * np.exp(1j * angle) * (rotation + unbalance * rotation.conj())


def _bus_voltages(currents_a: np.ndarray) -> np.ndarray:
    resistance_ohm = NOMINAL_VOLTAGE_V**2 / (SHORT_CIRCUIT_MVA * 1e6) / np.hypot(1, _X_OVER_R)
    voltages_v = -resistance_ohm * (1 + 1j * _X_OVER_R * ORDERS) * currents_a
    voltages_v[..., _FUNDAMENTAL] += 1.01 * NOMINAL_VOLTAGE_V / np.sqrt(3) * _ROTATION
    return voltages_v


def _sampled(phasors: np.ndarray, frequency_hz: np.ndarray) -> np.ndarray:
    """One channel to a row, with the bursts end to end."""
    samples = np.empty((phasors.shape[1], len(phasors), _BURST_SAMPLES))
    turns_per_hz = ORDERS[:, None] * np.arange(_BURST_SAMPLES) / _RATE_HZ
    for burst, peaks in enumerate(np.sqrt(2) * phasors):
        turns = turns_per_hz * frequency_hz[burst]
        angle = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
        samples[:, burst] = peaks.real @ np.cos(angle) - peaks.imag @ np.sin(angle)
    return samples.reshape(len(samples), -1)


def _times(bursts: int) -> pd.DatetimeIndex:
    starts_ns = np.arange(bursts)[:, None] * (_HEAT_S * 1_000 // bursts) * 10**6
    offsets_ns = starts_ns + np.arange(_BURST_SAMPLES) * (10**9 // _RATE_HZ)
    return pd.DatetimeIndex(_START.value + offsets_ns.ravel(), name="time")
