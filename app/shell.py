"""The frame around every page: menu, dataset choice and running jobs."""

import importlib
import pkgutil
from functools import cache
from urllib.parse import parse_qsl

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html, no_update
from dash.development.base_component import Component

from app import pages
from app.datasets import current_store
from app.errors import explain
from app.jobs.panel import jobs_panel
from app.notifications import NOTIFICATIONS
from app.page import DATASET_ID, DATASET_STORE, LOCATION, REDRAW, Page, Visit, page_url
from components.widgets import notice
from grid.measurements.dataset import Dataset


@cache
def all_pages() -> list[Page]:
    modules = (
        importlib.import_module(f"{pages.__name__}.{found.name}")
        for found in pkgutil.iter_modules(pages.__path__)
    )
    return sorted((m.PAGE for m in modules if hasattr(m, "PAGE")), key=lambda p: p.menu_order)


def layout() -> Component:
    header = html.Header(
        [
            html.Span([html.Img(src="/assets/logo.svg", alt=""), "GridLens"], className="brand"),
            html.Nav(id="menu", className="menu"),
        ],
        className="top-bar",
    )
    page = dcc.Loading(
        html.Div(id="page"),
        target_components={"page": "children"},  # type: ignore[arg-type]
        delay_show=400,
        overlay_style={"visibility": "visible", "opacity": 0.4},
        className="page-spinner",
    )
    return dmc.MantineProvider(
        [
            dcc.Location(LOCATION, refresh="callback-nav"),
            dcc.Store(REDRAW),
            dmc.NotificationContainer(id=NOTIFICATIONS),
            header,
            html.Main([jobs_panel(), page]),
        ],
        theme={"primaryColor": "blue", "primaryShade": 8, "defaultRadius": "md"},
    )


@callback(
    Output("menu", "children"),
    Output("page", "children"),
    Input(LOCATION, "pathname"),
    Input(LOCATION, "search"),
    Input(REDRAW, "data"),
)
def draw_page(path: str, search: str | None, _redraw: object) -> tuple[list[Component], Component]:
    query = dict(parse_qsl((search or "").lstrip("?")))
    menu: list[Component] = [
        dcc.Link(
            page.title,
            href=page_url(page.path, query.get("dataset")),
            id=f"menu-{page.path.strip('/') or 'home'}",
            className="current" if page.path == path else "",
        )
        for page in all_pages()
    ]
    path = "/data" if path == "/" else path
    page = next((page for page in all_pages() if page.path == path), None)
    if page is None:
        return menu, notice("There is no such page. Choose one from the menu.")
    return menu, _page_with_heading(page, query)


def _page_with_heading(page: Page, query: dict[str, str]) -> Component:
    store = current_store()
    datasets = store.all()
    suitable = [dataset for dataset in datasets if page.suits(dataset)]
    if not suitable:
        return html.Div([html.H1(page.title), dcc.Store(DATASET_STORE), page.empty()])
    wanted = next((dataset for dataset in datasets if dataset.id == query.get("dataset")), None)
    dataset = wanted if wanted in suitable and wanted else suitable[0]
    try:
        body = page.layout(Visit(store, dataset, query))
    except Exception as error:
        body = notice(explain(error), is_problem=True)
    substitution = None
    if wanted and wanted is not dataset:
        substitution = notice(
            f'"{wanted.label}" holds nothing for this page. This is "{dataset.label}".'
        )
    return html.Div(
        [
            _heading(page, dataset, suitable),
            dcc.Store(DATASET_STORE, data=dataset.id),
            substitution,
            body,
        ],
        className="stack",
        # A new key makes React forget the previous page's zoom and typed values.
        key=f"{page.path}-{dataset.id}",
    )


def _heading(page: Page, dataset: Dataset, choices: list[Dataset]) -> Component:
    choice = dmc.Select(
        id="dataset-choice",
        value=dataset.id,
        data=[{"value": other.id, "label": other.label} for other in choices],
        allowDeselect=False,
        w=340,
        **{"aria-label": "Dataset"},
    )
    badge = dmc.Badge("Simulated data", color="grape", size="lg") if dataset.simulated else None
    return html.Div([html.H1(page.title), badge, choice], className="page-heading")


@callback(
    Output(LOCATION, "search"),
    Input("dataset-choice", "value"),
    DATASET_ID,
    prevent_initial_call=True,
)
def choose_dataset(chosen_id: str, shown_id: str) -> object:
    return no_update if chosen_id == shown_id else page_url("", chosen_id)
