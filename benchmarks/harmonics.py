"""Harmonic analysis: accuracy, speed beside pqopen-lib, and an hour's memory and zoom.

Run as `uv run --group peers python -m benchmarks.harmonics`.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.speed.pages import SETTLING_S, peak_mb, running_server
from grid.demo import furnace
from grid.measurements.store import DatasetStore
from grid.quality.spectrum.frequency import Timebase
from grid.quality.waveform.flicker import Flickermeter
from grid.quality.waveform.stored import StoredAnalysis
from grid.workspace import Workspace
from tests.browser.dashboard import GRIDLENS, open_dashboard
from tests.waveforms import (
    FLICKER_POINTS,
    flickering,
    store_table,
    three_phase,
    worst_order_error,
)

RATE_HZ = 12_800
VOLTAGE = {1: (230, 0), 5: (6.9, 30), 35: (2.3, 0)}
CURRENT = {1: (100, -25), 5: (20, 0), 7: (10, 0)}
SPIKE_S, SPIKE_V = 2_000.0, 600
# Resolves once the zoomed waveform has come back from the server and is drawn.
ZOOM = """
const [chart, range, done] = arguments;
const plot = document.querySelector(`#chart-${chart} .js-plotly-plot`);
const origin = plot._fullLayout.xaxis.type === 'date' ? Date.parse('2024-03-01T10:00Z') : null;
const [from, to] = range.map((s) => origin ? plot._fullLayout.xaxis.l2r(origin + 1e3 * s) : s);
const [before, start] = [plot.data[0].x, performance.now()];
const report = () => done([performance.now() - start, Math.max(...plot._fullData[0].y)]);
const check = () => requestAnimationFrame(plot.data[0].x === before ? check : report);
Plotly.relayout(plot, {'xaxis.range[0]': from, 'xaxis.range[1]': to});
check();
"""


def show(what, figure, target=""):
    print(f"{what:<58}{figure:>22}   {target}", flush=True)


def accuracy():
    random = np.random.default_rng(0)
    errors = [
        worst_order_error(
            random.choice([random.uniform(47.5, 52.5), random.uniform(57, 63)]),
            random.choice([5_000, 6_400, random.uniform(5_000, 50_000)]),
            random.choice([0.2, 0.25, 1.0]),
            seed,
        )
        for seed in range(300)
    ]
    show("Worst order of 300 signals, off its true value", f"{max(errors):.3%}", "must: 0.5 %")
    severities = []
    for (volts, frequency_hz), points in FLICKER_POINTS.items():
        meter = Flickermeter(Timebase(1 / 6_400, frequency_hz))
        for times_s in np.array_split(np.arange(-64_000, 600 * 6_400) / 6_400, 10):
            waves = [flickering(times_s, volts, frequency_hz, *point) for point in points.items()]
            meter.feed(times_s, np.array(waves))
        severities += meter.short_term(0)[0][1].tolist()
    spread = f"{min(severities):.3f} to {max(severities):.3f}"
    show("Pst at the 14 rectangular test points", spread, "must: 0.95 to 1.05")


def with_pqopen(table, rate_hz):
    """Fed a second at a time, from memory. Returns its reading of the 35th, in %."""
    from daqopen.channelbuffer import AcqBuffer
    from pqopen.powersystem import PowerSystem

    buffers = [AcqBuffer() for _ in table]
    system = PowerSystem(zcd_channel=buffers[0], input_samplerate=rate_hz)
    for phase in range(3):
        system.add_phase(u_channel=buffers[phase], i_channel=buffers[3 + phase])
    system.enable_harmonic_calculation(50)
    samples = table.to_numpy().T
    for start in range(0, len(table), rate_hz):
        for buffer, channel in zip(buffers, samples, strict=True):
            buffer.put_data(channel[start : start + rate_hz])
        system.process()
    orders = system.output_channels["U1_H_rms"].last_sample_value
    return 100 * orders[35] / orders[1]


def with_gridlens(analysis):
    """From the stored table to the stored result."""
    analysis.path.unlink(missing_ok=True)
    analysis.make()
    return analysis.survey().places("orders", "v")["L1"][-1, 35]


def least_cpu_s(work, *arguments):
    times_s = []
    for _ in range(3):
        start_s = time.process_time()
        result = work(*arguments)
        times_s.append(time.process_time() - start_s)
    return min(times_s), result


def beside_pqopen(store):
    for rate_hz in (6_400, RATE_HZ):
        table = three_phase(120, VOLTAGE, CURRENT, rate_hz=rate_hz, frequency_hz=49.7)
        analysis = StoredAnalysis.of(store, store_table(store, table, f"{rate_hz} Hz"))
        ours_s, ours_pct = least_cpu_s(with_gridlens, analysis)
        peer_s, peer_pct = least_cpu_s(with_pqopen, table, rate_hz)
        show(
            f"Two minutes of six channels at {rate_hz:,} Hz, CPU",
            f"{ours_s:.2f} s",
            f"pqopen-lib: {peer_s:.2f} s",
        )
        show("  times as fast", f"{peer_s / ours_s:.1f}", "must: 2, aim: 5")
        show("  a 35th of 1 %, read as", f"{ours_pct:.4f} %", f"pqopen-lib: {peer_pct:.4f} %")


def command(what, *arguments, target=""):
    """The peak is read from /proc, since a child's rusage starts from this process's own."""
    start_s = time.perf_counter()
    process = subprocess.Popen([GRIDLENS, *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak_kb = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak_kb = int(status.partition("VmHWM:")[2].partition("kB")[0] or peak_kb)
        time.sleep(0.02)
    assert process.returncode == 0
    show(what, f"{time.perf_counter() - start_s:.1f} s, {peak_kb / 1e6:.2f} GB", target)


def write_hour(folder):
    """A binary COMTRADE record with a spike of one sample."""
    scales = np.repeat([0.02, 0.01], 3)
    tile = three_phase(10, VOLTAGE, CURRENT, rate_hz=RATE_HZ, frequency_hz=49.9).to_numpy()
    rows = np.zeros(len(tile), [("number", "<u4"), ("stamp", "<u4"), ("values", "<i2", 6)])
    noise = np.random.default_rng(0).normal(0, 3, tile.shape)
    with (folder / "hour.dat").open("wb") as file:
        for start_s in range(0, 3_600, 10):
            rows["values"] = tile / scales + np.roll(noise, start_s, axis=0)
            if start_s == SPIKE_S:
                rows["values"][0, 0] = SPIKE_V / scales[0]
            file.write(rows.tobytes())
    channels = [
        f"{at + 1},{name},{name[1]},,{'VA'[at // 3]},{scales[at]},0,0,0,0,1,1,P"
        for at, name in enumerate(["UA", "UB", "UC", "IA", "IB", "IC"])
    ]
    timing = ["50", "1", f"{RATE_HZ},{3_600 * RATE_HZ}", *["01/03/2024,10:00:00.0"] * 2]
    (folder / "hour.cfg").write_text(
        "\n".join(["S,R,1999", "6,6A,0D", *channels, *timing, "BINARY", "1"])
    )
    return folder / "hour.cfg", folder / "hour.dat"


def zoom(store, folder):
    with open_dashboard(folder) as dashboard:
        time.sleep(SETTLING_S)
        for page, chart in (("harmonics", "harmonics-waveform"), ("data", "data")):
            dashboard.open(f"/{page}?dataset={store.named('hour').id}")
            dashboard.find(f"#chart-{chart} .scatterlayer .trace")
            time.sleep(2)
            for width_s in (3_000, 300, 100, 29, 3, 0.05):
                range_s = [SPIKE_S - width_s / 2, SPIKE_S + width_s / 2]
                taken_ms, highest_v = dashboard.driver.execute_async_script(ZOOM, chart, range_s)
                figure = f"{taken_ms / 1e3:.2f} s, peak {highest_v:.0f} V"
                show(f"Zoom to {width_s:g} s on /{page}", figure, f"must: 0.5 s, {SPIKE_V} V")
                time.sleep(0.5)
        show("The web worker's peak", f"{peak_mb(running_server()) / 1e3:.2f} GB", "must: 1.5 GB")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(GRIDLENS_WORKSPACE=str(folder / "workspace"), GRIDLENS_DEMO="false")
        store = DatasetStore(Workspace.open(folder / "workspace"))
        accuracy()
        beside_pqopen(store)
        heat = furnace.simulate_heat(furnace.STUDY_BURSTS)
        store.create("heat", "waveform", heat.table, heat.columns, site=furnace.SITE)
        command("A heat of 4,800 bursts, analysed", "harmonics", "heat")
        importing = ("import", "hour", *write_hour(folder))
        command("An hour at 12.8 kHz, imported from COMTRADE", *importing, target="must: 1.5 GB")
        command("An hour at 12.8 kHz, analysed", "harmonics", "hour", target="must: 1.5 GB")
        zoom(store, folder)


if __name__ == "__main__":
    main()
