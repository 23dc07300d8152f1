"""`gridlens serve`."""

import os
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="A loopback address.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8050,
) -> None:
    """Run the dashboard."""
    from app import server
    from app.jobs.first_start import start_demo
    from app.jobs.runner import SERVER_PID
    from app.settings import Settings, current_workspace

    listener = server.listen(host, port)
    workspace = current_workspace()
    os.environ[SERVER_PID] = str(os.getpid())
    if Settings().demo:
        start_demo(workspace)

    from app.factory import create_app

    app = create_app(workspace)
    address = f"[{host}]" if ":" in host else host
    typer.echo(f"GridLens is at http://{address}:{listener.getsockname()[1]}")
    typer.echo(f"Workspace: {workspace.root}")
    server.run(app.server, listener)
