"""The scales and the layout of the models' inputs, learnt from the training rows alone."""

import warnings

import numpy as np
from pydantic import BaseModel

from forecasting.history import History
from forecasting.task import DAY_S

_MAX_NEIGHBOURS = 16
_DAYS_TO_LEARN_THE_YEAR = 400


class Reference(BaseModel, frozen=True):
    """The path that a signal took one season ago, or its typical path over several."""

    season: int
    count: int
    median: bool = False


class Encoding(BaseModel, frozen=True):
    # Steps forecast in one pass.
    reach: int
    window: int
    step_s: float
    references: tuple[Reference, ...]
    knows_year: bool
    # For each known column and then each known-ahead one.
    means: tuple[float, ...]
    deviations: tuple[float, ...]
    # For each known column, its usual change within the reach. Forecasts are in this unit.
    change_scales: tuple[float, ...]
    # For each known column, its usual move from one step to the next, in that unit.
    usual_moves: tuple[float, ...]
    # For each target, whether it has never been negative, and so is not forecast to be.
    never_negative: tuple[bool, ...]
    # The known columns whose recent changes every target is shown.
    neighbours: tuple[int, ...]

    @property
    def day_steps(self) -> int:
        return max(round(DAY_S / self.step_s), 1)

    @property
    def floors(self) -> np.ndarray:
        return np.where(self.never_negative, 0.0, -np.inf)

    @property
    def lookback(self) -> int:
        seasons = (r.season * r.count + self.window for r in self.references)
        return max(self.window, 8 * self.day_steps, *seasons) + self.reach + 1


def learn_encoding(
    history: History, fit_rows: int, *, step_s: float, reach: int, window: int | None
) -> Encoding:
    columns = np.hstack([history.known, history.ahead])[:fit_rows]
    known = history.known[:fit_rows]
    lag = min((reach + 1) // 2, fit_rows - 1)
    with warnings.catch_warnings():
        # A column may be empty throughout the training rows.
        warnings.simplefilter("ignore", RuntimeWarning)
        means, deviations = np.nanmean(columns, axis=0), np.nanstd(columns, axis=0)
        changes = np.nanmean(np.abs(known[lag:] - known[:-lag]), axis=0)
        moves = np.nanmean(np.abs(np.diff(known, axis=0)), axis=0) / changes
    # Inputs come first, since they were chosen for what they tell.
    order = np.roll(np.arange(known.shape[1]), -history.target_count)
    return Encoding(
        reach=reach,
        window=window or min(max(24, 12 * (reach // 12)), 96),
        step_s=step_s,
        references=_references(step_s, fit_rows),
        knows_year=fit_rows * step_s >= _DAYS_TO_LEARN_THE_YEAR * DAY_S,
        means=np.nan_to_num(means).tolist(),
        deviations=np.where(deviations > 1e-12, deviations, 1.0).tolist(),
        change_scales=np.where(changes > 1e-12, changes, 1.0).tolist(),
        usual_moves=np.where(moves > 1e-12, moves, 1.0).tolist(),
        never_negative=(~(known[:, : history.target_count] < 0).any(axis=0)).tolist(),
        neighbours=order[:_MAX_NEIGHBOURS].tolist() if len(order) > 1 else (),
    )


def _references(step_s: float, fit_rows: int) -> tuple[Reference, ...]:
    wanted = [
        (3600, 24, False),
        (DAY_S, 1, False),
        (DAY_S, 7, False),
        (DAY_S, 7, True),
        (DAY_S, 21, False),
        (7 * DAY_S, 1, False),
        (7 * DAY_S, 4, False),
    ]
    if step_s >= DAY_S:
        wanted += [(7 * DAY_S, 5, True), (364 * DAY_S, 1, False)]
    seasonal = tuple(
        Reference(season=round(season_s / step_s), count=count, median=median)
        for season_s, count, median in wanted
        if 2 * step_s <= season_s <= fit_rows * step_s / 3
    )
    # With no season in reach, the recent mean is all there is to return to.
    return seasonal or (Reference(season=1, count=8),)
