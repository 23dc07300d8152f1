"""Which measured column drives which load or generator."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, FiniteFloat

from grid.errors import GridLensError
from grid.measurements.columns import Column, Quantity
from grid.measurements.derived import power_unit
from grid.measurements.meaning import name_without_unit
from grid.measurements.units import conversion_factor
from grid.network.model import Network, Powers
from grid.network.shapes import Shape, typical_output

_ACTIVE = (Quantity.ACTIVE_POWER, Quantity.ACTIVE_ENERGY)
_REACTIVE = (Quantity.REACTIVE_POWER, Quantity.REACTIVE_ENERGY)


class Signal(BaseModel, frozen=True):
    """A column, and the unit of power that it is read in."""

    column: str
    unit: str

    def in_unit(self, table: pd.DataFrame, unit: str) -> np.ndarray:
        factor = conversion_factor(self.unit, unit)
        if factor is None:
            raise GridLensError(
                f'"{self.column}" is in {self.unit}, which does not convert to {unit}. '
                "Choose another column or unit."
            )
        return table[self.column].to_numpy(dtype=float) * factor


class Link(BaseModel, frozen=True):
    """What one load or generator follows. A load's negative values are export."""

    element: Literal["load", "sgen", "storage"]
    number: int
    p: Signal | None = None
    # Without it the element keeps its nominal power factor.
    q: Signal | None = None
    # Followed in place of `p`, with the nominal power as the rating.
    shape: Shape | None = None
    scale: FiniteFloat = 1.0
    # The column was not measured here, and `scale` takes its peak to the nominal power.
    is_borrowed: bool = False


class Placement(BaseModel, frozen=True):
    """Whatever has no link keeps its nominal power."""

    links: tuple[Link, ...]
    is_edited: bool = False

    @property
    def columns(self) -> list[str]:
        signals = (signal for link in self.links for signal in (link.p, link.q) if signal)
        return list(dict.fromkeys(signal.column for signal in signals))

    @property
    def is_illustration(self) -> bool:
        return any(link.is_borrowed or link.shape for link in self.links)

    def links_in_order(self, network: Network) -> list[Link | None]:
        """One entry for each of the network's injections."""
        by_key = {(link.element, link.number): link for link in self.links}
        return [by_key.get((row.element, row.number)) for row in network.injections.itertuples()]

    def unplaced(self, network: Network) -> list[str]:
        """The names of those that keep their nominal power, unless that is nothing."""
        pairs = zip(network.injections.itertuples(), self.links_in_order(network), strict=True)
        idle = (row for row, link in pairs if link is None or not (link.p or link.shape))
        return [row.name for row in idle if row.p_mw or row.q_mvar]

    def rescaled(self, network: Network, table: pd.DataFrame) -> Self:
        """With each borrowed column's peak in `table` taken to its element's nominal power."""
        nominal_mw = network.injections.set_index(["element", "number"])["p_mw"]

        def scaled(link: Link) -> Link:
            if not (link.is_borrowed and link.p):
                return link
            peak_mw = pd.Series(link.p.in_unit(table, "MW")).abs().max()
            if not peak_mw > 0:
                raise GridLensError(f'"{link.p.column}" is empty or all zero. Choose another.')
            scale = float(nominal_mw[link.element, link.number] / peak_mw)
            return link.model_copy(update={"scale": scale})

        return self.model_copy(update={"links": tuple(map(scaled, self.links))})

    def powers(self, network: Network, table: pd.DataFrame) -> Powers:
        """`table` holds the placed columns as power, by time."""
        powers = network.nominal_powers(len(table))
        rows = network.injections.itertuples()
        for row, link in zip(rows, self.links_in_order(network), strict=True):
            if link is None:
                continue
            p_mw, q_mvar = powers.p_mw[:, row.Index], powers.q_mvar[:, row.Index]
            if link.shape:
                p_mw *= link.scale * typical_output(link.shape, table.index)
            elif link.p:
                p_mw[:] = link.scale * link.p.in_unit(table, "MW")
            if link.q:
                q_mvar[:] = link.scale * link.q.in_unit(table, "Mvar")
            elif row.p_mw:
                q_mvar[:] = p_mw * (row.q_mvar / row.p_mw)
        return powers


def signal_of(column: Column, assumed_unit: str = "MW") -> Signal:
    """A column without a unit is read in pandapower's."""
    return Signal(column=column.name, unit=power_unit(column) or assumed_unit)


def is_active_power(column: Column) -> bool:
    return column.quantity in _ACTIVE


def is_reactive_power(column: Column) -> bool:
    return column.quantity in _REACTIVE


def is_undescribed(column: Column) -> bool:
    return column.quantity is None and column.unit is None


def propose_placement(
    network: Network,
    columns: Sequence[Column],
    table: pd.DataFrame,
    shapes: Mapping[int, Shape] | None = None,
) -> Placement:
    """Match columns to elements by name, or borrow their profiles if no name matches.

    `shapes` is for the generators, by number, that no column drives.
    """
    links = named_links(network, columns)
    if not any(link.p for link in links):
        links = _borrowed_links(network, columns, table)
    driven = {link.number for link in links if link.element == "sgen"}
    links += [
        Link(element="sgen", number=number, shape=shape)
        for number, shape in (shapes or {}).items()
        if number not in driven
    ]
    return Placement(links=tuple(links)).rescaled(network, table)


def named_links(network: Network, columns: Sequence[Column]) -> list[Link]:
    def key(name: str) -> str:
        return " ".join(name.replace("_", " ").casefold().split())

    found: dict[str, dict[str, Any]] = {}
    for column in columns:
        signals = found.setdefault(key(name_without_unit(column.name, column.unit)), {})
        if is_reactive_power(column) and column.unit:
            signals.setdefault("q", signal_of(column))
        elif is_active_power(column) or column.unit is None:
            signals.setdefault("p", signal_of(column))
    return [
        Link(element=row.element, number=row.number, **found[key(row.name)])
        for row in network.injections.itertuples()
        if found.get(key(row.name))
    ]


def _borrowed_links(network: Network, columns: Sequence[Column], table: pd.DataFrame) -> list[Link]:
    """Deal the columns to the loads, both largest first, starting again when they run out."""
    measured = [c for c in columns if c.statistic == "mean" and not c.is_derived]
    usable = [column for column in measured if table[column.name].abs().max() > 0]
    chosen = list(filter(is_active_power, usable)) or list(filter(is_undescribed, usable))
    if not chosen:
        raise GridLensError(
            "No column holds active power, so there is nothing to place on the network. "
            "Give a column's quantity and unit on the Data page."
        )
    signals = sorted(
        map(signal_of, chosen), key=lambda signal: -np.nanmean(np.abs(signal.in_unit(table, "MW")))
    )
    loads = network.injections[network.injections["element"] == "load"]
    if loads.empty:
        raise GridLensError(
            "The network has no load to give a profile to, and no column is named after one of "
            "its generators. Add its loads, or name the columns after the generators."
        )
    by_size = sorted(loads.itertuples(), key=lambda load: -load.p_mw)
    return [
        Link(element="load", number=load.number, p=signal, is_borrowed=True)
        for load, signal in zip(by_size, cycle(signals))
    ]
