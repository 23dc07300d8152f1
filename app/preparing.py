"""Works out what pages need of a new or changed dataset, before anybody asks for it."""

import logging
import os
import shutil
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from app.pages.overview.checks import CHECKS
from app.pages.overview.items import fingerprint, review
from grid.errors import GridLensError
from grid.measurements.cleaning.findings import findings_of
from grid.measurements.dataset import Dataset
from grid.measurements.outline import Outline
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace
from grid.workspace.read_only import CACHE, read_only

_POLL_S = 0.5
# Of a core, for looking through a workspace of many datasets.
_LOOKING_SHARE = 0.02


def prepare(store: DatasetStore, dataset: Dataset) -> None:
    """In the order in which an operator meets the results. Only caches are written."""
    # Whatever fails here fails on its page too, and is explained there.
    with read_only(store.workspace.root), suppress(Exception):
        Outline.kept(store, dataset)
        review(store, dataset, CHECKS)
        if dataset.kind == "trend":
            findings_of(store, dataset)
    if all(other.id != dataset.id for other in store.all()):
        # It was deleted meanwhile, and a cache may have brought its folder back.
        shutil.rmtree(store.folder(dataset) / CACHE, ignore_errors=True)
        with suppress(OSError):
            store.folder(dataset).rmdir()


@contextmanager
def preparing(workspace: Workspace, listener: socket.socket) -> Iterator[None]:
    """Forks a watcher, which has the server's libraries at hand and stops with it."""
    server_pid = os.getpid()
    watcher_pid = _forked(partial(_watch, DatasetStore(workspace), server_pid, listener))
    try:
        yield
    finally:
        # Gunicorn's forked workers leave through here too.
        if os.getpid() == server_pid:
            with suppress(ProcessLookupError):
                os.killpg(watcher_pid, signal.SIGKILL)


def _watch(store: DatasetStore, server_pid: int, listener: socket.socket) -> None:
    """Each dataset gets a process of its own, which gives all its memory back."""
    listener.close()
    os.setpgid(0, 0)
    os.nice(10)

    def pause(duration_s: float) -> None:
        time.sleep(duration_s)
        if os.getppid() != server_pid:
            os.killpg(0, signal.SIGKILL)

    prepared: dict[str, str] = {}
    next_look_s = time.monotonic() + 2 * _POLL_S
    while True:
        pause(_POLL_S)
        if time.monotonic() < next_look_s:
            continue
        started_s = time.process_time()
        with suppress(OSError, GridLensError):
            for dataset in store.all():
                if prepared.get(dataset.id) != (state := fingerprint(store, dataset)):
                    prepared[dataset.id] = state
                    child_pid = _forked(partial(prepare, store, dataset))
                    while not os.waitpid(child_pid, os.WNOHANG)[0]:
                        pause(0.05)
        next_look_s = time.monotonic() + (time.process_time() - started_s) / _LOOKING_SHARE


def _forked(work: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        work()
    except Exception:
        logging.getLogger(__name__).exception("Preparing datasets has failed.")
    finally:
        os._exit(0)
