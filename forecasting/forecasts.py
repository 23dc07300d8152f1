"""Forecasts by origin, lead and target, with their bands and what was measured."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from forecasting.bands import BAND_NAMES
from grid.workspace.files import atomic_path


@dataclass(frozen=True)
class Forecasts:
    """A backtest's span, or one issued forecast. Values are [origin, lead, target]."""

    targets: tuple[str, ...]
    # The stamp of the last row known at each origin.
    origins: pd.DatetimeIndex
    # The stamp of every lead, origin by origin.
    times: pd.DatetimeIndex
    forecast: np.ndarray
    # NaN where nothing was measured, and for a lead past the end of its delivery day.
    measured: np.ndarray
    # [band, origin, lead, target], in the order of BAND_NAMES.
    bands: np.ndarray

    def at_origins(self, keep: np.ndarray) -> "Forecasts":
        """`keep` is a mask over the origins."""
        return replace(
            self,
            origins=self.origins[keep],
            times=self.times[np.repeat(keep, self.forecast.shape[1])],
            forecast=self.forecast[keep],
            measured=self.measured[keep],
            bands=self.bands[:, keep],
        )

    def of_target(self, target: str) -> pd.DataFrame:
        """One row for each origin and lead, indexed by the time forecast."""
        index = self.targets.index(target)
        origin_count, leads, _ = self.forecast.shape
        columns = {name: values[..., index].ravel() for name, values in self._arrays().items()}
        keys = {
            "origin": self.origins.repeat(leads),
            "lead": np.tile(np.arange(1, leads + 1), origin_count),
        }
        return pd.DataFrame(keys | columns, index=self.times.rename("time"))

    def save(self, path: Path) -> None:
        tables = [self.of_target(target).assign(target=target) for target in self.targets]
        with atomic_path(path) as draft:
            pd.concat(tables).astype({"target": "category"}).to_parquet(draft)

    @classmethod
    def load(cls, path: Path) -> "Forecasts":
        table = pd.read_parquet(path)
        targets, leads = tuple(table["target"].unique()), int(table["lead"].max())
        first = table.iloc[: len(table) // len(targets)]

        def values(name: str) -> np.ndarray:
            return table[name].to_numpy().reshape(len(targets), -1, leads).transpose(1, 2, 0)

        return cls(
            targets=targets,
            origins=pd.DatetimeIndex(first["origin"].iloc[::leads]),
            times=pd.DatetimeIndex(first.index),
            forecast=values("forecast"),
            measured=values("measured"),
            bands=np.stack([values(name) for name in BAND_NAMES]),
        )

    def _arrays(self) -> dict[str, np.ndarray]:
        bands = dict(zip(BAND_NAMES, self.bands, strict=True))
        return {"measured": self.measured, "forecast": self.forecast} | bands
