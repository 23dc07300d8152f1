"""One quantity over time, as chosen on a page: its name, its unit and its values by phase."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from grid.errors import GridLensError
from grid.quality.survey.measures import MEASURES, SPECTRA, title_of
from grid.quality.survey.survey import Survey

_NOT_SERIES = (*SPECTRA, "phasor", "absent")


@dataclass(frozen=True)
class Series:
    measure: str
    wave: str = ""
    order: int | None = None

    @classmethod
    def parse(cls, code: str) -> Self:
        """
        >>> Series.parse(Series("orders", "v", 21).code).title
        'Voltage 21st harmonic'
        """
        measure, wave, order = code.split(":")
        if measure not in MEASURES:
            raise GridLensError("That quantity is not known. Reload the page and choose again.")
        return cls(measure, wave, int(order) if order else None)

    @property
    def code(self) -> str:
        return f"{self.measure}:{self.wave}:{self.order or ''}"

    @property
    def title(self) -> str:
        return title_of(self.measure, self.wave, self.order)

    def values(self, survey: Survey) -> dict[str, np.ndarray]:
        places = survey.places(self.measure, self.wave)
        return {at: one if self.order is None else one[:, self.order] for at, one in places.items()}


def series_of(survey: Survey) -> list[Series]:
    """Every quantity that has a value, with the single orders last."""
    held = {key[:2] for key, values in survey.values.items() if not np.isnan(values).all()}
    plain = [
        Series(measure, wave)
        for measure in MEASURES
        for wave in ("v", "i", "x", "")
        if (measure, wave) in held and measure not in _NOT_SERIES
    ]
    orders = [
        Series("orders", wave, order)
        for wave in "vix"
        for order in known_orders(survey, "orders", wave)
    ]
    return plain + orders


def known_orders(survey: Survey, measure: str, wave: str) -> list[int]:
    """From 2 to 50; or from 0, for the interharmonics, of which one lies below the fundamental."""
    spectra = [one[:, :51] for one in survey.places(measure, wave).values()]
    if not spectra:
        return []
    is_known = np.any([~np.isnan(spectrum).all(axis=0) for spectrum in spectra], axis=0)
    return [int(h) for h in np.flatnonzero(is_known) if h >= 2 or measure == "interharmonics"]
