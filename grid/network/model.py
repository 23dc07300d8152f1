"""A pandapower network, and the flat tables that results are ordered by."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

# Elements whose power can change from step to step, and the sign of that power as a demand.
DEMAND_SIGNS = {"load": 1.0, "sgen": -1.0, "storage": 1.0}
# Elements whose losses count, and the buses at their ends.
BRANCH_ENDS = {
    "line": ("from_bus", "to_bus"),
    "trafo": ("hv_bus", "lv_bus"),
    "trafo3w": ("hv_bus", "mv_bus", "lv_bus"),
}
SWITCH_CODES = {"line": "l", "trafo": "t", "trafo3w": "t3"}
_NOUNS = {"sgen": "Generator", "trafo": "Transformer", "trafo3w": "Three-winding transformer"}


@dataclass(frozen=True, eq=False)
class Powers:
    """One row a step and one column for each of `Network.injections`.

    As in pandapower, a load that draws power and a generator that feeds it are both positive.
    """

    p_mw: np.ndarray
    q_mvar: np.ndarray

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Powers) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[bytes, bytes]:
        return self.p_mw.tobytes(), self.q_mvar.tobytes()

    def __len__(self) -> int:
        return len(self.p_mw)

    def __getitem__(self, steps: Any) -> Self:
        return type(self)(self.p_mw[steps], self.q_mvar[steps])

    @property
    def is_known(self) -> np.ndarray:
        return np.isfinite(self.p_mw).all(axis=1) & np.isfinite(self.q_mvar).all(axis=1)


@dataclass(frozen=True, eq=False)
class Network:
    """`net` is never changed: whoever needs another network works on `copy_of_net()`."""

    net: Any

    def copy_of_net(self) -> Any:
        return copy.deepcopy(self.net)

    def names(self, element: str) -> pd.Series:
        """A distinct name for each row of a pandapower table."""
        noun = _NOUNS.get(element, element.capitalize())
        given = self.net[element]["name"]
        texts = ["" if pd.isna(name) else str(name).strip() for name in given]
        names = pd.Series(texts, index=given.index, dtype=object)
        numbers = given.index.astype(str)
        names = names.where(
            names.str.contains(r"\D"), f"{noun} " + names.where(names != "", numbers)
        )
        return names.where(~names.duplicated(keep=False), names + " #" + numbers)

    @cached_property
    def bus_names(self) -> pd.Series:
        return self.names("bus")

    def bus_positions(self, buses: Any) -> np.ndarray:
        return self.net.bus.index.get_indexer(buses)

    @cached_property
    def injections(self) -> pd.DataFrame:
        """Loads, generators and storage in service, with their nominal power after scaling."""
        rows = [
            (element, row.Index, name, row.bus, row.p_mw * row.scaling, row.q_mvar * row.scaling)
            for element in DEMAND_SIGNS
            for row, name in zip(self.net[element].itertuples(), self.names(element), strict=True)
            if row.in_service
        ]
        table = pd.DataFrame(rows, columns=["element", "number", "name", "bus", "p_mw", "q_mvar"])
        return table.assign(demand_sign=table["element"].map(DEMAND_SIGNS))

    @cached_property
    def branches(self) -> pd.DataFrame:
        """Lines, then transformers. A branch is closed if power can pass through it."""
        switches = self.net.switch
        opened = set(switches.loc[~switches["closed"], ["et", "element"]].itertuples(index=False))
        rows = [
            (
                element,
                row.Index,
                name,
                getattr(row, ends[0]),
                getattr(row, ends[1]),
                row.in_service and (SWITCH_CODES[element], row.Index) not in opened,
            )
            for element, ends in BRANCH_ENDS.items()
            for row, name in zip(self.net[element].itertuples(), self.names(element), strict=True)
        ]
        columns = ["element", "number", "name", "from_bus", "to_bus", "is_closed"]
        return pd.DataFrame(rows, columns=columns)

    def ends(self, element: str) -> pd.DataFrame:
        """The buses at the ends of each branch of one kind."""
        return self.net[element][list(BRANCH_ENDS[element])]

    def connected_ends(self, element: str) -> pd.DataFrame:
        """Which of `ends` are connected to their bus."""
        table, switches, ends = self.net[element], self.net.switch, self.ends(element)
        live_buses = self.net.bus.index[self.net.bus["in_service"]]
        connected = ends.isin(live_buses.tolist()) & table[["in_service"]].to_numpy()
        is_open = (switches["et"] == SWITCH_CODES[element]) & ~switches["closed"]
        for number, bus in switches.loc[is_open, ["element", "bus"]].itertuples(index=False):
            connected.loc[number] &= ends.loc[number] != bus
        return connected

    def nominal_powers(self, steps: int = 1) -> Powers:
        p_mw, q_mvar = self.injections[["p_mw", "q_mvar"]].to_numpy(dtype=float).T
        return Powers(np.tile(p_mw, (steps, 1)), np.tile(q_mvar, (steps, 1)))


def has_tap_changer(transformers: pd.DataFrame) -> pd.Series:
    """`runpp` ignores the position of a tap changer that has no type."""
    facts = ["tap_changer_type", "tap_side", "tap_neutral", "tap_step_percent", "tap_pos"]
    return transformers.reindex(columns=facts).notna().all(axis=1)
