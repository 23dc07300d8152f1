"""Losses summed over time, with what the sum leaves out and why."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.measurements.derived.intervals import interval_lengths_s
from grid.network.flow import Losses
from grid.network.model import Powers
from grid.network.study import Study
from grid.progress import Report, report_nothing

# No feeder carries this many times its nominal load, but kW read as MW looks like it.
_UNIT_MISTAKE_RATIO = 30


@dataclass(frozen=True)
class Total:
    """A step without a result is left out. It is never filled from its neighbours."""

    loss_mwh: float
    steps: int
    # Steps without a result, of which `missing_steps` lacked a measurement.
    failed_steps: int
    missing_steps: int
    # The share of the span's time that `loss_mwh` covers, from 0 to 1.
    coverage: float
    # Empty if every step has a result.
    explanation: str


def step_hours(study: Study, times: pd.DatetimeIndex) -> np.ndarray:
    """How long each row lasts. A gap that follows a row is no part of it."""
    return np.nan_to_num(interval_lengths_s(times), nan=study.step_s) / 3600


def total_of(study: Study, table: pd.DataFrame, loss_mw: np.ndarray) -> Total:
    """`loss_mw` belongs to the rows of `table`."""
    hours = step_hours(study, table.index)
    span_h = (table.index[-1] - table.index[0]).total_seconds() / 3600 + hours[-1]
    is_solved = np.isfinite(loss_mw)
    powers = study.powers(table)
    is_diverged = ~is_solved & powers.is_known & study.has_loads
    missing = int((~is_solved & ~is_diverged).sum())
    coverage = float(hours[is_solved].sum() / span_h)
    sentences = []
    if is_diverged.any():
        sentences.append(
            f"{is_diverged.sum():,} of {len(table):,} steps did not converge, the first at "
            f"{table.index[is_diverged][0]:%Y-%m-%d %H:%M}. "
            + _likely_cause(study, powers[is_diverged])
        )
    if missing:
        sentences.append(f"{missing:,} of {len(table):,} steps lack a measurement.")
    if sentences or coverage < 0.999:
        covered = np.floor(coverage * 1000) / 1000
        sentences.append(f"Totals cover {covered:.1%} of the time, and nothing is filled in.")
    return Total(
        loss_mwh=float(loss_mw[is_solved] @ hours[is_solved]) if is_solved.any() else np.nan,
        steps=len(table),
        failed_steps=int((~is_solved).sum()),
        missing_steps=missing,
        coverage=coverage,
        explanation=" ".join(sentences),
    )


def measured_total(study: Study, report: Report = report_nothing) -> tuple[Total, Losses | None]:
    """The losses over the measured span: computed, or metered where there are no loads."""
    table = study.read()
    if not study.has_loads:
        return total_of(study, table, study.metered_mw(table).to_numpy()), None
    losses = study.losses(table, report)
    return total_of(study, table, losses.total_mw), losses


def _likely_cause(study: Study, failed: Powers) -> str:
    network = study.network
    injections = network.injections
    peaks_mw = np.maximum(np.abs(failed.p_mw), np.abs(failed.q_mvar)).max(axis=0)
    nominal_mw = np.hypot(injections["p_mw"], injections["q_mvar"]).to_numpy()
    sized = nominal_mw[nominal_mw > 0]
    ratios = peaks_mw / np.where(nominal_mw > 0, nominal_mw, sized.mean() if len(sized) else 1.0)
    worst = int(ratios.argmax())
    link = study.placement.links_in_order(network)[worst]
    if ratios[worst] < 1.5 or link is None or link.p is None:
        return "The network cannot carry this load. Check its impedances, switches and voltages."
    cause = (
        "Its unit is probably wrong, such as kW read as MW, unless this is a faulty reading."
        if ratios[worst] > _UNIT_MISTAKE_RATIO
        else "That is probably more than the network can carry."
    )
    return (
        f'"{link.p.column}" puts {peaks_mw[worst]:,.1f} MW on {injections["name"][worst]}, '
        f"{ratios[worst]:,.0f} times its nominal power. {cause} Check its unit and scale in the "
        "placement."
    )
