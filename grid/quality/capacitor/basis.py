"""Piecewise-linear curves of load and of time of day, as the columns of a regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Basis:
    """Each row touches only a few columns: `columns` names them and `values` says how much."""

    columns: tuple[np.ndarray, ...]
    values: tuple[np.ndarray, ...]
    width: int

    @classmethod
    def over(cls, x: np.ndarray, knots: np.ndarray) -> Self:
        position = np.interp(x, knots, np.arange(len(knots)))
        return cls._between(position, len(knots))

    @classmethod
    def daily(cls, day_fraction: np.ndarray, knots: int) -> Self:
        return cls._between(day_fraction * knots, knots)

    @classmethod
    def indicators(cls, labels: np.ndarray) -> Self:
        return cls((labels,), (np.ones(len(labels)),), int(labels.max()) + 1)

    @classmethod
    def _between(cls, position: np.ndarray, width: int) -> Self:
        below = position.astype(int)
        rest = position - below
        return cls((below % width, (below + 1) % width), (1 - rest, rest), width)

    def times(self, other: "Basis") -> "Basis":
        return Basis(
            tuple(mine * other.width + its for mine in self.columns for its in other.columns),
            tuple(mine * its for mine in self.values for its in other.values),
            self.width * other.width,
        )

    def scaled(self, factor: np.ndarray) -> "Basis":
        return Basis(self.columns, tuple(value * factor for value in self.values), self.width)

    def sums(self, group: np.ndarray) -> np.ndarray:
        """The rows added up by group, as a dense matrix."""
        size = (int(group.max()) + 1) * self.width
        total = np.zeros(size)
        for column, value in zip(self.columns, self.values, strict=True):
            total += np.bincount(group * self.width + column, value, size)
        return total.reshape(-1, self.width)


def load_knots(load: np.ndarray, count: int) -> np.ndarray:
    """Knots that follow both the samples and the range, since a plant may idle most of the time."""
    ordered = np.sort(load[:: 1 + len(load) // 20_000])
    low, high = np.quantile(ordered, [0.002, 0.998])
    by_rank = np.linspace(0, 1, len(ordered))
    by_value = np.clip((ordered - low) / (high - low), 0, 1) if high > low else by_rank
    return np.unique(np.interp(np.linspace(0, 2, count), by_rank + by_value, ordered))


def day_fraction(times: pd.DatetimeIndex) -> np.ndarray:
    """The time of day on the site's clock, from 0 to 1."""
    local = times.tz_localize(None).to_numpy().astype("datetime64[s]").astype(np.int64)
    return local % 86_400 / 86_400
