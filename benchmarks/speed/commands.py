"""Each command in a process of its own."""

import os
import subprocess
import sys
import time

from benchmarks.speed.results import Timing
from tests.browser.dashboard import GRIDLENS

# The models' own training time is the subject of the forecasting benchmark.
_TRAINING = ("--horizon", "48", "--test-steps", "1344", "--models", "ridge")


def preparing_commands(loads_path, log_path):
    yield timed("import loads", "import", "loads", loads_path, "--timezone", "America/New_York")
    yield timed("import log", "import", "log", log_path)
    yield timed("train loads (ridge)", "train", "loads", *_TRAINING)


def other_commands():
    yield timed("--help", "--help")
    yield _timed_process("(python: import pandas)", [sys.executable, "-c", "import pandas"])
    for words in (
        "datasets",
        "tasks loads",
        "forecast loads",
        "export loads",
        "export loads --cleaned",
        "harmonics log",
        "capacitor log",
        "losses loads",
        "loss-schedule loads",
        "report loads",
        "report log",
    ):
        yield timed(words, *words.split())


def timed(name, *arguments):
    return _timed_process(f"gridlens {name}", [GRIDLENS, *arguments])


def _timed_process(name, command):
    started_s = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{name} failed: {errors}")
    wall_s = time.perf_counter() - started_s
    return Timing(name, wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
