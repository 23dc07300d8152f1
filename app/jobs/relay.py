"""Background callbacks on diskcache, each on a thread.

Dash would fork the web worker for each one. That copy holds the worker's open connections and
whatever locks its other threads had, and outlives the server. Ours only relay a job's record.
"""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diskcache
from dash import DiskcacheManager

from grid.workspace.files import new_id

# A relay ends by itself after this, since a closed tab says nothing. An open tab starts the next.
LEASE_S = 30
_current = threading.local()


def is_wanted() -> bool:
    """Whether the background callback on this thread should carry on."""
    return _current.lease in _current.cache


class RelayManager(DiskcacheManager):
    def __init__(self, folder: Path) -> None:
        super().__init__(diskcache.Cache(folder), expire=LEASE_S)
        # An open SQLite connection must not cross gunicorn's fork.
        self.handle.close()

    def call_job_fn(self, key: str, job_fn: Callable[..., None], args: Any, context: Any) -> int:
        lease = int(new_id(), 16)
        self.handle.set(lease, True, expire=LEASE_S)

        def relay() -> None:
            _current.lease, _current.cache = lease, self.handle
            with self.handle:
                job_fn(key, self._make_progress_key(key), args, context, expire=LEASE_S)

        threading.Thread(target=relay, daemon=True).start()
        return lease

    def job_running(self, job: str) -> bool:
        return int(job) in self.handle

    def terminate_job(self, job: str | None) -> None:
        if job is not None:
            self.handle.delete(int(job))
