"""Real processes for tests and benchmarks: commands, Redis and workers."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

GRIDLENS = Path(sys.executable).with_name("gridlens")


def until(condition, what, timeout_s=120):
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"Waited in vain for {what}"
        time.sleep(0.05)
    return result


@contextmanager
def running(*command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def processes_on(workspace):
    """The living processes, but this one, that were started on this workspace."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_ours = process.environ().get("GRIDLENS_WORKSPACE") == str(workspace.root)
            if is_ours and process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


@contextmanager
def redis_server(folder):
    """Yield the URL of a Redis of our own, which keeps nothing on disk."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ("--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder)
    with running("redis-server", *options, env={"PATH": os.environ["PATH"]}) as server:
        assert any("Ready to accept" in line for line in server.stdout)
        yield f"redis://127.0.0.1:{port}/0"


def snapshot(root):
    """The content of every lasting file in a workspace."""
    files = (path for path in root.rglob("*") if path.is_file())
    passing = {"cache", "locks", "logs"}
    return {
        str(path.relative_to(root)): path.read_bytes()
        for path in files
        if passing.isdisjoint(path.relative_to(root).parts)
    }
