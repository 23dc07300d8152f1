"""What is stored with a dataset about its network and its losses."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Self

from pydantic import BaseModel, Field

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.measurements.units import conversion_factor
from grid.network.catalogue import DEFAULT_NETWORK
from grid.network.changes import Change
from grid.network.flow import SolverName
from grid.network.placement import Placement, Signal, is_active_power, signal_of

_NAME = "losses"
_LOSS = re.compile(r"(?<![a-z])loss(es)?(?![a-z])", re.IGNORECASE)

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Limits(BaseModel, frozen=True):
    """By default EN 50160's voltage band, and each branch's rating."""

    min_voltage_pu: Annotated[float, Field(gt=0, le=1)] = 0.9
    max_voltage_pu: Annotated[float, Field(ge=1, lt=2)] = 1.1
    max_loading_pct: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 100.0


class Metering(BaseModel, frozen=True):
    """Metered losses: the sum of `infeed` less that of `offtake`. A loss meter is an infeed."""

    infeed: tuple[Signal, ...] = ()
    offtake: tuple[Signal, ...] = ()
    # The operator has said which columns these are, if only that there are none.
    is_chosen: bool = False

    @classmethod
    def of(cls, dataset: Dataset, infeed: Sequence[str], offtake: Sequence[str]) -> Self:
        if (offtake and not infeed) or set(infeed) & set(offtake):
            raise GridLensError(
                "Metered losses need an infeed, and no column can be on both sides."
            )

        def signal(name: str) -> Signal:
            found = signal_of(dataset.column(name), assumed_unit="")
            if conversion_factor(found.unit, "MW") is None:
                raise GridLensError(
                    f'"{name}" has no unit of active power or energy. Set it on the Data page.'
                )
            return found

        return cls(
            infeed=tuple(map(signal, infeed)), offtake=tuple(map(signal, offtake)), is_chosen=True
        )

    def in_force(self, dataset: Dataset) -> Self:
        """In the columns' present units. Until one is chosen, a lone column named as a loss."""
        powers = {
            c.name: signal_of(c) for c in dataset.numeric_columns if is_active_power(c) and c.unit
        }
        if not self.is_chosen:
            named = tuple(signal for name, signal in powers.items() if _LOSS.search(name))
            return type(self)(infeed=named if len(named) == 1 else ())
        infeed, offtake = (
            tuple(powers.get(signal.column, signal) for signal in side)
            for side in (self.infeed, self.offtake)
        )
        return type(self)(infeed=infeed, offtake=offtake, is_chosen=True)

    @property
    def columns(self) -> list[str]:
        return [signal.column for signal in self.infeed + self.offtake]


class NetworkSettings(BaseModel, frozen=True):
    # Of an operator's own network.
    filename: str | None = None
    placement: Placement | None = None
    # The columns on offer when the placement was proposed, and what each then meant.
    proposed_for: tuple[str, ...] = ()
    # By transformer number, in place of the network's own.
    no_load_kw: dict[int, Amount] = {}
    scenarios: dict[str, tuple[Change, ...]] = {}


class LossSettings(BaseModel, frozen=True):
    # A built-in network's name, or the id of a stored one.
    network: str = DEFAULT_NETWORK
    networks: dict[str, NetworkSettings] = {}
    solver: SolverName = "power-grid-model"
    limits: Limits = Limits()
    metering: Metering = Metering()
    error_price_eur_per_mwh: Amount = 8.0
    energy_price_eur_per_mwh: Amount = 80.0
    # From the last measurement to the delivery day. None for the next midnight.
    gap_hours: Annotated[float, Field(ge=0, le=168)] | None = None
    # None for the step of the data.
    settlement_minutes: Annotated[int, Field(gt=0, le=1440)] | None = None

    def of_network(self, key: str) -> NetworkSettings:
        return self.networks.get(key, NetworkSettings())

    def changed(self, **fields: object) -> Self:
        return self.model_validate(dict(self) | fields)

    def with_network(self, key: str, **fields: object) -> Self:
        own = NetworkSettings.model_validate(dict(self.of_network(key)) | fields)
        return self.changed(networks=self.networks | {key: own})


def read_settings(store: DatasetStore, dataset: Dataset) -> LossSettings:
    return store.read_settings(dataset, _NAME, LossSettings)


def update_settings(
    store: DatasetStore, dataset: Dataset, change: Callable[[LossSettings], LossSettings]
) -> LossSettings:
    """Apply `change` to the settings as they are now, so that no other update is lost."""
    with store.workspace.lock(f"{_NAME}-{dataset.id}"):
        settings = change(read_settings(store, dataset))
        store.write_settings(dataset, _NAME, settings)
    return settings
