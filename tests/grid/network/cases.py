"""Networks and loads for tests and benchmarks, and a plain `runpp` to compare with."""

import numpy as np
import pandapower
import pandapower.networks
import pandas as pd

from grid.measurements.dataset import Site
from grid.measurements.meaning import describe_columns
from grid.network.catalogue import built_in_network
from grid.network.model import Network, Powers
from grid.network.reference import quietly


def cigre(**columns):
    """CIGRE MV with some columns set, each named as `table__column`."""
    net = built_in_network("cigre-mv").copy_of_net()
    for name, value in columns.items():
        table, column = name.split("__")
        net[table][column] = value
    return Network(net)


def from_pandapower(name):
    with quietly():
        return Network(getattr(pandapower.networks, name)())


def simbench_mv():
    import simbench

    with quietly():
        net = simbench.get_simbench_net("1-MV-rural--0-sw")
    net.pop("profiles")
    return Network(net)


AGREEMENT_CASES = {
    "CIGRE MV": cigre,
    "CIGRE MV with generation": lambda: built_in_network("cigre-mv-pv-wind"),
    "CIGRE MV meshed": lambda: cigre(switch__closed=True),
    "CIGRE MV with taps moved": lambda: cigre(trafo__tap_pos=[4.0, -3.0]),
    "CIGRE MV with iron loss": lambda: cigre(trafo__pfe_kw=18.0, trafo__i0_percent=0.1),
    "CIGRE MV reinforced": lambda: built_in_network("cigre-mv-reinforced"),
    "case33bw": lambda: from_pandapower("case33bw"),
    "mv_oberrhein": lambda: from_pandapower("mv_oberrhein"),
    "SimBench 1-MV-rural--0-sw": simbench_mv,
}


def random_powers(network, steps, seed=0):
    nominal = network.nominal_powers(steps)
    shares = np.random.default_rng(seed).uniform(0.3, 1.0, nominal.p_mw.shape)
    return Powers(nominal.p_mw * shares, nominal.q_mvar * shares)


def runpp_loss_mw(net):
    with quietly():
        pandapower.runpp(net, trafo_model="pi", numba=False)
    return net.res_line.pl_mw.sum() + net.res_trafo.pl_mw.sum() + net.res_trafo3w.pl_mw.sum()


def runpp_loop_mw(network, powers):
    """What a notebook would do, for networks whose injections are all in service."""
    net, losses_mw = network.copy_of_net(), []
    net.load["scaling"] = net.sgen["scaling"] = 1.0
    loads = len(net.load)
    for p_mw, q_mvar in zip(powers.p_mw, powers.q_mvar, strict=True):
        net.load["p_mw"], net.load["q_mvar"] = p_mw[:loads], q_mvar[:loads]
        net.sgen["p_mw"], net.sgen["q_mvar"] = p_mw[loads:], q_mvar[loads:]
        losses_mw.append(runpp_loss_mw(net))
    return np.array(losses_mw)


def store_loads(store, columns, *, name="loads", start="2024-01-01", step="1h", zone="UTC"):
    table = pd.DataFrame(columns, dtype=float)
    table.index = pd.date_range(start, periods=len(table), freq=step, tz=zone)
    return store.create(name, "trend", table, describe_columns(table), site=Site(timezone=zone))


def daily_loads(days, *, seed=0):
    """Hourly loads of three CIGRE MV nodes, which a shared weather moves together."""
    random = np.random.default_rng(seed)
    hours = np.arange(24 * days)
    weather = pd.Series(random.normal(0, 0.12, len(hours))).ewm(halflife=12).mean().to_numpy()
    shape = 0.7 - 0.2 * np.cos(2 * np.pi * hours / 24) + weather
    peaks_mw = {"Load R1_MW": 15.0, "Load R12_MW": 15.0, "Load R5_MW": 0.9}
    return {
        name: mw * (shape + random.normal(0, 0.005, len(hours))) for name, mw in peaks_mw.items()
    }
