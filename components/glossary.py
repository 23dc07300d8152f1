"""The product's terms, each explained once, and shown on hover wherever it appears."""

import re

from dash import html
from dash.development.base_component import Component

TERMS = {
    "THD": "Total harmonic distortion: all harmonics together, in % of the fundamental",
    "TDD": "Total demand distortion: the harmonic current, in % of the maximum demand current",
    "PF": "Power factor: active over apparent power. At 1, no current is wasted",
    "DPF": "Displacement power factor: the power factor of the fundamental alone",
    "Pst": "Flicker severity over ten minutes. At 1, half of all people notice it",
    "Plt": "Flicker severity over two hours",
    "RMS": "Root mean square: the effective value of an alternating quantity",
    "EN 50160": "The European standard for the voltage that a public network supplies",
    "IEEE 519": "The American standard for harmonics where a customer meets the network",
    "IEC 61000-3-6": "Planning levels for harmonics in medium- and high-voltage networks",
    "unbalance": "The negative sequence, in % of the positive: how much the three phases differ",
    "phasors": "The fundamental's size and angle on each phase",
    "lagging": "Drawing reactive power, as motors do",
    "leading": "Sending reactive power back, as too many capacitors do",
    "resonance": "The order at which the bank and the supply amplify a harmonic",
    "reactor": "A coil in series with the bank, which moves its resonance below the harmonics",
    "short-circuit power": "How stiff the supply is: the more MVA, the less a load moves it",
    "inrush": "The surge of current as a bank switches in",
    "MAE": "Mean absolute error: how far off a forecast is on average, in the signal's unit",
    "RMSE": "Root mean square error: like MAE, but large misses weigh more",
    "MAPE": "Mean absolute error, in % of each measured value",
    "sMAPE": "Mean absolute error, in % of the mean of forecast and measurement",
    "R²": "The share of the signal's variance that the forecast explains",
    "skill": "How much lower the error is than a naive forecast's. 0 is no better",
    "naive": "A forecast that repeats the last value, or the same time a day or a week ago",
    "champion": "The model whose forecasts are issued",
    "backtest": "Forecasting a past span from only what was known at each moment",
    "validation": "The span on which models are ranked. The later test span checks the choice",
    "horizon": "How far ahead a forecast reaches",
    "80 % band": "The range that should hold four measurements in five",
    "nodal": "Losses found by forecasting each load and solving the network",
    "direct method": "Losses forecast as one series, without the network",
    "iron loss": "No-load loss: what a transformer loses just by being under voltage",
    "loading": "Current or power, in % of the line's or transformer's rating",
}
# A term written in lower case also matches at the start of a sentence.
_SPELLINGS = {name[0].upper() + name[1:]: name for name in TERMS if name.islower()} | {
    name: name for name in TERMS
}
_ANY_TERM = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, _SPELLINGS))})(?!\w)")


def term(text: str, explanation: str) -> Component:
    """It takes the focus, so that a keyboard or a finger can open the explanation too."""
    explained: dict[str, object] = {"data-explanation": explanation}
    return html.Span(text, className="term", tabIndex=0, **explained)  # type: ignore[arg-type]


def terms_in(text: str) -> list[str]:
    """
    >>> terms_in("Lagging PF, and the DPF of THD_Va")
    ['lagging', 'PF', 'DPF']
    """
    return list(dict.fromkeys(_SPELLINGS[found] for found in _ANY_TERM.findall(text)))


def explanations(text: str) -> str:
    return ". ".join(TERMS[name] for name in terms_in(text))


def with_terms(text: str) -> str | list[Component | str]:
    """The text, with the first mention of each term explained."""
    unexplained = set(terms_in(text))
    if not unexplained:
        return text
    parts: list[Component | str] = []
    for part in _ANY_TERM.split(text):
        name = _SPELLINGS.get(part)
        parts.append(term(part, f"{TERMS[name]}.") if name in unexplained else part)
        unexplained.discard(name or "")
    return parts
