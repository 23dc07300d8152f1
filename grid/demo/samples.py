"""The demo's data as files, which show what an upload may look like."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from grid.demo import furnace, loads, mill


@dataclass(frozen=True)
class Sample:
    title: str
    table: Callable[[], pd.DataFrame]


# By file name, which becomes the dataset's and so keeps it labelled as simulated.
SAMPLES = {
    "simulated-rolling-mill.csv": Sample("a plant's log", lambda: mill.mill_log(days=8).round(4)),
    "simulated-network-loads.csv": Sample("feeder loads", lambda: loads.network_loads().round(4)),
    "simulated-arc-furnace.csv": Sample("waveforms", lambda: furnace.simulate_heat(40).table),
}
