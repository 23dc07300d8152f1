"""A table's extent, in words."""

from collections.abc import Sequence

import pandas as pd

from components.widgets import KeyFigure, significant
from grid.measurements.columns import Column
from grid.measurements.dataset import Kind
from grid.measurements.outline import Outline
from grid.measurements.reading.options import counted

_MOST_SERIES = 6


def extent(kind: Kind, index: pd.Index, rows: int, column_count: int) -> str:
    """`index` needs only the first and the last time."""
    if kind == "waveform":
        return f"a waveform of {counted(rows, 'sample')} in {counted(column_count, 'channel')}"
    span = f"from {index[0]:%Y-%m-%d %H:%M} to {index[-1]:%Y-%m-%d %H:%M}"
    return f"{counted(rows, 'row')} of {counted(column_count, 'column')}, {span}"


def key_figures(
    kind: Kind, index: pd.Index, step_s: float | None, outline: Outline
) -> list[KeyFigure]:
    is_dated = isinstance(index, pd.DatetimeIndex)
    span_s = (index[-1] - index[0]).total_seconds() if is_dated else index[-1] - index[0]
    figures = [KeyFigure("Span", _duration(span_s + (step_s or 0)))]
    if step_s and kind == "waveform":
        figures.append(KeyFigure("Sample rate", f"{significant(1 / step_s, 4)} Hz"))
    elif step_s:
        figures.append(KeyFigure("Step", _duration(step_s), "The usual distance between rows"))
    missing = outline.missing_share[outline.examples == ""].mean()
    figures.append(KeyFigure("Empty cells", f"{100 * missing:.1f} %", "Among the numeric columns"))
    if is_dated:
        figures.append(KeyFigure("Time zone", str(index.tz or "None given")))
    return figures


def _duration(seconds: float) -> str:
    """
    >>> _duration(1800), _duration(86_400), _duration(0.16)
    ('30 min', '24 h', '160 ms')
    """
    units = (("days", 86_400, 2), ("h", 3600, 1), ("min", 60, 1), ("s", 1, 1))
    fitting = ((name, size_s) for name, size_s, least in units if seconds >= least * size_s)
    name, size_s = next(fitting, ("ms", 1e-3))
    return f"{round(seconds / size_s, 1):,g} {name}"


def first_series(outline: Outline, columns: Sequence[Column]) -> list[str]:
    """The first measured column, and the next few that can share its axis."""
    measured = set(outline.measured)
    numeric = (column for column in columns if column.name in measured)
    first = next(numeric, None)
    if first is None:
        return []
    alike = (
        column.name
        for column in numeric
        if (column.quantity, column.unit, column.statistic)
        == (first.quantity, first.unit, first.statistic)
    )
    return [first.name, *(name for _, name in zip(range(_MOST_SERIES - 1), alike, strict=False))]
