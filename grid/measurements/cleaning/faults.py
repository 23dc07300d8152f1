"""Judging each value of one column. The cleaned view and the backtests both come here."""

import numpy as np

from grid.measurements.cleaning.clock import Clock
from grid.measurements.cleaning.flat_spans import find_dropouts, find_stuck
from grid.measurements.cleaning.reasons import FAULTS, Reason
from grid.measurements.cleaning.spikes import find_spikes, learn_limits
from grid.measurements.columns import Column, Quantity
from grid.measurements.meaning.header import is_auxiliary

_DISTORTIONS = (Quantity.VOLTAGE_THD, Quantity.CURRENT_THD)
_UNCHECKED = (
    Quantity.STATE,
    Quantity.FLAG,
    Quantity.VOLTAGE_HARMONIC,
    Quantity.CURRENT_HARMONIC,
    Quantity.VOLTAGE_UNBALANCE,
    Quantity.CURRENT_UNBALANCE,
    Quantity.SHORT_TERM_FLICKER,
    Quantity.LONG_TERM_FLICKER,
    Quantity.POWER_FACTOR,
    Quantity.DISPLACEMENT_POWER_FACTOR,
)


def checks_for(column: Column) -> tuple[Reason, ...]:
    """The faults to look for. In power quality, the sudden values are the ones that matter."""
    if column.is_text or column.quantity in _UNCHECKED or column.statistic != "mean":
        return ()
    if column.quantity is None and is_auxiliary(column.name):
        return ()
    if column.is_register:
        return (Reason.DROPOUT, Reason.SPIKE)
    return (Reason.DROPOUT, Reason.STUCK) if column.quantity in _DISTORTIONS else FAULTS


def find_faults(
    values: np.ndarray, clock: Clock, column: Column, *, fit_rows: int | None = None
) -> np.ndarray:
    """The reason why each value is faulty, or 0.

    With `fit_rows`, only those first rows are learnt from, and a value is judged without looking
    at any later one.
    """
    hindsight = fit_rows is None
    checks = checks_for(column)
    reasons = np.zeros(len(values), np.uint8)
    for reason in (Reason.DROPOUT, Reason.STUCK, Reason.SPIKE):
        if reason not in checks:
            continue
        rows = np.flatnonzero(np.isfinite(values) & (reasons == 0))
        learnt = len(rows) if fit_rows is None else int(np.searchsorted(rows, fit_rows))
        is_faulty = _FINDERS[reason](values[rows], clock.take(rows), learnt, hindsight=hindsight)
        reasons[rows[is_faulty]] = reason
    if (reasons == Reason.SPIKE).any():
        # An interruption seldom reads exactly zero.
        is_nearly_zero = np.abs(values) < 0.02 * np.nanmedian(np.abs(values[:fit_rows]))
        reasons[(reasons == Reason.SPIKE) & is_nearly_zero] = Reason.DROPOUT
    return reasons


def _learn_and_find_spikes(
    values: np.ndarray, clock: Clock, fit_rows: int, *, hindsight: bool
) -> np.ndarray:
    limits = learn_limits(values[:fit_rows], clock.take(slice(fit_rows)))
    if limits is None:
        return np.zeros(len(values), bool)
    return find_spikes(values, clock, limits, hindsight=hindsight)


_FINDERS = {
    Reason.DROPOUT: find_dropouts,
    Reason.STUCK: find_stuck,
    Reason.SPIKE: _learn_and_find_spikes,
}
