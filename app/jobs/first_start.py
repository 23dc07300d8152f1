"""The demo is built beside the starting server, so that neither waits for the other."""

from pathlib import Path

from app.jobs.queue import submit
from grid.workspace import Workspace


def start_demo(workspace: Workspace) -> None:
    if not demo_marker(workspace).exists():
        submit(workspace, "demo", "Preparing the demo", None, {})


def demo_marker(workspace: Workspace) -> Path:
    return workspace.root / "demo-started"
