"""The quantities of a trend log that a bank bears on, one series for each."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.cache import Arrays, cache_path, kept_arrays
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.derived import as_power, power_unit
from grid.measurements.derived.intervals import interval_lengths_s
from grid.measurements.store import DatasetStore
from grid.measurements.units import as_power_factor, conversion_factor

# Raise this when a signal is made in another way, and every log is read afresh.
_METHOD = 1
LABELS = {
    "p": "Active power",
    "q": "Reactive power",
    "s": "Apparent power",
    "v": "Voltage",
    "i": "Current",
    "pf": "Power factor",
    "dpf": "Displacement PF",
    "thd_v": "Voltage THD",
    "thd_i": "Current THD",
    "i_harmonic": "Harmonic current",
}
_ENERGIES = {
    "p": Quantity.ACTIVE_ENERGY,
    "q": Quantity.REACTIVE_ENERGY,
    "s": Quantity.APPARENT_ENERGY,
}
_HARMONICS = {Quantity.VOLTAGE_HARMONIC: "v", Quantity.CURRENT_HARMONIC: "i"}
_PHASE_SETS = (("L12", "L23", "L31"), ("L1", "L2", "L3"))
_NEGATIVE = ("export", "leading")


@dataclass(frozen=True)
class Signal:
    label: str
    unit: str | None
    values: np.ndarray
    order: int | None = None


@dataclass(frozen=True)
class BankLog:
    """Signals by key: those of `LABELS`, and orders as `v_h5`, `i_h5` and, in amperes, `i_h5_a`."""

    times: pd.DatetimeIndex
    signals: dict[str, Signal]

    @cached_property
    def hours(self) -> np.ndarray:
        return interval_lengths_s(self.times) / 3600

    @cached_property
    def _volts(self) -> np.ndarray:
        return self.values("v") * (self.factor("v", "V") or 1)

    def values(self, key: str) -> np.ndarray:
        """NaN throughout for what was not logged."""
        signal = self.signals.get(key)
        return np.full(len(self.times), np.nan) if signal is None else signal.values

    def unit(self, key: str) -> str | None:
        return self.signals[key].unit if key in self.signals else None

    def factor(self, key: str, unit: str) -> float | None:
        return conversion_factor(self.unit(key), unit)

    @property
    def p_to_q(self) -> float:
        """The factor that gives active power the prefix of the reactive: kW beside kvar."""
        to_w, to_var = self.factor("p", "W"), self.factor("q", "var")
        return to_w / to_var if to_w and to_var else 1.0

    def p_like_q(self) -> np.ndarray:
        return self.values("p") * self.p_to_q

    def voltage_pu(self, nominal_voltage_v: float | None) -> np.ndarray | None:
        """None if the nominal voltage is unknown, or is not that of this log."""
        volts = self._volts
        if nominal_voltage_v is None or not np.isfinite(volts).any():
            return None
        usual = np.nanmedian(volts)
        bases = (nominal_voltage_v, nominal_voltage_v / np.sqrt(3))
        return next((volts / base for base in bases if 0.8 < usual / base < 1.2), None)

    def voltage_spectrum_pct(self) -> dict[int, np.ndarray]:
        spectrum = {}
        for key, signal in self.signals.items():
            if signal.order is not None and key.startswith("v_h"):
                to_v = self.factor(key, "V")
                scale = 1 if to_v is None else 100 * to_v / self._volts
                spectrum[signal.order] = signal.values * scale
        return {order: pct for order, pct in spectrum.items() if np.isfinite(pct).any()}


def signal_columns(dataset: Dataset) -> dict[str, list[Column]]:
    """For each signal that the dataset holds, the columns that make it up."""
    means = [c for c in dataset.numeric_columns if c.statistic == "mean" and c.quantity]
    groups: dict[str, list[Column]] = {key: [] for key in LABELS}
    for column in sorted(means, key=lambda column: column.order or 0):
        if column.quantity in _HARMONICS and 2 <= (column.order or 0) <= 50:
            groups.setdefault(f"{_HARMONICS[column.quantity]}_h{column.order}", []).append(column)
        elif column.quantity in groups and (column.quantity in _ENERGIES or not column.direction):
            groups[str(column.quantity)].append(column)
    for key, energy in _ENERGIES.items():
        groups[key] = groups[key] or [c for c in means if c.quantity == energy and power_unit(c)]
    chosen = {key: _one_total(columns) for key, columns in groups.items()}
    return {key: columns for key, columns in chosen.items() if columns}


def _one_total(columns: list[Column]) -> list[Column]:
    """The total or mean if it was logged, or else the phases; each with both of its directions."""

    def of_phase(phase: str | None) -> list[Column]:
        alike = [column for column in columns if column.phase == phase]
        net = [column for column in alike if column.direction is None]
        sides = {column.direction in _NEGATIVE: column for column in reversed(alike)}
        return net[:1] or list(sides.values())

    by_phases = ([c for phase in phases for c in of_phase(phase)] for phases in _PHASE_SETS)
    return of_phase(None) or max(by_phases, key=len)


def read_log(store: DatasetStore, dataset: Dataset) -> BankLog:
    """Kept beside the dataset, so that only the signals in use take memory."""

    def make() -> Arrays:
        signals = _combined_log(store, dataset).signals
        about = {key: (one.label, one.unit, one.order) for key, one in signals.items()}
        return {"about": np.array(json.dumps(about))} | {k: s.values for k, s in signals.items()}

    arrays = kept_arrays(cache_path(store, dataset, "bank-log", _METHOD), make)
    signals = {
        key: Signal(label, unit, arrays[key], order)
        for key, (label, unit, order) in json.loads(arrays["about"].item()).items()
    }
    return BankLog(store.read(dataset, []).index, signals)


def _combined_log(store: DatasetStore, dataset: Dataset) -> BankLog:
    groups = signal_columns(dataset)
    if "p" not in groups:
        raise GridLensError(
            f'"{dataset.name}" has no column of active power, so on and off cannot be compared at '
            "equal load. If one of its columns is P, say so on the Data page."
        )
    table = store.read(dataset, [column.name for group in groups.values() for column in group])
    if len(table) < 2 or not isinstance(table.index, pd.DatetimeIndex):
        raise GridLensError(f'"{dataset.name}" is too short to compare. Upload a longer log.')
    signals = {key: _combine(key, columns, table) for key, columns in groups.items()}
    log = BankLog(table.index, {k: s for k, s in signals.items() if np.isfinite(s.values).any()})
    if "p" not in log.signals:
        raise GridLensError(f'The active power of "{dataset.name}" is empty. Upload a log with it.')
    return _with_computed(_while_supplied(log))


def _combine(key: str, columns: Sequence[Column], table: pd.DataFrame) -> Signal:
    first = columns[0]
    if key in _ENERGIES:
        unit = power_unit(first)
        total = np.sum([_signed_power(table[c.name], c, unit) for c in columns], axis=0)
        return Signal(LABELS[key], unit, total)
    values = np.abs(np.mean([table[column.name].to_numpy() for column in columns], axis=0))
    if key in ("pf", "dpf"):
        return Signal(LABELS[key], None, as_power_factor(values))
    if key in LABELS:
        return Signal(LABELS[key], "%" if key.startswith("thd") else first.unit, values)
    return Signal(f"{LABELS[key[0]]}, order {first.order}", first.unit or "%", values, first.order)


def _signed_power(values: pd.Series, column: Column, unit: str | None) -> np.ndarray:
    power = None if unit is None else as_power(values, column, unit)
    numbers = (values if power is None else power).to_numpy()
    return -np.abs(numbers) if column.direction in _NEGATIVE else numbers


def _while_supplied(log: BankLog) -> BankLog:
    """An interruption says nothing about the bank."""
    if "v" not in log.signals:
        return log
    is_dead = log.values("v") < 0.5 * np.nanquantile(log.values("v"), 0.9)
    if not is_dead.any():
        return log
    masked = {
        k: replace(s, values=np.where(is_dead, np.nan, s.values)) for k, s in log.signals.items()
    }
    return BankLog(log.times, masked)


def _with_computed(log: BankLog) -> BankLog:
    """Adds what follows from the logged quantities, and keeps a logged one before a computed."""
    signals = dict(log.signals)
    distortion = np.hypot(1, np.nan_to_num(log.values("thd_i")) / 100)
    if "q" in signals:
        p = np.abs(log.p_like_q())
        fundamental = np.hypot(p, log.values("q"))
        dpf = p / np.where(fundamental > 0, fundamental, np.nan)
        unit = (log.unit("q") or "").replace("var", "VA") or None
        signals.setdefault("s", Signal(LABELS["s"], unit, fundamental * distortion))
        signals.setdefault("pf", Signal(LABELS["pf"], None, dpf / distortion))
        signals.setdefault("dpf", Signal(LABELS["dpf"], None, dpf))
    if "i" in signals:
        a_percent = log.values("i") * (log.factor("i", "A") or 1) / distortion / 100
        if "thd_i" in signals:
            total = a_percent * log.values("thd_i")
            signals["i_harmonic"] = Signal(LABELS["i_harmonic"], "A", total)
        for key, signal in log.signals.items():
            if key.startswith("i_h") and signal.unit == "%":
                signals[f"{key}_a"] = replace(signal, unit="A", values=a_percent * signal.values)
    return BankLog(log.times, {key: signals[key] for key in (*LABELS, *signals) if key in signals})


def join_logs(on: BankLog, off: BankLog) -> tuple[BankLog, np.ndarray]:
    """One log of the signals that both hold, in the first one's units, and its state."""
    off_times = off.times.tz_localize(None) if on.times.tz is None else off.times
    if (off_times.tz is None) != (on.times.tz is None):
        raise GridLensError("Only one of the two logs has a time zone. Give both one first.")
    times = on.times.append(off_times.tz_convert(on.times.tz) if on.times.tz else off_times)
    if max(on.times[0], off_times[0]) <= min(on.times[-1], off_times[-1]):
        raise GridLensError(
            "The two logs overlap in time, so the bank cannot be on in one and off in the other. "
            "Choose another log, or mark the ranges on the chart."
        )
    order = times.argsort()
    signals = {}
    for key, signal in on.signals.items():
        factor = _matching_factor(off.unit(key), signal.unit)
        if key in off.signals and factor is not None:
            values = np.concatenate([signal.values, off.values(key) * factor])
            signals[key] = replace(signal, values=values[order])
    if "p" not in signals:
        raise GridLensError(
            "The two logs' units of power do not convert. Set them on the Data page."
        )
    return BankLog(times[order], signals), (order < len(on.times)).astype(float)


def _matching_factor(unit: str | None, target: str | None) -> float | None:
    if unit == target:
        return 1.0
    return None if target in (None, "%") else conversion_factor(unit, str(target))
