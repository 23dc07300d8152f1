"""Long tables and tables of days, brought to one row for each time."""

import unicodedata

import numpy as np
import pandas as pd

from grid.measurements.reading import limits, vocabulary
from grid.measurements.reading.options import Context, counted, quoted
from grid.measurements.reading.stamps import DAY_NS, is_ascending, is_clock, time_of_day
from grid.measurements.reading.vocabulary import spaced

_DAY_VALUE = "value"


def unstack_days(
    times: pd.DataFrame, values: pd.DataFrame, day_values: tuple[str, ...], context: Context
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each period. What describes a whole day is no series, and is left out."""
    count = len(day_values)
    others = values.drop(columns=list(day_values))
    labels = [n for n in others if others[n].dtype == object or vocabulary.SERIES.search(spaced(n))]
    context.note("Layout", f"One day to a row, in {count} columns from {quoted(day_values[0])}.")
    if daily := [name for name in others if name not in labels]:
        context.note("Left out", f"One value a day, such as a total: {quoted(*daily)}.")
    rows = np.repeat(np.arange(len(values)), count)
    long = others[labels].iloc[rows].reset_index(drop=True)
    long[_DAY_VALUE] = values[list(day_values)].to_numpy().ravel()
    times = times.iloc[rows].reset_index(drop=True)
    if is_clock(day_values[0]):
        times["time"] += np.tile(_starts_in_day(day_values), len(values))
    else:
        times["period"] = np.tile(np.arange(1, count + 1), len(values))
        # The last columns serve only the day on which the clocks go back.
        is_measured = long[_DAY_VALUE].notna().to_numpy().reshape(-1, count)
        is_in_day = np.logical_or.accumulate(is_measured[:, ::-1], axis=1)[:, ::-1].ravel()
        times, long = (table[is_in_day].reset_index(drop=True) for table in (times, long))
    times.attrs["stamps"] = "start"
    return times, long


def _starts_in_day(headers: tuple[str, ...]) -> np.ndarray:
    offsets = np.array([clock.nanoseconds for clock in map(time_of_day, headers) if clock])
    if offsets[-1] in (0, DAY_NS):
        offsets = np.where(offsets == 0, DAY_NS, offsets) - offsets[0]
    return offsets.astype("timedelta64[ns]")


def find_keys(times: pd.DataFrame, values: pd.DataFrame, context: Context) -> list[str]:
    """The columns that say which series a row belongs to; none if the table is wide."""
    layout = context.options.layout
    if layout == "wide":
        return []
    keys = _separating_keys(times, values, is_long=layout == "long")
    numeric = [name for name, kind in values.dtypes.items() if kind != "object"]
    if all(map(_is_unit, keys)) and (
        layout == "long" or (len(numeric) == 1 and _is_generic(numeric[0]))
    ):
        # A single series, or a historian's tags that each keep their own times.
        texts = [name for name in values if name not in numeric and not _is_unit(name)]
        named = [name for name in texts if vocabulary.SERIES.search(spaced(name))]
        return (named or (texts if layout == "long" else []))[:1] + keys
    return keys


def _separating_keys(times: pd.DataFrame, values: pd.DataFrame, *, is_long: bool) -> list[str]:
    if is_ascending(times["time"]):
        return []
    stamps = times.filter(["time", "period", "minute"])
    groups = stamps.groupby(list(stamps), sort=False).ngroup().to_numpy()
    most_series = 2 * np.bincount(groups).max()
    candidates = [name for name in values if _can_be_key(name, values[name], most_series, is_long)]
    keys: list[str] = []
    repeats = len(groups) - groups.max() - 1
    # A repeated hour or a stray row repeats a few stamps; a second series repeats most.
    while candidates and repeats > len(groups) / 10:
        split = {name: _split(groups, values[name]) for name in candidates}
        best = max(split, key=lambda name: (split[name].max(), values[name].dtype == object))
        left = len(groups) - split[best].max() - 1
        if left > 0.9 * repeats:
            break
        keys.append(best)
        candidates.remove(best)
        groups, repeats = split[best], left
    return [name for name in values if name in keys]


def _can_be_key(name: str, cells: pd.Series, most_series: int, is_long: bool) -> bool:
    if cells.dtype == object:
        return cells.nunique() <= most_series or bool(vocabulary.SERIES.search(spaced(name)))
    is_label = (
        is_long or vocabulary.SERIES.search(spaced(name)) or vocabulary.IDENTIFIER.search(name)
    )
    return bool(is_label and (cells % 1 == 0).all() and cells.nunique() <= most_series)


def _split(groups: np.ndarray, cells: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return pd.factorize(groups * len(distinct) + codes)[0]


def _is_generic(name: str) -> bool:
    return bool(vocabulary.VALUE.fullmatch(spaced(name)))


def _is_unit(name: str) -> bool:
    return bool(vocabulary.UNIT.fullmatch(spaced(name)))


def with_one_spelling(values: pd.DataFrame) -> pd.DataFrame:
    """Names that differ only in case, spacing or how a letter is encoded are one series."""
    values = values.copy(deep=False)
    for name in values.select_dtypes("object"):
        usual: dict[str, str] = {}
        spellings = {
            text: usual.setdefault(_folded(text), text)
            for text in values[name].value_counts().index
        }
        if len(usual) < len(spellings):
            values[name] = values[name].map(spellings)
    return values


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def series_codes(values: pd.DataFrame, keys: list[str]) -> np.ndarray | np.int8:
    return (
        values.groupby(keys, sort=False, dropna=False).ngroup().to_numpy() if keys else np.int8(0)
    )


def spread(
    values: pd.DataFrame, keys: list[str], units: dict[str, str], context: Context
) -> tuple[pd.DataFrame, dict[str, tuple[str, str | None]]]:
    """A column for each series, and for each column the header and unit that it came with.

    `values` is indexed by time, and has each time once in a series.
    """
    groups = values.groupby(keys, sort=False, dropna=False)
    unit_column = next(filter(_is_unit, values), None)
    if unit_column and unit_column not in keys and groups[unit_column].nunique().max() > 1:
        return spread(values, [*keys, unit_column], units, context)
    rest = [name for name in values if name not in keys and name != unit_column]
    labels = [n for n in rest if _only_labels(n, values[n], groups[n].nunique().max())]
    measured = [name for name in rest if name not in labels]
    limits.check_column_count(groups.ngroups * len(measured), context.filename)
    is_single = sum(values[name].dtype != object for name in measured) == 1
    columns, origins = {}, {}
    for key, rows in groups:
        series = _series_name(key)
        row_unit = rows[unit_column].iloc[0] if unit_column else None
        for name in measured:
            is_the_value = is_single and rows[name].dtype != object
            column = series if is_the_value and series else f"{series} {name}".strip()
            columns[column] = rows[name]
            origins[column] = (name, row_unit if isinstance(row_unit, str) else units.get(name))
    context.note("Layout", f"Long: {counted(len(columns), 'column')}, named by {quoted(*keys)}.")
    if labels:
        context.note("Left out", f"The same in every row of a series: {quoted(*labels)}.")
    return pd.concat(columns, axis=1, sort=True), origins


def _series_name(key: tuple[str | float, ...]) -> str:
    parts = (f"{part:.0f}" if isinstance(part, float) else part for part in key if pd.notna(part))
    return " ".join(parts)


def _only_labels(name: str, cells: pd.Series, most_in_a_series: int) -> bool:
    is_label = cells.dtype == object or vocabulary.IDENTIFIER.search(name)
    return bool(is_label) and most_in_a_series <= 1
