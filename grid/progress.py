"""How long work tells its caller where it stands."""

from typing import Protocol


class Report(Protocol):
    def __call__(self, fraction: float, message: str) -> None:
        """Take the share of the work done, from 0 to 1, and what is happening now."""


def report_nothing(fraction: float, message: str) -> None:
    """The `Report` of work that nobody watches."""
