"""What an operator may try on a network: switching, taps, banks, plants and loads."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BaseModel, Field, TypeAdapter

from grid.errors import GridLensError
from grid.network.model import SWITCH_CODES, Network, Powers, has_tap_changer
from grid.network.reference import quietly
from grid.network.shapes import SHAPE_DESCRIPTIONS, Shape, typical_output

Size = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Switching(BaseModel, frozen=True):
    """Of a line, a transformer, or a switch between two buses."""

    kind: Literal["switching"] = "switching"
    element: Literal["line", "trafo", "trafo3w", "switch"]
    number: int
    closed: bool

    def describe(self, network: Network) -> str:
        operated = network.net.switch.loc[self._switches(network.net), "name"].dropna()
        at = f" at {', '.join(map(str, operated))}" if len(operated) else ""
        name = _name(network, self.element, self.number)
        return f"{'Close' if self.closed else 'Open'} {name}{at}"

    def apply(self, net: Any) -> None:
        if self.element == "switch":
            net.switch.loc[self.number, "closed"] = self.closed
            return
        operated = self._switches(net)
        net.switch.loc[operated, "closed"] = self.closed
        if self.closed or not len(operated):
            net[self.element].loc[self.number, "in_service"] = self.closed

    def _switches(self, net: Any) -> pd.Index:
        """Closing takes every open switch of the branch, and opening only its first."""
        is_own = (net.switch["et"] == SWITCH_CODES.get(self.element)) & (
            net.switch["element"] == self.number
        )
        if self.closed:
            return net.switch.index[is_own & ~net.switch["closed"]]
        return net.switch.index[is_own][:1]


class TapMove(BaseModel, frozen=True):
    kind: Literal["tap"] = "tap"
    number: int
    position: int

    def describe(self, network: Network) -> str:
        return f"Move the tap of {_name(network, 'trafo', self.number)} to {self.position:+d}"

    def apply(self, net: Any) -> None:
        if not has_tap_changer(net.trafo)[self.number]:
            raise GridLensError("That transformer has no tap changer. Choose another one.")
        lowest, highest = net.trafo.loc[self.number, ["tap_min", "tap_max"]]
        if self.position < lowest or self.position > highest:
            raise GridLensError(
                f"That tap runs from {lowest:g} to {highest:g}. Choose one of them."
            )
        net.trafo.loc[self.number, "tap_pos"] = self.position


class CapacitorBank(BaseModel, frozen=True):
    kind: Literal["bank"] = "bank"
    bus: int
    rating_mvar: Size

    def describe(self, network: Network) -> str:
        return f"Add a {self.rating_mvar:g} Mvar bank at {_name(network, 'bus', self.bus)}"

    def apply(self, net: Any) -> None:
        from pandapower import create_shunt

        create_shunt(net, self.bus, q_mvar=-self.rating_mvar)


class Plant(BaseModel, frozen=True):
    kind: Literal["plant"] = "plant"
    shape: Shape
    bus: int
    rating_mw: Size

    def describe(self, network: Network) -> str:
        source = "PV" if self.shape == "pv" else self.shape
        return (
            f"Add {self.rating_mw:g} MW of {source} at {_name(network, 'bus', self.bus)}, "
            f"assuming {SHAPE_DESCRIPTIONS[self.shape]}"
        )

    def apply(self, net: Any) -> None:
        from pandapower import create_sgen

        create_sgen(net, self.bus, p_mw=self.rating_mw)


class LoadScaling(BaseModel, frozen=True):
    kind: Literal["scaling"] = "scaling"
    # None for every load.
    number: int | None = None
    factor: Annotated[float, Field(ge=0, allow_inf_nan=False)]

    def describe(self, network: Network) -> str:
        name = "every load" if self.number is None else _name(network, "load", self.number)
        return f"Scale {name} by {self.factor:g}"

    def apply(self, net: Any) -> None:
        """The network stays as it is: only the powers change."""


Change = Annotated[
    Switching | TapMove | CapacitorBank | Plant | LoadScaling, Field(discriminator="kind")
]
_CHANGE_LIST = TypeAdapter(list[Change])


def parse_changes(stored: Any) -> list[Change]:
    return _CHANGE_LIST.validate_python(stored)


def dump_changes(changes: list[Change]) -> list[dict[str, Any]]:
    return _CHANGE_LIST.dump_python(changes)


def with_change(network: Network, changes: Sequence[Change], change: Change) -> list[Change]:
    """Add a change, if it can be made. Toggling a switch back takes the first toggle away."""
    if isinstance(change, Switching):
        opposite = change.model_copy(update={"closed": not change.closed})
        if opposite in changes:
            return [other for other in changes if other != opposite]
    changed_network(network, [*changes, change])
    return [*changes, change]


def changed_network(network: Network, changes: Sequence[Change]) -> Network:
    return _changed(network, tuple(changes)) if changes else network


@lru_cache(maxsize=4)
def _changed(network: Network, changes: tuple[Change, ...]) -> Network:
    """One click asks for the same network several times: to check, to list and to solve it."""
    net = network.copy_of_net()
    for change in changes:
        # Fails with a sentence if the change names what this network lacks.
        change.describe(network)
        with quietly():
            change.apply(net)
    return Network(net)


def changed_powers(
    network: Network,
    changed: Network,
    changes: Sequence[Change],
    powers: Powers,
    times: pd.DatetimeIndex,
) -> Powers:
    """`powers` of `network`, as those of the `changed` one."""
    before, after = (
        n.injections.set_index(["element", "number"]).index for n in (network, changed)
    )
    result = changed.nominal_powers(len(powers))
    kept = after.get_indexer(before)
    result.p_mw[:, kept], result.q_mvar[:, kept] = powers.p_mw, powers.q_mvar
    plants = [change for change in changes if isinstance(change, Plant)]
    for plant, column in zip(plants, (~after.isin(before)).nonzero()[0], strict=True):
        result.p_mw[:, column] *= typical_output(plant.shape, times)
    for scaling in (change for change in changes if isinstance(change, LoadScaling)):
        is_scaled = [kind == "load" and scaling.number in (None, number) for kind, number in after]
        result.p_mw[:, is_scaled] *= scaling.factor
        result.q_mvar[:, is_scaled] *= scaling.factor
    return result


def _name(network: Network, element: str, number: int) -> str:
    if number not in network.net[element].index:
        raise GridLensError(f"The network has no {element} {number}. Remove that change.")
    return network.names(element)[number]
