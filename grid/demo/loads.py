"""SimBench's load profiles, scaled to the loads of the CIGRE medium-voltage network."""

from importlib.metadata import distribution

import pandas as pd

from grid.measurements.columns import Column, Quantity
from grid.measurements.dataset import Site

SITE = Site(timezone="Europe/Berlin", country="DE", nominal_voltage_v=20_000, short_circuit_mva=200)

_TABLE = "simbench/networks/1-complete_data-mixed-all-0-sw/LoadProfile.csv"
# The table has a row for each quarter of an hour of 2016. The first Monday is 4 January.
_FIRST_ROW = 3 * 96
_START, _END = "2016-01-04", "2016-04-25"

# Each load's nominal power in MW, and the profile that it follows.
_LOADS = {
    "Load R1": (14.994, "mv_semiurb"),
    "Load R3": (0.27645, "lv_rural1"),
    "Load R4": (0.43165, "lv_rural2"),
    "Load R5": (0.7275, "lv_urban6"),
    "Load R6": (0.54805, "lv_semiurb4"),
    "Load R8": (0.58685, "lv_semiurb5"),
    "Load R10": (0.4753, "lv_rural3"),
    "Load R11": (0.3298, "mv_rural"),
    "Load R12": (14.994, "mv_urban"),
    "Load R14": (0.20855, "hv_mixed2"),
    "Load CI1": (4.845, "mv_comm"),
    "Load CI3": (0.22525, "G0-A"),
    "Load CI7": (0.0765, "G1-A"),
    "Load CI9": (0.57375, "G3-A"),
    "Load CI10": (0.068, "G4-A"),
    "Load CI12": (5.016, "hv_urban"),
    "Load CI13": (0.034, "G2-A"),
    "Load CI14": (0.3315, "G0-M"),
}

COLUMNS = tuple(
    Column(name=f"{load}_MW", quantity=Quantity.ACTIVE_POWER, unit="MW") for load in _LOADS
)


def network_loads() -> pd.DataFrame:
    """Sixteen weeks of half-hours. Each load peaks at its nominal power."""
    times = pd.date_range(_START, _END, freq="15min", tz=SITE.timezone, inclusive="left")
    profiles = pd.read_csv(
        # Found without importing simbench, which would import pandapower and take seconds.
        str(distribution("simbench").locate_file(_TABLE)),
        sep=";",
        usecols=[f"{profile}_pload" for _, profile in _LOADS.values()],
        nrows=_FIRST_ROW + len(times),
    )
    halves = profiles[_FIRST_ROW:].set_axis(times).resample("30min").mean()
    shapes = halves / halves.max()
    loads = {f"{load}_MW": mw * shapes[f"{name}_pload"] for load, (mw, name) in _LOADS.items()}
    return pd.DataFrame(loads).round(6)
