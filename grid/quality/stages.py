"""Operating stages, found from the signal.

A plant is idle when its load is small. An arc furnace that is melting scrap strikes unevenly,
which gives even harmonics and interharmonics; over a flat bath, while refining, it does not.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grid.quality.patterns import load_of
from grid.quality.settings import StageRules
from grid.quality.spectrum.bands import root_sum_square
from grid.quality.survey.measures import Key
from grid.quality.survey.survey import Survey

IDLE, MELTING, REFINING, RUNNING = "idle", "melting", "refining", "running"
_SMOOTHING_ROWS = 5
# Two groups of rows are two stages only if they are this distinct, sizeable and lasting.
_LEAST_CONTRAST, _LEAST_SHARE, _LEAST_MELTING_PCT, _SHORTEST_HEAT_S = 2.0, 0.05, 2.0, 60.0


@dataclass(frozen=True)
class Stages:
    # By row of the survey. Empty where the load is not known.
    names: np.ndarray
    melting_above_pct: float | None

    @property
    def present(self) -> list[str]:
        """Working stages first."""
        return sorted(set(self.names.tolist()) - {""}, key=lambda name: (name == IDLE, name))


def find_stages(survey: Survey, rules: StageRules) -> Stages:
    names = np.full(len(survey.times_s), "", object)
    threshold_pct = None
    if (found := load_of(survey)) is not None and not np.isnan(found[1]).all():
        # A feeder's P passes through zero when its flow reverses, but its S does not.
        load = np.abs(survey.values.get(Key("s"), found[1]))
        is_working = load > rules.idle_below_pct / 100 * np.nanpercentile(load, 95)
        if absent := survey.phases("absent", "i"):
            is_working &= ~np.all(list(absent.values()), axis=0)
        # A plant that has lost its supply is not idling.
        names[~np.isnan(load) & ~survey.flagged] = IDLE
        names[is_working] = RUNNING
        unsteady_pct = _unsteadiness_pct(survey, is_working)
        threshold_pct = rules.melting_above_pct or _natural_split(survey, unsteady_pct)
        if threshold_pct and not np.isnan(unsteady_pct).all():
            names[is_working] = np.where(unsteady_pct > threshold_pct, MELTING, REFINING)
    epoch_s = survey.times_s + survey.clock.origin_s
    for marked in rules.marked:
        names[(epoch_s >= marked.start_s) & (epoch_s < marked.end_s)] = marked.stage
    return Stages(names, threshold_pct)


def _unsteadiness_pct(survey: Survey, is_working: np.ndarray) -> np.ndarray:
    """For the working rows, smoothed so that one quiet burst does not end a stage."""
    between = survey.places("interharmonic_total", "i")
    by_phase = {
        where: np.hypot(root_sum_square(orders[:, 2:11:2]), between.get(where, 0))[is_working]
        for where, orders in survey.phases("orders", "i").items()
    }
    mean = pd.DataFrame(by_phase, index=range(is_working.sum()), dtype=float).mean(axis=1)
    return mean.rolling(_SMOOTHING_ROWS, center=True, min_periods=1).median().to_numpy()


def _natural_split(survey: Survey, unsteady_pct: np.ndarray) -> float | None:
    """Otsu's threshold, on a logarithmic scale. Only a waveform shows an arc for what it is."""
    levels = np.sort(np.log(unsteady_pct[unsteady_pct > 0]))
    is_long_enough = len(levels) >= 20 and np.ptp(survey.times_s) >= _SHORTEST_HEAT_S
    if not is_long_enough or not survey.places("interharmonic_total", "i"):
        return None
    lower = np.arange(1, len(levels))
    low_means = np.cumsum(levels)[:-1] / lower
    high_means = (levels.sum() - low_means * lower) / (len(levels) - lower)
    best = int((lower * (len(levels) - lower) * (high_means - low_means) ** 2).argmax())
    low_pct, high_pct = np.exp([low_means[best], high_means[best]])
    is_sizeable = _LEAST_SHARE < lower[best] / len(levels) < 1 - _LEAST_SHARE
    if not is_sizeable or high_pct < max(_LEAST_CONTRAST * low_pct, _LEAST_MELTING_PCT):
        return None
    return float(np.sqrt(low_pct * high_pct))
