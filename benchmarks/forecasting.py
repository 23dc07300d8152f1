"""A default `gridlens train` on each task, with mlforecast and NHITS beside it.

uv run --group peers python -m benchmarks.forecasting [--no-peers] [TASK...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from io import StringIO
from pathlib import Path

import pandas as pd

from benchmarks.forecast_tasks import TASKS, BenchmarkTask, data_folder
from forecasting.models.catalogue import CATALOGUE, NAIVE_MODELS

_GRIDLENS = Path(sys.executable).with_name("gridlens")
_HALF_HOURS, _WEATHER = "gb-half-hours", "weather"
_WEATHER_COLUMNS = ("clouds", "radiation", "temp", "windspeed", "windspeed_100m", "humidity")


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def train(name: str, *options: object) -> dict[str, object]:
    started_s = time.perf_counter()
    result = json.loads(output_of(_GRIDLENS, "train", name, *options, "--json"))
    seconds = time.perf_counter() - started_s
    tests = {row["model"]: row["test"] for row in result["leaderboard"]}
    champion = tests[result["champion"]]
    network = next(model for model in tests if CATALOGUE[model].family == "network")
    return {
        "task": name,
        "champion": result["champion"],
        "mae": champion["mae"],
        "seconds": seconds,
        "coverage_80": champion["coverage_80"],
        "pinball": champion["pinball"],
        "naive_pinball": min(tests[model]["pinball"] for model in NAIVE_MODELS),
        "naive_mae": min(tests[model]["mae"] for model in NAIVE_MODELS),
        "network": network,
        "network_mae": tests[network]["mae"],
    }


def compare(task: BenchmarkTask, *, with_peers: bool) -> dict[str, object]:
    output_of(
        _GRIDLENS, "import", task.name, task.path, *(["--timezone", task.zone] if task.zone else [])
    )
    target = ["--target", task.target] if task.target else []
    row = train(task.name, *target, "--horizon", task.horizon, "--test-steps", task.test_steps)
    row["target_mae"] = task.target_mae
    for peer in ("mlforecast", "nhits") if with_peers else ():
        printed = output_of(sys.executable, "-m", "benchmarks.forecast_peers", peer, task.name)
        figures = json.loads(printed.splitlines()[-1])
        row |= {f"{peer}_{name}": value for name, value in figures.items()}
    return row


def daily_from_half_hours(folder: Path) -> dict[str, object]:
    zone = ["--timezone", "Europe/London"]
    output_of(_GRIDLENS, "import", "neso", *sorted((data_folder() / "load/neso").iterdir()), *zone)
    table = pd.read_csv(StringIO(output_of(_GRIDLENS, "export", "neso")))
    table[table["time"] < "2023-12"].to_csv(folder / "cut.csv", index=False)
    output_of(_GRIDLENS, "import", _HALF_HOURS, folder / "cut.csv", *zone)
    options = ["--target", "ND", "--step", "1D", "--horizon", 1, "--test-steps", 432]
    return train(_HALF_HOURS, *options) | {"target_mae": 720}


def weather() -> list[dict[str, object]]:
    """A day ahead, without and with the weather. The target is a quarter less error."""
    path = next((data_folder() / "load/alliander").iterdir())
    output_of(_GRIDLENS, "import", _WEATHER, path, "--timezone", "Europe/Amsterdam")
    options = ["--target", "load", "--horizon", 96]
    without = train(_WEATHER, *options) | {"task": "no weather"}
    known = [word for name in _WEATHER_COLUMNS for word in ("--known-ahead", name)]
    row = train(_WEATHER, *options, *known) | {"target_mae": 0.75 * without["mae"]}
    steps = len(output_of(_GRIDLENS, "forecast", _WEATHER).splitlines()) - 1
    print(f"With the weather, {steps} steps are forecast.")
    return [without, row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=[*TASKS, _HALF_HOURS, _WEATHER])
    parser.add_argument("--no-peers", action="store_true")
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GRIDLENS_WORKSPACE"] = str(Path(folder) / "workspace")
        for name in arguments.tasks:
            if name == _WEATHER:
                rows += weather()
            elif name == _HALF_HOURS:
                rows.append(daily_from_half_hours(Path(folder)))
            else:
                rows.append(compare(TASKS[name], with_peers=not arguments.no_peers))
            print(rows[-1], file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).set_index("task")
    print(table.T.to_string(float_format="{:.4g}".format))
    if "nhits_seconds" in table:
        sums = table.dropna(subset="nhits_seconds")[["seconds", "nhits_seconds"]].sum()
        print(f"In all {sums.iloc[0]:.0f} s, {sums.iloc[0] / sums.iloc[1]:.2f} of NHITS's time.")


if __name__ == "__main__":
    main()
