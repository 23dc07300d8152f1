"""An operator's own network, from a pandapower JSON or Excel file. No pickle is ever opened."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.network.model import BRANCH_ENDS, DEMAND_SIGNS, Network
from grid.network.reference import ReferenceSolver, quietly

# pandapower imports the module that a file names before its own checks have their say.
_DATA_PACKAGES = {"builtins", "geopandas", "networkx", "numpy", "pandapower", "pandas", "shapely"}
_NUMBERS_NEEDED = {
    "bus": ["vn_kv"],
    "line": ["length_km", "r_ohm_per_km", "x_ohm_per_km", "c_nf_per_km"],
    "trafo": ["sn_mva", "vn_hv_kv", "vn_lv_kv", "vk_percent", "vkr_percent"],
} | {element: ["p_mw", "q_mvar", "scaling"] for element in DEMAND_SIGNS}
_BUS_COLUMNS = BRANCH_ENDS | dict.fromkeys([*DEMAND_SIGNS, "ext_grid", "switch"], ("bus",))


def read_network(content: bytes, filename: str) -> Network:
    """The network, checked far enough that a power flow can be tried on it."""
    readers = {".json": _from_json, ".xlsx": _from_excel}
    reader = readers.get(Path(filename).suffix.lower())
    if reader is None:
        raise GridLensError(
            f'"{filename}" is neither .json nor .xlsx. Save the network with pandapower\'s '
            "to_json or to_excel. Pickles are never opened, since they can run code."
        )
    try:
        with quietly():
            network = Network(_without_extras(reader(content)))
            _check_tables(network)
        ReferenceSolver(network).solve(network.nominal_powers())
    except GridLensError as error:
        raise GridLensError(f'"{filename}": {error}') from error
    except Exception as error:
        raise GridLensError(
            f'"{filename}" cannot be read as a pandapower network. Save it again with '
            "pandapower's to_json or to_excel."
        ) from error
    return network


def network_json(network: Network) -> str:
    from pandapower import to_json

    with quietly():
        return to_json(network.net)


def _from_json(content: bytes) -> Any:
    from pandapower import from_json_string

    text = content.decode("utf-8-sig")
    _refuse_code(text)
    return from_json_string(text, convert=True, skip_checks=False)


def _from_excel(content: bytes) -> Any:
    from pandapower import convert_format
    from pandapower.io_utils import from_dict_of_dfs

    sheets = pd.read_excel(io.BytesIO(content), sheet_name=None, index_col=0, engine="calamine")
    _refuse_code([sheet.to_numpy().tolist() for sheet in sheets.values()])
    net = from_dict_of_dfs(sheets)
    convert_format(net)
    return net


def _refuse_code(value: object) -> None:
    """Look through every level, since pandapower nests JSON inside JSON strings."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            value = json.loads(value, strict=False)
        except ValueError:
            # Only a name, unless a more lenient parser could still find an object in it.
            if "{" in value and ":" in value:
                raise
    if isinstance(value, dict):
        _check_stored_object(value)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        _refuse_code(item)


def _check_stored_object(stored: dict[str, Any]) -> None:
    if "_module" not in stored:
        return
    module, kind = str(stored["_module"]), stored.get("_class")
    is_foreign = module.partition(".")[0] not in _DATA_PACKAGES or "__" in module
    # pandapower would take such a table from the file of that name on this machine.
    is_path = kind == "DataFrame" and not str(stored.get("_object")).lstrip().startswith("{")
    if is_foreign or is_path or kind == "function":
        raise GridLensError(
            f"it refers to code or files outside itself ({module}.{kind}), so it was not "
            "loaded. Remove custom objects from the network, and save it again."
        )


def _without_extras(net: Any) -> Any:
    """Controllers, profiles and solver options would make the two solvers differ, or bloat."""
    net.pop("profiles", None)
    net["controller"] = net["controller"].iloc[:0]
    net["user_pf_options"] = {}
    for element in _BUS_COLUMNS.keys() | {"bus"}:
        net[element] = net[element].sort_index()
    return net


def _check_tables(network: Network) -> None:
    net = network.net
    for element, columns in _BUS_COLUMNS.items():
        for column in columns:
            is_sound = net[element][column].isin(net.bus.index)
            _require(network, element, is_sound, f"has a {column} that is not in the bus table")
    for element, numbers in _NUMBERS_NEEDED.items():
        for column in numbers:
            values = pd.to_numeric(net[element][column], errors="coerce")
            _require(network, element, np.isfinite(values), f"has no number for {column}")
    for table, missing in [
        (net.ext_grid[net.ext_grid["in_service"]], "external grid in service"),
        (network.branches, "line or transformer"),
        (network.injections, "load or generator in service"),
    ]:
        if table.empty:
            raise GridLensError(f"the network has no {missing}. Add one, and load it again.")


def _require(network: Network, element: str, is_sound: pd.Series, fault: str) -> None:
    if not is_sound.all():
        name = network.names(element)[~is_sound].iloc[0]
        raise GridLensError(f'"{name}" {fault}. Correct it, and load the network again.')
