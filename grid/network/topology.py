"""How the buses hang together: supply, feeders, and a place for each in a diagram."""

import json
from functools import lru_cache
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from grid.network.model import BRANCH_ENDS, Network, Powers

# Stands for the upstream grid, to which every source's bus is joined.
SOURCE = -1


def closed_graph(network: Network, *, with_lines: bool = True) -> nx.Graph:
    """Buses by number, joined where power can pass. A line's edge has its `km` and `name`."""
    net = network.net
    graph = nx.Graph()
    graph.add_nodes_from([SOURCE, *net.bus.index])
    sources = net.ext_grid.loc[net.ext_grid["in_service"], "bus"].tolist()
    sources += net.gen.loc[net.gen["in_service"] & net.gen["slack"], "bus"].tolist()
    couplers = net.switch[(net.switch["et"] == "b") & net.switch["closed"]]
    joined = [(SOURCE, bus) for bus in sources]
    joined += couplers[["bus", "element"]].values.tolist()
    for element in ("impedance", "tcsc"):
        joined += (
            net[element].loc[net[element]["in_service"], ["from_bus", "to_bus"]].values.tolist()
        )
    for element in BRANCH_ENDS.keys() - {"line"}:
        for ends, is_on in zip(
            network.ends(element).values, network.connected_ends(element).values, strict=True
        ):
            joined += list(nx.utils.pairwise(ends[is_on].tolist()))
    live = {SOURCE, *net.bus.index[net.bus["in_service"]]}
    graph.add_edges_from((pair for pair in joined if live.issuperset(pair)), km=0.0)
    if with_lines:
        lines = net.line.assign(name=network.names("line"))
        for line in lines[network.connected_ends("line").all(axis=1)].itertuples():
            graph.add_edge(line.from_bus, line.to_bus, km=line.length_km, name=line.name)
    return graph


@lru_cache(maxsize=4)
def unsupplied_buses(network: Network) -> list[int]:
    supplied = nx.node_connected_component(closed_graph(network), SOURCE)
    return [bus for bus in network.net.bus.index if bus not in supplied]


def unserved_mw(network: Network, powers: Powers) -> np.ndarray:
    """At each step, what the loads on buses without supply would have drawn."""
    injections = network.injections
    is_cut_off = injections["bus"].isin(unsupplied_buses(network)) & (injections["demand_sign"] > 0)
    return np.maximum(powers.p_mw[:, is_cut_off.to_numpy()], 0).sum(axis=1)


def feeders(network: Network) -> pd.DataFrame:
    """Each line on a shortest path from a source: its `feeder`, `parent` bus, `bus` and `km`.

    A feeder is named after its first line, and distance is from the source.
    """
    graph = closed_graph(network)
    km, paths = nx.single_source_dijkstra(graph, SOURCE, weight="km")
    rows = []
    for bus, path in paths.items():
        names = [graph.edges[pair].get("name") for pair in nx.utils.pairwise(path)]
        if names and names[-1]:
            rows.append((next(filter(None, names)), path[-2], bus, km[path[-2]], km[bus]))
    return pd.DataFrame(rows, columns=["feeder", "parent", "bus", "parent_km", "km"])


def bus_coordinates(network: Network) -> np.ndarray:
    """x and y of each bus: the network's own if it has them all, or else those of a tree."""
    points = [_point(geo) for geo in network.net.bus.get("geo", [None])]
    if all(points) and len(set(points)) > 1:
        return np.array(points, dtype=float)
    return _tree_coordinates(network)


def _point(geo: Any) -> tuple[float, float] | None:
    try:
        x, y = (json.loads(geo) if isinstance(geo, str) else geo)["coordinates"][:2]
        return (float(x), float(y)) if np.isfinite([x, y]).all() else None
    except (KeyError, TypeError, ValueError):
        return None


def _tree_coordinates(network: Network) -> np.ndarray:
    """Depth runs to the right, and each fork starts a row of its own."""
    graph = closed_graph(network)
    for island in list(nx.connected_components(graph)):
        if SOURCE not in island:
            graph.add_edge(SOURCE, min(island))
    places, rows, previous = {SOURCE: (0, 0)}, 0, SOURCE
    for parent, bus in nx.dfs_edges(nx.bfs_tree(graph, SOURCE), SOURCE):
        rows += parent != previous
        places[bus], previous = (places[parent][0] + 1, -rows), bus
    return np.array([places[bus] for bus in network.net.bus.index], dtype=float)
