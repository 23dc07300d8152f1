"""Conversion between the units of one quantity."""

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
