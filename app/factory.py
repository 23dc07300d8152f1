"""Builds the Dash app."""

from pathlib import Path

import dash
from flask import Response
from werkzeug.exceptions import HTTPException

from app import chart_export, report, shell  # noqa: F401  (chart_export registers callbacks)
from app.access.guard import guard, refusal
from app.errors import explain
from app.jobs import panel
from app.jobs.relay import RelayManager
from app.notifications import notify_error
from grid.errors import GridLensError
from grid.workspace import Workspace

_ASSETS = Path(__file__).resolve().parents[1] / "assets"
# Dash's polyfill swaps in a slow trim, parseInt and parseFloat, which Plotly calls for every point.
_SCRIPTS = """<script>const native = [String.prototype.trim, { parseInt, parseFloat }];</script>
{%scripts%}
<script>String.prototype.trim = native[0]; Object.assign(window, native[1]);</script>"""


def create_app(workspace: Workspace, scratch: Path, *, needs_login: bool) -> dash.Dash:
    """`scratch` is shared by the web workers. diskcache keeps pickles there, so it is private."""
    # Mantine 3 draws a blank page on the React version that Dash picks by default.
    dash._dash_renderer._set_react_version("19.2.4")
    pages = shell.all_pages()
    app = dash.Dash(
        __name__,
        title="GridLens",
        update_title="",
        assets_folder=str(_ASSETS),
        suppress_callback_exceptions=True,
        background_callback_manager=RelayManager(scratch / "callbacks"),
        on_error=notify_error,
        health_endpoint="healthz",
    )
    index = app.index_string.replace("<html>", '<html lang="en">')
    app.index_string = index.replace("{%scripts%}", _SCRIPTS)
    app.layout = shell.layout()
    guard(app.server, workspace, scratch, needs_login=needs_login)
    app.server.register_error_handler(Exception, _as_sentence)
    app.server.register_blueprint(panel.routes)
    app.server.register_blueprint(report.routes)
    for page in pages:
        if page.routes is not None:
            app.server.register_blueprint(page.routes)
    return app


def _as_sentence(error: Exception) -> Response | HTTPException:
    if isinstance(error, HTTPException):
        return error
    return refusal(explain(error), 400 if isinstance(error, GridLensError) else 500)
