"""What a column's values say: a running register, a switch's state or an analyser's flag."""

import numpy as np
import pandas as pd

_STATES = dict.fromkeys(("1", "on", "closed", "close", "true", "yes", "in", "ein"), 1.0) | (
    dict.fromkeys(("0", "off", "open", "opened", "false", "no", "out", "aus"), 0.0)
)
_NOT_FLAGGED = ("", "-", "0", "0.0", "false", "no", "n", "ok", "good", "valid", "none")
# A register that is reset each day falls at one hourly step in 24.
_MOST_FALLS = 0.05
# A morning's load also rises for this many steps.
_LONGEST_RAMP = 24


def switch_state(values: pd.Series) -> pd.Series:
    """1 for on and 0 for off, from numbers or from words such as "closed"; NaN if unknown.

    >>> switch_state(pd.Series(["ON", "open", "?"])).tolist()
    [1.0, 0.0, nan]
    """
    if pd.api.types.is_numeric_dtype(values):
        return values.ne(0).astype(float).where(values.notna())
    states = {value: _STATES.get(_plain(value), np.nan) for value in values.dropna().unique()}
    return values.map(states).astype(float)


def is_flagged(values: pd.Series) -> pd.Series:
    """The rows that an analyser's flag column marks.

    >>> is_flagged(pd.Series(["X", " ", None, "Good"])).tolist()
    [True, False, False, False]
    """
    marks = [value for value in values.dropna().unique() if _plain(value) not in _NOT_FLAGGED]
    return values.isin(marks)


def holds_states(values: pd.Series, *, is_named_state: bool) -> bool:
    """On and off; or, under a name such as "bank steps", a few small whole numbers."""
    if not pd.api.types.is_numeric_dtype(values):
        if not all(_plain(value) in _STATES for value in values.head(50).dropna()):
            return False
        distinct = {_plain(value) for value in values.dropna().unique()} - {""}
        return bool(distinct) and distinct <= _STATES.keys()
    if not 0 <= values.min() <= values.max() <= (16 if is_named_state else 1):
        return False
    numbers = values.dropna().to_numpy(float)
    return bool((numbers % 1 == 0).all() and (is_named_state or np.ptp(numbers) == 1))


def never_falls(values: pd.Series) -> bool:
    return not (np.diff(_readings(values)) < 0).any()


def seldom_falls(steps: np.ndarray) -> bool:
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(rises > 0 and falls <= _MOST_FALLS * (rises + falls))


def runs_upwards(values: pd.Series, *, is_named_register: bool) -> bool:
    """Whether the values are a meter's running total, allowing for resets and lost readings."""
    readings = _readings(values)
    steps = np.diff(readings)
    if not seldom_falls(steps):
        return False
    dwarfs_its_steps = readings[0] > 100 * steps.max()
    return bool(is_named_register or dwarfs_its_steps or len(readings) > _LONGEST_RAMP)


def _readings(values: pd.Series) -> np.ndarray:
    numbers = values.to_numpy(float)
    return numbers[np.isfinite(numbers) & (numbers != 0)]


def _plain(value: object) -> str:
    return str(value).strip().lower()
