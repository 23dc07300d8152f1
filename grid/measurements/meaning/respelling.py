"""Headers rewritten in the spelling that the vocabulary knows, before they are read."""

import re

_REWRITES = [
    # AveUrms1, Uthd1, Vunb, Uharm1(5), Vabc:1
    (r"^Ave(?=[A-Z])", "Avg "),
    (r"^(Avg|Max|Min)(?=[A-Z])", r"\1 "),
    (r"(?i)\b([UVI])harm([123])\((\d+)\)", r"\1\2 H\3"),
    (r"(?i)(?<![a-z])([UVI])thd([123])(?!\d)", r"\1\2 THD"),
    (r"(?i)(?<![a-z])([UVI])(unb)", r"\1 \2"),
    (r"(?i)(?<![a-z])([UVI])_?abc[\W_]*([123])\W*$", r"\1\2"),
    (r"(?<![A-Za-z])HR([UI])(\d+)", r"H\2 \1"),
    # Before a phase, A stands for amperes. Before "n", V for the negative sequence.
    (r"\b(THD|Unbalance) A(?= L[123]| N\b|n\b)", r"\1 I"),
    (r"\b(Unbalance [VI])n\b", r"\1"),
    (r"L1 ?(\.\.+|…) ?L3|L1\+L2\+L3", "total"),
    (r" in ([VA])$", r" [\1]"),
    (r"(?<![A-Za-z])([kM]) (Wh?|V[Aa][Rr]h?|varh?)\b", r"\1\2"),
]
_PHASES = (" L1 ", " L2 ", " L3 ")
_LINES = (" L12 ", " L23 ", " L31 ")
# These mean phases only where all three stand side by side.
_TRIOS = {
    ("R", "S", "T"): _PHASES,
    ("R", "Y", "B"): _PHASES,
    ("U", "V", "W"): _PHASES,
    ("RS", "ST", "TR"): _LINES,
    ("RY", "YB", "BR"): _LINES,
    ("UV", "VW", "WU"): _LINES,
}
_AMPERES = re.compile(r"(?<![A-Za-z])A(?=[123](?!\d))")
# Letters alone, or straight after the symbol of a voltage or current.
_MARK = re.compile(r"(?i)(?:(?<![a-z])|(?<=\b[uvi])|(?<=_[uvi]))(?=(r[sy]?|uv?)(?![a-z0-9]))")


def respelled(names: list[str]) -> list[str]:
    """
    >>> respelled(["UR", "US", "UT", "Feeder R", "AveUthd1"])
    ['U L1 ', 'U L2 ', 'U L3 ', 'Feeder R', 'Avg U1 THD']
    """
    present = set(names)
    changed = {old: new for name in names for old, new in _trio_from(name, present).items()}
    # Beside V1, an analyser's A1 is a current.
    has_amperes = any(_AMPERES.sub("V", name) in present for name in filter(_AMPERES.search, names))
    spellings = [changed.get(name, name) for name in names]
    for pattern, replacement in [*_REWRITES, *[(_AMPERES.pattern, "I")] * has_amperes]:
        spellings = [re.sub(pattern, replacement, name) for name in spellings]
    return spellings


def _trio_from(name: str, present: set[str]) -> dict[str, str]:
    for match in _MARK.finditer(name):
        before, after = name[: match.start()], name[match.end(1) :]
        for marks, phases in _TRIOS.items():
            trio = [before + (m if match[1].isupper() else m.lower()) + after for m in marks]
            if trio[0] == name and present.issuperset(trio):
                return {old: before + new + after for old, new in zip(trio, phases, strict=True)}
    return {}
