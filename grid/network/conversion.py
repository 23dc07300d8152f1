"""A pandapower network as power-grid-model's input, corrected to mean what `runpp` solves."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from power_grid_model import LoadGenType, initialize_array

from grid.network.model import DEMAND_SIGNS, Network, has_tap_changer
from grid.network.reference import quietly

# For each kind of branch: power-grid-model's name for it, and for its ends.
COMPONENTS = {
    "line": ("line", ("from", "to")),
    "trafo": ("transformer", ("from", "to")),
    "trafo3w": ("three_winding_transformer", ("1", "2", "3")),
}
_IDEAL_SOURCE_VA = 1e20


@dataclass(frozen=True)
class LoadParts:
    """A voltage-dependent load is up to three loads, of constant power, current and impedance."""

    ids: np.ndarray
    # The column of `Powers` that each part follows, and the watts and vars it takes of a unit.
    injection: np.ndarray
    w_per_mw: np.ndarray
    var_per_mvar: np.ndarray


@lru_cache(maxsize=4)
def convert(network: Network) -> tuple[dict[Any, np.ndarray], LoadParts]:
    import structlog
    from power_grid_model_io.converters import PandaPowerConverter

    # The converter would print its remarks to stdout, in the middle of a command's JSON.
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    converter = PandaPowerConverter(system_frequency=network.net.f_hz)
    with quietly():
        data, _ = converter.load_input_data(_passive_tables(network), make_extra_info=False)
    # The converter gives a source an impedance, which `runpp` does not.
    data["source"]["sk"] = _IDEAL_SOURCE_VA
    for element, (component, ends) in COMPONENTS.items():
        if component in data:
            connected = network.connected_ends(element).to_numpy()
            for end, status in zip(ends, connected.T, strict=True):
                data[component][f"status_{end}" if end.isdigit() else f"{end}_status"] = status
    loads, parts = _loads(network, data)
    data["sym_load"] = np.concatenate([loads, data.get("sym_load", loads[:0])])
    return data, parts


def _passive_tables(network: Network) -> dict[str, pd.DataFrame]:
    """The converter would make three loads of each one, so injections are left to `_loads`."""
    tables = {
        name: table.iloc[:0] if name in DEMAND_SIGNS else table.copy()
        for name, table in network.net.items()
        if isinstance(table, pd.DataFrame) and not name.startswith(("res_", "_"))
    }
    for transformers in tables["trafo"], tables["trafo3w"]:
        transformers["tap_pos"] = transformers["tap_pos"].where(
            has_tap_changer(transformers), transformers["tap_neutral"]
        )
        # A balanced flow needs only the phase shift, and the converter fails on an empty group.
        transformers.drop(columns="vector_group", errors="ignore", inplace=True)
    return tables


def _loads(network: Network, data: dict[Any, np.ndarray]) -> tuple[np.ndarray, LoadParts]:
    injections = network.injections
    p_shares, q_shares = _shares(network, "p"), _shares(network, "q")
    injection, kind = np.nonzero((p_shares != 0) | (q_shares != 0))
    kinds = [LoadGenType.const_power, LoadGenType.const_current, LoadGenType.const_impedance]
    loads = initialize_array("input", "sym_load", len(injection))
    # The converter numbers its components from 0.
    loads["id"] = sum(map(len, data.values())) + np.arange(len(loads))
    loads["node"] = data["node"]["id"][network.bus_positions(injections["bus"])][injection]
    loads["type"] = np.array(kinds)[kind]
    loads["status"], loads["p_specified"], loads["q_specified"] = 1, 0, 0
    scale = 1e6 * injections["demand_sign"].to_numpy()[injection]
    return loads, LoadParts(
        loads["id"], injection, scale * p_shares[injection, kind], scale * q_shares[injection, kind]
    )


def _shares(network: Network, power: str) -> np.ndarray:
    """Each injection's shares of constant power, current and impedance."""
    injections = network.injections
    is_load = (injections["element"] == "load").to_numpy()
    columns = [f"const_i_{power}_percent", f"const_z_{power}_percent"]
    dependent = np.zeros((len(injections), 2))
    dependent[is_load] = network.net.load.loc[injections["number"][is_load], columns] / 100
    return np.column_stack([1 - dependent.sum(axis=1), dependent])
