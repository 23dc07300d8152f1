"""What if: a list of changes, the search for the best switching, and saved scenarios."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from app.address import keep_in_address
from app.jobs.panel import start_job
from app.notifications import notify
from app.page import DATASET_ID
from app.pages.losses.change_form import CHANGES, form
from app.pages.losses.context import SHOWN, open_study, shown_loads
from app.pages.losses.what_if_result import result
from components.widgets import card
from grid.errors import GridLensError
from grid.network.catalogue import BUILT_IN
from grid.network.changes import Change, changed_network, dump_changes, parse_changes
from grid.network.study import Study
from grid.network.what_if import save_scenario, with_best_switching

_MOST_BRANCHES_TO_WAIT_FOR = 300
# Web servers refuse a request line of more than about 4,000 characters.
_LONGEST_ADDRESS = 3000


def section(study: Study, loads: pd.DataFrame, changes: list[Change]) -> Component:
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
        dcc.Store(CHANGES, data=dump_changes(changes)),
        dmc.Group([*form(), *search], align="end"),
        html.Div(result(study, loads, changes), id="losses-what-if"),
        dmc.Group(saving, gap="xs"),
    )


def changes_in(study: Study, query: Mapping[str, str]) -> list[Change]:
    """Those that the address holds, unless they were made on another network."""
    if query.get("on") != study.network_key:
        return []
    try:
        changes = parse_changes(json.loads(query.get("changes", "[]")))
        changed_network(study.network, changes)
    except (ValueError, GridLensError):
        return []
    return changes


@callback(
    Output("losses-what-if", "children"), Input(CHANGES, "data"), *SHOWN, prevent_initial_call=True
)
def show_result(stored: Any, dataset_id: str, days: int) -> Component | None:
    study, loads = shown_loads(dataset_id, days)
    text = json.dumps(stored, separators=(",", ":"))
    is_kept = stored and len(quote(text)) <= _LONGEST_ADDRESS
    keep_in_address(changes=text if is_kept else None, on=study.network_key if is_kept else None)
    return result(study, loads, parse_changes(stored))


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
