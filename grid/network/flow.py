"""What a power flow gives."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from grid.network.model import Network

SolverName = Literal["power-grid-model", "pandapower"]


@dataclass(frozen=True)
class States:
    """One row a step, all NaN where it has no solution.

    Columns follow `Network.branches`, and for voltage the buses. A bus without supply is NaN.
    """

    loss_mw: np.ndarray
    # Into the branch at its from-bus, or at a transformer's high-voltage side.
    p_mw: np.ndarray
    # Current against the rating, at the end where that is higher.
    loading_pct: np.ndarray
    voltage_pu: np.ndarray

    @classmethod
    def unsolved(cls, network: Network, steps: int) -> Self:
        widths = [len(network.branches)] * 3 + [len(network.net.bus)]
        return cls(*(np.full((steps, width), np.nan) for width in widths))

    def put(self, steps: np.ndarray, solved: "States") -> None:
        for name, values in vars(solved).items():
            getattr(self, name)[steps] = values

    @property
    def total_loss_mw(self) -> np.ndarray:
        return self.loss_mw.sum(axis=1)


@dataclass(frozen=True)
class Losses:
    """One value a step, NaN where the step's powers are missing or it did not converge."""

    line_mw: np.ndarray
    transformer_mw: np.ndarray
    solver: SolverName
    # Why pandapower ran although the batch solver was asked for.
    fallback_reason: str = ""

    @property
    def total_mw(self) -> np.ndarray:
        return self.line_mw + self.transformer_mw


@dataclass(frozen=True)
class Flow:
    losses: Losses
    states: States
