"""The survey that an analyser's log already holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.meaning import is_flagged
from grid.measurements.store import DatasetStore
from grid.measurements.units import as_power_factor, conversion_factor
from grid.quality.spectrum.bands import HIGHEST_ORDER, ratio, root_sum_square
from grid.quality.survey.clock import Clock
from grid.quality.survey.measures import LOGGED, PHASES, TOTAL, WAVE_UNITS, Key, unit_of
from grid.quality.survey.survey import SHORT_S, Survey, Values, leave_undefined

_POWERS = ("p", "q", "s", "d")
_EXTREMES = {"min": "minimum", "max": "maximum"}


def holds_quality(dataset: Dataset) -> bool:
    """Whether there is a waveform, or anything in a log that a limit applies to."""
    judged = ("thd", "orders", "pst", "plt", "unbalance")
    keys = filter(None, map(_key, dataset.columns))
    return dataset.kind == "waveform" or any(
        key.measure in judged or key[:2] == ("rms", "v") for key in keys
    )


def survey_log(store: DatasetStore, dataset: Dataset) -> tuple[Survey, dict[Key, str]]:
    """From raw values only. With it comes the header behind each single quantity."""
    described = {column: key for column in dataset.columns if (key := _key(column))}
    flags = [column.name for column in dataset.columns if column.quantity == Quantity.FLAG]
    single = [column.name for column, key in described.items() if key.measure != "orders"]
    table = store.read(dataset, [*single, *flags])
    values: Values = {}
    headers: dict[Key, str] = {}
    spectra = defaultdict(list)
    for column, key in described.items():
        if key.measure == "orders":
            spectra[key].append(column)
        elif key not in values and not np.isnan(logged := table[column.name].to_numpy()).all():
            values[key] = logged * (_factor(column, dataset.columns) or 1.0)
            headers[key] = column.name
    for key in [key for key in values if key.measure in ("pf", "dpf")]:
        values[key] = as_power_factor(values[key])
    for key, columns in spectra.items():
        _add_spectrum(values, key, columns, store.read(dataset, [c.name for c in columns]))
    _add_fundamentals(values)
    _add_powers(values)
    leave_undefined(values)
    flagged = np.any([np.zeros(len(table), bool), *(is_flagged(table[f]) for f in flags)], axis=0)
    unitless = frozenset(
        key.measure
        for column, key in described.items()
        if key.measure in _POWERS and _factor(column, dataset.columns) is None
    )
    # D is worked out from P, Q and S.
    unitless |= {"d"} if unitless and "d" not in {key.measure for key in headers} else set()
    clock = Clock.of(dataset)
    times_s, step_s = clock.seconds(table.index.values), dataset.version.step_s or SHORT_S
    return Survey(clock, times_s, step_s, values, flagged, unitless), headers


def _key(column: Column) -> Key | None:
    if column.is_text or column.quantity not in LOGGED or column.direction is not None:
        return None
    measure, wave = LOGGED[column.quantity]
    if measure == "orders" and not 1 <= (column.order or 0) <= 255:
        return None
    if column.statistic != "mean":
        if (measure, wave) != ("rms", "v"):
            return None
        measure = _EXTREMES[column.statistic]
    return Key(measure, wave, column.phase or TOTAL)


def _factor(column: Column, neighbours: Sequence[Column]) -> float | None:
    """To V, A or W. A phase's column often leaves the unit to the total's."""
    units = (other.unit for other in (column, *neighbours) if other.quantity == column.quantity)
    base = unit_of(*LOGGED[column.quantity]) if column.quantity else ""
    unit = next(filter(None, units), None)
    return conversion_factor(unit, base) if base in ("V", "A", "W", "var", "VA") else None


def _add_spectrum(values: Values, key: Key, columns: list[Column], table: pd.DataFrame) -> None:
    highest = max(HIGHEST_ORDER, *(column.order or 0 for column in columns))
    orders = np.full((highest + 1, len(table)), np.nan, np.float32)
    factors = {column: conversion_factor(column.unit, WAVE_UNITS[key.wave]) for column in columns}
    # Where an order is logged twice, its share of the fundamental is the one to use.
    is_absolute = all(factor for column, factor in factors.items() if column.order != 1)
    for column, factor in reversed(factors.items()):
        if column.order == 1 and factor:
            values[key._replace(measure="fundamental")] = table[column.name].to_numpy() * factor
        elif column.order != 1 and bool(factor) == is_absolute:
            orders[column.order] = table[column.name].to_numpy() * (factor or 1.0)
    orders = orders.T
    if is_absolute:
        rms = values.get(key._replace(measure="rms"), np.full(len(table), np.nan))
        remainder = np.sqrt(np.maximum(rms**2 - root_sum_square(orders) ** 2, 0))
        fundamental = values.get(key._replace(measure="fundamental"), remainder)
        orders = 100 * ratio(orders, fundamental[:, None])
    if not np.isnan(orders).all():
        values[key] = orders
        # A few orders would understate THD, so it takes the odd ones to the 25th at least.
        is_whole = ~np.isnan(orders[:, 3:26:2]).any(axis=1)
        rebuilt = np.where(is_whole, root_sum_square(orders[:, 2:51]), np.nan)
        values.setdefault(key._replace(measure="thd"), rebuilt)


def _add_fundamentals(values: Values) -> None:
    for key in [key for key in values if key.measure == "thd"]:
        if (rms := values.get(key._replace(measure="rms"))) is not None:
            fundamental = rms / np.hypot(1, np.nan_to_num(values[key]) / 100)
            values.setdefault(key._replace(measure="fundamental"), fundamental)


def _add_powers(values: Values) -> None:
    for where in (*PHASES, TOTAL):
        for measure in _POWERS if where == TOTAL else ():
            if all(Key(measure, "", phase) in values for phase in PHASES):
                by_phase = [values[Key(measure, "", phase)] for phase in PHASES]
                values.setdefault(Key(measure), np.sum(by_phase, axis=0))
        p, q, s = (values.get(Key(measure, "", where)) for measure in "pqs")
        if p is not None and s is not None:
            values.setdefault(Key("pf", "", where), ratio(p, s))
            if q is not None:
                values.setdefault(Key("d", "", where), np.sqrt(np.maximum(s**2 - p**2 - q**2, 0)))


def with_phase_order(survey: Survey) -> tuple[Survey, bool]:
    """An analyser wired L1, L3, L2 logs positive over negative sequence, far above 100 %."""
    logged_pct = survey.values.get(Key("unbalance", "v"))
    # It writes a zero where it declines to measure.
    if logged_pct is None or 2 * np.sum(logged_pct > 100) <= np.sum(logged_pct > 0):
        return survey, False
    unbalances = survey.only("unbalance").values
    inverted = {key: ratio(np.full(len(one), 1e4), one) for key, one in unbalances.items()}
    return replace(survey, values={**survey.values, **inverted}), True
