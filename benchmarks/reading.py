"""Importing a clean 100 MB CSV, against `pandas.read_csv` with date parsing and `to_parquet`.

Run as `uv run python -m benchmarks.reading`. Each run has its own process and an empty workspace.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SIZE_BYTES = 100_000_000
REPEATS = 3
# For each kind of file: its columns, how it writes times, and its separator and decimal mark.
SHAPES = {
    "11 columns, ISO times": (11, "%Y-%m-%d %H:%M:%S", ",", "."),
    "2 columns, ISO times": (2, "%Y-%m-%d %H:%M:%S", ",", "."),
    "470 columns, ISO times": (470, "%Y-%m-%d %H:%M:%S", ",", "."),
    "11 columns, day first, decimal comma": (11, "%d.%m.%Y %H:%M", ";", ","),
}
TIMED = """
import json, resource, sys, time
{imports}
path, target = sys.argv[1:]
start_s = time.perf_counter()
{work}
work_s = time.perf_counter() - start_s
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([work_s, peak * (1 if sys.platform == "darwin" else 1024)]))
"""
GRIDLENS = TIMED.format(
    imports="import app.datasets, grid.measurements.importing; from app.cli.main import build_cli",
    work="build_cli()(['import', 'big', path], standalone_mode=False)",
)


def pandas_script(time_format, separator, decimal):
    options = f"date_format={time_format!r}, sep={separator!r}, decimal={decimal!r}"
    work = f"pd.read_csv(path, parse_dates=['time'], {options}).to_parquet(target)"
    return TIMED.format(imports="import pandas as pd, pyarrow.parquet", work=work)


def write_csv(path, size_bytes, column_count, time_format, separator, decimal):
    """A day of random values, repeated under each day's own date."""
    values = np.random.default_rng(0).uniform(100, 5000, (1440 + 997, column_count)).round(3)
    cells = [separator.join(map(str, row)).replace(".", decimal) for row in values]
    date_format, clock_format = time_format.split()
    clocks = pd.date_range("2020-01-01", periods=1440, freq="min").strftime(clock_format).tolist()
    with path.open("w") as file:
        print("time", *(f"Feeder {n} [kW]" for n in range(column_count)), sep=separator, file=file)
        for number, day in enumerate(
            pd.date_range("2010-01-01", "2040-01-01").strftime(date_format)
        ):
            rows = zip(clocks, cells[number % 997 :], strict=False)
            file.write("".join(f"{day} {clock}{separator}{row}\n" for clock, row in rows))
            if file.tell() >= size_bytes:
                break


def measure(script, path):
    """Seconds of work, seconds from start to exit, and the peak memory in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        start_s = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-c", script, path, f"{folder}/table.parquet"],
            env=os.environ | {"GRIDLENS_WORKSPACE": folder},
            text=True,
        )
        whole_s = time.perf_counter() - start_s
    work_s, peak_bytes = json.loads(output.splitlines()[-1])
    return work_s, whole_s, peak_bytes


def main():
    for name, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            large, small = Path(folder, "large.csv"), Path(folder, "small.csv")
            write_csv(large, SIZE_BYTES, *shape)
            write_csv(small, SIZE_BYTES // 10, *shape)
            runs = [(GRIDLENS, large), (pandas_script(*shape[1:]), large), (GRIDLENS, small)]
            figures = [[measure(*run) for run in runs] for _ in range(REPEATS)]
        ours, peer, tenth = np.median(figures, axis=0)
        print(f"{name}, 100 MB")
        for label, place in (("read and store", 0), ("start to exit", 1)):
            print(
                f"  {label}: {ours[place]:.2f} s, pandas {peer[place]:.2f} s, "
                f"ratio {ours[place] / peer[place]:.2f} (target under 1, aim 0.5)"
            )
        print(
            f"  peak memory: {ours[2] / SIZE_BYTES:.1f} times the file (target 5), "
            f"pandas {peer[2] / SIZE_BYTES:.1f}"
        )
        print(f"  ten times the rows: {ours[0] / tenth[0]:.1f} times the time (target 12)")


if __name__ == "__main__":
    main()
