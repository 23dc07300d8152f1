"""A dataset placed on a network: what every loss result starts from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset
from grid.measurements.derived import as_power
from grid.measurements.store import DatasetStore
from grid.network.catalogue import WITH_GENERATION
from grid.network.flow import Flow, Losses
from grid.network.library import load_network, network_titles
from grid.network.model import Network, Powers
from grid.network.placement import (
    Placement,
    is_active_power,
    is_reactive_power,
    is_undescribed,
    named_links,
    propose_placement,
    signal_of,
)
from grid.network.settings import LossSettings, read_settings, update_settings
from grid.network.shapes import Shape
from grid.network.solver import solve, solve_losses
from grid.network.topology import unsupplied_buses
from grid.progress import Report, report_nothing
from grid.workspace.read_only import ReadOnlyError

ILLUSTRATION = "Illustration: the profiles were not measured on this network"
_SHAPES: dict[str, Shape] = {"PV": "pv", "WP": "wind"}
# The slider, a click on an element and every what-if all ask for the same period's flow.
_remembered_flow = lru_cache(maxsize=4)(solve)


@dataclass(frozen=True)
class Study:
    store: DatasetStore
    dataset: Dataset
    settings: LossSettings
    network_key: str
    network: Network
    placement: Placement

    @classmethod
    def open(cls, store: DatasetStore, dataset: Dataset, network_key: str | None = None) -> Self:
        """On the dataset's own network unless another is named. A first placement is stored."""
        if not suits_losses(dataset):
            raise GridLensError(
                f'"{dataset.name}" holds no power over time. Losses need a trend of loads, with '
                "a time column and at least two rows."
            )
        settings = read_settings(store, dataset)
        settings = settings.changed(metering=settings.metering.in_force(dataset))
        key = network_key or settings.network
        network = load_network(store, dataset, settings, key)
        study = cls(store, dataset, settings, key, network, Placement(links=()))
        return replace(study, placement=study._stored_placement())

    @property
    def network_title(self) -> str:
        return network_titles(self.settings)[self.network_key]

    @property
    def step_s(self) -> float:
        return self.dataset.version.step_s or 0.0

    @property
    def caveat(self) -> str:
        return ILLUSTRATION if self.placement.is_illustration else ""

    @property
    def has_loads(self) -> bool:
        """False for a dataset that holds nothing but metered losses."""
        return bool(self.placement.columns)

    @property
    def is_metered(self) -> bool:
        return bool(self.settings.metering.infeed)

    def remarks(self) -> list[str]:
        """What anyone who relies on the results should know about the columns."""
        network, metering = self.network, self.settings.metering
        lists = {
            "Taken as the loss meter, by its name": [] if metering.is_chosen else metering.columns
        }
        if self.has_loads:
            lists |= {
                "Held at nominal power, for want of a column": self.placement.unplaced(network),
                "Read as MW, for want of a unit": self._assumed_units(),
                "Without supply, so any load there is unserved": network.bus_names[
                    unsupplied_buses(network)
                ].tolist(),
            }
        remarks = [f"{what}: {name_list(names)}." for what, names in lists.items() if names]
        return [f"{self.caveat}.", *remarks] if self.caveat else remarks

    def read(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Raw values as power, by default of the placed and metered columns."""
        names = self.columns if columns is None else list(dict.fromkeys(columns))
        return self.as_powers(self.store.read(self.dataset, names))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.placement.columns + self.settings.metering.columns))

    def as_powers(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each column in its own unit of power: kWh becomes kW."""

        def converted(name: str) -> pd.Series:
            column = self.dataset.column(name)
            power = as_power(table[name], column, signal_of(column).unit)
            return table[name] if power is None else power

        return pd.DataFrame({name: converted(name) for name in table}, index=table.index)

    def metered_mw(self, table: pd.DataFrame) -> pd.Series:
        metering = self.settings.metering
        infeed, offtake = (
            sum(signal.in_unit(table, "MW") for signal in signals)
            for signals in (metering.infeed, metering.offtake)
        )
        return pd.Series(infeed - offtake, index=table.index)

    def powers(self, table: pd.DataFrame) -> Powers:
        return self.placement.powers(self.network, table)

    def flow(self, table: pd.DataFrame) -> Flow:
        """For a period of days. The result is shared with other callers: leave it unchanged."""
        return _remembered_flow(self.network, self.powers(table), solver=self.settings.solver)

    def losses(self, table: pd.DataFrame, report: Report = report_nothing) -> Losses:
        powers, solver = self.powers(table), self.settings.solver
        return solve_losses(self.network, powers, solver=solver, report=report)

    def actual_mw(self, table: pd.DataFrame, report: Report = report_nothing) -> pd.Series:
        """What forecasts are scored against: metered losses, or else those of the power flow."""
        if self.is_metered:
            return self.metered_mw(table)
        return pd.Series(self.losses(table, report).total_mw, index=table.index)

    def known_before(self, time: pd.Timestamp) -> Self:
        """With borrowed profiles ordered and scaled as they would have been at that time."""
        if not any(link.is_borrowed for link in self.placement.links):
            return self
        if self.placement.is_edited:
            table = self.read()
            past = table[table.index < time]
            return replace(self, placement=self.placement.rescaled(self.network, past))
        return replace(self, placement=self._proposed(before=time))

    def _assumed_units(self) -> list[str]:
        """The columns that drive an element as they are, though nobody has given their unit."""
        links = () if self.placement.is_edited else self.placement.links
        names = [link.p.column for link in links if link.p and not link.is_borrowed]
        return [name for name in names if self.dataset.column(name).unit is None]

    def _stored_placement(self) -> Placement:
        own = self.settings.of_network(self.network_key)
        offer = tuple(f"{c.name}|{c.quantity}|{c.unit}" for c in self._placeable_columns())
        stored, names = own.placement, {column.name for column in self.dataset.columns}
        if (
            stored
            and (stored.is_edited or own.proposed_for == offer)
            and names >= {*stored.columns}
        ):
            return stored
        placement = self._proposed()
        # A viewer sees the proposal without storing it.
        with suppress(ReadOnlyError):
            update_settings(
                self.store,
                self.dataset,
                lambda now: now.with_network(
                    self.network_key, placement=placement, proposed_for=offer
                ),
            )
        return placement

    def _placeable_columns(self) -> list[Column]:
        infeed = {signal.column for signal in self.settings.metering.infeed}
        return [column for column in power_columns(self.dataset) if column.name not in infeed]

    def _proposed(self, before: pd.Timestamp | None = None) -> Placement:
        columns = self._placeable_columns()
        is_named = any(link.p for link in named_links(self.network, columns))
        if self.is_metered and not is_named and not any(map(is_active_power, columns)):
            return Placement(links=())
        table = self.read([column.name for column in columns])
        kinds = self.network.net.sgen["type"] if self.network_key == WITH_GENERATION else {}
        shapes = {number: _SHAPES[kind] for number, kind in kinds.items()}
        past = table if before is None else table[table.index < before]
        return propose_placement(self.network, columns, past, shapes)


def power_columns(dataset: Dataset) -> list[Column]:
    """The columns that are, or may be, active or reactive power."""
    kinds = (is_active_power, is_reactive_power, is_undescribed)
    return [c for c in dataset.numeric_columns if any(is_kind(c) for is_kind in kinds)]


def suits_losses(dataset: Dataset) -> bool:
    has_power = any(not is_reactive_power(column) for column in power_columns(dataset))
    return dataset.kind == "trend" and dataset.version.step_s is not None and has_power


def name_list(names: Sequence[str], most: int = 6) -> str:
    """
    >>> name_list(["Bus 1", "Bus 2", "Bus 3"], most=1)
    'Bus 1 and 2 more'
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
