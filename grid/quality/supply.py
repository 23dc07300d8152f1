"""The supply that a record was taken on: its voltage and frequency, declared and measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from grid.measurements.dataset import Site
from grid.quality.limits.tables import LOW_VOLTAGE_V
from grid.quality.spectrum.frequency import Timebase
from grid.quality.survey.measures import LINES, PHASES, TOTAL, Key
from grid.quality.survey.survey import Survey


@dataclass(frozen=True)
class Supply:
    """Voltages are line to line."""

    declared_v: float | None
    measured_v: float | None
    # None where it was not measured, or is not that of the mains.
    nominal_hz: int | None
    # Whether a voltage that names no phase is one between lines.
    is_unnamed_a_line: bool = False

    @classmethod
    def of(cls, survey: Survey, site: Site) -> Self:
        # Without a nominal voltage, what is nearer to 400 V than to 347 V is a line's.
        least_line_v = 0.76 * site.nominal_voltage_v if site.nominal_voltage_v else 370
        unnamed_v = usual_level(survey.values.get(Key("rms", "v"), np.array([]))) or 0
        is_line = unnamed_v > least_line_v and not survey.phases("rms", "v").keys() - {TOTAL}
        levels = [
            level * (1 if where in LINES or is_line else np.sqrt(3))
            for where, rms in survey.phases("rms", "v").items()
            if (level := usual_level(rms))
        ]
        frequency_hz = usual_level(survey.values.get(Key("frequency"), np.array([])))
        return cls(
            site.nominal_voltage_v,
            float(max(levels)) if levels else None,
            Timebase(survey.step_s, frequency_hz).nominal_hz if frequency_hz else None,
            is_line,
        )

    def expected_v(self, where: str, line_v: float) -> float:
        """What a channel shows when this is the voltage between lines."""
        return line_v if where in LINES or self.is_unnamed_a_line else line_v / 3**0.5

    @property
    def level_v(self) -> float | None:
        """Enough to tell which limits apply. A few volts are a probe's, or kV without a unit."""
        return self.declared_v or (self.measured_v if (self.measured_v or 0) > 80 else None)

    @property
    def nominal_v(self) -> float | None:
        """The declared voltage, unless the record is plainly on another scale."""
        if (
            self.declared_v
            and self.measured_v
            and not 0.7 < self.measured_v / self.declared_v < 1.3
        ):
            return None
        return self.declared_v

    @property
    def is_above_low_voltage(self) -> bool:
        return (self.level_v or 0) > LOW_VOLTAGE_V


def by_phase_v(line_v: float) -> dict[str, float]:
    """A line-to-line voltage as each phase and line should show it."""
    return dict.fromkeys(PHASES, line_v / 3**0.5) | dict.fromkeys(LINES, line_v)


def usual_level(values: np.ndarray) -> float | None:
    """The median of the values that are live, so that a long outage does not become the norm.

    >>> usual_level(np.array([0, 0, 0, 229, 231, np.nan]))
    230.0
    """
    known = values[np.isfinite(values)]
    live = known[known > 0.5 * np.percentile(known, 99)] if len(known) else known
    return float(np.median(live)) if len(live) else None
