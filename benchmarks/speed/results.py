"""A measurement, and its row in the table."""

import os
from dataclasses import dataclass

HEADER = (
    "| What | Time (s) | Target (s) | In the window (s) | First time (s) | CPU (s) "
    "| Of that, server (s) | Peak memory (MB) | Load |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|"
)


@dataclass(frozen=True)
class Timing:
    name: str
    wall_s: float | None
    # Of the command, or of the server and the browser's main thread together.
    cpu_s: float | None
    # Of the command, or of the largest web worker so far.
    peak_mb: float
    target_s: float | None = None
    first_s: float | None = None
    server_cpu_s: float | None = None
    # Until the part of the page that is in the window has been painted.
    window_s: float | None = None

    @property
    def is_missed(self):
        return self.target_s is not None and self.wall_s > self.target_s

    def row(self):
        seconds = (
            self.wall_s,
            self.target_s,
            self.window_s,
            self.first_s,
            self.cpu_s,
            self.server_cpu_s,
        )
        cells = ["" if value is None else f"{value:.2f}" for value in seconds]
        cells[1] += " missed" * self.is_missed
        rest = [f"{self.peak_mb:.0f}", f"{os.getloadavg()[0]:.1f}"]
        return f"| {' | '.join([self.name, *cells, *rest])} |"
