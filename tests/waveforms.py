"""Waveforms and analyser logs whose true answers are known."""

import numpy as np
import pandas as pd

from grid.measurements.dataset import Site
from grid.measurements.meaning import describe_columns

SHIFTS_DEG = {"L1": 0, "L2": -120, "L3": 120}


def wave(times_s, frequency_hz, components, shift_deg=0):
    """`components` gives each order's RMS and angle in degrees."""
    angle = 2 * np.pi * frequency_hz * times_s + np.radians(shift_deg)
    parts = (rms * np.cos(h * angle + np.radians(deg)) for h, (rms, deg) in components.items())
    return np.sqrt(2) * sum(parts)


def three_phase(duration_s, voltage, current=None, *, rate_hz=6_400, frequency_hz=50.0):
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    channels = {
        f"{letter} {phase} [{unit}]": wave(times_s, frequency_hz, components, shift_deg)
        for letter, unit, components in (("U", "V", voltage), ("I", "A", current))
        for phase, shift_deg in SHIFTS_DEG.items()
        if components
    }
    return pd.DataFrame(channels, times_s)


def store_table(store, table, name="record", *, kind="waveform", nominal_v=None):
    columns = describe_columns(table.head(1_000))
    return store.create(name, kind, table, columns, site=Site(nominal_voltage_v=nominal_v))


def quiet_log(days, step="10min"):
    """A 400 V supply with a 5th of 3 % and every other order at 0.1 %."""
    times = pd.date_range(
        "2024-01-01", pd.Timestamp("2024-01-01") + pd.Timedelta(days=days), freq=step
    )
    columns = {}
    for phase in SHIFTS_DEG:
        columns[f"U{phase}_[V]"] = 231.0
        columns |= {f"H{h}_U{phase}_[%]": 3.0 if h == 5 else 0.1 for h in range(2, 41)}
    return pd.DataFrame(columns, times[:-1])


def worst_order_error(frequency_hz, rate_hz, duration_s, seed):
    """With every order below 0.4 of the rate present, at 1 % or 5 %: the worst relative error."""
    from grid.quality.spectrum.spectra import window_spectra

    random = np.random.default_rng(seed)
    orders = np.arange(1, min(50, int(0.4 * rate_hz / frequency_hz)) + 1)
    true = np.where(orders == 1, 100, random.choice([1, 1, 5], len(orders)))
    components = {h: (rms, random.uniform(0, 360)) for h, rms in zip(orders, true, strict=True)}
    times_s = np.arange(int(duration_s * rate_hz)) / rate_hz
    spectra = window_spectra(times_s, wave(times_s, frequency_hz, components)[None])
    return np.abs(spectra.subgroups[:, 0, orders] / true - 1).max()


# IEC 61000-4-15: changes a minute, and the swing in % that must give a Pst of 1.
FLICKER_POINTS = {
    (230, 50): {1: 2.715, 2: 2.191, 7: 1.450, 39: 0.894, 110: 0.722, 1620: 0.407, 4000: 2.343},
    (120, 60): {1: 3.181, 2: 2.564, 7: 1.694, 39: 1.040, 110: 0.844, 1620: 0.548, 4800: 4.837},
}


def flickering(times_s, volts, frequency_hz, changes_a_minute, swing_pct):
    square = np.where((times_s + 17) * changes_a_minute / 120 % 1 < 0.5, 1, -1)
    return wave(times_s, frequency_hz, {1: (volts, 0)}) * (1 + swing_pct / 200 * square)
