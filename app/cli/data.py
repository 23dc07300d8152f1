"""`gridlens import` and `gridlens export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, DatasetName, print_result

commands = typer.Typer()


@commands.command("import")
def import_(
    name: DatasetName,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    timezone: Annotated[str | None, typer.Option(help="The site's zone: Europe/Berlin.")] = None,
    as_json: AsJson = False,
) -> None:
    """Create a dataset from files, or extend one."""
    from app.datasets import current_store
    from grid.measurements.importing import import_files

    dataset = import_files(current_store(), name, files, timezone)
    columns = [column.name for column in dataset.columns]
    result = {"rows": dataset.version.rows, "kind": dataset.kind, "columns": columns}
    print_result(result, f"Stored {dataset.version.rows:,} rows.", as_json=as_json)


@commands.command()
def export(name: DatasetName) -> None:
    """Print a dataset as CSV."""
    from app.datasets import current_store
    from grid.csv_export import to_csv

    store = current_store()
    sys.stdout.write(to_csv(store.read(store.named(name)).reset_index()))
