"""A dataset's name and site, its downloads, and deleting it."""

import dash_mantine_components as dmc
from dash import Input, State, callback, dcc, html, set_props
from dash.development.base_component import Component

from app.datasets import current_store
from app.notifications import notify
from app.page import DATASET_ID, LOCATION, Visit, redraw_page
from app.pages.data.options_form import control
from components.widgets import folded, stack
from grid.measurements.dataset import Dataset
from grid.measurements.importing import set_timezone
from grid.measurements.site import check_country, check_timezone, countries


def settings(visit: Visit) -> Component:
    dataset = visit.dataset
    by_name = sorted(countries().items(), key=lambda country: country[1])
    form = [
        dmc.TextInput(id="data-rename", label="Name", value=dataset.name, w=260),
        control("timezone", "data-site-zone", value=dataset.site.timezone, allowDeselect=False),
        dmc.Select(
            id="data-country",
            label="Country, for holidays",
            data=[{"value": code, "label": name} for code, name in by_name],
            value=dataset.site.country,
            searchable=True,
            limit=50,
        ),
        dmc.Button("Save", id="data-save"),
    ]
    has_demo = any(other.simulated for other in visit.store.all())
    question = f'Delete "{dataset.name}", with its original files, models and results, for good?'
    return stack(
        folded("Name and site", dmc.Group(form, align="end")),
        folded("Download", _downloads(dataset)),
        dmc.Group(
            [
                _confirmed("Delete this dataset", "data-delete", question),
                _confirmed("Remove the demo", "data-remove-demo", "Remove the simulated datasets?")
                if has_demo
                else None,
            ]
        ),
    )


def _confirmed(label: str, control_id: str, question: str) -> Component:
    button = html.Button(label, className="button data-quiet-button")
    return dcc.ConfirmDialogProvider(button, id=control_id, message=question)


def _downloads(dataset: Dataset) -> Component:
    links = {"raw.csv": "Every column, as measured (CSV)"}
    if dataset.kind == "trend":
        links["cleaned.csv"] = "Every column, cleaned (CSV)"
    links |= {f"originals/{s.sha256}": f"Original: {s.filename}" for s in dataset.sources}
    items = [html.A(text, href=f"/data/{dataset.id}/{path}") for path, text in links.items()]
    return html.Div(items, id="data-downloads")


@callback(
    Input("data-save", "n_clicks"),
    State("data-rename", "value"),
    State("data-site-zone", "value"),
    State("data-country", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def save_settings(
    _clicks: int, name: str, zone: str | None, country: str | None, dataset_id: str
) -> None:
    store = current_store()
    dataset = store.rename(store.get(dataset_id), name)
    if zone and zone != dataset.site.timezone:
        set_timezone(store, dataset, check_timezone(zone))
    if country != dataset.site.country:
        store.update_site(dataset, country=country and check_country(country))
    notify("Saved.")
    redraw_page()


@callback(Input("data-delete", "submit_n_clicks"), DATASET_ID, prevent_initial_call=True)
def delete_dataset(confirmations: int | None, dataset_id: str) -> None:
    if confirmations:
        store = current_store()
        dataset = store.get(dataset_id)
        store.delete(dataset)
        _leave(f'Deleted "{dataset.name}".')


@callback(Input("data-remove-demo", "submit_n_clicks"), prevent_initial_call=True)
def remove_the_demo(confirmations: int | None) -> None:
    from grid.demo import remove_demo

    if confirmations:
        remove_demo(current_store())
        _leave("The demo is removed.")


def _leave(message: str) -> None:
    notify(message)
    set_props(LOCATION, {"search": ""})
    redraw_page()
