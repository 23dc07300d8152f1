"""The time range that follows the operator from page to page, as `from` and `to` in the address."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from components.thinning import zoomed_range
from components.time_axis import TimeAxis
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset

# Two timestamps on the site's clock, or two numbers of seconds in a record without a date.
TimeRange = tuple[Any, Any]


def parse_time_range(dataset: Dataset, query: Mapping[str, str]) -> TimeRange | None:
    """A range that was meant for another dataset gives way to the whole record."""
    try:
        return typed_time_range(dataset, query.get("from", ""), query.get("to", ""))
    except GridLensError:
        return None


def typed_time_range(dataset: Dataset, start_text: str, end_text: str) -> TimeRange | None:
    """An end that is left empty is the record's own. With neither, there is no range."""
    if not (start_text or end_text):
        return None
    first, last = dataset.span or (0.0, dataset.version.rows * (dataset.version.step_s or 0))
    start = _moment(dataset, start_text) if start_text else first
    end = _moment(dataset, end_text) if end_text else last
    if start >= end:
        raise GridLensError("The range ends before it starts. Correct one of its ends.")
    if dataset.span and (start > last or end <= first):
        raise GridLensError(
            f'"{dataset.name}" runs from {moment_text(first)} to {moment_text(last)}. '
            "Choose a range within that."
        )
    return start, end


def _moment(dataset: Dataset, text: str) -> Any:
    try:
        if dataset.span is None:
            return _finite(float(text))
        time, zone = pd.to_datetime(text, format="ISO8601").as_unit("ns"), dataset.span[0].tz
        _finite(time.year)
        if time.tz and zone:
            return time.tz_convert(zone)
        return time.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
    except (ValueError, OverflowError) as error:
        example = moment_text(dataset.span[0]) if dataset.span else "1.5, in seconds"
        raise GridLensError(f'"{text}" is not a time. Write it like {example}.') from error


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(number)
    return number


def zoomed_time_range(dataset: Dataset, relayout: dict[str, Any] | None) -> TimeRange | None:
    """What a chart of the whole record has been zoomed to, from its `relayoutData`."""
    ends = zoomed_range(relayout)
    if ends is None or dataset.span is None:
        return ends and (float(ends[0]), float(ends[1]))
    axis = TimeAxis.of(pd.DatetimeIndex(dataset.span))
    return axis.instant(ends[0]), axis.instant(ends[1])


def range_query(time_range: TimeRange | None) -> dict[str, str]:
    """Times keep their offset, so that either pass of a repeated hour can be meant.

    >>> range_query((pd.Timestamp("2024-10-27 02:30+01:00"), pd.Timestamp("2024-10-28 00:00Z")))
    {'from': '2024-10-27T02:30:00+01:00', 'to': '2024-10-28T00:00:00+00:00'}
    """
    ends = (
        end.isoformat() if isinstance(end, pd.Timestamp) else f"{end:.6f}"
        for end in time_range or ()
    )
    return dict(zip(("from", "to"), ends, strict=False))


def moment_text(moment: Any) -> str:
    """To be read and typed: no finer than it needs to be.

    >>> moment_text(pd.Timestamp("2024-03-01 06:30")), moment_text(1.25)
    ('2024-03-01 06:30', '1.25')
    """
    if not isinstance(moment, pd.Timestamp):
        return f"{round(moment, 4):.10g}"
    text = f"{moment:%Y-%m-%d %H:%M:%S.%f}"[:-3]
    return text.removesuffix(".000").removesuffix(":00")


def tidied(time_range: TimeRange) -> TimeRange:
    """A range dragged over hours or more needs no seconds."""
    start, end = time_range
    if isinstance(start, pd.Timestamp) and end - start > pd.Timedelta(hours=6):
        minute_ns = 60_000_000_000
        return tuple(t - pd.Timedelta(t.value % minute_ns) for t in time_range)
    return time_range
