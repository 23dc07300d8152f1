"""Builds the Dash app."""

from pathlib import Path

import dash

from app import access, chart_export, report, shell  # noqa: F401  (chart_export registers callbacks)
from app.jobs import panel
from app.jobs.relay import RelayManager
from app.notifications import notify_error
from grid.workspace import Workspace

_ASSETS = Path(__file__).resolve().parents[1] / "assets"


def create_app(workspace: Workspace) -> dash.Dash:
    # Mantine 3 draws a blank page on the React version that Dash picks by default.
    dash._dash_renderer._set_react_version("19.2.4")
    # diskcache stores pickles, so its folder is private and apart from the uploads.
    relays = RelayManager(workspace.folder("callback-cache"))
    pages = shell.all_pages()
    app = dash.Dash(
        __name__,
        title="GridLens",
        update_title="",
        assets_folder=str(_ASSETS),
        suppress_callback_exceptions=True,
        background_callback_manager=relays,
        on_error=notify_error,
        health_endpoint="healthz",
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = shell.layout()
    access.guard(app.server)
    app.server.register_blueprint(panel.routes)
    app.server.register_blueprint(report.routes)
    for page in pages:
        if page.routes is not None:
            app.server.register_blueprint(page.routes)
    return app
