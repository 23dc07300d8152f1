"""Errors as sentences. The traceback of a fault goes to the workspace's log, and nowhere else."""

import errno
import traceback
from datetime import UTC, datetime

from pydantic import ValidationError

from app.settings import Settings, current_workspace
from grid.errors import GridLensError

_LARGEST_LOG_BYTES = 5_000_000


def explain(error: Exception) -> str:
    if isinstance(error, GridLensError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs, or use less data."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, with gridlens prune or by hand, and try again."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    if isinstance(error, ValidationError) and error.title == Settings.__name__:
        first = error.errors()[0]
        return f"Correct GRIDLENS_{str(first['loc'][0]).upper()}. {first['msg']}."
    fault = f"GridLens failed unexpectedly ({type(error).__name__})."
    try:
        return f"{fault} Details are in {_log(error)}."
    except (OSError, GridLensError) as second:
        return f"{fault} The details could not be logged. {explain(second)}"


def _log(error: Exception) -> str:
    path = current_workspace().folder("logs") / "errors.log"
    if path.exists() and path.stat().st_size > _LARGEST_LOG_BYTES:
        path.replace(path.with_suffix(".older.log"))
    with path.open("a", encoding="utf-8") as log:
        log.write(
            f"{datetime.now(UTC).isoformat()}\n{''.join(traceback.format_exception(error))}\n"
        )
    return str(path)
