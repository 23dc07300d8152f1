"""Conversion between the units of one quantity."""

import numpy as np

_PREFIXES = {"m": 1e-3, "": 1.0, "k": 1e3, "M": 1e6, "G": 1e9}
_BASE_UNITS = ("W", "var", "VA", "Wh", "varh", "VAh", "V", "A", "Hz")
_UNITS = {
    prefix + base: (base, scale) for prefix, scale in _PREFIXES.items() for base in _BASE_UNITS
}


def conversion_factor(unit: str | None, target: str) -> float | None:
    """What to multiply values in `unit` by to get `target`, or None if they do not convert.

    >>> conversion_factor("kW", "MW"), conversion_factor("kW", "Mvar")
    (0.001, None)
    """
    if unit not in _UNITS:
        return None
    (base, scale), (target_base, target_scale) = _UNITS[unit], _UNITS[target]
    return scale / target_scale if base == target_base else None


def as_power_factor(logged: np.ndarray) -> np.ndarray:
    """From a ratio or from per cent. What is still above 1 is a logger's mark for no value.

    >>> as_power_factor(np.array([95, -100, 327.67])).tolist()
    [0.95, -1.0, nan]
    """
    ratios = logged / (100 if np.mean(np.abs(logged) > 1.5) > 0.5 else 1)
    return np.where(np.abs(ratios) <= 1.001, ratios, np.nan)
