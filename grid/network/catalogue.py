"""The networks that come with GridLens, all built on pandapower's CIGRE MV benchmark."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from grid.network.model import Network
from grid.network.reference import quietly

DEFAULT_NETWORK = "cigre-mv"
WITH_GENERATION = "cigre-mv-pv-wind"
_REINFORCED_LINE_TYPES = {"cs": "NA2XS2Y 1x240 RM/25 12/20 kV", "ol": "149-AL1/24-ST1A 20.0"}


@dataclass(frozen=True)
class BuiltIn:
    title: str
    description: str
    build: Callable[[], Any]


def _cigre_mv(generation: str | bool = False) -> Any:
    from pandapower.networks import create_cigre_network_mv

    net = create_cigre_network_mv(with_der=generation)
    # pandapower's model has no tap changers. These rest at neutral, so they change no result.
    taps = {"side": "lv", "changer_type": "Ratio", "step_percent": 0.625}
    for name, value in (taps | {"min": -16.0, "max": 16.0, "neutral": 0.0, "pos": 0.0}).items():
        net.trafo[f"tap_{name}"] = value
    return net


def _reinforced() -> Any:
    from pandapower import change_std_type

    net = _cigre_mv()
    net.trafo["sn_mva"] = 40.0
    for number, kind in net.line["type"].items():
        change_std_type(net, number, _REINFORCED_LINE_TYPES[kind])
    return net


BUILT_IN = {
    DEFAULT_NETWORK: BuiltIn(
        "CIGRE MV", "Two 20 kV feeders on 25 MVA transformers, with 18 loads.", _cigre_mv
    ),
    WITH_GENERATION: BuiltIn(
        "CIGRE MV with PV and wind",
        "CIGRE MV with eight PV plants (210 kW in all) and a 1.5 MW wind turbine.",
        lambda: _cigre_mv("pv_wind"),
    ),
    "cigre-mv-reinforced": BuiltIn(
        "CIGRE MV, reinforced",
        "CIGRE MV with 40 MVA transformers, {cs} cables and {ol} overhead lines.".format(
            **_REINFORCED_LINE_TYPES
        ),
        _reinforced,
    ),
}


@cache
def built_in_network(name: str) -> Network:
    with quietly():
        return Network(BUILT_IN[name].build())
