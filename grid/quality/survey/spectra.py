"""A survey's spectra, summed up over time."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd

from grid.quality.survey.derived import of_reference
from grid.quality.survey.measures import Key
from grid.quality.survey.series import known_orders
from grid.quality.survey.survey import Survey

Statistic = Literal["mean", "95", "max"]


def spectrum_by_phase(
    survey: Survey,
    measure: str,
    wave: str,
    statistic: Statistic,
    demand_current_a: float | None = None,
) -> pd.DataFrame:
    """A row for each order, in % of the fundamental or of I_L. Flagged rows are left out."""
    survey = survey.only(measure, "absent", wave=wave).unflagged()
    orders = known_orders(survey, measure, wave)
    spectra = survey.places(measure, wave)
    if demand_current_a:
        spectra = of_reference(survey, measure, wave, dict.fromkeys(spectra, demand_current_a))
    if statistic == "mean" and not demand_current_a:
        overall = survey.overall()
        summed = {where: overall[Key(measure, wave, where)][orders] for where in spectra}
    else:
        summed = {where: _over_time(one[:, orders], statistic) for where, one in spectra.items()}
    positions = _positions(orders, measure)
    return pd.DataFrame(summed, positions, dtype=float).dropna(axis=1, how="all")


def _over_time(spectra: np.ndarray, statistic: Statistic) -> np.ndarray:
    if statistic == "mean":
        return np.sqrt(pd.DataFrame(spectra**2).mean().to_numpy())
    if statistic == "max":
        return np.fmax.reduce(spectra)
    # Unknown values sort last.
    ranked, counts = np.sort(spectra, axis=0), (~np.isnan(spectra)).sum(axis=0)
    ranks = np.ceil(0.95 * counts).astype(int) - 1
    return ranked[ranks, np.arange(len(ranks))]


def highest_of_phases(survey: Survey, measure: str, wave: str) -> pd.DataFrame:
    """A row for each of the survey's and a column for each order. Flagged rows are unknown."""
    orders = known_orders(survey, measure, wave)
    phases = [one[:, orders] for one in survey.phases(measure, wave).values()]
    highest = (
        np.fmax.reduce(phases) if phases else np.full((len(survey.flagged), len(orders)), np.nan)
    )
    positions = _positions(orders, measure)
    return pd.DataFrame(np.where(survey.flagged[:, None], np.nan, highest), columns=positions)


def spectrum_by_part(parts: Mapping[str, Survey], measure: str, wave: str) -> pd.DataFrame:
    """The mean of the phases, in each part of a record."""
    means = {}
    for name, part in parts.items():
        by_phase = spectrum_by_phase(part, measure, wave, "mean")
        means[name] = by_phase.filter(list(part.phases(measure, wave))).mean(axis=1)
    return pd.DataFrame(means)


def _positions(orders: list[int], measure: str) -> list[float]:
    """An interharmonic lies between its two orders."""
    return [order + 0.5 if measure == "interharmonics" else order for order in orders]
