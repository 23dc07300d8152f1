"""The page for a waveform record: each switching's transient, and the spectra on either side."""

from dash.development.base_component import Component

from app.page import Visit
from components.chart import Chart
from components.figures.capacitor.switchings import sides_spectrum_figure, transient_figure
from components.widgets import KeyFigure, answer, notice, side_by_side, significant, stack
from grid.measurements.dataset import Dataset
from grid.quality.capacitor import wording
from grid.quality.capacitor.states import state_columns
from grid.quality.capacitor.transient import (
    Record,
    Switching,
    find_switchings,
    phase_pairs,
    read_record,
)

_DRAWN = 3


def suits(dataset: Dataset) -> bool:
    """Short bursts far apart are a survey of harmonics, unless they come with breaker states."""
    version = dataset.version
    span_s = (version.end - version.start).total_seconds() if version.start and version.end else 0
    is_continuous = span_s <= 2 * version.rows * (version.step_s or 0)
    return bool(phase_pairs(dataset)) and (is_continuous or bool(state_columns(dataset)))


def layout(visit: Visit) -> Component:
    record = read_record(visit.store, visit.dataset)
    switchings = find_switchings(record)
    if not switchings:
        return answer(wording.transient_finding([]))
    more = f"These are the first {_DRAWN} of {len(switchings)}. `gridlens capacitor` lists all."
    warnings = [notice(text, is_problem=True) for text in wording.transient_warnings(switchings)]
    parts = [_switching(visit.dataset, record, switching) for switching in switchings[:_DRAWN]]
    parts[0][1:1] = warnings
    return stack(
        *(one for part in parts for one in part), notice(more) if switchings[_DRAWN:] else None
    )


def _switching(dataset: Dataset, record: Record, switching: Switching) -> list[Component]:
    before, after = switching.before, switching.after
    currents = f"{significant(before.current_a[1])} → {significant(after.current_a[1])} A"
    figures = [
        KeyFigure("Current, before → after", currents),
        KeyFigure("Voltage THD", f"{before.thd_v_pct:.2f} → {after.thd_v_pct:.2f} %"),
        KeyFigure("Implied short-circuit power", f"{significant(switching.short_circuit_mva)} MVA"),
    ]
    charts = []
    for name, of_current in (("Current", True), ("Voltage", False)):
        chart_name = f"capacitor-{name.lower()}-{switching.row}"
        trace = transient_figure(record, switching, of_current=of_current)
        spectrum = sides_spectrum_figure(switching, of_current=of_current)
        charts.append(
            side_by_side(
                Chart(chart_name).card(f"{name} at the switching", trace, dataset),
                Chart(f"{chart_name}-spectrum").card(f"{name} spectrum", spectrum, dataset),
            )
        )
    return [answer(wording.transient_finding([switching]), figures), *charts]
