"""`gridlens serve` and `gridlens worker`."""

import gc
import os
import sys
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback asks for a login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8050,
) -> None:
    """Run the dashboard."""
    # Before NumPy loads. OpenBLAS's threads spin on cores that a job is using, and stall a page.
    os.environ["OPENBLAS_DEFAULT_NUM_THREADS"] = "1"
    # Arrow's own allocator would keep what each thread once needed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

    from app import server
    from app.access.accounts import Accounts
    from app.jobs.first_start import start_demo
    from app.jobs.runner import OWNER_PID
    from app.settings import LOOPBACK_HOSTS, Settings, current_workspace

    settings, workspace = Settings(), current_workspace()
    listener = server.listen(host, port)
    os.environ[OWNER_PID] = str(os.getpid())
    if settings.demo:
        start_demo(workspace)

    # Nothing that the libraries build as they load is garbage.
    gc.disable()
    from app.factory import create_app
    from app.preparing import preparing

    needs_login = settings.login or settings.behind_proxy or host not in LOOPBACK_HOSTS
    address = f"[{host}]" if ":" in host else host
    lines = [
        f"GridLens is at http://{address}:{listener.getsockname()[1]}",
        f"Workspace: {workspace.root}",
    ]
    if needs_login and not Accounts(workspace).all():
        lines.append("Nobody can sign in yet. Make an account with: gridlens user add NAME")
    with server.scratch_folder() as scratch:
        app = create_app(workspace, scratch, needs_login=needs_login)
        gc.freeze()
        gc.enable()
        typer.echo("\n".join(lines))
        with preparing(workspace, listener):
            server.run(app.server, listener)


@commands.command()
def worker(
    gpu: Annotated[
        bool | None,
        typer.Option("--gpu/--no-gpu", help="Take the GPU queue too. Default: if a GPU works."),
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(min=1, help="Models at once. Default: the cores, or 2 on a GPU.")
    ] = None,
) -> None:
    """Train models for a dashboard that shares this workspace and broker."""
    from app.doctor import probe_device
    from app.jobs.broker import CPU_QUEUE, GPU_QUEUE, Broker
    from app.settings import current_workspace

    workspace, broker = current_workspace(), Broker()
    if gpu is None:
        device = probe_device()
        typer.echo(f"Device: {device}")
        gpu = device.startswith("GPU")
    queues = [GPU_QUEUE, CPU_QUEUE] if gpu else [CPU_QUEUE]
    typer.echo(f"Working on {workspace.root}, for {' and '.join(queues)} at {broker.address}")
    sys.exit(broker.work(queues, concurrency or (2 if gpu else min(os.cpu_count() or 1, 6))))
