"""Model inputs for one origin and one series, as changes from the last known value.

Every series is scaled by its own usual change, so one model serves them all, and by its recent
pace, so a calm week teaches the same as a wild one.
"""

from copy import copy
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from forecasting.calendar import DAY_SHARE, SPECIAL_DAYS, WEEKDAY, YEAR_SHARE, waves
from forecasting.encoding import Encoding, Reference
from forecasting.history import History
from forecasting.lanes import Lanes
from forecasting.task import DAY_S

_MAX_NAMED_SERIES = 64
_MAX_DEVIATIONS = 5
_FEW_ORIGINS = 64
# The features that each input known ahead becomes.
AHEAD_VIEWS = 5
# Of the pace, the share that is the usual one. It keeps a dead calm from magnifying noise.
_STEADY_SHARE = 0.2


class Features(NamedTuple):
    # [example, step, channel]: the window before the origin.
    recent: np.ndarray
    # [example, lead, reference]: the change that each reference made over the leads.
    paths: np.ndarray
    # [example, reference]: how far the last value stands above each reference's.
    standings: np.ndarray
    # [example, lead, feature]: inputs known ahead.
    ahead: np.ndarray
    # [example, feature]
    context: np.ndarray
    # [example, feature]: the calendar at the origin, and which series it is.
    marks: np.ndarray
    # [example, lead, column of the calendar]
    calendar: np.ndarray

    def take(self, examples: np.ndarray | slice) -> "Features":
        return Features(*(part[examples] for part in self))

    def flat(self, outline_points: int) -> np.ndarray:
        """[example, feature], with what goes by lead cut down to at most so many leads."""
        count, reach, _ = self.paths.shape
        leads = np.unique(np.linspace(0, reach - 1, outline_points).round().astype(int))
        parts = [self.recent, self.paths[:, leads]]
        return np.hstack([*(part.reshape(count, -1) for part in parts), self.context, self.marks])

    def shared(self) -> np.ndarray:
        """[example, lead, feature]: the inputs known ahead, if any, with the references."""
        if not self.ahead.shape[2]:
            return self.ahead
        standings = np.broadcast_to(self.standings[:, None], self.paths.shape)
        return np.concatenate([self.ahead, self.paths, standings], axis=-1, dtype=np.float32)


class Encoder:
    def __init__(self, encoding: Encoding, history: History) -> None:
        self.encoding, self.history = encoding, history
        known_count = history.known.shape[1]
        self._means, deviations = np.array(encoding.means), np.array(encoding.deviations)
        self._scales = np.array(encoding.change_scales)
        self._level_per_change = self._scales / deviations[:known_count]
        self._known = Lanes.of(self._scaled(history.known).T, encoding.lookback)
        ahead = (history.ahead - self._means[known_count:]) / deviations[known_count:]
        # An input that hardly moved in training, as snow depth in autumn, can be far out later.
        self.scaled_ahead = np.clip(np.nan_to_num(ahead), -_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        self._ahead = Lanes.of(self.scaled_ahead.T, encoding.lookback)

    def continued(self, origins: np.ndarray, forecasts: np.ndarray) -> "Encoder":
        """An encoder for which each origin's [step, target] forecasts have come true.

        Other inputs hold their last value. Ask it about `origins + steps` only.
        """
        known = np.repeat(self.history.known[origins, None], forecasts.shape[1], axis=1)
        known[..., : self.history.target_count] = forecasts
        encoder = copy(self)
        encoder._known = self._known.continued(origins, self._scaled(known).transpose(0, 2, 1))
        return encoder

    def _scaled(self, known: np.ndarray) -> np.ndarray:
        scaled = np.nan_to_num((known - self._means[: len(self._scales)]) / self._scales)
        # The last lane is the targets' mean, which moves with whatever drives them all.
        together = scaled[..., : self.history.target_count].mean(axis=-1, keepdims=True)
        return np.concatenate([scaled, together], axis=-1)

    def features(self, origins: np.ndarray, series: np.ndarray) -> Features:
        encoding = self.encoding
        window = self._known.stretch(series, origins, -encoding.window, encoding.window + 1)
        last = window[:, -1:]
        pace = self.pace(origins, series)[:, None]
        channels = [window[:, :-1] - last]
        if self.history.target_count > 1:
            together = self._known.stretch(
                len(self._scales), origins, -encoding.window, encoding.window + 1
            )
            channels.append(together[:, :-1] - together[:, -1:])
        references = [self._reference(r, origins, series, window) for r in encoding.references]
        lead_rows = origins[:, None] + 1 + np.arange(encoding.reach)
        calendar = self.history.calendar[lead_rows]
        neighbour_levels, *neighbour_changes = self._neighbours(origins)
        ahead, ahead_at_origin = self._known_ahead(origins)
        differences = [
            *(standing for _, standing in references),
            *self._recent_summary(origins, series, window),
            *neighbour_changes,
            *self._detail(origins, series),
            ahead_at_origin,
        ]
        moves = [self._known.mean_move(series, origins, span) for span in self._spans]
        context = [
            last * self._level_per_change[series, None],
            neighbour_levels,
            np.column_stack(differences) / pace,
            np.log(np.column_stack(moves) / pace + 0.02),
            np.log(pace),
        ]
        marks = self._calendar(calendar)
        if 1 < self.history.target_count <= _MAX_NAMED_SERIES:
            marks.append(np.eye(self.history.target_count)[series])
        return Features(
            recent=np.stack(channels, axis=-1) / pace[..., None],
            paths=np.stack([path for path, _ in references], axis=-1) / pace[..., None],
            standings=np.column_stack([standing[:, 0] for _, standing in references]) / pace,
            ahead=ahead / pace[..., None],
            context=np.hstack(context, dtype=np.float32),
            marks=np.hstack(marks, dtype=np.float32),
            calendar=calendar,
        )

    def changes(self, origins: np.ndarray, series: np.ndarray) -> np.ndarray:
        """[example, lead]: what the models learn to predict. NaN where nothing is sound."""
        lead_rows = origins[:, None] + 1 + np.arange(self.encoding.reach)
        change = self.history.sound[lead_rows, series[:, None]] - self._last(origins, series)
        return (change / self._unit(origins, series)).astype(np.float32)

    def values(self, changes: np.ndarray, origins: np.ndarray, series: np.ndarray) -> np.ndarray:
        """Predicted changes as values in the series' own unit."""
        values = self._last(origins, series) + changes * self._unit(origins, series)
        return np.maximum(values, self.encoding.floors[series, None])

    def volatility(self, origins: np.ndarray, span: int) -> np.ndarray:
        """[origin, target]: the mean step of the last `span` rows, in each target's own unit."""
        targets = np.arange(self.history.target_count)
        return self._known.mean_move(targets, origins[:, None], span) * self._scales[targets]

    def pace(self, origins: np.ndarray, series: np.ndarray) -> np.ndarray:
        """How restless each series has been of late, against its usual."""
        spans = (self.encoding.window, max(self.encoding.day_steps, self.encoding.window))
        moves = [self._known.mean_move(series, origins, span) for span in spans]
        usual = np.array(self.encoding.usual_moves)[series]
        recent = np.mean(moves, axis=0) / usual
        return (_STEADY_SHARE + (1 - _STEADY_SHARE) * recent).astype(np.float32)

    def _unit(self, origins: np.ndarray, series: np.ndarray) -> np.ndarray:
        return (self._scales[series] * self.pace(origins, series))[:, None]

    @property
    def _spans(self) -> list[int]:
        day = self.encoding.day_steps
        return sorted({4, self.encoding.window, max(day // 4, 2), max(day, 2), 7 * day})

    def _last(self, origins: np.ndarray, series: np.ndarray) -> np.ndarray:
        last = self._known.at(series, origins, 0) * self._scales[series] + self._means[series]
        return last[:, None]

    def _reference(
        self, reference: Reference, origins: np.ndarray, series: np.ndarray, window: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The reference's path over the leads, and how the recent past stands against it."""
        season, reach = reference.season, self.encoding.reach
        before, after = self.encoding.window, min(reach, season)
        # Early in the history, the oldest season there is stands in for those before it.
        backs = np.minimum.outer(1 + np.arange(reference.count), np.maximum(origins // season, 1))
        offsets, length = -season * backs - before, before + 1 + after
        # A few origins take all their seasons in one look-up. Many would not fit the memory.
        seasons = (
            self._known.stretch(series, origins, offsets, length)
            if len(origins) <= _FEW_ORIGINS
            else (self._known.stretch(series, origins, offset, length) for offset in offsets)
        )
        if reference.median:
            typical = _middle(list(seasons))
        else:
            typical = reduce(np.add, seasons) / reference.count
        path = typical[:, before + 1 + np.arange(reach) % season] - typical[:, before, None]
        excess = window - typical[:, : before + 1]
        now = excess[:, -1]
        earlier = [excess[:, -1 - lag] - now for lag in (1, min(3, before), before // 4)]
        return path, np.column_stack([now, *earlier, excess.mean(axis=1) - now])

    def _recent_summary(
        self, origins: np.ndarray, series: np.ndarray, window: np.ndarray
    ) -> list[np.ndarray]:
        last = window[:, -1]
        summary = [_median(window[:, -size:]) - last for size in (3, 7, 15)]
        summary += [window.min(axis=1) - last, window.max(axis=1) - last]
        return summary + [self._known.mean(series, origins, span) - last for span in self._spans]

    def _neighbours(self, origins: np.ndarray) -> list[np.ndarray]:
        lanes = np.array(self.encoding.neighbours, dtype=int)
        lags = sorted({0, 1, min(4, self.encoding.reach + 1), self.encoding.day_steps})
        now, *earlier = (self._known.at(lanes, origins[:, None], -lag) for lag in lags)
        return [now * self._level_per_change[lanes], *(now - then for then in earlier)]

    def _detail(self, origins: np.ndarray, series: np.ndarray) -> list[np.ndarray]:
        """The last step's finer course, and how it differs from the step and the weeks before."""
        detail = self.history.detail
        if not detail.shape[2]:
            return []
        # A forecast has no finer course, so the same weekday's last measured one stands in.
        origins = np.maximum(origins - 7 * -(-self._known.forecast_steps // 7), 0)
        now, scale = detail[origins, series], self._scales[series, None]
        earlier = [
            np.mean([detail[np.maximum(origins - lag, 0), series] for lag in lags], axis=0)
            for lags in ((1,), (7, 14, 21, 28))
        ]
        bases = [self.history.known[origins, series][:, None], *earlier]
        parts = [(now - base) / scale for base in bases]
        # How each input ended the step, against its mean and its last blocks, shows its heading.
        inputs, blocks = slice(self.history.target_count, None), detail.shape[2]
        course = detail[origins, inputs]
        backs = sorted({max(blocks // share, 1) for share in (24, 12, 4)})
        before = [self.history.known[origins, inputs], *(course[..., -1 - back] for back in backs)]
        parts += [(course[..., -1] - then) / self._scales[inputs] for then in before]
        return [np.nan_to_num(part) for part in parts]

    def _calendar(self, calendar: np.ndarray) -> list[np.ndarray]:
        first, last = calendar[:, 0], calendar[:, -1]
        parts = [np.eye(7)[first[:, WEEKDAY].astype(int)], first[:, SPECIAL_DAYS]]
        if self.encoding.reach * self.encoding.step_s > DAY_S / 4 and self.encoding.reach > 1:
            parts.append(last[:, SPECIAL_DAYS])
        if self.encoding.step_s < DAY_S:
            # The high orders mark shift changes and the position within the hour.
            orders = [1, 2, 3, 4, 6, 8, 12] + ([24, 48] if self.encoding.step_s < 3600 else [])
            parts.append(waves(first[:, DAY_SHARE], orders))
        if self.encoding.knows_year:
            parts.append(waves(first[:, YEAR_SHARE], [1, 2]))
        return parts

    def _known_ahead(self, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inputs at each lead, and at the origin, set against what the references had.

        Their own level is left out: in a short history it stands for the season, and misleads.
        """
        reach, day = self.encoding.reach, self.encoding.day_steps
        by_lead = [np.empty((len(origins), reach, 0), np.float32)]
        at_origin = [np.empty((len(origins), 0), np.float32)]
        # A reference repeats its last known day for as long as the leads go on.
        repeated = np.append(0, 1 + np.arange(reach) % day)
        for column in range(self.history.ahead.shape[1]):
            coming = self._ahead.stretch(column, origins, 0, reach + 1)
            days = [
                self._ahead.stretch(column, origins, -back * day, min(reach, day) + 1)[:, repeated]
                for back in range(1, 8)
            ]
            unusual = coming - np.mean(days, axis=0)
            views = [coming - days[0], unusual, _smoothed(unusual, max(day // 8, 1))]
            # Many inputs act only over a part of their range, as the wind does.
            views += [
                np.tanh(coming - centre) - np.tanh(np.subtract(days, centre)).mean(axis=0)
                for centre in (-0.5, 1.0)
            ]
            stacked = np.stack(views, axis=-1)
            by_lead.append(stacked[:, 1:])
            at_origin.append(stacked[:, 0])
        return np.concatenate(by_lead, axis=-1), np.hstack(at_origin)


def _smoothed(by_lead: np.ndarray, steps: int) -> np.ndarray:
    """A forecast front may come a little early or late."""
    return uniform_filter1d(by_lead, steps, axis=1, mode="nearest")


def _median(rows: np.ndarray) -> np.ndarray:
    """Of each short row, without the checks that take most of np.median's time."""
    ordered, width = np.sort(rows), rows.shape[1]
    return (ordered[:, (width - 1) // 2] + ordered[:, width // 2]) / 2


def _middle(arrays: list[np.ndarray]) -> np.ndarray:
    """The elementwise median of an odd few arrays, several times quicker than np.median."""
    for _ in range(len(arrays) // 2 + 1):
        largest, *rest = arrays
        arrays = []
        for other in rest:
            arrays.append(np.minimum(largest, other))
            largest = np.maximum(largest, other)
    return largest
