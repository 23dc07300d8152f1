"""The result of a what-if, beside the base case."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from dash import html
from dash.development.base_component import Component

from app.pages.losses.context import period_text
from app.pages.losses.where import stamped
from components.chart import Chart
from components.figures.losses.curves import what_if_figure
from components.figures.losses.diagram import one_line_diagram
from components.widgets import notice, plain_table, side_by_side, significant, stack
from grid.network.changes import Change, Plant
from grid.network.study import Study, name_list
from grid.network.what_if import Case, Comparison, compare

CURVE = Chart("losses-what-if")
DIAGRAM = Chart("losses-what-if-diagram")
# By whether the limits hold in the base case, and with the changes.
_LIMIT_VERBS = {
    (True, True): "stays within",
    (True, False): "now breaks",
    (False, True): "comes back within",
    (False, False): "still breaks",
}
_ASSUMED_OUTPUT = "Illustration: the output of new plants is assumed"


def result(study: Study, loads: pd.DataFrame, changes: list[Change]) -> Component | None:
    if not changes:
        return None
    comparison = compare(study, loads, changes)
    changed = comparison.changed
    peak = int(np.nan_to_num(changed.flow.losses.total_mw).argmax())
    diagram = one_line_diagram(changed.network, changed.flow.states, peak, study.settings.limits)
    has_plant = any(isinstance(change, Plant) for change in changes)
    caveat = study.caveat or (_ASSUMED_OUTPUT if has_plant else "")

    def chart(which: Chart, title: str, figure: go.Figure, height_px: int) -> Component:
        period = period_text(comparison.times)
        return which.card(
            title, figure, study.dataset, caveat=caveat, period=period, height_px=height_px
        )

    return stack(
        html.P(_verdict(study, comparison), className="answer", id="losses-verdict"),
        _coverage(comparison),
        side_by_side(
            stack(
                _change_list(study, changes),
                plain_table(_table(study, comparison), caveat=caveat),
                chart(CURVE, "Losses with the changes", what_if_figure(comparison), 220),
            ),
            chart(
                DIAGRAM, "The changed network at its peak", stamped(diagram, loads.index[peak]), 540
            ),
        ),
    )


def _verdict(study: Study, comparison: Comparison) -> str:
    saving_mwh, changed = comparison.saving_mwh, comparison.changed
    if saving_mwh is None and comparison.cut_off_buses:
        return (
            f"These changes leave {significant(changed.unserved_mwh)} MWh of load unserved: "
            f"{name_list(comparison.cut_off_buses)} would have no supply."
        )
    if saving_mwh is None:
        return "With these changes no step converges: the network cannot carry the load."
    money = abs(saving_mwh) * study.settings.energy_price_eur_per_mwh
    share = abs(saving_mwh) / (comparison.base.loss_mwh or np.nan)
    limits = _LIMIT_VERBS[comparison.base.is_within_limits, changed.is_within_limits]
    return (
        f"These changes {'save' if saving_mwh >= 0 else 'add'} {significant(abs(saving_mwh))} MWh "
        f"of losses ({100 * share:.1f} %), worth {money:,.0f} EUR. The network {limits} its limits."
    )


def _coverage(comparison: Comparison) -> Component | None:
    steps, compared = len(comparison.times), comparison.compared_steps
    if compared in (0, steps):
        return None
    message = f"Only {compared} of {steps} steps have a result in both cases, and are compared."
    return notice(message, is_problem=True)


def _change_list(study: Study, changes: list[Change]) -> Component:
    def remove(position: int) -> Component:
        return html.Button("Remove", id={"losses-remove": position}, className="losses-link")

    items = [html.Li([c.describe(study.network), remove(at)]) for at, c in enumerate(changes)]
    return html.Ol(items, id="losses-change-list")


def _table(study: Study, comparison: Comparison) -> pd.DataFrame:
    price = study.settings.energy_price_eur_per_mwh

    def column(case: Case) -> dict[str, str]:
        return {
            "Losses (MWh)": significant(case.loss_mwh, 4),
            f"Their cost at {price:g} EUR/MWh (EUR)": significant(price * case.loss_mwh),
            "Unserved load (MWh)": significant(case.unserved_mwh) if case.unserved_mwh else "0",
            "Highest loading (%)": significant(case.peak_loading_pct),
            "Voltage (pu)": f"{case.min_voltage_pu:.3f} to {case.max_voltage_pu:.3f}",
        }

    cases = {"Base case": column(comparison.base), "With the changes": column(comparison.changed)}
    return pd.DataFrame(cases).reset_index(names="Figure")
