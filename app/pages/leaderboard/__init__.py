"""The Leaderboard page: which model forecasts a signal best, and what it forecasts."""

from dash import dcc, html
from dash.development.base_component import Component

from app.page import Page, Visit
from app.pages.leaderboard import board, charts, live, retrain, studies, summary
from app.pages.leaderboard.view import CHOICES_STORE, PATH, View
from components.widgets import needs_upload, stack
from forecasting.run_store import RunStore
from forecasting.task import duration_text
from forecasting.task_setup import can_forecast

_METHOD = (
    "The record is split in time. Models learn from its first part, are ranked on the validation "
    "span that follows, and are scored on the test span at its end. Each forecast uses only what "
    "was known at its origin, and is scored against the raw measurements.",
    "Skill is the share of the error that a model removes from the better of two naive forecasts: "
    "the last value, or the same time a day or a week ago. The bands come from past errors.",
)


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


def report(visit: Visit) -> Component | None:
    view = View.find(RunStore(visit.store, visit.dataset), visit.query)
    if view is None:
        return None
    return stack(
        summary.opening(view), board.section(view), charts.section(view), studies.section(view)
    )


def reported_settings(visit: Visit) -> dict[str, object]:
    view = View.find(RunStore(visit.store, visit.dataset), visit.query)
    assert view is not None
    task, run = view.task, view.run
    return {
        "Targets": ", ".join(task.targets),
        "Step": duration_text(task.step_s),
        "Horizon (steps)": task.horizon,
        "Gap before the first lead (steps)": task.gap,
        "Inputs": ", ".join(run.inputs) or "none",
        "Known ahead": ", ".join(task.known_ahead) or "none",
        "Learnt from": "the cleaned view" if task.cleaned else "the raw values",
        "Strategy": run.plan.strategy,
        "Folds of the test span": run.plan.folds,
        "Seed": run.plan.recipe.seed,
        "Trained": f"{run.created:%Y-%m-%d %H:%M} UTC",
    }


PAGE = Page(
    path=PATH,
    title="Leaderboard",
    menu_order=50,
    layout=layout,
    suits=can_forecast,
    empty=lambda: needs_upload("a signal logged over time, such as a feeder's load"),
    report=report,
    method=_METHOD,
    settings=reported_settings,
)
