"""Run as `uv run python -m benchmarks.speed DATA`, on Linux. It prints a table for each size."""

import multiprocessing
import os
import tempfile
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed import commands, inputs, pages
from benchmarks.speed.results import HEADER

# By size, the targets for a page and for a filter or zoom.
TARGETS_S = {1: (1.0, 0.3), 10: (2.0, 1.0)}


def main(
    data: Annotated[Path, typer.Argument(envvar="GRIDLENS_TEST_DATA", help="The real files.")],
    scale: Annotated[int | None, typer.Option(help="Only this size: 1 or 10.")] = None,
    only: Annotated[str, typer.Option(help="Only the pages that match, such as 'log data'.")] = "",
    with_commands: Annotated[bool, typer.Option("--commands/--no-commands")] = True,
    rounds: Annotated[int, typer.Option(min=1, help="Repeats after the first time.")] = 3,
    keep: Annotated[Path | None, typer.Option(help="Keep the workspaces here, to reuse.")] = None,
):
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        for size in [scale] if scale else TARGETS_S:
            folder = (keep or Path(scratch)) / f"size-{size}"
            os.environ.update(GRIDLENS_WORKSPACE=str(folder / "workspace"), GRIDLENS_DEMO="false")
            print(f"\n{size} × the usual size, on {os.cpu_count()} cores\n\n{HEADER}", flush=True)
            for timing in chain(
                _prepared(data, size, folder),
                pages.start_timings(folder),
                pages.page_timings(folder, TARGETS_S[size], rounds, only),
                commands.other_commands() if with_commands else (),
            ):
                print(timing.row(), flush=True)
                missed += [timing] * timing.is_missed
    print(f"\nTargets missed: {len(missed)}")
    raise typer.Exit(bool(missed))


def _prepared(data, size, folder):
    if (folder / "workspace").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    # Elsewhere, since a command's peak memory would start from that of this process.
    with multiprocessing.Pool(1) as pool:
        paths = [
            pool.apply(w, (data, size, folder)) for w in (inputs.write_loads, inputs.write_log)
        ]
    yield from commands.preparing_commands(*paths)


if __name__ == "__main__":
    typer.run(main)
