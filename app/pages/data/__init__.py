"""The Data page: bring files in, and see what is stored."""

from dash.development.base_component import Component

from app.page import Page, Visit
from app.pages.data import keeping, preview, routes, stored
from components.widgets import stack


def _layout(visit: Visit) -> Component:
    return stack(preview.drop_zone(), stored.layout(visit, keeping.settings(visit)))


PAGE = Page(
    path="/data",
    title="Data",
    menu_order=10,
    layout=_layout,
    suits=lambda _dataset: True,
    empty=preview.drop_zone,
    routes=routes.blueprint,
    report=stored.report,
    follows_time_range=True,
)
