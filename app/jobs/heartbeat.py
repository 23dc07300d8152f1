"""How a job shows that its process lives, and what is known of it once it does not.

The process holds a lock on its heartbeat file, which the system releases however it dies. Unlike
a time limit, that is known at once, needs no common clock, and lets a loaded machine be slow.
"""

import fcntl
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

# Given back when the job ends, so that a full disk has room for saying so.
_RESERVE_BYTES = 64 * 1024
_LINE_BYTES = 200
_LITTLE_MEMORY = 0.1


@dataclass(frozen=True)
class Heartbeat:
    # A child that inherits it holds the lock too.
    descriptor: int

    @classmethod
    def start(cls, path: Path) -> Self:
        with path.open("wb") as file:
            file.write(b"Its process was stopped as it started.".ljust(_RESERVE_BYTES))
            file.flush()
            fcntl.flock(file, fcntl.LOCK_EX)
            return cls(os.dup(file.fileno()))

    def beat(self) -> None:
        """Leave the cause to give if this beat turns out to be the last."""
        used_gb, memory = psutil.Process().memory_info().rss / 1e9, psutil.virtual_memory()
        if memory.available < _LITTLE_MEMORY * memory.total:
            cause = f"The machine ran out of memory while this used {used_gb:.1f} GB."
        else:
            cause = (
                "Its process was killed: by hand, by a restart or at a memory limit. "
                f"It was using {used_gb:.1f} GB."
            )
        with suppress(OSError):
            os.pwrite(self.descriptor, cause.encode().ljust(_LINE_BYTES), 0)

    def give_back_reserve(self) -> None:
        os.ftruncate(self.descriptor, _LINE_BYTES)

    def close(self) -> None:
        os.close(self.descriptor)


def cause_of_death(path: Path) -> str | None:
    """None while the process lives."""
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return file.read(_LINE_BYTES).decode().strip()
    except BlockingIOError:
        return None
    except FileNotFoundError:
        return "Its process is gone."
