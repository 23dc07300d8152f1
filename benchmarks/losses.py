"""Power flow against a `runpp` loop: agreement, speed and memory.

Run as `uv run python -m benchmarks.losses`, with GRIDLENS_TEST_DATA naming the real files.
"""

import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from plotly.io.json import to_json_plotly

from app.datasets import current_store
from app.pages.losses.context import shown_loads
from app.pages.losses.what_if_result import result
from forecasting.losses.outlook import loss_outlook
from grid.network.changes import changed_network, parse_changes
from grid.network.settings import Limits
from grid.network.solver import solve_losses
from grid.network.study import Study
from grid.network.switching import find_best_switching
from tests.forecasting.losses.predictions import nodal_period, prediction_with_errors
from tests.grid.network.cases import (
    AGREEMENT_CASES,
    cigre,
    from_pandapower,
    random_powers,
    runpp_loop_mw,
)

GRIDLENS = Path(sys.executable).with_name("gridlens")
HALF_HOURS_A_YEAR = 17_520
LOOP_STEPS = 200


def show(what, figure, target):
    print(f"{what:<58}{figure:>22}   {target}", flush=True)


def timed(work, repeats=1):
    """The median time in seconds, and the last result."""
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        result = work()
        times_s.append(time.perf_counter() - start_s)
    return float(np.median(times_s)), result


def large_network():
    """Runs first, so that the process's peak memory is this case's."""
    network = from_pandapower("mv_oberrhein")
    powers = random_powers(network, HALF_HOURS_A_YEAR)
    seconds, losses = timed(lambda: solve_losses(network, powers))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_gb = peak / (1e9 if sys.platform == "darwin" else 1e6)
    show(f"mv_oberrhein, a year, {losses.solver}", f"{seconds:.2f} s", "under 10 s")
    show("  peak memory of the process", f"{peak_gb:.2f} GB", "under 1 GB")


def agreement():
    for name, build in AGREEMENT_CASES.items():
        network = build()
        powers = random_powers(network, 20)
        losses = solve_losses(network, powers)
        error = np.abs(losses.total_mw / runpp_loop_mw(network, powers) - 1).max()
        show(f"{name}, {losses.solver}", f"{error:.1e}", "under 1e-6")


def year_of_cigre():
    """Returns the loop's seconds a step."""
    network = cigre()
    powers = random_powers(network, HALF_HOURS_A_YEAR)
    step_s = timed(lambda: runpp_loop_mw(network, powers[:LOOP_STEPS]))[0] / LOOP_STEPS
    seconds, _ = timed(lambda: solve_losses(network, powers), repeats=5)
    loop_s = step_s * HALF_HOURS_A_YEAR
    show(f"CIGRE MV, a year: runpp loop, scaled from {LOOP_STEPS} steps", f"{loop_s:.0f} s", "")
    speed = f"{seconds:.3f} s, {loop_s / seconds:,.0f} times"
    show("  GridLens, with conversion and check", speed, "1,000 times")
    return step_s


def whole_command(zone_loads, loop_step_s):
    def run(*arguments):
        return subprocess.run([GRIDLENS, *arguments], check=True, capture_output=True).stdout

    run("import", "zones", zone_loads, "--timezone", "America/New_York")
    seconds, output = timed(lambda: run("losses", "zones", "--json"), repeats=3)
    loop_s = loop_step_s * json.loads(output)["steps"]
    show("zone-loads: runpp loop, scaled", f"{loop_s:.0f} s", "")
    speed = f"{seconds:.2f} s, {loop_s / seconds:,.0f} times"
    show("  gridlens losses, start to exit", speed, "50 times")


def best_switching():
    network = from_pandapower("case33bw")
    powers = network.nominal_powers()
    seconds, best = timed(
        lambda: find_best_switching(network, powers, np.ones(1), Limits(), any_line=True)
    )
    before_kw, after_kw = (
        1e3 * runpp_loop_mw(one, powers)[0]
        for one in (network, changed_network(network, best.operations))
    )
    figure = f"{before_kw:.2f} to {after_kw:.2f} kW"
    show(f"case33bw, best switching, in {seconds:.1f} s", figure, "202.68 to 139.55 kW")


def on_the_page():
    """The what-if is timed as its callback runs: reading, the changed flow, checks and figures."""
    store = current_store()
    dataset = store.named("zones")
    study = Study.open(store, dataset)
    tie = {"kind": "switching", "element": "line", "number": 14, "closed": True}
    ratings_mvar = itertools.count(1)

    def what_if():
        """Another bank each time, since a changed network is remembered."""
        bank = {"kind": "bank", "bus": 8, "rating_mvar": next(ratings_mvar) / 4}
        return to_json_plotly(result(*shown_loads(dataset.id, 7), parse_changes([tie, bank])))

    seconds, _ = timed(what_if, repeats=5)
    show("CIGRE MV, what-if for a week, on the server", f"{seconds:.3f} s", "under 0.5 s")
    # A hundred past days' errors make 200 scenarios.
    measured = study.read().iloc[-101 * 48 :]
    days = measured.to_numpy().reshape(101, 48, -1)
    prediction = prediction_with_errors(measured.iloc[48:], np.diff(days, axis=0), measured[-48:])
    seconds, outlook = timed(lambda: loss_outlook(study, nodal_period(prediction)), repeats=5)
    scenarios = len(outlook.curves["nodal"].scenarios_mw)
    show(f"CIGRE MV, {scenarios} scenarios of a day", f"{seconds:.3f} s", "under 1 s")


def main():
    zone_loads = Path(os.environ["GRIDLENS_TEST_DATA"]) / "tasks" / "zone-loads.csv.gz"
    with tempfile.TemporaryDirectory() as workspace:
        os.environ.update(GRIDLENS_WORKSPACE=workspace, GRIDLENS_DEMO="false")
        large_network()
        agreement()
        whole_command(zone_loads, year_of_cigre())
        best_switching()
        on_the_page()


if __name__ == "__main__":
    main()
