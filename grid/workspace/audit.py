"""Who did what: a record that is only ever added to."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime

import psutil
from pydantic import BaseModel, ValidationError

from grid.workspace.workspace import Workspace

AUDIT_FILE = "audit.jsonl"
_actor: ContextVar[str | None] = ContextVar("actor", default=None)


class Event(BaseModel, frozen=True):
    time: datetime
    user: str
    action: str
    subject: str
    detail: str = ""


@contextmanager
def acting_as(user: str) -> Iterator[None]:
    token = _actor.set(user)
    try:
        yield
    finally:
        _actor.reset(token)


def actor() -> str:
    """The signed-in account, or else the system's user, marked as such."""
    return _actor.get() or f"{psutil.Process().username()} (system)"


def record(workspace: Workspace, action: str, subject: str, detail: str = "") -> None:
    event = Event(
        time=datetime.now(UTC), user=actor(), action=action, subject=subject, detail=detail
    )
    with workspace.lock("audit"), (workspace.root / AUDIT_FILE).open("ab+") as file:
        # A line cut short by a full disk must not swallow the next one.
        file.seek(max(file.tell() - 1, 0))
        start = b"" if file.read() in (b"", b"\n") else b"\n"
        file.write(start + event.model_dump_json().encode() + b"\n")


def events(workspace: Workspace, last: int) -> list[Event]:
    """The newest first."""
    path, found = workspace.root / AUDIT_FILE, []
    for line in path.read_bytes().splitlines()[-last:] if path.exists() else ():
        with suppress(ValidationError):
            found.append(Event.model_validate_json(line))
    return found[::-1]
