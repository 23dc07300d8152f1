"""A dataset's report, made of the pages that suit it."""

from collections.abc import Sequence
from urllib.parse import quote

from flask import Blueprint, Response, request

from app.datasets import current_store
from app.errors import explain
from app.page import Page, Visit
from app.shell import all_pages
from app.time_range import moment_text
from components.chart import file_stem
from components.report.document import Section, report_html
from components.widgets import answer, notice
from grid.errors import GridLensError
from grid.measurements.skim import rows_to_draw

routes = Blueprint("report", __name__)


def make_report(visit: Visit, page_names: Sequence[str] = ()) -> str:
    """Of the named pages, or else of all that have something to say."""
    suitable = {page.name: page for page in all_pages() if page.suits(visit.dataset)}
    if unsuitable := [name for name in page_names if name not in suitable]:
        raise GridLensError(
            f'"{visit.dataset.name}" has no page "{unsuitable[0]}". '
            f"Choose among: {', '.join(suitable)}."
        )
    pages = [page for name, page in suitable.items() if name in page_names or not page_names]
    sections = [section for page in pages if (section := _section(page, visit, bool(page_names)))]
    selected_range = ""
    if visit.time_range and any(page.follows_time_range for page in pages):
        start, end = map(moment_text, visit.time_range)
        selected_range = (
            f"The range {start} to {end} is selected. Charts over time and the harmonic findings "
            "are of that range, and other findings of the whole record."
        )
    times = rows_to_draw(visit.store, visit.dataset, []).index
    return report_html(visit.dataset, times, sections, selected_range)


def _section(page: Page, visit: Visit, is_asked_for: bool) -> Section | None:
    """A page that fails says why, and the others are still reported."""
    try:
        if (body := (page.report or page.layout)(visit)) is not None:
            return Section(page.title, body, page.method, page.settings(visit))
        untrained = answer("There is no forecast to report yet. Train one on this page first.")
        return Section(page.title, untrained, (), {}) if is_asked_for else None
    except Exception as error:
        return Section(page.title, notice(explain(error), is_problem=True), (), {})


@routes.get("/report/<dataset_id>/<page_name>")
def download_report(dataset_id: str, page_name: str) -> Response:
    """The Data page's report covers every page."""
    store, page_names = current_store(), [] if page_name == "data" else [page_name]
    try:
        visit = Visit(store, store.get(dataset_id), request.args)
        response = Response(make_report(visit, page_names), mimetype="text/html")
    except Exception as error:
        return Response(explain(error), 400, mimetype="text/plain")
    name = quote(file_stem(" ".join([visit.dataset.label, *page_names, "report"])))
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{name}.html"
    return response
