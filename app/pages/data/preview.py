"""Dropped files: what was read from them, before anything is stored."""

from itertools import count
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from app.datasets import current_store
from app.errors import explain
from app.jobs.after_import import after_import
from app.notifications import notify
from app.page import LOCATION, page_url, redraw_page
from app.pages.data import facts
from app.pages.data.column_table import column_table, correction
from app.pages.data.options_form import FOLDED_OPTIONS, chosen_options, control, option_id
from components.figures.data import series_figure
from components.widgets import answer, card, folded, notice, side_by_side, stack
from grid.demo.samples import SAMPLES
from grid.errors import GridLensError
from grid.measurements.corrections import correct_column, corrected
from grid.measurements.dataset import Dataset
from grid.measurements.importing import Extension, extension, import_files, read_for
from grid.measurements.outline import Outline
from grid.measurements.reading import limits
from grid.measurements.reading.files import Reading, in_utc
from grid.measurements.reading.options import Question, counted, quoted
from grid.measurements.skim import Skim
from grid.measurements.store import DatasetStore, usual_step_s
from grid.measurements.uploads import Uploads

_NEW = "new"
_PLOT_POINTS = 1000


def drop_zone() -> Component:
    """assets/data.js takes the files, and puts their ids in `data-uploads`."""
    hint = "CSV, Excel, Parquet or COMTRADE; also in gzip or zip; several at once; up to 1 GB each"
    limit: dict[str, Any] = {
        "data-limit-bytes": limits.FILE_BYTES,
        "data-too-large": limits.TOO_LARGE,
    }
    samples = [html.A(one.title, href=f"/data/samples/{name}") for name, one in SAMPLES.items()]
    parts = [
        html.Button(
            [html.Strong("Drop files here, or click to choose"), html.Span(hint, className="hint")],
            id="data-drop",
            **limit,
        ),
        html.P(["Simulated sample files: ", *samples], id="data-samples", className="hint"),
        html.Div(
            [html.Span(id="data-progress-text"), html.Progress(id="data-progress", max="100")],
            id="data-sending",
            hidden=True,
        ),
        html.Div(id="data-refusal", className="notice problem", role="alert"),
        dcc.Store("data-uploads"),
        html.Div(id="data-preview"),
    ]
    return html.Div(parts, className="stack data-upload")


@callback(
    Output("data-preview", "children"), Input("data-uploads", "data"), prevent_initial_call=True
)
def open_preview(upload_ids: list[str]) -> Component:
    store = current_store()
    names = [file.name for file in Uploads(store.workspace).files(upload_ids)]
    datasets = [dataset for dataset in store.all() if not dataset.simulated]
    known = (d.id for d in datasets if set(names) <= {source.filename for source in d.sources})
    targets = [{"value": d.id, "label": f"Add to {d.name}"} for d in datasets]
    choices = [
        dmc.Select(
            id="data-target",
            label="Store as",
            data=[{"value": _NEW, "label": "A new dataset"}, *targets],
            value=next(known, _NEW),
            allowDeselect=False,
            w=260,
        ),
        dmc.TextInput(id="data-name", label="Name", value=_free_name(store, names[0]), w=260),
        control("timezone", option_id("timezone")),
        dmc.Button("Store", id="data-store", disabled=True),
        dmc.Button("Discard", id="data-discard", variant="default"),
    ]
    others = f" and {counted(len(names) - 1, 'other file')}" if len(names) > 1 else ""
    replace = dmc.Checkbox(id="data-replace", label="Replace the stored values", display="none")
    options = dmc.Group([control(name, option_id(name)) for name in FOLDED_OPTIONS])
    return html.Div(
        [
            card(f"Not stored yet: {names[0]}{others}", dmc.Group(choices, align="end"), replace),
            dcc.Loading(html.Div(id="data-reading"), delay_show=300),
            folded("Correct the reading", options),
            dcc.Store("data-corrections", data={}),
        ],
        className="stack",
        key=upload_ids[0],
    )


def _free_name(store: DatasetStore, filename: str) -> str:
    stem = filename.removesuffix(".gz").rsplit(".", 1)[0][:100].strip() or "Dataset"
    taken = {dataset.name for dataset in store.all()}
    names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


@callback(
    Output("data-reading", "children"),
    Output("data-store", "disabled"),
    Input(option_id(ALL), "value"),
    Input("data-target", "value"),
    State(option_id(ALL), "id"),
    State("data-uploads", "data"),
    State("data-corrections", "data"),
)
def show_reading(
    values: list[object],
    target: str,
    ids: list[dict[str, str]],
    upload_ids: list[str],
    corrections: dict[str, dict],
) -> tuple[Component, bool]:
    store = current_store()
    set_props("data-name", {"display": "block" if target == _NEW else "none"})
    try:
        dataset = None if target == _NEW else store.get(target)
        files = Uploads(store.workspace).files(upload_ids)
        reading = read_for(store, dataset, files, chosen_options(ids, values))
        change = extension(store, dataset, reading.measurements) if dataset else None
    except Question as question:
        reply = control(question.option, {"data-answer": question.option})
        return html.Div(
            [notice(question.text, is_problem=True), reply], className="card stack"
        ), True
    except Exception as error:
        return notice(explain(error), is_problem=True), True
    differs = bool(change and change.differing)
    set_props("data-replace", {"display": "block" if differs else "none", "checked": False})
    effect = _effect(dataset, change) if dataset and change else None
    advice = None
    if reading.measurements.kind == "trend" and not reading.measurements.timezone:
        advice = notice("Give the site's time zone: forecasts need it for local time and holidays.")
    return stack(effect, advice, _what_was_read(reading, corrections)), False


def _effect(dataset: Dataset, change: Extension) -> Component:
    added_columns = len(change.joined.columns) - len(dataset.columns)
    added = f"{counted(change.added_rows, 'row')} and {counted(added_columns, 'column')}"
    text = f'This adds {added if change.is_changed else "nothing"} to "{dataset.name}".'
    if change.differing:
        text += (
            f" The overlap disagrees in {counted(sum(change.differing.values()), 'value')}, of "
            f"{quoted(*change.differing)}. The stored ones are kept unless you replace them."
        )
    return notice(text, is_problem=bool(change.differing))


def _what_was_read(reading: Reading, corrections: dict[str, dict]) -> Component:
    read = reading.measurements
    skim = Skim.of(read.spool) if read.spool else None
    table = in_utc(skim.table if skim else read.table)
    if read.timezone and getattr(table.index, "tz", None):
        table = table.tz_convert(read.timezone, copy=False)
    columns = {c.name: corrected(c, corrections.get(c.name, {})) for c in read.columns}
    outline = Outline.skimmed(skim) if skim else Outline.of(table)
    shown = facts.first_series(outline, read.columns)
    figure = series_figure(table[shown], columns, points=_PLOT_POINTS)
    plot = dcc.Graph(figure=figure, config={"displayModeBar": False}, style={"height": 280})
    decisions = [part for d in reading.decisions for part in (html.Dt(d.topic), html.Dd(d.text))]
    return stack(
        answer(
            f"Read {facts.extent(read.kind, table.index, read.rows, len(columns))}.",
            facts.key_figures(read.kind, table.index, usual_step_s(read.table.index), outline),
        ),
        side_by_side(
            card("How it was read", html.Dl(decisions, className="data-decisions")),
            card("First columns", plot),
        ),
        card("Columns", column_table("data-new-columns", outline, list(columns.values()))),
    )


@callback(
    Input({"data-answer": ALL}, "value"),
    State(option_id("missing"), "value"),
    prevent_initial_call=True,
)
def take_answer(answers: list[Any], missing: list[str] | None) -> None:
    if ctx.triggered_id and answers and answers[0]:
        option = ctx.triggered_id["data-answer"]
        value = [*(missing or []), *answers[0]] if option == "missing" else answers[0]
        set_props(option_id(option), {"value": value})


@callback(
    Output("data-corrections", "data"),
    Input("data-new-columns", "cellValueChanged"),
    State("data-corrections", "data"),
    prevent_initial_call=True,
)
def note_corrections(edits: list[dict[str, Any]] | None, corrections: dict[str, dict]) -> object:
    for header, change in map(correction, edits or []):
        corrections[header] = corrections.get(header, {}) | change
    return corrections if edits else no_update


@callback(
    Input("data-store", "n_clicks"),
    State("data-uploads", "data"),
    State("data-target", "value"),
    State("data-name", "value"),
    State(option_id(ALL), "id"),
    State(option_id(ALL), "value"),
    State("data-replace", "checked"),
    State("data-corrections", "data"),
    running=[(Output("data-store", "loading"), True, False)],
    prevent_initial_call=True,
)
def store_files(
    clicks: int | None,
    upload_ids: list[str],
    target: str,
    name: str,
    ids: list[dict[str, str]],
    values: list[object],
    replace: bool | None,
    corrections: dict[str, dict],
) -> None:
    if not clicks:
        return
    store = current_store()
    uploads = Uploads(store.workspace)
    if target == _NEW and store.find(name.strip()):
        raise GridLensError(
            f'A dataset is already named "{name}". Choose another name, or add to it.'
        )
    name = name if target == _NEW else store.get(target).name
    files, options = uploads.files(upload_ids), chosen_options(ids, values)
    imported = import_files(store, name, files, options, replace_values=bool(replace))
    uploads.discard(upload_ids)
    for column in imported.dataset.columns:
        if column.name in corrections:
            correct_column(store, imported.dataset, column.name, corrections[column.name])
    after_import(store.workspace, imported.dataset)
    notify(imported.summary)
    set_props(LOCATION, {"href": page_url("/data", imported.dataset.id)})
    redraw_page()


@callback(
    Input("data-discard", "n_clicks"), State("data-uploads", "data"), prevent_initial_call=True
)
def discard_files(clicks: int | None, upload_ids: list[str]) -> None:
    if clicks:
        Uploads(current_store().workspace).discard(upload_ids)
        set_props("data-preview", {"children": None})
