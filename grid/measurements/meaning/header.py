"""What one header says."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from grid.measurements.columns import Column, Phase, Quantity
from grid.measurements.meaning import vocabulary as known
from grid.measurements.meaning.unit_spellings import QUANTITY_OF_UNIT, find_unit, usual_unit

_CAMEL_CASE = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=THD)(?=[A-Z][a-z]{3})")
_WORDS = re.compile(r"[a-z0-9φ]+|[а-я]+|电[压流]|[有无]功|功率因数|频率|相")  # noqa: RUF001
_FAMILIES = {
    "thd": (Quantity.VOLTAGE_THD, Quantity.CURRENT_THD),
    "harmonic": (Quantity.VOLTAGE_HARMONIC, Quantity.CURRENT_HARMONIC),
    "unbalance": (Quantity.VOLTAGE_UNBALANCE, Quantity.CURRENT_UNBALANCE),
}
_WAVES = (Quantity.VOLTAGE, Quantity.CURRENT)
_FLICKER = {"pst", "plt"}


@dataclass(frozen=True)
class Header:
    column: Column
    # Its words, less the unit, joined by spaces.
    text: str
    # "thd", "harmonic" or "unbalance", even where it does not say of what.
    family: str | None
    # "P1" or "SA" may be a name. It is a phase if another column has the next phase.
    needs_other_phases: bool


def read_header(name: str, given_unit: str | None, neighbours: Collection[str]) -> Header:
    """`given_unit` comes from a units row, and `neighbours` are the table's other headers."""
    unit, rest = _split_unit(name, neighbours)
    if given_unit and given_unit.strip(" -[]()"):
        unit = usual_unit(given_unit) or given_unit.strip(" []()")
    words = _split_words(rest)
    text = " ".join(words)
    family, order = _family(text)
    named = _named_quantity(words)
    quantity = _settle_quantity(named, unit, text, family)
    if quantity not in (None, *_WAVES) or known.OTHER_QUANTITY.search(text):
        # "H2_MW" is a place, and the angle of a harmonic is no harmonic.
        family, order = None, None
    is_measured = quantity is not None or family is not None
    phase, is_bare = _phase(words, named, quantity) if is_measured else (None, False)
    if is_measured and text in known.PHASES and name.endswith(rest):
        # The unit stands for the quantity, as in "kW A" and "Volts A-B".
        phase, is_bare = known.PHASES[text], True
    if family is not None:
        quantity = of_family(family, quantity)
    column = Column.model_validate(
        {
            "name": name,
            "quantity": quantity,
            "unit": unit,
            "phase": phase,
            "order": order,
            "statistic": _first_match(known.STATISTICS, text) if is_measured else "mean",
            "direction": _first_match(known.DIRECTIONS, text, None) if is_measured else None,
        }
    )
    could_be_name = phase == "N" or (quantity not in _WAVES and phase in ("L1", "L2", "L3"))
    is_doubtful = is_bare and family is None and could_be_name
    return Header(column, text, family, needs_other_phases=is_doubtful)


def is_auxiliary(name: str) -> bool:
    """Whether a header names an angle, a price or the like, or a variant of another column.

    >>> is_auxiliary("Ang_Vb"), is_auxiliary("ND")
    (True, False)
    """
    text = " ".join(_split_words(name))
    return bool(known.OTHER_QUANTITY.search(text) or known.VARIANT.search(text))


def of_family(family: str, wave: Quantity | None) -> Quantity | None:
    return _FAMILIES[family][_WAVES.index(wave)] if wave in _WAVES else None


def _split_unit(name: str, neighbours: Collection[str]) -> tuple[str | None, str]:
    found = find_unit(name)
    if found is None:
        return None, name
    if found.is_doubtful:
        words = _split_words(found.rest)
        text = " ".join(words)
        named = _named_quantity(words) or (known.LOAD.search(text) and Quantity.ACTIVE_POWER)
        next_phase = re.sub(r"[Aa](?=\W*$)", lambda a: chr(ord(a[0]) + 1), name)
        is_phase = next_phase != name and next_phase in neighbours
        is_ratio = known.THD.search(text) or known.UNBALANCE.search(text)
        fits = named == QUANTITY_OF_UNIT[found.unit] or (found.is_bracketed and not named)
        if is_phase or is_ratio or not fits or known.PHASE_WORD.fullmatch("".join(words[-1:])):
            return None, name
    return found.unit, found.rest


def _split_words(header: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", _CAMEL_CASE.sub(" ", header)).lower()
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    plain = re.sub(r"(?<![a-z]{2})(l[123]|[abc])-(l[123]|[abcn])(?![a-z0-9])", r"\1\2", plain)
    plain = re.sub(r"ph-(?:n|ph)\b|(?<![a-z])l-[ln]\b", " ", plain)
    plain = re.sub(r"([abc])相", r" phase \1 ", plain)
    words: list[str] = []
    for word in _WORDS.findall(plain):
        pieces = known.COMPOUND.fullmatch(word)
        words += [word] if pieces is None or word in known.PHASES else filter(None, pieces.groups())
    return words


def _family(text: str) -> tuple[str | None, int | None]:
    if known.THD.search(text):
        return "thd", None
    if known.UNBALANCE.search(text):
        return "unbalance", None
    if order := known.ORDER.search(text):
        return "harmonic", int(order[1] or order[2])
    return None, None


def _named_quantity(words: list[str]) -> Quantity | None:
    """The quantity that a word or, failing that, a symbol names."""
    text = " ".join(words)
    if flicker := _FLICKER.intersection(words):
        return known.SYMBOLS[min(flicker)]
    for quantity, pattern in known.QUANTITY_WORDS.items():
        if pattern.search(text):
            return quantity
    understood = known.SYMBOLS.keys() | known.PHASES.keys() | known.FILLERS
    is_terse = all(
        word in understood or _first_match(known.DIRECTIONS, word, None) for word in words
    )
    for word in sorted(words, key=known.DOUBTFUL_SYMBOLS.__contains__):
        if word in known.SYMBOLS and (is_terse or word not in known.DOUBTFUL_SYMBOLS):
            return known.SYMBOLS[word]
    return None


def _settle_quantity(
    named: Quantity | None, unit: str | None, text: str, family: str | None
) -> Quantity | None:
    """A unit outweighs a name: "Reactive_Power_kVarh" is an energy, and "Q_MW" a place."""
    by_unit = QUANTITY_OF_UNIT.get(unit or "")
    if by_unit is not None and by_unit not in _WAVES:
        is_distortion = named == Quantity.DISTORTION_POWER and by_unit in (
            Quantity.REACTIVE_POWER,
            Quantity.APPARENT_POWER,
        )
        return named if is_distortion else by_unit
    if known.OTHER_QUANTITY.search(text) or unit not in (None, "%", "pu", *QUANTITY_OF_UNIT):
        return None
    if by_unit or named:
        return by_unit or named
    is_load = family is None and unit is None and known.LOAD.search(text)
    return Quantity.ACTIVE_POWER if is_load else None


def _phase(
    words: list[str], named: Quantity | None, quantity: Quantity | None
) -> tuple[Phase | None, bool]:
    """The phase, and whether only a bare letter or digit tells it."""
    for before, word in zip(["", *words], words, strict=False):
        is_spelt_out = word.startswith(("l", "neutral")) or known.PHASE_WORD.fullmatch(before)
        if word in known.PHASES and is_spelt_out:
            return known.PHASES[word], False
    if named != quantity and named is not None:
        return None, False
    # A bare mark counts only after the quantity: "Current A", but not "Feeder A current".
    for position, word in reversed(list(enumerate(words))):
        if word in known.PHASES and _ends_with_quantity(words[:position]):
            return known.PHASES[word], True
    return None, False


def _ends_with_quantity(words: list[str]) -> bool:
    while words and words[-1] in known.FILLERS:
        words = words[:-1]
    if not words:
        return False
    if words[-1] in known.SYMBOLS or words[-1] == "thd" or known.ORDER.fullmatch(words[-1]):
        return True
    endings = [" ".join(words[-count:]) for count in (1, 2, 3)]
    return any(p.fullmatch(ending) for p in known.QUANTITY_WORDS.values() for ending in endings)


def _first_match(
    patterns: dict[str, re.Pattern[str]], text: str, default: str | None = "mean"
) -> str | None:
    return next((key for key, pattern in patterns.items() if pattern.search(text)), default)
