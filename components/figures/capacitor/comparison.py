"""On against off: trends, distributions, spectra and the table of effects."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.theme import BANK_OFF, BANK_ON, MEASURED, new_figure
from components.thinning import thin
from components.time_axis import TimeAxis
from components.widgets import significant
from grid.quality.capacitor.basis import day_fraction
from grid.quality.capacitor.effects import Effect
from grid.quality.capacitor.study import BankStudy

_BINS = 40


def titled(label: str, unit: str | None) -> str:
    return f"{label} ({unit or ('ratio' if 'PF' in label or 'factor' in label else 'no unit')})"


def _title(study: BankStudy, key: str) -> str:
    signal = study.log.signals[key]
    return titled(signal.label, signal.unit)


def _sides(study: BankStudy) -> list[tuple[str, str, np.ndarray]]:
    """Name, colour and rows of each state."""
    steps = study.states.above_lowest
    if not study.is_switched:
        return [("Measured", MEASURED, np.ones(len(steps), dtype=bool))]
    return [("Bank off", BANK_OFF, steps == 0), ("Bank on", BANK_ON, steps > 0)]


def trend_figure(
    study: BankStudy, key: str, span: tuple[pd.Timestamp, pd.Timestamp] | None = None
) -> go.Figure:
    times, values = study.log.times, study.log.values(key)
    axis = TimeAxis.of(times)
    inside = np.isfinite(values) & (
        True if span is None else (times >= span[0]) & (times <= span[1])
    )
    rows = thin(pd.Series(values)[inside]).index.to_numpy()
    # A line across a gap in the log would show what nobody measured.
    steps_s = np.diff(times.values[rows], prepend=times.values[rows[:1]]) / np.timedelta64(1, "s")
    follows_gap = steps_s > 3600 * study.log.hours[rows] * (np.diff(rows, prepend=0) + 10)
    figure = new_figure(axis.title, _title(study, key), showlegend=True)
    left_out = [("Left out", "#dee2e6", np.isnan(study.states.steps))]
    for name, color, is_side in _sides(study) + left_out * study.is_switched:
        if is_side.any():
            y = np.where(is_side[rows] & ~follows_gap, values[rows], np.nan)
            figure.add_scatter(x=axis.positions(times[rows]), y=y, name=name, line_color=color)
    if span is not None:
        figure.update_xaxes(range=axis.window(span))
    return figure.update_traces(mode="lines")


def trend_table(study: BankStudy, key: str) -> pd.DataFrame:
    values = {_title(study, key): study.log.values(key), "Bank step": study.states.steps}
    return pd.DataFrame({"time": study.log.times} | values)


def _edges(values: np.ndarray) -> np.ndarray:
    return np.histogram_bin_edges([], _BINS, tuple(np.nanquantile(values, [0.001, 0.999])))


def distribution_figure(study: BankStudy, key: str) -> go.Figure:
    values = study.log.values(key)
    edges = _edges(values)
    figure = new_figure(_title(study, key), "Share of the time (%)", barmode="overlay", bargap=0)
    for name, color, rows in _sides(study):
        counts = np.histogram(values[rows], edges)[0]
        share_pct = 100 * counts / max(np.isfinite(values[rows]).sum(), 1)
        centres = (edges[1:] + edges[:-1]) / 2
        figure.add_bar(x=centres, y=share_pct, name=name, marker_color=color, opacity=0.65)
    return figure


def by_load_figure(study: BankStudy, key: str) -> go.Figure:
    p = study.log.values("p")
    edges = _edges(p)[::2]
    centres = pd.cut(p, edges, labels=(edges[1:] + edges[:-1]) / 2).astype(float)
    return _means_figure(study, key, np.asarray(centres), _title(study, "p"))


def by_hour_figure(study: BankStudy, key: str) -> go.Figure:
    hours = np.floor(24 * day_fraction(study.log.times)) + 0.5
    return _means_figure(study, key, hours, "Time of day (h)")


def _means_figure(study: BankStudy, key: str, x: np.ndarray, x_title: str) -> go.Figure:
    figure = new_figure(x_title, _title(study, key))
    for name, color, rows in _sides(study):
        means = pd.Series(np.where(rows, study.log.values(key), np.nan)).groupby(x).mean()
        figure.add_scatter(
            x=means.index, y=means.to_numpy(), name=name, mode="lines+markers", line_color=color
        )
    return figure


def order_effects(study: BankStudy, prefix: str) -> list[Effect]:
    """One for each order of `v` or `i`. Currents are in amperes where those are known."""
    found = {e.order: e for key, e in study.effects.items() if e.order and key.startswith(prefix)}
    return list(found.values())


def spectrum_figure(effects: list[Effect], *, is_fair: bool) -> go.Figure:
    name = effects[0].label.partition(",")[0]
    figure = new_figure("Harmonic order", titled(name, effects[0].unit), barmode="group")
    orders = [effect.order for effect in effects]
    off = [e.matched_off if is_fair else e.raw_off for e in effects]
    on = [e.matched_on if is_fair else e.raw_on for e in effects]
    margins = {"array": [e.high - e.matched for e in effects], "thickness": 1, "width": 2}
    figure.add_bar(x=orders, y=off, name="Bank off", marker_color=BANK_OFF)
    figure.add_bar(x=orders, y=on, name="Bank on", marker_color=BANK_ON, error_y=margins)
    if len(orders) <= 25:
        figure.update_xaxes(tickvals=orders)
    return with_table(figure, effects_numbers(effects))


def energy_figure(effects: list[Effect], *, is_fair: bool) -> go.Figure:
    """As logged, the energies differ by production too. At equal load, only by the bank."""
    units = ", ".join(dict.fromkeys(str(e.unit).removesuffix("/day") for e in effects))
    figure = new_figure("Kind of energy", f"Energy a day ({units})", barmode="group")
    bars = {"as logged": ([e.raw_off for e in effects], [e.raw_on for e in effects])}
    if is_fair:
        bars["at equal load"] = ([e.matched_off for e in effects], [e.matched_on for e in effects])
    names = [effect.label.removesuffix(" energy") for effect in effects]
    for basis, (off, on) in bars.items():
        opacity = 0.45 if basis == "as logged" and is_fair else 1
        for side, values, color in (("Off", off, BANK_OFF), ("On", on, BANK_ON)):
            look = {"marker_color": color, "opacity": opacity}
            figure.add_bar(x=names, y=values, name=f"{side}, {basis}", **look)
    if is_fair:
        margins = [effect.high - effect.matched for effect in effects]
        figure.data[-1].error_y = {"array": margins, "thickness": 1, "width": 2}
    return with_table(figure, effects_numbers(effects))


def effects_numbers(effects: list[Effect]) -> pd.DataFrame:
    names = ("raw_off", "raw_on", "raw", "matched_off", "matched_on", "matched", "low", "high")
    return pd.DataFrame(
        {"quantity": e.label, "unit": e.unit} | {name: getattr(e, name) for name in names}
        for e in effects
    )


def effects_table(effects: list[Effect]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Quantity": f"{e.label} ({e.unit})" if e.unit else e.label,
            "Off": significant(e.raw_off, 4),
            "On": significant(e.raw_on, 4),
            "Raw difference": signed(e.raw),
            "Effect at equal load": signed(e.matched),
            "95 % interval": "–" if np.isnan(e.low) else f"{signed(e.low)} to {signed(e.high)}",
            "Verdict": _verdict(e),
        }
        for e in effects
    )


def signed(value: float) -> str:
    """
    >>> signed(0.25), signed(-1920.4), signed(1e-15)
    ('+0.250', '−1,920', '0')
    """
    if abs(value) < 1e-9:
        return "0"
    return ("+" if value > 0 else "−" if value < 0 else "") + significant(abs(value))


def _verdict(effect: Effect) -> str:
    if np.isnan(effect.low):
        return "No fair comparison"
    if not effect.is_shown:
        return "No change shown"
    return "Raised" if effect.matched > 0 else "Lowered"
