"""The words that headers and cells use, in the languages that exports usually come in."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Matched against `spaced` headers.
TIME = _words(
    r"\b(t|ts|x|x axis|time\w*|\w*time|date\w*|\w*stamp|epoch|unix|utc|day|datum|\w*zeit|zeit\w*"
    r"|fecha|hora|heure|temps|tiempo|tijd|czas|data|ora|tid|aika|tempo|seconds?|elapsed"
    r"|время|дата|时间|時間|時刻|시간)\b"
)
INTERVAL_START = _words(r"\b(start\w*|begin\w*|from|von|ab|van|desde|inicio|d[ée]but)\b")
# When a row was written, not when it was measured.
BOOKKEEPING = _words(r"publi|creat|updat|modif|insert|issu|export|receiv|last ?chang")
INTERVAL_END = _words(r"\b(end|ending|ende|to|until|bis|tot|hasta|fin|he)\b")
PERIOD = _words(
    r"(\w+ )?(period\w*|période|interval|hour|hr|he|sp|hh|half hour|quarter hour|isp|ptu|slot"
    r"|stunde|viertelstunde|hora|heure|ora|godzina)( (ending|beginning|no|nr|number|id|of day))?"
)
HOUR = _words(r"(?<!half )(?<!quarter )\b(hour|hr|he|stunde|hora|heure|ora|godzina)\b")
CALENDAR_PARTS = {
    "year": _words("year|yr|yyyy|jahr|año|année"),
    "month": _words("month|mo|monat|mes|mois"),
    "day": _words("day|dy|dd|tag|d[ií]a|jour"),
}
MINUTE = _words("minutes?|minuto")
PART_OF_HOUR = _words(r"(\w+ )?(interval|quarter|cuarto)")
TIME_OF_DAY = _words(r"time|time of day|hhmm|uhrzeit|zeit")
UNIT = _words(r"units?|uom|unit of measure|eng units|einheit|unidad|unité|eenheid")
VALUE = _words(r"values?|val|reading|(mess)?wert|valor|valeur|valore|waarde|wartość")
SERIES = _words(
    r"\b(tag\w*|\w*name|\w*site|\w*area|point|signal|channel|series|variable|parameter|meter|feeder|node|bus"
    r"|zone|region|station|substation|line|id|asset|device|sensor|customer|transformer|trafo"
    r"|zähler|messstelle)\b"
)
IDENTIFIER = _words(r"((?<!gr)id|code|number|\bno|\bnr|ean|mpan|nmi)\W*$")
FLAG = _words(r"flag|status|state|quality|qualität|estado")
SUMMARY = _words(
    r"^\W*(total\w*|\w*sum\w*|subtotal|grand total|gesamt\w*|min\w*|max\w*|av(g|erage)|mean"
    r"|mittel\w*|promedio|moyenne|somme|count|std\w*)\b"
)
STATISTIC = _words(r"avg|average|mean|min|max|smp|inst|tot|rms")
# Whatever can stand in a row of units.
UNIT_CELL = _words(
    r"[\[(].*[\])]|[mkµμugn]?(w|var|va|v|a|hz|s|wh|varh|vah)(rms)?|%.{0,4}|°.?|deg\w*|p\.?u\.?"
    r"|volts?|amps?|amperes?|seconds?|\w{1,4}/\w{1,4}|-"
)

_MONTH_STARTS = (
    "jan|jän|ene|gen|sty",
    "feb|fév|fev|lut",
    "mar|mär|mrz|mrt|maa",
    "apr|abr|avr|kwi",
    "may|mai|mei|mag|maj",
    "jun|juin|giu|cze",
    "jul|juil|lug|lip",
    "aug|ago|aoû|aou|sie",
    "sep|set|wrz",
    "oct|okt|ott|out|paź",
    "nov|lis",
    "dec|dez|dic|déc|gru",
)


def month_number(name: str) -> int | None:
    """
    >>> month_number("JAN"), month_number("März"), month_number("Total")
    (1, 3, None)
    """
    found = (n for n, starts in enumerate(_MONTH_STARTS, 1) if re.match(starts, name.lower()))
    return next(found, None)


def spaced(header: str) -> str:
    """A header as separate words.

    >>> spaced("SETTLEMENT_DATE"), spaced("ValueDate [UTC]")
    ('SETTLEMENT DATE', 'Value Date UTC')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))
