"""A signal as a calendar profile plus a curve of each input known ahead, and a fading remainder.

The other models learn changes from the last value. This one learns levels, with few enough
parameters that some weeks of history pin down a wind farm's or a heating load's curve.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from forecasting.calendar import DAY_SHARE, HOLIDAY, WEEKDAY, YEAR_END, YEAR_SHARE, waves
from forecasting.features import Encoder
from forecasting.lesson import Lesson
from forecasting.models.forecaster import Forecaster, Watcher, watch_nothing

_MAX_ROWS, _MAX_LEVELS, _MAX_LEAD = 40_000, 150, 2_000
_ROWS_AT_ONCE, _REMEMBERED_DAYS = 50_000, 150
# Each curve is a sum of soft steps at these standard deviations from the input's mean.
_STEPS_AT, _STEEPNESS = np.array([-1.0, 0.0, 0.7, 1.4]), 1.5
# In days of rows.
_CALENDAR_PENALTY, _CURVE_PENALTY, _LEVEL_PENALTY = 0.05, 0.5, 3.0
# Over a few weeks, what sets one weekday apart is mostly its weather.
_WEEKDAY_TERMS, _WEEKDAY_PENALTY = slice(1, 8), 20.0
_LEVEL_DAYS, _REWEIGHTINGS, _REMAINDER_PENALTY = 3, 3, 0.02


class Additive(Forecaster):
    # [term, target]
    weights: np.ndarray
    # [lead, memory, target]: how much of the recent remainder is left at each of `leads`.
    fading: np.ndarray
    leads: np.ndarray

    def fit(self, lesson: Lesson, watch: Watcher = watch_nothing) -> None:
        encoder, rows = lesson.encoder, np.arange(lesson.rows)[-_MAX_ROWS:]
        terms, sound = _terms(encoder, rows), encoder.history.sound[rows]
        inputs, day_steps = encoder.history.ahead.shape[1], encoder.encoding.day_steps
        self.weights = np.column_stack([_weights(terms, y, inputs, day_steps) for y in sound.T])
        remainders = sound - terms @ self.weights
        self.leads = np.unique(np.geomspace(1, np.clip(len(rows) // 4, 1, _MAX_LEAD), 24).round())
        memory = _Memory(remainders, day_steps)
        self.fading = np.stack([memory.fading(int(lead)) for lead in self.leads])

    def predict(self, encoder: Encoder, origins: np.ndarray, steps: int) -> np.ndarray:
        first = max(origins.min() - _REMEMBERED_DAYS * max(encoder.encoding.day_steps, 7), 0)
        rows, leads = np.arange(first, origins.max() + 1), 1 + np.arange(steps)
        remainders = encoder.history.sound[rows] - _terms(encoder, rows) @ self.weights
        memory = _Memory(remainders, encoder.encoding.day_steps)
        fading = np.apply_along_axis(lambda at: np.interp(leads, self.leads, at), 0, self.fading)
        window = np.arange(1 - _blur_rows(encoder), steps + 1)
        forecasts = []
        parts = min(len(origins) * steps // _ROWS_AT_ONCE + 1, len(origins))
        for part in np.array_split(origins[:, None], parts):
            levels = _terms(encoder, np.maximum(part + window, 0))[:, -steps:] @ self.weights
            forecasts.append(levels + (memory.at(part - first, leads) * fading).sum(axis=2))
        return np.maximum(np.concatenate(forecasts), encoder.encoding.floors)

    def save(self, folder: Path) -> None:
        np.savez(folder / "additive.npz", **vars(self))

    def load(self, folder: Path) -> None:
        with np.load(folder / "additive.npz") as stored:
            vars(self).update(stored)


def _blur_rows(encoder: Encoder) -> int:
    """A forecast front may come a little early or late. Nothing past the horizon is used."""
    return min(encoder.encoding.day_steps // 12, encoder.encoding.reach)


def _terms(encoder: Encoder, rows: np.ndarray) -> np.ndarray:
    """[..., row, term] for runs of rows: a constant, the calendar, each input's steps."""
    calendar, day_steps = encoder.history.calendar[rows.ravel()], encoder.encoding.day_steps
    weekday = np.eye(7, dtype=np.float32)[calendar[:, WEEKDAY].astype(int)]
    special = calendar[:, [HOLIDAY, YEAR_END]]
    is_off = np.column_stack([weekday[:, 5:], special]).max(axis=1, keepdims=True)
    daily = waves(calendar[:, DAY_SHARE], range(1, min(day_steps // 3, 8) + 1))
    yearly = waves(calendar[:, YEAR_SHARE], [1, 2] if encoder.encoding.knows_year else [])
    inputs = encoder.scaled_ahead[rows]
    if blur := _blur_rows(encoder):
        inputs = gaussian_filter1d(inputs, blur / 2, axis=-2, mode="nearest", radius=blur)
    steps = np.tanh(_STEEPNESS * (inputs[..., None] - _STEPS_AT)).reshape(rows.size, -1)
    parts = [np.ones_like(is_off), weekday, is_off, special, daily, daily * is_off, yearly, steps]
    return np.hstack(parts, dtype=np.float32).reshape(*rows.shape, -1)


def _weights(terms: np.ndarray, values: np.ndarray, inputs: int, day_steps: int) -> np.ndarray:
    """Robust ridge regression. A level that wanders is fitted too, lest an input be blamed."""
    is_known, (count, width) = np.isfinite(values), terms.shape
    if not is_known.any():
        return np.zeros(width)
    spacing = max(_LEVEL_DAYS * day_steps, count / _MAX_LEVELS)
    distances = np.subtract.outer(np.arange(count) / spacing, np.arange(count / spacing + 1))
    design = np.hstack([terms, np.maximum(1 - np.abs(distances), 0)])[is_known]
    values, curves = values[is_known], slice(width - inputs * len(_STEPS_AT), width)
    penalties = np.full(design.shape[1], _LEVEL_PENALTY)
    penalties[0], penalties[1:width], penalties[curves] = 0, _CALENDAR_PENALTY, _CURVE_PENALTY
    penalties[_WEEKDAY_TERMS] = _WEEKDAY_PENALTY
    importance = np.ones(len(values))
    for _ in range(_REWEIGHTINGS + 1):
        weighted = design.T * importance
        gram = weighted @ design + np.diag(penalties * day_steps)
        weights = np.linalg.solve(gram, weighted @ values)
        errors = np.abs(values - design @ weights)
        importance = 1 / np.maximum(errors, errors.mean() + 1e-30)
        importance /= importance.mean()
        if inputs:
            # Operators mark all their weather. Inputs that do little are held back.
            parts = (design[:, curves] * weights[curves]).reshape(len(design), inputs, -1)
            effects = parts.sum(axis=2).std(axis=0)
            shares = effects / (effects.max() + 1e-30) + 0.01
            penalties[curves] = _CURVE_PENALTY / np.repeat(shares, len(_STEPS_AT))
    return weights[:width]


class _Memory:
    """What the remainder has lately been: over several spans, and at the same time of day."""

    def __init__(self, remainders: np.ndarray, day_steps: int) -> None:
        self._remainders, self._season = remainders, day_steps if day_steps > 1 else 7
        table = pd.DataFrame(remainders)
        spans = (1.5, max(day_steps / 4, 3), 2 * self._season, 14 * self._season)
        self._recent = np.nan_to_num(np.stack([table.ewm(span=s).mean() for s in spans], axis=1))
        by_slot = table.groupby(table.index % self._season).ewm(span=14).mean()
        self._by_slot = np.nan_to_num(by_slot.droplevel(0).sort_index().to_numpy())

    def at(self, origins: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """[origin, lead, memory, target], from origins in a column."""
        same_slot = self._by_slot[np.maximum(origins - (-leads) % self._season, 0)][:, :, None]
        recent = self._recent[origins].repeat(len(leads), axis=1)
        return np.concatenate([recent, same_slot], axis=2)

    def fading(self, lead: int) -> np.ndarray:
        """[memory, target]"""
        origins = np.arange(len(self._remainders) - lead)
        wanted = self._remainders[origins + lead].T[..., None]
        known = self.at(origins[:, None], np.array([lead]))[:, 0].transpose(2, 0, 1)
        known = known * np.isfinite(wanted)
        gram = known.mT @ known
        ridge = _REMAINDER_PENALTY * gram.diagonal(axis1=1, axis2=2).mean(axis=1) + 1e-30
        gram += ridge[:, None, None] * np.eye(gram.shape[1])
        return np.linalg.solve(gram, known.mT @ np.nan_to_num(wanted))[..., 0].T
