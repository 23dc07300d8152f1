"""Simulated signals that hold no fault, on a half-hourly grid."""

import numpy as np
import pandas as pd


def sound_signals(days=70, seed=0):
    """A town's load, a solar plant, their net flow, and a factory that works on weekdays."""
    random = np.random.default_rng(seed)
    times = pd.date_range("2024-03-04", periods=48 * days, freq="30min", tz="Europe/Berlin")
    hour = np.asarray(times.hour + times.minute / 60)
    is_weekday = np.asarray(times.dayofweek < 5)

    def noise(size):
        return 1 + random.normal(0, size, len(times))

    town = (10 - 3 * np.cos(2 * np.pi * (hour - 3) / 24) + is_weekday) * noise(0.01)
    sky = np.repeat(random.uniform(0.3, 1, days), 48) * noise(0.08)
    solar = 20 * np.clip(np.cos(2 * np.pi * (hour - 13) / 24), 0, None) * sky
    factory = np.where(is_weekday & (hour >= 6) & (hour < 18), 400, 15) * noise(0.15)
    columns = {"town_MW": town, "solar_MW": solar, "net_MW": town - solar, "factory_kW": factory}
    return pd.DataFrame(columns, times).round(3)
