"""Impedance against order, the capacitors' duty, and the power factor of each month."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.theme import BANK_OFF, BANK_ON, BLUE, INK, new_figure
from grid.quality.capacitor.circuit import Circuit
from grid.quality.capacitor.safety import DUTY_LABELS, DUTY_LIMITS_PCT, Busbar
from grid.quality.capacitor.settings import BankSettings


def impedance_figure(circuits: list[Circuit], off: Busbar, on: Busbar | None) -> go.Figure:
    """A curve for each step of the bank, over the harmonic voltages with the bank off and on."""
    whole = circuits[-1]
    last = np.clip(np.nan_to_num(1.3 * circuits[0].resonance_order), 25, 50)
    orders = np.arange(20, 20 * last + 1) / 20
    if off.nominal_voltage_v is None:
        scale, unit = whole.short_circuit_mva, "times the supply's at order 1"
    else:
        scale, unit = off.nominal_voltage_v**2 / 1e6, "Ω"
    figure = new_figure("Harmonic order", f"Impedance ({unit})")
    curves = {"Bank off": whole.with_bank(0)}
    curves |= {f"Step {step}": circuit for step, circuit in enumerate(circuits[:-1], start=1)}
    for name, circuit in (curves | {"Bank on": whole}).items():
        line = {"color": BANK_OFF if name == "Bank off" else BANK_ON}
        line["dash"] = "dot" if name.startswith("Step") else "solid"
        figure.add_scatter(
            x=orders,
            y=scale * np.abs(circuit.impedance(orders)),
            name=name,
            line=line,
            showlegend=not name.startswith("Step"),
        )
    for name, color, bus in (("off", BANK_OFF, off), ("on", BANK_ON, on)):
        if bus is not None and bus.spectrum_pct:
            figure.add_bar(
                x=list(bus.spectrum_pct),
                y=list(bus.spectrum_pct.values()),
                name=f"Harmonics, {name}",
                marker_color=color,
                opacity=0.55,
                width=0.3,
                offset=-0.3 if name == "off" else 0,
                yaxis="y2",
            )
    harmonics_axis = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    figure.update_layout(yaxis2=harmonics_axis | {"title": "Harmonic voltage (%)"})
    figure.update_xaxes(range=[1, last], tick0=1, dtick=2)
    return figure.update_yaxes(rangemode="tozero")


def duty_table(duty_pct: dict[str, float]) -> pd.DataFrame:
    rows = []
    for name, label in DUTY_LABELS.items():
        pct = duty_pct.get(name)
        row = {"Duty": label, "Of the rating": "Not assessed" if pct is None else f"{pct:.1f} %"}
        for standard, limits in DUTY_LIMITS_PCT.items():
            verdict = "Limit" if pct is None else "Above" if pct > limits.get(name, 0) else "Within"
            row[standard] = f"{verdict} {limits[name]:g} %" if name in limits else "No limit"
        rows.append(row)
    return pd.DataFrame(rows)


def months_figure(without: pd.DataFrame, months: pd.DataFrame, settings: BankSettings) -> go.Figure:
    figure = new_figure("Billing month", "Power factor (ratio)", xaxis_type="category")
    sides = (
        ("lagging", BLUE, settings.pf_target),
        ("leading", BANK_ON, settings.leading_pf_target),
    )
    for side, color, target in sides:
        for bank, table, symbol in (
            ("no bank", without, "circle-open"),
            ("this bank", months, "circle"),
        ):
            figure.add_scatter(
                x=table.index,
                y=table[f"{side}_pf"].to_numpy(),
                name=f"{side.capitalize()}, {bank}",
                mode="lines+markers",
                marker={"color": color, "symbol": symbol, "size": 9},
                line={"color": color, "dash": "dot" if table is without else "solid"},
            )
        figure.add_hline(
            target,
            line={"color": INK, "width": 1, "dash": "dash"},
            annotation_text=f"{side.capitalize()} target",
        )
    return figure
