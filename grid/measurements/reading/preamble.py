"""What an instrument says about its samples, in the rows above them."""

import re

_RATE = r"sampl(?:e|ing)[ _]?(?:rate|freq\w*)|abtastrate|\bfs\b"
_STEP = r"sampl(?:e|ing)[ _]?(?:interval|period|time)|increment|h ?resolution|delta_x|\bdt\b"
_UNIT = r"[kMmuµn]?(?:Hz|Sa?/s|sps|s)\b"
_SETTING = re.compile(
    rf"(?:(?P<rate>{_RATE})|{_STEP})[\s:=_(\[]*(?P<early_unit>{_UNIT})?[\s:=)\]]*(?:CH\d:)?"
    rf"(?P<number>\d[\d.,]*(?:e[-+]?\d+)?)(?<![.,])\s*(?P<unit>{_UNIT})?",
    re.IGNORECASE,
)
_PREFIXES = {"k": 1e3, "K": 1e3, "M": 1e6, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "n": 1e-9}


def stated_rate_hz(rows: list[list[str]]) -> float | None:
    """The sample rate or interval, whose value stands beside its name or below it.

    >>> stated_rate_hz([["# fs = 12.8 kHz"]]), stated_rate_hz([["X", "Increment"], ["", "4e-5"]])
    (12800.0, 25000.0)
    """
    lines = [" ".join(cells) for cells in (*rows, *zip(*rows[-2:], strict=False))]
    for match in filter(None, map(_SETTING.search, lines)):
        # "12,800" can be read in two ways.
        if not re.fullmatch(r"\d+([.,]\d*)?(e.*)?", match["number"].lower()) or re.fullmatch(
            r"[1-9]\d*,\d{3}", match["number"]
        ):
            continue
        unit = match["unit"] or match["early_unit"] or " "
        value = float(match["number"].replace(",", ".")) * _PREFIXES.get(unit[0], 1)
        if value:
            return round(value if match["rate"] else 1 / value, 6)
    return None
