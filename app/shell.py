"""The frame around every page: menu, dataset choice and running jobs."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from app import address, pages, table_export
from app.access.menu import account_menu
from app.datasets import current_store
from app.errors import explain
from app.heading import heading
from app.jobs.panel import jobs_panel
from app.notifications import NOTIFICATIONS
from app.page import DATASET_STORE, Page, Visit
from components.widgets import notice, stack
from grid.measurements.dataset import Dataset


@cache
def all_pages() -> list[Page]:
    modules = (
        importlib.import_module(f"{pages.__name__}.{found.name}")
        for found in pkgutil.iter_modules(pages.__path__)
    )
    return sorted((m.PAGE for m in modules if hasattr(m, "PAGE")), key=lambda p: p.menu_order)


def layout() -> Component:
    menu = [dcc.Link(page.title, href=page.path, id=f"menu-{page.name}") for page in all_pages()]
    theme_toggle = dmc.ColorSchemeToggle(
        id="theme",
        lightIcon=html.Span(className="theme-icon"),
        darkIcon=html.Span(className="theme-icon"),
        variant="default",
        size="lg",
        **{"aria-label": "Switch between the light and the dark theme"},
    )
    header = html.Header(
        [
            html.A("Skip to the page", href="#page", className="skip-link"),
            html.Span([html.Img(src="/assets/logo.svg", alt=""), "GridLens"], className="brand"),
            html.Nav(menu, id="menu", className="menu"),
            account_menu(),
            theme_toggle,
        ],
        className="top-bar",
    )
    page = dcc.Loading(
        html.Div(id="page", tabIndex=-1),
        target_components={"page": "children"},  # type: ignore[arg-type]
        delay_show=400,
        overlay_style={"visibility": "visible", "opacity": 0.4},
        className="page-spinner",
    )
    return dmc.MantineProvider(
        [
            *address.stores(),
            *table_export.stores(),
            dmc.NotificationContainer(id=NOTIFICATIONS),
            header,
            html.Main([jobs_panel(), page]),
        ],
        theme={"primaryColor": "blue", "primaryShade": 8, "defaultRadius": "md"},
        defaultColorScheme="auto",
    )


@callback(Output("page", "children"), Input(address.ADDRESS, "data"), prevent_initial_call=True)
def draw_page(wanted: dict[str, str]) -> Component:
    page = next((page for page in all_pages() if page.path == wanted["path"]), None)
    if page is None:
        return stack(
            html.H1("Not found"), notice("There is no such page. Choose one from the menu.")
        )
    query = address.query_of(wanted["search"])
    store = current_store()
    datasets = store.all()
    suitable = [dataset for dataset in datasets if page.suits(dataset)]
    if not suitable:
        return stack(html.H1(page.title), dcc.Store(DATASET_STORE), _or_explained(page.empty))
    chosen = next((dataset for dataset in datasets if dataset.id == query.get("dataset")), None)
    visit = Visit(store, chosen if chosen in suitable and chosen else suitable[0], query)
    return html.Div(
        [
            heading(page, visit, suitable),
            dcc.Store(DATASET_STORE, data=visit.dataset.id),
            _substitution(visit, chosen),
            _or_explained(lambda: page.layout(visit)),
        ],
        className="stack",
        # A new key makes React forget the previous view's zoom and typed values.
        key=f"{page.path}-{visit.dataset.id}-{query.get('from')}-{query.get('to')}",
    )


def _or_explained(draw: Callable[[], Component]) -> Component:
    try:
        return draw()
    except Exception as error:
        return notice(explain(error), is_problem=True)


def _substitution(visit: Visit, chosen: Dataset | None) -> Component | None:
    if "dataset" not in visit.query or chosen is visit.dataset:
        return None
    reason = f'"{chosen.label}" holds nothing for this page' if chosen else "That dataset is gone"
    return notice(f'{reason}. This is "{visit.dataset.label}".')
