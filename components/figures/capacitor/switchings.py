"""Each switching: as a table row, as delivered Q, and in a waveform record."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.figures.capacitor.comparison import titled
from components.theme import BANK_OFF, BANK_ON, INK, PHASE_COLORS, new_figure, plain
from components.time_axis import TimeAxis
from grid.quality.capacitor.study import BankStudy
from grid.quality.capacitor.transient import Record, Switching

SHORT_CIRCUIT = "Short-circuit power (MVA)"
_CHANGES = {"q": "ΔQ", "i": "ΔI", "thd_v": "ΔTHD of voltage", "thd_i": "ΔTHD of current", "p": "ΔP"}
_CYCLES_BEFORE, _CYCLES_AFTER = 2, 6


def events_table(study: BankStudy) -> pd.DataFrame:
    """Indexed by the log's row, and without the quantities that were not logged."""
    events, log = study.events.set_index("row"), study.log
    is_stepped = max(study.states.levels) > 1
    steps = " (" + events["from_step"].astype(str) + " → " + events["to_step"].astype(str) + ")"
    table = pd.DataFrame({"Time": events["time"].astype(str)})
    table["Switched"] = events["action"] + (steps if is_stepped else "")
    for key, name in _CHANGES.items():
        if key in log.signals:
            unit = "points" if key.startswith("thd") else log.unit(key)
            table[titled(name, unit)] = events[f"delta_{key}"]
        if key == "q" and "v" in log.signals:
            table["ΔV (%)"] = events["delta_v_pct"]
    if "v" in log.signals:
        table[SHORT_CIRCUIT] = events["short_circuit_mva"]
        table["Note"] = np.where(events["is_tap_change"], "Tap change", "")
    return table


def delivery_figure(study: BankStudy) -> go.Figure:
    axis, events = TimeAxis.of(study.log.times), study.events
    figure = new_figure(axis.title, titled("Q switched", study.log.unit("q")), hovermode="closest")
    for action, color in (("on", BANK_ON), ("off", BANK_OFF)):
        some = events[events["action"] == action]
        figure.add_scatter(
            x=axis.positions(pd.DatetimeIndex(some["time"])),
            y=some["delivered"].to_numpy(),
            name=f"Switched {action}",
            mode="markers",
            marker_color=color,
        )
    rating_kvar, to_kvar = study.settings.rating_kvar, study.log.factor("q", "kvar")
    if rating_kvar and to_kvar:
        figure.add_hline(rating_kvar / to_kvar, line_dash="dash", annotation_text="Rating")
    figure.update_xaxes(range=axis.positions(study.log.times[[0, -1]]).tolist())
    return figure.update_yaxes(rangemode="tozero")


def transient_figure(record: Record, switching: Switching, *, of_current: bool) -> go.Figure:
    first = max(switching.row - round(_CYCLES_BEFORE * switching.period_rows), 0)
    end = min(switching.row + round(_CYCLES_AFTER * switching.period_rows), len(record.index))
    time_ms = 1000 * switching.step_s * (np.arange(first, end) - switching.row)
    columns = record.current_columns if of_current else record.voltage_columns
    samples = record.currents if of_current else record.voltages
    figure = new_figure(
        "Time from the switching (ms)", "Current (A)" if of_current else "Voltage (V)"
    )
    for column, values in zip(columns, samples[:, first:end], strict=True):
        color = PHASE_COLORS.get(column.phase or "", INK)
        figure.add_scatter(
            x=time_ms, y=values, name=column.phase or plain(column.name), line_color=color
        )
    return figure.add_vline(0, line_dash="dot", line_color=INK)


def sides_spectrum_figure(switching: Switching, *, of_current: bool) -> go.Figure:
    y_title = "Current (A)" if of_current else "Voltage (% of the fundamental)"
    figure = new_figure("Harmonic order", y_title, barmode="group")
    for when, side in (("Before", switching.before), ("After", switching.after)):
        is_on = (when == "After") == (switching.action == "on")
        rms = side.current_a if of_current else 100 * side.voltage_v / side.voltage_v[1]
        figure.add_bar(
            x=np.arange(2, len(rms)),
            y=rms[2:],
            name=f"{when}: bank {'on' if is_on else 'off'}",
            marker_color=BANK_ON if is_on else BANK_OFF,
        )
    return figure
