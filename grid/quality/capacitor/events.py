"""What changes at each switching, and what the switchings together say about bank and supply."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.quality.capacitor.log import BankLog
from grid.quality.capacitor.uncertainty import median_interval

DELTAS = ("p", "q", "v", "i", "thd_v", "thd_i")

# The median of three rows is not moved by the one in which the bank switched.
_SIDE_ROWS = 3
_SMALLEST_TAP_PCT = 0.5
_RATING_TOLERANCE_PCT, _DRIFT_TOLERANCE_PCT = 5.0, 3.0


def switching_events(
    log: BankLog, steps: np.ndarray, nominal_voltage_v: float | None
) -> pd.DataFrame:
    """A row for each switching. Changes are after less before, in the signal's own unit.

    `delivered` is the Q of the steps switched, at nominal voltage and with the load's own change
    taken out. Across a gap in the log every change is NaN.
    """
    held = pd.Series(steps).ffill().to_numpy()
    rows = np.flatnonzero(np.abs(np.diff(held)) > 0) + 1
    before, after = (_Side(log, steps, held, rows, direction) for direction in (-1, 1))
    events = pd.DataFrame({"time": log.times[rows], "row": rows})
    events["from_step"], events["to_step"] = held[rows - 1].astype(int), held[rows].astype(int)
    sign = np.sign(held[rows] - held[rows - 1])
    events["action"] = np.where(sign > 0, "on", "off")
    for key in DELTAS:
        events[f"delta_{key}"] = after.median(log.values(key)) - before.median(log.values(key))

    voltage_pu = log.voltage_pu(nominal_voltage_v)
    if voltage_pu is None:
        voltage_pu = log.values("v") / (known_median(log.values("v")) or np.nan)
    v_before, v_after = before.median(voltage_pu), after.median(voltage_pu)
    events["delta_v_pct"] = 100 * (v_after - v_before)
    events["is_tap_change"] = _tap_changes(events)
    delta_mvar = events["delta_q"] * (log.factor("q", "Mvar") or np.nan)
    implied = -delta_mvar / ((v_after**2 - v_before**2) / 2)
    is_plausible = (implied > 0) & np.isfinite(implied) & ~events["is_tap_change"]
    events["short_circuit_mva"] = implied.where(is_plausible)

    own_q = events["delta_q"] - _q_per_p(log, held) * events["delta_p"]
    v_on = np.nan_to_num(np.where(sign > 0, v_after, v_before), nan=1.0)
    events["delivered"] = -sign * own_q / v_on**2
    return events


class _Side:
    """The few rows on one side of each switching that are close to it and in one state."""

    def __init__(
        self, log: BankLog, steps: np.ndarray, held: np.ndarray, rows: np.ndarray, direction: int
    ) -> None:
        offsets = np.arange(_SIDE_ROWS) if direction > 0 else -1 - np.arange(_SIDE_ROWS)
        wanted = rows[:, None] + offsets
        self._rows = np.clip(wanted, 0, len(steps) - 1)
        same = np.cumprod(held[self._rows] == held[self._rows[:, :1]], axis=1).astype(bool)
        times = log.times.values
        away_h = np.abs(times[self._rows] - times[rows, None]) / np.timedelta64(1, "h")
        is_close = away_h <= (_SIDE_ROWS + 1) * log.hours[rows, None]
        self._counts = (wanted == self._rows) & same & is_close & np.isfinite(steps[self._rows])

    def median(self, values: np.ndarray) -> np.ndarray:
        ordered = np.sort(np.where(self._counts, values[self._rows], np.nan), axis=1)
        count, each = np.isfinite(ordered).sum(axis=1), np.arange(len(ordered))
        return (ordered[each, (count - 1) // 2] + ordered[each, count // 2]) / 2


def known_median(values: np.ndarray | pd.Series) -> float:
    """NaN, without a warning, if no value is known."""
    return float(pd.Series(values).quantile(0.5))


def _q_per_p(log: BankLog, held: np.ndarray) -> float:
    """How the load's Q follows its P from row to row."""
    p, q = np.diff(log.values("p")), np.diff(log.values("q"))
    steady = (np.diff(held) == 0) & np.isfinite(p + q)
    return float(p[steady] @ q[steady] / max(p[steady] @ p[steady], 1e-300))


def _tap_changes(events: pd.DataFrame) -> pd.Series:
    """Switchings at which the voltage moved by a tap more, or less, than at the others."""
    ratio = (events["delta_v_pct"] / events["delta_q"].replace(0, np.nan)).dropna()
    if len(ratio) < 3:
        return pd.Series(False, events.index)
    excess = (events["delta_v_pct"] - ratio.median() * events["delta_q"]).abs()
    return excess > max(_SMALLEST_TAP_PCT, 5 * excess.median())


def implied_short_circuit_mva(events: pd.DataFrame, log: BankLog) -> float | None:
    """From all switchings without a tap change. None unless the voltage clearly follows them."""
    usable = events[~events["is_tap_change"]].dropna(subset=["delta_q", "delta_v_pct"])
    if usable["short_circuit_mva"].isna().all():
        return None
    rises = -np.sign(usable["delta_q"]) * usable["delta_v_pct"]
    voltage = log.values("v")
    noise_pct = 100 * usual_change(voltage) / np.nanmedian(voltage)
    if not median_interval(rises.to_numpy(), noise_pct)[1] > 0:
        return None
    # A step that noise has turned round implies a stiff supply, and must count as one.
    softness = known_median((1 / usable["short_circuit_mva"]).fillna(0))
    return 1 / softness if softness > 0 else None


def usual_change(values: np.ndarray, rows: int = _SIDE_ROWS) -> float:
    """The standard deviation of a change over some rows, unmoved by the switchings among them."""
    changes = pd.Series(values).diff(rows).abs()
    return float(changes.quantile(0.95) / 1.96)


def supplied_by_step(events: pd.DataFrame) -> dict[int, float]:
    """The Q of each step in service, above the lowest, as far as the switchings tell."""
    pairs = _by_pair(events)
    levels = sorted({level for pair in pairs for level in pair})
    if not levels:
        return {}
    matrix = np.array([[(at == high) - (at == low) for at in levels[1:]] for low, high in pairs])
    weights = np.sqrt([len(delivered) for delivered in pairs.values()])
    medians = np.array([np.median(delivered) for delivered in pairs.values()])
    supplied = np.linalg.lstsq(matrix * weights[:, None], medians * weights)[0]
    return dict(zip(levels, [0.0, *supplied.tolist()], strict=True))


def _by_pair(events: pd.DataFrame) -> dict[tuple[int, int], np.ndarray]:
    known = events.dropna(subset=["delivered"])
    ends = known[["from_step", "to_step"]]
    groups = known["delivered"].groupby([ends.min(axis=1), ends.max(axis=1)])
    return {(int(low), int(high)): group.to_numpy() for (low, high), group in groups}


@dataclass(frozen=True)
class Drift:
    """Delivered Q that has left what it should be, as failed elements make it."""

    delivered: float
    expected: float
    is_against_rating: bool


def delivery_drift(events: pd.DataFrame, log: BankLog, rating: float | None) -> Drift | None:
    """The latest switchings against the rating, and against the earliest. In Q's own unit."""
    noise = usual_change(
        log.values("q") - _q_per_p(log, np.zeros(len(log.times))) * log.values("p")
    )
    pairs = _by_pair(events)
    latest = {pair: median_interval(_third(d)[1], noise) for pair, d in pairs.items()}
    top = max((high for _, high in pairs), default=0)
    chain = [(0, top)] if (0, top) in latest else [(step, step + 1) for step in range(top)]
    if rating is not None and chain and all(pair in latest for pair in chain):
        value, low, high = np.sum([latest[pair] for pair in chain], axis=0)
        if abs(value / rating - 1) > _RATING_TOLERANCE_PCT / 100 and not low <= rating <= high:
            return Drift(float(value), rating, is_against_rating=True)
    for pair, delivered in pairs.items():
        value, low, high = latest[pair]
        first, first_low, first_high = median_interval(_third(delivered)[0], noise)
        is_apart = len(delivered) >= 6 and (low > first_high or high < first_low)
        if is_apart and abs(value - first) > _DRIFT_TOLERANCE_PCT / 100 * abs(first):
            return Drift(value, first, is_against_rating=False)
    return None


def _third(delivered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The earliest and the latest few: enough for an interval, and few enough to see a change."""
    count = min(max(len(delivered) // 3, 3), 20)
    return delivered[:count], delivered[-count:]
