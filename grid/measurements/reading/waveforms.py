"""The time axis of samples that have no dates."""

import numpy as np
import pandas as pd

from grid.measurements.reading.options import Context, counted, quoted
from grid.measurements.reading.stamps import SECOND_NS, UNITS_NS

# Half-cycle RMS values, at 8.3 ms, are still a trend.
LONGEST_SAMPLE_STEP_S = 0.005
_BURST_GAP_S = 1.0


def elapsed_seconds(
    numbers: np.ndarray, name: str, unit: str | None, context: Context
) -> np.ndarray:
    numbers = _without_rounding(numbers)
    steps = np.diff(numbers)
    step = float(np.median(np.abs(steps))) if len(steps) else 0.0
    unit = context.options.time_unit or unit or context.known.time_unit
    if unit is None and step >= LONGEST_SAMPLE_STEP_S:
        raise context.question(
            f"Column {quoted(name)} counts up by {step:g} and holds no dates. A trend needs dates; "
            "for a waveform, what is the column's unit?",
            "time_unit",
            "ms",
            "us",
        )
    context.found["time_unit"] = unit = unit or "s"
    per_second = SECOND_NS / UNITS_NS[unit]
    seconds, step_s = numbers / per_second, step / per_second
    if step_s >= LONGEST_SAMPLE_STEP_S:
        raise context.problem(
            f"Column {quoted(name)} has no dates, and at {step_s:g} s a row it is too slow for a "
            "waveform. Add a time column with a date and time in every row."
        )
    if (steps == 0).any() or not step:
        raise context.question(
            f"Column {quoted(name)} has too few digits to tell the samples apart. "
            "What is the sample rate in Hz?",
            "sample_rate",
            "HZ",
        )
    context.note("Time", f"From {quoted(name)}: elapsed time in {unit}, at {1 / step_s:,.6g} Hz.")
    return seconds if (steps < 0).mean() > 0.5 else _bursts_in_sequence(seconds, context)


def _without_rounding(numbers: np.ndarray) -> np.ndarray:
    """Times with too few digits repeat. They are an even run if none is a digit away from it."""
    steps = np.diff(numbers)
    if not (steps == 0).any() or (steps < 0).any() or np.count_nonzero(steps) < 1000:
        return numbers
    rows = np.arange(len(numbers))
    even = np.polyval(np.polyfit(rows, numbers, 1), rows)
    last_digit = np.quantile(steps[steps > 0], 0.99)
    return even if np.abs(even - numbers).max() < 0.75 * last_digit else numbers


def _bursts_in_sequence(seconds: np.ndarray, context: Context) -> np.ndarray:
    steps = np.diff(seconds, prepend=seconds[0])
    restarts = steps < 0
    if not restarts.any():
        return seconds
    context.note(
        "Time",
        f"The time starts again in each of {counted(int(restarts.sum()) + 1, 'burst')}. "
        f"They are laid {_BURST_GAP_S:g} s apart.",
    )
    return seconds + np.cumsum(np.where(restarts, _BURST_GAP_S - steps, 0))


def at_sample_rate(
    count: int, rate_hz: float, start: pd.Timestamp | None, samples_before: int = 0
) -> pd.Index:
    seconds = np.arange(samples_before, samples_before + count) / rate_hz
    return pd.Index(seconds) if start is None else start + pd.to_timedelta(seconds, "s")
