"""Accuracy and speed of the capacitor bank analysis: `python -m benchmarks.capacitor`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from grid.demo import mill
from grid.measurements.store import DatasetStore
from grid.quality.capacitor.circuit import Circuit
from grid.workspace import Workspace
from tests.grid.quality.capacitor import planted
from tests.grid.quality.capacitor.opendss_scan import scanned_resonance_order

SEEDS = range(2000, 2020)
TRUE_SAMPLES = {"close": 2149, "open": 2316}


def gridlens(workspace, *arguments):
    """The command's JSON, and the seconds from its start to its exit."""
    command = [Path(sys.executable).with_name("gridlens"), *arguments, "--json"]
    environment = os.environ | {"GRIDLENS_WORKSPACE": workspace}
    started = time.perf_counter()
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    return json.loads(output), time.perf_counter() - started


def effects(trace):
    kvar, errors = planted.bank_size_kvar(trace), []
    for seed in SEEDS:
        found = planted.study_of(
            planted.with_bank(trace, seed, rows=10_000, thd_effect=0.3)
        ).effects
        q, thd = found["q"], found["thd_v"]
        errors.append([q.matched / kvar + 1, q.raw / kvar + 1, thd.matched - 0.3, thd.raw - 0.3])
    q_error, q_raw, thd_error, thd_raw = np.abs(errors).max(axis=0)
    print(f"  Q, worst of {len(SEEDS)}: {q_error:.1%} (target 5 %; raw difference {q_raw:.0%})")
    print(f"  THD, worst: {thd_error:.3f} points (target 0.1; raw difference {thd_raw:.2f})")
    covered, detected = planted.thd_verdicts(trace)
    print(f"  no effect, zero in the interval: {covered:.1%} of 200 (target 90 %)")
    print(f"  0.3 points detected: {detected:.1%} of 200 (target 80 %)")


def detection(trace):
    scores = []
    for seed in SEEDS:
        log = planted.with_bank(trace, seed, rows=2688)
        found = planted.study_of(log.drop(columns="bank")).states.steps
        scores.append(planted.found_and_false(log["bank"], found))
    found, false = np.mean(scores, axis=0)
    print(f"  switchings found: {found:.1%} (target 95 %), false: {false:.1%} (target 5 %)")
    for rows in (96, 288, 672, 2688):
        bare = (planted.with_bank(trace, seed, rows=rows, kvar=0) for seed in SEEDS)
        invented = sum(planted.study_of(log.drop(columns="bank")).is_switched for log in bare)
        print(f"  {rows} rows with no bank added, one is found in: {invented} of {len(SEEDS)}")


def resonance():
    for detuning in (0, 0.0567, 0.07, 0.14):
        circuit = Circuit(120, 2, detuning, load_mw=4)
        ours, theirs = circuit.resonance_order, scanned_resonance_order(circuit)
        print(
            f"Resonance, {detuning:.2%} reactor: {ours:.3f}, OpenDSS {theirs:.3f}, "
            f"{abs(ours / theirs - 1):.2%} apart (target 2 %)"
        )


def filter_bank(workspace, folder):
    for name, sample in TRUE_SAMPLES.items():
        gridlens(workspace, "import", name, *folder.glob(f"filter_{name}.*"))
        (event,) = gridlens(workspace, "capacitor", name)[0]["events"]
        print(
            f"Filter bank, {name}: {abs(event['row'] - sample) / 200:.2f} cycles from sample "
            f"{sample} (target 1); CT reversed: {event['ct_reversed']}"
        )


def speed(workspace):
    store = DatasetStore(Workspace.open(Path(workspace)))
    store.create("year", "trend", mill.mill_log(days=365), mill.COLUMNS, site=mill.SITE)
    for label, options in (("state column", []), ("switchings found", ["--find"])):
        result, seconds = gridlens(workspace, "capacitor", "year", *options)
        print(
            f"A year of minutes, {len(result['effects'])} quantities, {label}: whole command "
            f"{seconds:.2f} s (target 3 s), {len(result['events'])} switchings"
        )


def main():
    resonance()
    with TemporaryDirectory() as workspace:
        speed(workspace)
        if not os.environ.get("GRIDLENS_TEST_DATA"):
            sys.exit("Set GRIDLENS_TEST_DATA for the figures on real files.")
        data = Path(os.environ["GRIDLENS_TEST_DATA"])
        filter_bank(workspace, data / "waveforms/filter-bank")
    for name in planted.TRACES:
        trace = planted.real_trace(data, name)
        print(f"{name}, with a bank of {planted.bank_size_kvar(trace)} kvar added:")
        effects(trace)
        detection(trace)


if __name__ == "__main__":
    main()
