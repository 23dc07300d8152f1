"""Errors as sentences. The traceback of a fault goes to the workspace's log, and nowhere else."""

import traceback
from datetime import UTC, datetime

from app.settings import current_workspace
from grid.errors import GridLensError


def explain(error: Exception) -> str:
    if isinstance(error, GridLensError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs, or use less data."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    log_path = current_workspace().folder("logs") / "errors.log"
    with log_path.open("a", encoding="utf-8") as log:
        log.write(
            f"{datetime.now(UTC).isoformat()}\n{''.join(traceback.format_exception(error))}\n"
        )
    return f"GridLens failed unexpectedly ({type(error).__name__}). Details are in {log_path}."
