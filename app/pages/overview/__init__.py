"""The home page: what needs attention today, with a link to the evidence for each."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from app.datasets import current_store
from app.jobs.panel import open_problems
from app.jobs.records import JobRecords
from app.page import Page, page_url
from app.pages.data.preview import drop_zone
from app.pages.overview.checks import CHECKS, NEAR_LIMIT_PCT, staleness
from app.pages.overview.items import Item, Level, kept_items, review
from components.chart import source_of
from components.glossary import with_terms
from components.widgets import KeyFigure, answer, card, folded, hint, notice, stack
from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.reading.options import counted
from grid.measurements.store import DatasetStore
from grid.workspace.files import new_id

_BODY, _WAITING, _TIMER = "overview", "overview-waiting", "overview-timer"
# Datasets that have changed are reviewed in turns of about this long, and shown as they come.
_TURN_S = 1.0
_UNFOLDED_ROWS = 15
_WELCOME = (
    "Upload an analyser's log, a recorded waveform or a meter's readings. GridLens then says how "
    "distorted the supply is, whether a plant needs a capacitor bank, which model forecasts a "
    "load best, and what the network will lose tomorrow."
)

Entry = tuple[Dataset, Item]


def layout() -> Component:
    store = current_store()
    datasets = store.all()
    is_new_here = all(dataset.simulated for dataset in datasets)
    return html.Div(
        [
            notice(_WELCOME) if is_new_here else None,
            drop_zone() if is_new_here else None,
            html.Div(_body(store, datasets) if datasets else None, id=_BODY),
        ],
        className="stack follows-all-jobs",
    )


def _body(store: DatasetStore, datasets: list[Dataset], done: Sequence[str] = ()) -> Component:
    entries: list[Entry] = []
    waiting = []
    for dataset in datasets:
        items = kept_items(store, dataset)
        if items is None:
            waiting += [dataset.id] * (dataset.id not in done)
            continue
        is_forecast = any(item.path in ("/leaderboard", "/losses") for item in items)
        entries += [(dataset, i) for i in (*items, *staleness(dataset, is_forecast=is_forecast))]
    entries.sort(key=lambda entry: (entry[0].simulated, get_args(Level).index(entry[1].level)))
    pressing, ahead, sound = (
        [entry for entry in entries if entry[1].level in levels]
        for levels in (("broken", "warning"), ("ahead",), ("sound",))
    )
    untrained = hint("Nothing is forecast yet. Press Retrain on the Leaderboard page.")
    return stack(
        answer(_sentence(pressing, len(waiting)), _key_figures(store, datasets, pressing)),
        card("Needs attention", *_rows(pressing, "attention")) if pressing else None,
        card("Tomorrow", *(_rows(ahead, "ahead") if ahead else [untrained]))
        if ahead or not waiting
        else None,
        folded(f"Within limits: {len(sound)}", *_rows(sound, "sound")) if sound else None,
        _datasets(datasets),
        _next_turn(waiting, done) if waiting else None,
    )


def _next_turn(waiting: list[str], done: Sequence[str]) -> Component:
    """Dash does not let a callback's output set it off again, so a timer does."""
    progress = dcc.Store(_WAITING, data={"waiting": waiting, "done": list(done)})
    timer = dcc.Interval(_TIMER, interval=50, max_intervals=1)
    return html.Div([progress, timer], className="overview-waiting", key=new_id())


def _sentence(pressing: list[Entry], waiting: int) -> str:
    checking = f"Still checking {counted(waiting, 'dataset')}…" if waiting else ""
    if not pressing:
        return checking or "Nothing needs attention."
    count, simulated = len(pressing), sum(dataset.simulated for dataset, _ in pressing)
    of_demo = f", {'all' if simulated == count else simulated} in simulated data" * bool(simulated)
    return (
        f"{counted(count, 'thing')} need{'s' * (count == 1)} attention{of_demo}. {checking}".strip()
    )


def _key_figures(
    store: DatasetStore, datasets: list[Dataset], pressing: list[Entry]
) -> list[KeyFigure]:
    jobs = JobRecords(store.workspace).all()
    broken = sum(item.level == "broken" for _, item in pressing)
    warnings = f"A limit used to {NEAR_LIMIT_PCT} %, a forecast overload, stale data, or drift"
    return [
        KeyFigure("Datasets with a broken limit", f"{broken}"),
        KeyFigure("Warnings", f"{len(pressing) - broken}", warnings),
        KeyFigure("Running jobs", f"{sum(job.is_active for job in jobs)}"),
        KeyFigure("Jobs that broke off", f"{len(open_problems(jobs))}"),
        KeyFigure("Datasets", f"{len(datasets)}"),
    ]


def _rows(entries: list[Entry], name: str) -> list[Component]:
    rows = [
        html.Li(
            [
                html.Strong(item.topic, className=f"overview-{item.level}"),
                dcc.Link(dataset.label, href=page_url(item.path, dataset.id, **item.query)),
                html.Span(with_terms(item.text)),
            ]
        )
        for dataset, item in entries
    ]
    return _list(rows, name)


def _list(rows: Sequence[Component], name: str) -> list[Component]:
    first, rest = rows[:_UNFOLDED_ROWS], rows[_UNFOLDED_ROWS:]
    more = [html.Summary(f"{len(rest)} more"), html.Ul(rest, className="overview-rows")]
    shown = html.Ul(first, id=f"overview-{name}", className="overview-rows")
    return [shown, html.Details(more)] if rest else [shown]


def _datasets(datasets: list[Dataset]) -> Component:
    rows = [
        html.Li(
            [
                html.Span("Waveform" if dataset.kind == "waveform" else "Log", className="hint"),
                dcc.Link(dataset.label, href=page_url("/data", dataset.id)),
                source_of(dataset)["period"] or "Undated",
            ]
        )
        for dataset in datasets
    ]
    upload = dcc.Link("Upload files", href="/data", className="button")
    head = html.Div([html.H2("Datasets"), upload], className="card-head")
    return html.Section([head, *_list(rows, "datasets")], className="card")


@callback(
    Output(_BODY, "children"),
    Input(_TIMER, "n_intervals"),
    State(_WAITING, "data"),
    prevent_initial_call=True,
)
def review_some(_ticks: int, progress: dict[str, list[str]]) -> Component:
    store, done, started_s = current_store(), progress["done"], time.monotonic()
    for dataset_id in progress["waiting"]:
        # It may have been deleted meanwhile.
        with suppress(GridLensError):
            review(store, store.get(dataset_id), CHECKS)
        done.append(dataset_id)
        if time.monotonic() - started_s > _TURN_S:
            break
    return _body(store, store.all(), done)


PAGE = Page.without_dataset("/", "Overview", 0, layout)
