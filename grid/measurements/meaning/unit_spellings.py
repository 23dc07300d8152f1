"""Finding a unit in a header, however it is spelt."""

import re
from dataclasses import dataclass

from grid.measurements.columns import Quantity

_QUANTITY_OF_BASE = {
    "W": Quantity.ACTIVE_POWER,
    "var": Quantity.REACTIVE_POWER,
    "VA": Quantity.APPARENT_POWER,
    "Wh": Quantity.ACTIVE_ENERGY,
    "varh": Quantity.REACTIVE_ENERGY,
    "VAh": Quantity.APPARENT_ENERGY,
    "V": Quantity.VOLTAGE,
    "A": Quantity.CURRENT,
    "Hz": Quantity.FREQUENCY,
}
QUANTITY_OF_UNIT = {
    prefix + base: quantity
    for base, quantity in _QUANTITY_OF_BASE.items()
    for prefix in {"V": ("m", "", "k"), "A": ("m", "", "k"), "Hz": ("",)}.get(
        base, ("", "k", "M", "G")
    )
}
# Case is not trusted: "mw" is megawatts. Only "mV" and "mA" need it, to tell them from
# medium voltage and from a name.
_SPELLINGS = {unit.lower(): unit for unit in QUANTITY_OF_UNIT if not unit.startswith("m")} | {
    spelling: unit
    for unit, spellings in {
        "V": "volt volts vac в",
        "kV": "kilovolt kilovolts кв",
        "A": "amp amps ampere amperes а",  # noqa: RUF001
        "W": "watt watts",
        "kW": "kilowatt kilowatts квт",
        "MW": "megawatt megawatts мвт",
        "var": "vars",
        "kvar": "kvars",
        "Mvar": "mvars",
        "Hz": "hertz",
        "%": "% pct percent %f %h1",
        "°": "° deg degrees",
        "°C": "°c degc",
        "pu": "pu p.u.",
    }.items()
    for spelling in spellings.split()
}
# These also name phases, places and variables.
_DOUBTFUL = {"a", "v", "w", "va", "var", "vars"}
_BRACKETED = re.compile(r"[\[({]\s*([^\[\](){}]+?)\s*[\])}]")
_RATE = re.compile(r"(?i:eur|usd|gbp|chf|aud|[€$£]|w|m|km|g|kg|t) ?/ ?(?i:[km]wh?|m[2²]|s|h)")
_WORD = re.compile(rf"(?<![^\W_])(?:{_RATE.pattern}(?![^\W_])|[^\W_]+)|%")
_GLUED = re.compile(r"(?<=[a-z]{2})(?:[kMG](?:Wh?|(?:VA[rR]?|var)h?))$")
_PADDING = " \t\r\n_-/,:;.'\""


@dataclass(frozen=True)
class FoundUnit:
    unit: str
    # The header without it.
    rest: str
    # The "A" of "Feeder A" or "Voltage (A)" is a unit only if the rest speaks of a current.
    is_doubtful: bool
    is_bracketed: bool = False


def usual_unit(text: str) -> str | None:
    """A unit in its usual spelling, or None if the text is no unit that GridLens knows.

    >>> usual_unit("kVArh"), usual_unit(" ampere"), usual_unit("[mw]"), usual_unit("North")
    ('kvarh', 'A', 'MW', None)
    """
    text = text.strip(" \t\r\n[](){}'\"")
    if text in ("mV", "mA") or _RATE.fullmatch(text):
        return text
    return _SPELLINGS.get(re.sub(r"[ ·*]", "", text.lower()))


def find_unit(header: str) -> FoundUnit | None:
    """The unit in brackets, or else the last word that is one."""
    for match in reversed(list(_BRACKETED.finditer(header))):
        if unit := usual_unit(match[1]):
            is_doubtful = match[0].lower() in ("(a)", "(v)", "(va)")
            return FoundUnit(unit, _without(header, match), is_doubtful, is_bracketed=True)
    words = list(_WORD.finditer(header))
    units = [(word, unit) for word in reversed(words) if (unit := usual_unit(word[0]))]
    for word, unit in units:
        is_rating = unit in ("kV", "Hz") and re.search(r"\d $", header[: word.start()])
        if word[0].lower() not in _DOUBTFUL and not is_rating:
            return FoundUnit(unit, _without(header, word), is_doubtful=False)
    if glued := _GLUED.search(header):
        return FoundUnit(_SPELLINGS[glued[0].lower()], _without(header, glued), is_doubtful=False)
    if units and units[0][0] is words[-1] and words[-1][0].lower() in _DOUBTFUL:
        return FoundUnit(units[0][1], _without(header, words[-1]), is_doubtful=True)
    return None


def name_without_unit(header: str, unit: str | None = None) -> str:
    """The header less its unit. A lone letter in it is a unit only if it is the given `unit`.

    >>> [name_without_unit(h) for h in ("Load R1 [kW]", "MHK_VL_MW", "Feeder A")]
    ['Load R1', 'MHK_VL', 'Feeder A']
    >>> name_without_unit("Mill_W", "W")
    'Mill'
    """
    found = find_unit(header)
    if found is None or (found.is_doubtful and found.unit != unit) or not found.rest:
        return header.strip()
    return found.rest


def _without(header: str, match: re.Match[str]) -> str:
    before = re.sub(r" in $", "", header[: match.start()])
    parts = (part.strip(_PADDING) for part in (before, header[match.end() :]))
    return " ".join(part for part in parts if part)
