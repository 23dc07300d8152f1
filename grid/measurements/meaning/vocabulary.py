"""The words and symbols that headers use, in lower case and without accents."""

import re

from grid.measurements.columns import Phase, Quantity


def _words(pattern: str) -> re.Pattern[str]:
    """Matches any of the alternatives as whole words."""
    return re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])")


# The first that matches wins: "Lagging Current Power Factor" is no current.
QUANTITY_WORDS = {
    Quantity.DISPLACEMENT_POWER_FACTOR: _words(
        r"cos ?(?:phi|fi|φ)\d?|displacement (?:power factor|pf)|verschiebungsfaktor"
    ),
    Quantity.POWER_FACTOR: _words(
        r"power ?factor|leistungsfaktor|fac?t(?:or|eur) de p(?:otencia|uissance)|功率因数"
    ),
    Quantity.REACTIVE_ENERGY: _words(
        r"reactive ?energy|energi[ae] rea[ct]+iv[ae]|blind(?:arbeit|energie)"
    ),
    Quantity.APPARENT_ENERGY: _words(r"apparent ?energy|energi[ae] app?arente|scheinenergie"),
    Quantity.ACTIVE_ENERGY: _words(
        r"(?:active)?energy|energi[ae]|wirk(?:arbeit|energie)|zahlerstand|meter reading"
    ),
    Quantity.REACTIVE_POWER: _words(r"reactive ?(?:power)?|rea[ct]+iva|blindleistung|无功"),
    Quantity.APPARENT_POWER: _words(r"apparent ?(?:power)?|app?arente|scheinleistung"),
    Quantity.DISTORTION_POWER: _words(r"distortion power|verzerrungs(?:blind)?leistung"),
    Quantity.ACTIVE_POWER: _words(
        r"(?:active|real)?power|(?:wirk)?leistung|poten[cz]i?a|puissance|vermogen|有功"
    ),
    Quantity.FREQUENCY: _words(r"freq(?:uency|uenz|uence|uenza)?|frecuencia|频率"),
    Quantity.CURRENT: _words(
        r"currents?|curr|strom|intensi(?:dad|te)|corri?ente|courant|stroom|电流|ток"
    ),
    Quantity.VOLTAGE: _words(
        r"voltages?|spannung|tens(?:ion|ione|ao)|voltaje|spanning|电压|напряжение"
    ),
}
# Active power, unless a unit or a symbol says otherwise.
LOAD = _words(
    r"loads?|demand|demanda|flow|generation|consumption|loss(?:es)?|(?:netz|residual)last|carga"
)
# A quantity that GridLens has no use for, though the header may name a voltage or a power.
OTHER_QUANTITY = _words(
    r"ang|angle|winkel|angulo|(?<!cos )phi|tan|seq|sequence|cf|crest|k ?factor|[oe]thd|odd|even|"
    r"thff|tdd|tid|interharmonics?|ih\d+|price|cost|temp|temperature|id|type|count|3[uvi]0"
)
THD = _words(r"thd|total harmonic distortion|harmonic distortion|klirrfaktor")
UNBALANCE = _words(r"unb(?:l|al|alance)?|imbalance|unsymmetrie|desequilibr(?:io|e)|desbalance")
ORDER = _words(
    r"(?:h|i?hd|har|harm|harmonics?|harmonische|oberschwingung|harmonique|armonico|order)"
    r"(?: (?:voltage|current|spannung|strom))? ?(\d{1,3})"
    r"|(\d{1,3})(?:(?:st|nd|rd|th) harm(?:onic)?| harmonische| oberschwingung)"
)
STATISTICS = {
    "max": _words(r"max(?:imum|im[ao])?|high|alta"),
    # Not the minutes of "15 min".
    "min": _words(r"(?<![05] )min(?:imum|im[ao])?|low|baja"),
}
DIRECTIONS = {
    "lagging": _words(r"lag(?:ging)?|ind|inductiv[ea]|induktiv"),
    "leading": _words(r"lead(?:ing)?|capacitiv[ea]|kapazitiv"),
    "import": _words(r"imp|import(?:ed|ada)?|bezug|delivered"),
    "export": _words(r"exp|export(?:ed|ada)?|einspeisung|received"),
}
# A variant of another column: its magnitude, or its average over the billing period.
VARIANT = _words(r"abs|dmd")
FLAG = _words(r"flag(?:s|ged|ging)?|markierung|marked")
QUALITY_CODE = _words(r"quality")
STATE = _words(r"state|status|breaker|switch|bank|stages?|steps?|zustand|estado|etat")
REGISTER = _words(r"register|reading|cumulative|cum|counter|zahlerstand")
NET = _words(r"net")

SYMBOLS = {
    "dpf": Quantity.DISPLACEMENT_POWER_FACTOR,
    "pst": Quantity.SHORT_TERM_FLICKER,
    "plt": Quantity.LONG_TERM_FLICKER,
    "pf": Quantity.POWER_FACTOR,
    "ep": Quantity.ACTIVE_ENERGY,
    "eq": Quantity.REACTIVE_ENERGY,
    "es": Quantity.APPARENT_ENERGY,
    "p": Quantity.ACTIVE_POWER,
    "q": Quantity.REACTIVE_POWER,
    "s": Quantity.APPARENT_POWER,
    "d": Quantity.DISTORTION_POWER,
    "u": Quantity.VOLTAGE,
    "v": Quantity.VOLTAGE,
    "i": Quantity.CURRENT,
    "f": Quantity.FREQUENCY,
}
# Too common as abbreviations to be believed beside a word that is not understood.
DOUBTFUL_SYMBOLS = {"s", "d", "f", "es", "ep", "eq"}

_PHASE_SPELLINGS: dict[Phase, str] = {
    "L12": "l1l2 l12 12 ab",
    "L23": "l2l3 l23 23 bc",
    "L31": "l3l1 l31 31 ca",
    "L1": "l1n l1e l1 1n an ag 1 a",
    "L2": "l2n l2e l2 2n bn bg 2 b",
    "L3": "l3n l3e l3 3n cn cg 3 c",
    "N": "neutral ng n",
}
PHASES = {word: phase for phase, words in _PHASE_SPELLINGS.items() for word in words.split()}
PHASE_WORD = _words(r"ph|phase|fase|相")
FILLERS = {"rms", "trms", "ac", "avg", "mean", "sum", "tot", "total", "max", "min", "inst", "ch"}

_SYMBOL = "|".join(SYMBOLS)
_PHASE = "|".join(PHASES)
# Pieces written without a break, as in "UL1max", "THDi", "Psum", "V1h5" and "ch2".
COMPOUND = re.compile(
    rf"(thd|ch|cosphi|ph(?:ase)?(?=[abc123]$))?({_SYMBOL})?(t?rms|ac)?(?:(?:ll|ln|n|l|i)(?=avg))?"
    rf"({_PHASE})?(thd|h\d+|t?rms)?(avg|mean|sum|total|tot|max|min)?"
)
