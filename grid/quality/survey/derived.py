"""Quantities that follow from a survey's others, for waveforms and logs alike."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grid.quality.spectrum.bands import HIGHEST_ORDER, ratio, root_sum_square
from grid.quality.survey.measures import Key
from grid.quality.survey.survey import LONG_S, SHORT_S, Survey, Values

# Of a longer log, evenly spread rows are checked.
_MOST_CHECKED = 4_000


def with_derived(survey: Survey) -> Survey:
    """Adds the K-factor, and Plt where there is only Pst."""
    added: Values = {}
    for where, orders_pct in survey.places("orders", "i").items():
        added[Key("k_factor", "i", where)] = k_factor(orders_pct)
    if not survey.places("plt", "v"):
        for where, pst in survey.places("pst", "v").items():
            if not np.isnan(plt := _long_term_flicker(survey, pst)).all():
                added[Key("plt", "v", where)] = plt
    return replace(survey, values={**survey.values, **added})


def with_tdd(survey: Survey, demand_current_a: float | None) -> Survey:
    if not demand_current_a:
        return survey
    demands = dict.fromkeys(survey.places("thd", "i"), demand_current_a)
    shares = of_reference(survey, "thd", "i", demands)
    added = {Key("tdd", "i", where): tdd_pct for where, tdd_pct in shares.items()}
    return replace(survey, values={**survey.values, **added})


def k_factor(orders_pct: np.ndarray) -> np.ndarray:
    """Σ (h · I_h)² / Σ I_h², the eddy-current heating of a transformer.

    >>> k_factor(np.array([[0, 100, 0, 0, 0, 20.0]])).round(3).tolist()
    [1.923]
    """
    harmonics = orders_pct[:, 2 : HIGHEST_ORDER + 1] / 100
    weighted = harmonics * np.arange(2, harmonics.shape[1] + 2, dtype=np.float32)
    return ratio(1 + root_sum_square(weighted) ** 2, 1 + root_sum_square(harmonics) ** 2)


def of_reference(
    survey: Survey, measure: str, wave: str, references: dict[str, float]
) -> dict[str, np.ndarray]:
    """A distortion in % of a fixed value by phase, such as I_L, and not of the fundamental."""
    rebased = {}
    fundamentals = survey.places("fundamental", wave)
    for where, shares in survey.places(measure, wave).items():
        if where in fundamentals and where in references:
            is_absent = survey.values[Key("absent", wave, where)] == 1
            scale = fundamentals[where] / references[where]
            rebased[where] = np.where(is_absent, 0, shares.T * scale).T
    return rebased


def rebuilt_thd_gap(survey: Survey) -> tuple[int, float] | None:
    """The highest order that best rebuilds a log's own voltage THD, and the gap on 99 % of rows."""
    rows = np.flatnonzero(~survey.flagged)
    survey = survey.only("orders", "thd", wave="v").take(rows[:: len(rows) // _MOST_CHECKED + 1])
    spectra, logged = survey.places("orders", "v"), survey.places("thd", "v")
    if not spectra or not len(survey.times_s):
        return None
    last = max(orders.shape[1] for orders in spectra.values()) - 1

    def gap(highest: int) -> float:
        gaps = [root_sum_square(o[:, 2 : highest + 1]) - logged[at] for at, o in spectra.items()]
        return float(pd.Series(np.abs(gaps).ravel()).quantile(0.99))

    return min(((highest, gap(highest)) for highest in (40, 50, last)), key=lambda pair: pair[1])


def _long_term_flicker(survey: Survey, pst: np.ndarray) -> np.ndarray:
    """On the first row of each two hours that has all its twelve Pst values unflagged."""
    key = Key("pst", "v")
    short = replace(survey, values={key: pst}).aggregate(SHORT_S)
    slots = (short.times_s // LONG_S - short.times_s[0] // LONG_S).astype(int)
    is_valid = ~np.isnan(short.values[key]) & ~short.flagged
    counts = np.bincount(slots, is_valid)
    cubes = np.bincount(slots, np.where(is_valid, short.values[key], 0) ** 3)
    whole = np.flatnonzero(counts >= LONG_S / SHORT_S)
    plt = np.full(len(pst), np.nan)
    starts_s = (whole + short.times_s[0] // LONG_S) * LONG_S
    plt[np.searchsorted(survey.times_s, starts_s)] = np.cbrt(cubes[whole] / counts[whole])
    return plt
