"""A switching in a waveform record: its instant, its inrush, and the spectra on either side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.derived.intervals import seconds_from_start
from grid.measurements.store import DatasetStore
from grid.measurements.units import conversion_factor
from grid.quality.spectrum.frequency import find_timebase, unbroken_runs
from grid.quality.spectrum.spectra import Spectra, window_spectra

_MAX_SAMPLES = 10_000_000
# Cycles on each side that must be steady, and cycles after the instant left for the transient.
_STEADY_CYCLES, _SETTLING_CYCLES = 3, 5
_SMALLEST_STEP_SHARE = 0.08
_NO_CURRENT_SHARE = 0.05


@dataclass(frozen=True)
class Record:
    """Volts and amperes, a channel to a row. The voltage and current of one phase share a row."""

    index: pd.Index
    voltage_columns: list[Column]
    current_columns: list[Column]
    voltages: np.ndarray
    currents: np.ndarray


@dataclass(frozen=True)
class Side:
    """The steady state before or after. Spectra are RMS by order, as means over the phases."""

    power_va: complex
    voltage_v: np.ndarray
    current_a: np.ndarray
    thd_v_pct: float


@dataclass(frozen=True)
class Switching:
    row: int
    # A time, or elapsed seconds where the record has no date.
    time: pd.Timestamp | float
    action: str
    period_rows: float
    step_s: float
    before: Side
    after: Side
    is_ct_reversed: bool
    # NaN when the bank is switched off.
    inrush_peak_a: float
    inrush_hz: float

    @property
    def delta_q_var(self) -> float:
        """With the current transformers the right way round."""
        measured = (self.after.power_va - self.before.power_va).imag
        return -measured if self.is_ct_reversed else measured

    @property
    def delta_v_pct(self) -> float:
        return 100 * float(self.after.voltage_v[1] / self.before.voltage_v[1] - 1)

    @property
    def inrush_ratio(self) -> float:
        """Against the peak of the steady current."""
        return self.inrush_peak_a / float(np.sqrt(2) * self.after.current_a[1])

    @property
    def short_circuit_mva(self) -> float:
        implied = -self.delta_q_var / 1e4 / (self.delta_v_pct or np.nan)
        return implied if implied > 0 else float("nan")


def phase_pairs(dataset: Dataset) -> list[tuple[Column, Column]]:
    """The first voltage and current of each phase, or of the record if it names no phases."""

    def first(quantity: Quantity, phase: str | None) -> Column | None:
        columns = dataset.numeric_columns
        return next((c for c in columns if (c.quantity, c.phase) == (quantity, phase)), None)

    pairs = [
        (voltage, current)
        for phase in ("L1", "L2", "L3", None)
        if (voltage := first(Quantity.VOLTAGE, phase))
        and (current := first(Quantity.CURRENT, phase))
    ]
    return [pair for pair in pairs if pair[0].phase] or pairs


def read_record(store: DatasetStore, dataset: Dataset) -> Record:
    pairs = phase_pairs(dataset)
    if not pairs:
        raise GridLensError(
            f'"{dataset.name}" has no phase with both a voltage to neutral and a current. '
            "Say what its channels are on the Data page."
        )
    if dataset.version.rows > _MAX_SAMPLES:
        raise GridLensError(
            f'"{dataset.name}" is too long to search for a switching. Upload the seconds around it.'
        )
    voltages, currents = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    kinds = {(column.quantity, column.phase) for column in (*voltages, *currents)}
    channels = [c for c in dataset.numeric_columns if (c.quantity, c.phase) in kinds]
    table = store.read(dataset, [column.name for column in channels])

    def samples(columns: list[Column], unit: str) -> np.ndarray:
        """Records that were joined may each have their own name for a channel."""
        rows = np.zeros((len(columns), len(table)))
        for row, column in zip(rows, columns, strict=True):
            for alike in reversed(channels):
                if (alike.quantity, alike.phase) == (column.quantity, column.phase):
                    values = table[alike.name].to_numpy() * (
                        conversion_factor(alike.unit, unit) or 1
                    )
                    np.copyto(row, values, where=np.isfinite(values))
        return rows

    return Record(table.index, voltages, currents, samples(voltages, "V"), samples(currents, "A"))


def find_switchings(record: Record) -> list[Switching]:
    times_s = seconds_from_start(record.index)
    timebase = find_timebase(times_s, record.voltages)
    found = []
    for run in unbroken_runs(times_s, timebase.step_s):
        onsets = [run.start + row for row in _onsets(record, run, timebase.period)]
        bounds = [run.start, *onsets, run.stop]
        for start, row, stop in zip(bounds, onsets, bounds[2:], strict=False):
            switching = _describe(record, slice(start, stop), row, timebase.period, timebase.step_s)
            found += [switching] if switching else []
    return found


def _onsets(record: Record, run: slice, period: float) -> list[int]:
    """Where the current first departs from its last cycle, at each lasting step in Q."""
    voltages, currents = record.voltages[:, run], record.currents[:, run]
    edges = np.round(np.arange(0, voltages.shape[1], period)).astype(int)
    if len(edges) <= 2 * _STEADY_CYCLES + 1:
        return []
    turning = np.exp(-2j * np.pi * np.arange(voltages.shape[1]) / period)
    v, i = (np.add.reduceat(x * turning, edges, axis=1)[:, :-1] for x in (voltages, currents))
    power = (v * i.conj()).sum(axis=0)
    parts = pd.DataFrame({"q": power.imag, "s": np.abs(power)})
    levels = parts.rolling(2 * _STEADY_CYCLES - 1, center=True).median()
    step = (levels["q"].shift(-1) - levels["q"].shift(1)).abs().to_numpy()
    cycles = np.flatnonzero(step > _SMALLEST_STEP_SHARE * levels["s"].max())
    cycles = cycles[np.diff(cycles, prepend=-99) > _SETTLING_CYCLES + _STEADY_CYCLES]
    onsets = []
    for cycle in cycles:
        rows = np.arange(edges[cycle - 1], edges[: cycle + 4][-1])
        change = np.abs(currents[:, rows] - _repeated(currents, rows, -period)).max(axis=0)
        onsets.append(int(rows[np.argmax(change > 0.1 * change.max())]))
    return onsets


def _repeated(samples: np.ndarray, rows: np.ndarray, shift: float) -> np.ndarray:
    """The samples `shift` rows later, where a shift need not be whole."""
    below = np.clip(np.floor(rows + shift).astype(int), 0, samples.shape[1] - 2)
    rest = shift % 1
    return samples[:, below] * (1 - rest) + samples[:, below + 1] * rest


def _describe(
    record: Record, span: slice, row: int, period: float, step_s: float
) -> Switching | None:
    """None if what happened is a fault or a change of load."""
    settled = min(
        row + round(_SETTLING_CYCLES * period), span.stop - round(_STEADY_CYCLES * period)
    )
    end = row - round(period / 2)
    if settled < row + period or end - span.start < 2 * period:
        return None
    before = _side(record, slice(max(span.start, end - round(10.5 * period)), end), step_s)
    after = _side(record, slice(settled, min(span.stop, settled + round(10.5 * period))), step_s)
    change, rise = after.power_va - before.power_va, after.voltage_v[1] / before.voltage_v[1] - 1
    is_noise = all(s.current_a[1] < np.nansum(s.current_a[2:]) / 2 for s in (before, after))
    if is_noise or abs(change.imag) < 3 * abs(change.real) or abs(rise) > 0.1:
        return None
    currents = (before.current_a[1], after.current_a[1])
    if min(currents) < _NO_CURRENT_SHARE * max(currents):
        is_on = currents[1] > currents[0]
    else:
        # At an incomer only the voltage tells a capacitor coming in from one going out.
        is_on = rise > 0 if abs(rise) > 0.001 else change.imag < 0
    if (rise if is_on else -rise) < -0.001:
        return None
    peak_a, inrush_hz = _inrush(record, row, settled, period, step_s) if is_on else (np.nan, np.nan)
    return Switching(
        row=row,
        time=record.index[row],
        action="on" if is_on else "off",
        period_rows=period,
        step_s=step_s,
        before=before,
        after=after,
        is_ct_reversed=bool((change.imag > 0) == is_on),
        inrush_peak_a=peak_a,
        inrush_hz=inrush_hz,
    )


def _side(record: Record, rows: slice, step_s: float) -> Side:
    phases = len(record.voltages)
    samples = np.vstack([record.voltages[:, rows], record.currents[:, rows]])
    spectra: Spectra = window_spectra(step_s * np.arange(samples.shape[1]), samples, range(phases))
    phasors, orders = spectra.phasors[0], spectra.subgroups[0]
    # A single phase stands for a balanced three.
    power_va = 3 * np.mean(phasors[:phases] * phasors[phases:].conj())
    thd_v_pct = float(spectra.thd_pct[0, :phases].mean())
    return Side(complex(power_va), orders[:phases].mean(0), orders[phases:].mean(0), thd_v_pct)


def _inrush(
    record: Record, row: int, settled: int, period: float, step_s: float
) -> tuple[float, float]:
    """The highest current, and the frequency at which it rings around its steady state.

    The ringing is taken from the peak on: with closing resistors, the peak comes at their bypass.
    """
    sizes = np.abs(record.currents[:, row:settled])
    phase, offset = np.unravel_index(sizes.argmax(), sizes.shape)
    rows = row + int(offset) + np.arange(round(period))
    rows = rows[rows < record.currents.shape[1]]
    shift = period * np.ceil((settled - rows[0]) / period)
    ringing = (record.currents[:, rows] - _repeated(record.currents, rows, shift))[phase]
    spectrum = np.abs(np.fft.rfft(ringing, 64 * len(rows)))
    frequencies_hz = np.fft.rfftfreq(64 * len(rows), step_s)
    spectrum[frequencies_hz < 1.5 / (period * step_s)] = 0
    return float(sizes.max()), float(frequencies_hz[spectrum.argmax()])
