"""What if: a list of changes, their result beside the base case, and saved scenarios."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from app.jobs.panel import start_job
from app.notifications import notify
from app.page import DATASET_ID
from app.pages.losses.change_form import CHANGES, form
from app.pages.losses.context import SHOWN, clock_time, open_study, shown_loads
from components.chart import Chart
from components.figures.losses.curves import what_if_figure
from components.figures.losses.diagram import one_line_diagram
from components.widgets import card, data_table, notice, side_by_side, significant, stack
from grid.errors import GridLensError
from grid.network.catalogue import BUILT_IN
from grid.network.changes import Change, Plant, dump_changes, parse_changes
from grid.network.study import Study, name_list
from grid.network.what_if import Case, Comparison, compare, save_scenario, with_best_switching

CURVE = Chart("losses-what-if")
DIAGRAM = Chart("losses-what-if-diagram")
_MOST_BRANCHES_TO_WAIT_FOR = 300
_ASSUMED_OUTPUT = "Illustration: the output of new plants is assumed"


def section(study: Study) -> Component:
    # The benchmark networks draw switches only on their ties, though every station has them.
    any_line = study.network_key in BUILT_IN or "l" not in set(study.network.net.switch["et"])
    search = [
        dmc.Button("Find the best switching", id="losses-search", ml="auto"),
        dmc.Checkbox(id="losses-any-line", label="Any line can be opened", checked=any_line, mb=8),
    ]
    saving = [
        dmc.Autocomplete(
            id="losses-scenario",
            placeholder="Scenario name",
            data=list(study.settings.of_network(study.network_key).scenarios),
            value="",
            size="xs",
            **{"aria-label": "Scenario name"},
        ),
        *(
            dmc.Button(verb, id=f"losses-scenario-{verb.lower()}", size="xs", variant="default")
            for verb in ("Save", "Open", "Delete")
        ),
    ]
    return card(
        "What if",
        dcc.Store(CHANGES, data=[]),
        dmc.Group([*form(), *search], align="end"),
        html.Div(id="losses-what-if"),
        dmc.Group(saving, gap="xs"),
    )


@callback(
    Output("losses-what-if", "children"), Input(CHANGES, "data"), *SHOWN, prevent_initial_call=True
)
def show_result(stored: Any, dataset_id: str, days: int) -> Component | None:
    changes = parse_changes(stored)
    if not changes:
        return None
    study, loads = shown_loads(dataset_id, days)
    comparison = compare(study, loads, changes)
    changed = comparison.changed
    peak = int(np.nan_to_num(changed.flow.losses.total_mw).argmax())
    diagram = one_line_diagram(changed.network, changed.flow.states, peak, study.settings.limits)
    diagram_title = f"With the changes, {clock_time(loads.index[peak])}"
    has_plant = any(isinstance(change, Plant) for change in changes)
    dataset, caveat = study.dataset, study.caveat or (_ASSUMED_OUTPUT if has_plant else "")
    return stack(
        html.P(_verdict(study, comparison), className="answer", id="losses-verdict"),
        _coverage(comparison),
        side_by_side(
            stack(
                _change_list(study, changes),
                _table(study, comparison),
                CURVE.card(
                    "Losses", what_if_figure(comparison), dataset, caveat=caveat, height_px=220
                ),
            ),
            DIAGRAM.card(diagram_title, diagram, dataset, caveat=caveat, height_px=540),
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
    limits = "stays within" if changed.is_within_limits else "breaks"
    return (
        f"These changes {'save' if saving_mwh >= 0 else 'add'} {significant(abs(saving_mwh))} MWh "
        f"of losses ({share:.1%}), worth {money:,.0f} EUR. The network {limits} its limits."
    )


def _coverage(comparison: Comparison) -> Component | None:
    steps, compared = len(comparison.times), comparison.compared_steps
    if compared in (0, steps):
        return None
    message = f"Only {compared} of {steps} steps have a result in both cases, and are compared."
    return notice(message, is_problem=True)


def _change_list(study: Study, changes: list[Change]) -> Component:
    def remove(position: int) -> Component:
        button_id = {"losses-remove": position}
        return dmc.Button("Remove", id=button_id, size="compact-xs", variant="subtle", ml="xs")

    items = [html.Li([c.describe(study.network), remove(at)]) for at, c in enumerate(changes)]
    return html.Ol(items, id="losses-change-list")


def _table(study: Study, comparison: Comparison) -> Component:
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
    table = pd.DataFrame(cases).reset_index(names="Figure")
    return data_table("losses-what-if-table", table, column_options={"Figure": {"flex": 2}})


@callback(
    Output(CHANGES, "data", allow_duplicate=True),
    Input({"losses-remove": ALL}, "n_clicks"),
    State(CHANGES, "data"),
    prevent_initial_call=True,
)
def remove_change(clicks: list[int | None], stored: list[Any]) -> Any:
    if not any(clicks):
        return no_update
    return [change for change, clicked in zip(stored, clicks, strict=False) if not clicked]


@callback(
    Output(CHANGES, "data", allow_duplicate=True),
    Input("losses-search", "n_clicks"),
    State("losses-any-line", "checked"),
    State(CHANGES, "data"),
    *SHOWN,
    running=[(Output("losses-search", "loading"), True, False)],
    prevent_initial_call=True,
)
def search(_clicks: int, any_line: bool, stored: Any, dataset_id: str, days: int) -> Any:
    study, loads = shown_loads(dataset_id, days)
    is_large = len(study.network.branches) > _MOST_BRANCHES_TO_WAIT_FOR
    if is_large or study.flow(loads).losses.solver == "pandapower":
        parameters = {
            "dataset_id": dataset_id,
            "days": days,
            "any_line": any_line,
            "changes": stored,
        }
        start_job("best_switching", "Finding the best switching", dataset_id, parameters)
        notify(
            'This search takes a while. Its result will be saved as the scenario "Best switching".'
        )
        return no_update
    changes, best = with_best_switching(study, loads, parse_changes(stored), any_line=any_line)
    notify(best.summary, is_problem=not best.is_within_limits)
    return dump_changes(changes)


@callback(
    Output("losses-scenario", "data"),
    Input("losses-scenario-save", "n_clicks"),
    Input("losses-scenario-delete", "n_clicks"),
    State("losses-scenario", "value"),
    State(CHANGES, "data"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_or_delete(
    _saves: int, _deletes: int, name: str, stored: Any, dataset_id: str
) -> list[str]:
    study = open_study(dataset_id)
    if ctx.triggered_id == "losses-scenario-delete":
        _saved(study, name)
        names = save_scenario(study, name, None)
        notify(f'Deleted "{name}".')
        return names
    if not stored:
        raise GridLensError("There is nothing to save. Add a change first.")
    names = save_scenario(study, name, parse_changes(stored))
    notify(f'Saved "{name}".')
    return names


@callback(
    Output(CHANGES, "data", allow_duplicate=True),
    Input("losses-scenario-open", "n_clicks"),
    State("losses-scenario", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def open_scenario(_clicks: int, name: str, dataset_id: str) -> list[dict[str, Any]]:
    return dump_changes(_saved(open_study(dataset_id), name))


def _saved(study: Study, name: str) -> list[Change]:
    scenarios = study.settings.of_network(study.network_key).scenarios
    if name.strip() not in scenarios:
        raise GridLensError("No scenario has that name. Choose one from the list.")
    return list(scenarios[name.strip()])
