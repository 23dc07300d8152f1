"""Issuing the purchase schedule, and the record of those issued."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, State, callback, dcc, html, no_update, set_props
from dash.development.base_component import Component

from app.datasets import current_store
from app.jobs.panel import start_job
from app.notifications import notify
from app.page import DATASET_ID
from app.pages.losses.context import SHOWN, open_study
from components.chart import csv_download
from components.widgets import card, data_table, hint
from forecasting.losses.outlook import Outlook, loss_outlook
from forecasting.losses.period import coming_period
from forecasting.losses.prediction import METHOD_TITLES, Method
from forecasting.losses.schedule import (
    Schedule,
    issue_schedule,
    issued_schedule,
    issued_schedules,
    settle,
)
from grid.network.study import Study

_SETTLED_SCHEDULES = 31


def controls(outlook: Outlook) -> list[Component]:
    if not outlook.period.is_forecast:
        return []
    method = dmc.Select(
        id="losses-method",
        value=outlook.method,
        data=[{"value": name, "label": METHOD_TITLES[name]} for name in outlook.curves],
        allowDeselect=False,
        size="xs",
        w=140,
        className="screen-only operators-only",
        **{"aria-label": "Method of the schedule"},
    )
    button = dmc.Button(
        "Issue purchase schedule", id="losses-issue", size="xs", className="operators-only"
    )
    return [method, button]


def issued_section(study: Study) -> Component:
    """Filled by a callback, so that scoring the schedules does not hold the page up."""
    stores = [dcc.Store("losses-issued-id"), dcc.Download("losses-schedule-download")]
    return html.Div([html.Div(id="losses-issued"), *stores])


@callback(
    Output("losses-schedule-download", "data"),
    Input("losses-issue", "n_clicks"),
    State("losses-method", "value"),
    *SHOWN,
    running=[(Output("losses-issue", "loading"), True, False)],
    prevent_initial_call=True,
)
def issue(clicks: int | None, method: Method, dataset_id: str, days: int) -> Any:
    if not clicks:
        return no_update
    study = open_study(dataset_id)
    outlook = loss_outlook(study, coming_period(study, days))
    if method == "nodal" and outlook.flow and outlook.flow.losses.solver == "pandapower":
        parameters = {"dataset_id": dataset_id, "days": days, "schedule_method": method}
        start_job("loss_forecast", "Issuing the purchase schedule", dataset_id, parameters)
        notify("pandapower is solving the bands. The schedule will appear under Issued schedules.")
        return no_update
    schedule = issue_schedule(study, outlook, method)
    set_props("losses-issued-id", {"data": schedule.id})
    return _download(schedule)


@callback(Input("losses-update", "n_clicks"), *SHOWN, prevent_initial_call=True)
def update(clicks: int | None, dataset_id: str, days: int) -> None:
    if clicks:
        parameters = {"dataset_id": dataset_id, "days": days}
        start_job("loss_forecast", "Updating the loss forecast", dataset_id, parameters)


@callback(Output("losses-issued", "children"), Input("losses-issued-id", "data"), DATASET_ID)
def list_issued(_newest_id: str | None, dataset_id: str) -> Component | None:
    study = open_study(dataset_id)
    schedules = issued_schedules(study.store, study.dataset)
    if not schedules:
        return None
    price = study.settings.error_price_eur_per_mwh
    settled = settle(study.store, study.dataset, schedules[:_SETTLED_SCHEDULES])
    settled = settled.reindex([schedule.id for schedule in schedules])
    columns = {
        "Delivery from": [f"{s.periods[0].start:%Y-%m-%d %H:%M}" for s in schedules],
        "Issued (UTC)": [f"{s.issued:%Y-%m-%d %H:%M}" for s in schedules],
        "Method": [METHOD_TITLES[s.method] for s in schedules],
        "Periods": [len(s.periods) for s in schedules],
        "Scheduled (MWh)": [s.total_mwh for s in schedules],
        "Periods measured": settled["measured_periods"],
        "Actual (MWh)" if study.is_metered else "Computed (MWh)": settled["actual_mwh"],
        "Error (MWh)": settled["error_mwh"],
        "Error (EUR)": price * settled["error_mwh"],
        "File": "Download CSV",
        "id": settled.index,
    }
    formats = {name: ",.3f" for name in columns if "MWh" in name} | {"Error (EUR)": ",.2f"}
    table = data_table(
        "losses-issued-table",
        pd.DataFrame(columns),
        formats=formats,
        column_options={name: {"minWidth": 150} for name in list(columns)[:2]}
        | {"id": {"hide": True}, "File": {"cellClass": "losses-link"}},
        caveat=study.caveat,
        getRowId="params.data.id",
    )
    kept = f"Kept as issued. The latest {_SETTLED_SCHEDULES} are scored as measurements arrive."
    return card("Issued schedules", hint(kept), table)


@callback(
    Output("losses-schedule-download", "data", allow_duplicate=True),
    Input("losses-issued-table", "cellClicked"),
    DATASET_ID,
    prevent_initial_call=True,
)
def download_issued(cell: dict[str, Any] | None, dataset_id: str) -> Any:
    if not cell or cell["colId"] != "File":
        return no_update
    store = current_store()
    return _download(issued_schedule(store, store.get(dataset_id), cell["rowId"]))


def _download(schedule: Schedule) -> dict[str, Any]:
    name = f"loss-schedule-{schedule.periods[0].start:%Y-%m-%d}-{schedule.method}"
    return csv_download(schedule.table(), {"note": schedule.note, "file": name})
