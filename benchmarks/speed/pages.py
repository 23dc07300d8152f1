"""Pages and interactions, timed in Chromium from the action to the last paint."""

import json
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import psutil

from app.datasets import current_store
from benchmarks.speed.results import Timing
from grid.measurements.cleaning.findings import kept_findings
from tests.browser.dashboard import open_dashboard, serving

_STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text()
# The server imports its slower libraries some seconds after it starts.
SETTLING_S = 12


def _zoom(chart):
    return lambda turn: f"zoom('{chart}', {turn})"


def _choose(control, *values, prop="value"):
    return lambda turn: (
        f"set({json.dumps(control)}, {json.dumps({prop: values[turn % len(values)]})})"
    )


# By dataset and page, its interactions. Each is a function from the round's number to a script.
VISITS = {
    ("loads", "home"): {},
    ("loads", "data"): {
        "zoom": _zoom("data"),
        "other columns": _choose("data-series", ["NYC_MW", "WEST_MW"], ["NORTH_MW"]),
    },
    ("loads", "health"): {
        "zoom": _zoom("health-comparison"),
        "another column": _choose("health-column", "NYC_MW", "WEST_MW"),
    },
    ("loads", "leaderboard"): {
        "zoom": _zoom("leaderboard-backtest"),
        "another target": _choose("leaderboard-target", "NYC_MW", "WEST_MW"),
    },
    ("loads", "losses"): {"another time": _choose("losses-step", 3, 20)},
    ("log", "data"): {"zoom": _zoom("data")},
    ("log", "health"): {"zoom": _zoom("health-comparison")},
    ("log", "harmonics"): {
        "current in place of voltage": _choose({"harmonics-control": "wave"}, "i", "v"),
        "another trend": _choose({"harmonics-control": "series"}, "thd:v:", "thd:i:"),
        "select a range": _zoom("harmonics-trend"),
    },
    ("log", "capacitor"): {
        "zoom": _zoom("capacitor-trend"),
        "another quantity": _choose("capacitor-quantity", "p", "q"),
        "another tab": _choose("capacitor-tabs", "sizing", "comparison"),
    },
}


def start_timings(folder):
    started_s = time.perf_counter()
    with serving(folder / "server.log") as url:
        urlopen(f"{url}/healthz").close()
        ready_s, server = time.perf_counter() - started_s, running_server()
        yield Timing("The server answers", ready_s, _cpu_s(server), peak_mb(server), 3)


def page_timings(folder, targets_s, rounds, only):
    """`targets_s` are those of a page and of an interaction."""
    for cache in folder.glob("workspace/datasets/*/cache"):
        shutil.rmtree(cache)
    started_s = time.perf_counter()
    with open_dashboard(folder) as dashboard:
        server = running_server()
        yield _preparation(started_s)
        time.sleep(SETTLING_S)
        yield Timing("An idle web worker", None, None, _resident_mb(server))
        bench = _Bench(dashboard, server, rounds)
        for (name, page), interactions in VISITS.items():
            if re.search(only, f"{name} {page}"):
                yield from bench.visit(name, page, interactions, targets_s)
        time.sleep(SETTLING_S)
        yield Timing("A web worker, idle again after all this", None, None, _resident_mb(server))


def _preparation(started_s):
    """The findings are the last thing that the server prepares of a new dataset."""
    store, peak_bytes = current_store(), 0
    while any(kept_findings(store, dataset) is None for dataset in store.all()):
        with suppress(psutil.NoSuchProcess):
            family = running_server().children(recursive=True)
            peak_bytes = max(peak_bytes, *(process.memory_info().rss for process in family))
        time.sleep(0.2)
    wall_s = time.perf_counter() - started_s
    return Timing("From a start until both datasets are prepared", wall_s, None, peak_bytes / 2**20)


def running_server():
    return next(child for child in psutil.Process().children() if "serve" in child.cmdline())


def _resident_mb(server):
    return max(worker.memory_info().rss for worker in server.children()) / 2**20


class _Bench:
    def __init__(self, dashboard, server, rounds):
        self.dashboard, self.server, self.rounds = dashboard, server, rounds
        dashboard.driver.set_script_timeout(600)
        dashboard.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        dashboard.open("/jobs")

    def visit(self, name, page, interactions, targets_s):
        dataset_id, drawn = current_store().named(name).id, []
        for turn in range(1 + self.rounds):
            self._run(f"set('location', {{href: '/jobs?dataset={dataset_id}&turn={turn}'}})")
            drawn.append(self._run(f"menu('{page}')"))
        yield self._timing(f"{page} page, {name}", drawn, targets_s[0])
        for what, script in interactions.items():
            runs = [self._run(script(turn)) for turn in range(1 + self.rounds)]
            yield self._timing(f"– {what}", runs, targets_s[1])

    def _run(self, action):
        server_s, browser_s = _cpu_s(self.server), self._browser_cpu_s()
        wall_s, window_s = self.dashboard.driver.execute_async_script(_STOPWATCH, action)
        server_s = _cpu_s(self.server) - server_s
        return wall_s, server_s + self._browser_cpu_s() - browser_s, server_s, window_s

    def _browser_cpu_s(self):
        """Of the page's main thread."""
        metrics = self.dashboard.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def _timing(self, name, runs, target_s):
        """The first run is told apart, since it fills caches. Of the others, the median."""
        faults = current_store().workspace.folder("logs") / "errors.log"
        if faults.exists() or self.dashboard.find_all(".mantine-Notification-root"):
            raise RuntimeError(f"{name} failed. See {faults}.")
        if not all(run[0] for run in runs):
            raise RuntimeError(f"{name} changed nothing on the page.")
        wall_s, cpu_s, server_s, window_s = map(median, zip(*runs[1:], strict=True))
        return Timing(
            name, wall_s, cpu_s, peak_mb(self.server), target_s, runs[0][0], server_s, window_s
        )


def _cpu_s(process):
    return sum(sum(one.cpu_times()[:4]) for one in [process, *process.children(recursive=True)])


def peak_mb(server):
    """As Linux records it."""
    lines = (
        line
        for process in [server, *server.children()]
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
    )
    return max(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
