"""`gridlens serve`."""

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
    from app.settings import current_workspace

    listener = server.listen(host, port)
    workspace = current_workspace()

    from app.factory import create_app

    app = create_app(workspace)
    address = f"[{host}]" if ":" in host else host
    typer.echo(f"GridLens is at http://{address}:{listener.getsockname()[1]}")
    typer.echo(f"Workspace: {workspace.root}")
    server.run(app.server, listener)
