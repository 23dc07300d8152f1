"""A thread that may read the workspace and change nothing in it.

Python announces every change to a file to its audit hooks, so this covers code that has never
heard of it. It stops our own code from acting for the wrong person; it is not a sandbox.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from grid.errors import GridLensError

# A folder of this name, at any depth, holds only what can be computed again.
CACHE = "cache"
_ALWAYS_WRITABLE = {CACHE, "locks", "logs"}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# By event, how many of its first arguments are paths that change.
_CHANGES = {
    "open": 1,
    "os.chmod": 1,
    "os.link": 2,
    "os.mkdir": 1,
    "os.remove": 1,
    "os.rename": 2,
    "os.rmdir": 1,
    "os.symlink": 2,
    "os.truncate": 1,
    "os.utime": 1,
    "shutil.rmtree": 1,
}
_protected: ContextVar[Path | None] = ContextVar("protected", default=None)


class ReadOnlyError(GridLensError):
    def __init__(self) -> None:
        super().__init__("A viewer's account cannot change anything. Ask an operator to do this.")


@contextmanager
def read_only(root: Path | None) -> Iterator[None]:
    """Refuse changes under `root` within the block. None lifts an outer block's refusal."""
    if root is not None:
        _listen()
    token = _protected.set(root)
    try:
        yield
    finally:
        _protected.reset(token)


def is_read_only() -> bool:
    return _protected.get() is not None


def check_writable(path: Path) -> None:
    """For a file that native code is about to write, which the hook would not hear of."""
    root = _protected.get()
    if root is None:
        return
    path = path.resolve()
    if path.is_relative_to(root) and _ALWAYS_WRITABLE.isdisjoint(path.relative_to(root).parts):
        raise ReadOnlyError


@cache
def _listen() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _CHANGES or (root := _protected.get()) is None:
        return
    if event == "open" and not arguments[2] & _WRITING:
        return
    for name in arguments[: _CHANGES[event]]:
        if isinstance(name, int):
            continue
        path = Path(os.fsdecode(name))
        # Top-level folders are made on first use, by readers too.
        if not (event == "os.mkdir" and (path.parent == root or path.is_dir())):
            check_writable(path)
