"""The dashboard under embedded gunicorn."""

import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from werkzeug.middleware.proxy_fix import ProxyFix

from app.settings import Settings
from app.web_worker import start_chores
from grid.errors import GridLensError


class _Gunicorn(BaseApplication):
    """Takes the app as an object: gunicorn's loader would find a user's own `app.py` first."""

    def __init__(self, server: Flask, options: dict[str, Any]) -> None:
        self._server = server
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._server


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise GridLensError(
            f"Port {port} on {host} cannot be used: {error.strerror}. "
            "Choose another with --port or --host."
        ) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Private and on local disk, which the workspace need not be."""
    folder, owner_pid = tempfile.mkdtemp(prefix="gridlens-"), os.getpid()
    # systemd's cleaning of old temporary files passes over a locked folder.
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH)
    try:
        yield Path(folder)
    finally:
        # Gunicorn's forked workers leave through here too.
        if os.getpid() == owner_pid:
            shutil.rmtree(folder, ignore_errors=True)


def run(server: Flask, listener: socket.socket) -> None:
    if Settings().behind_proxy:
        server.wsgi_app = ProxyFix(server.wsgi_app)  # type: ignore[method-assign]
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": Settings().web_workers,
        "worker_class": "gthread",
        "threads": 4,
        "timeout": 300,
        "graceful_timeout": 2,
        "loglevel": "warning",
        "post_worker_init": start_chores,
        "control_socket_disable": True,
    }
    _Gunicorn(server, options).run()
