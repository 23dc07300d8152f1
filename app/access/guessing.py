"""Limits on wrong passwords, counted across the web workers."""

from pathlib import Path

import diskcache

from app.access.accounts import name_key

WINDOW_S = 300
# The first is tight. The others are loose, so that one machine cannot lock a colleague out.
_PER_NAME_AND_ADDRESS, _PER_NAME, _PER_ADDRESS = 5, 50, 50


class Guesses:
    def __init__(self, folder: Path) -> None:
        self._counts = diskcache.Cache(folder)
        # An open SQLite connection must not cross gunicorn's fork.
        self._counts.close()

    def may_try(self, name: str, address: str) -> bool:
        """Counts the try before it is checked, so that many at once gain nothing."""
        limits = _limits(name, address)
        with self._counts.transact():
            if any(self._counts.get(key, 0) >= limit for key, limit in limits.items()):
                return False
            for key in limits:
                self._counts.add(key, 0, expire=WINDOW_S)
                self._counts.incr(key)
        return True

    def was_right(self, name: str, address: str) -> None:
        own, *shared = _limits(name, address)
        with self._counts.transact():
            self._counts.delete(own)
            for key in filter(self._counts.__contains__, shared):
                self._counts.decr(key)


def _limits(name: str, address: str) -> dict[str, int]:
    return {
        f"both {address} {name_key(name)}": _PER_NAME_AND_ADDRESS,
        f"name {name_key(name)}": _PER_NAME,
        f"address {address}": _PER_ADDRESS,
    }
