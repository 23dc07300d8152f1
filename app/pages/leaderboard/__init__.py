"""The Leaderboard page: which model forecasts a signal best, and what it forecasts."""

from dash import dcc, html
from dash.development.base_component import Component

from app.page import Page, Visit
from app.pages.leaderboard import board, charts, live, retrain, studies, summary
from app.pages.leaderboard.view import CHOICES_STORE, PATH, View
from components.widgets import needs_upload
from forecasting.run_store import RunStore
from forecasting.task_setup import can_forecast


def layout(visit: Visit) -> Component:
    runs = RunStore(visit.store, visit.dataset)
    view = View.find(runs, visit.query)
    training = live.training_request(runs)
    parts = [
        dcc.Store(CHOICES_STORE, data=view.choices if view else {}),
        summary.opening(view) if view else None,
        retrain.section(runs, view, training, visit.query.get("target")),
        live.section(runs, training) if training else None,
    ]
    if view is not None:
        parts += [board.section(view), charts.section(view), studies.section(view)]
    # A new key makes React forget another task's typed values and zoom.
    return html.Div(parts, className="stack", key=view.run.id if view else "untrained")


PAGE = Page(
    path=PATH,
    title="Leaderboard",
    menu_order=50,
    layout=layout,
    suits=can_forecast,
    empty=lambda: needs_upload("a signal logged over time, such as a feeder's load"),
)
