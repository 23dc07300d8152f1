"""Logs made by adding a known bank to a load trace."""

import weakref
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from grid.demo.mill import busy_spells, wander
from grid.measurements.meaning import describe_columns
from grid.measurements.store import DatasetStore
from grid.quality.capacitor.matching import Matcher
from grid.quality.capacitor.settings import BankSettings
from grid.quality.capacitor.study import BankStudy
from grid.workspace import Workspace

TRACES = {
    "steel": ("tasks/steel-plant.csv.gz", "P_kW", "Q_kvar"),
    "charging": ("tasks/site-thd.csv.gz", "P_kW", "Q_kvar"),
    "campus": ("load/ucsd/SocialScience.csv.gz", "RealPower", "ReactivePower"),
}


def real_trace(folder, name):
    """P and Q as measured, and at the charging site its voltage THD too."""
    path, p_name, q_name = TRACES[name]
    table = pd.read_csv(folder / path, index_col=0, nrows=64_000)
    table.index = pd.to_datetime(table.index, format="%m/%d/%Y %H:%M" if name == "campus" else None)
    table = table[~table.index.duplicated()].sort_index().rename_axis("time")
    return table.rename(columns={p_name: "P_kW", q_name: "Q_kvar"}).filter(regex="kW|kvar|THD")


def bank_size_kvar(trace):
    """A third of the peak load."""
    return round(trace["P_kW"].quantile(0.99) / 3)


def with_bank(trace, seed, *, rows, thd_effect=0.0, spell_rows=48, kvar=None):
    """A stretch of the trace as a meter would log it, with the bank mostly on at high load."""
    random = np.random.default_rng(seed)
    kvar = bank_size_kvar(trace) if kvar is None else kvar
    peak_kw = trace["P_kW"].quantile(0.99)
    first = random.integers(len(trace) - rows + 1)
    log = trace.iloc[first : first + rows].copy()
    bank = busy_spells(log["P_kW"].to_numpy(), random, spell_rows)
    if "THD_V_pct" not in log:
        noise = 0.25 * wander(random, rows, 30) + 0.05 * random.normal(size=rows)
        log["THD_V_pct"] = 2 + 2 * np.sqrt(log["P_kW"].abs() / peak_kw) + noise
    log["THD_V_pct"] += thd_effect * bank
    log["Q_kvar"] -= kvar * bank
    drop = (log["Q_kvar"] + 0.1 * log["P_kW"]) / (20 * peak_kw)
    log["U_V"] = 400 * (1.01 - drop + 0.004 * wander(random, rows, 40))
    log["I_A"] = 1000 * np.hypot(log["P_kW"], log["Q_kvar"]) / (np.sqrt(3) * log["U_V"])
    return log.assign(bank=bank)


def found_and_false(true_steps, found_steps):
    """The share of switchings found within a row, and the share of those found that are false."""
    if not np.any(np.diff(found_steps)):
        return 0.0, 0.0
    true, found = (np.sign(np.diff(np.nan_to_num(steps))) for steps in (true_steps, found_steps))

    def matched(these, those):
        rows = np.flatnonzero(these)
        return np.mean([these[row] in those[max(row - 1, 0) : row + 2] for row in rows])

    return matched(true, found), 1 - matched(found, true)


def study_of(table, site=None, **settings):
    """The study of a table, read as an import would describe its columns."""
    folder = TemporaryDirectory()
    store = DatasetStore(Workspace.open(Path(folder.name)))
    dataset = store.create("log", "trend", table, describe_columns(table), site=site)
    study = BankStudy.of(store, dataset, BankSettings(**settings))
    # The study keeps its effects in the workspace, which therefore lasts as long as it does.
    weakref.finalize(study, folder.cleanup)
    return study


@threadpool_limits.wrap(1, "blas")
def thd_verdicts(trace, cases=200, *, rows=2688):
    """How often the interval holds a true effect of zero, and how often it shows one of 0.3."""
    covered = detected = 0
    for seed in range(cases):
        log = with_bank(trace, seed, rows=rows)
        matcher = Matcher(log.index, log["P_kW"].to_numpy(), log["bank"].to_numpy())
        none = matcher.effect(log["THD_V_pct"].to_numpy())
        covered += none.low <= 0 <= none.high
        detected += matcher.effect((log["THD_V_pct"] + 0.3 * log["bank"]).to_numpy()).low > 0
    return covered / cases, detected / cases
