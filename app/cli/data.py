"""`gridlens import`, `export`, `datasets`, `rename` and `delete`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.output import AsJson, DatasetName, print_result

commands = typer.Typer()


def _option(metavar: str, explanation: str) -> Any:
    return typer.Option(metavar=metavar, help=explanation)


@commands.command("import")
def import_(
    context: typer.Context,
    name: DatasetName,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    timezone: Annotated[str | None, _option("TZ", "The site's zone: Europe/Berlin.")] = None,
    country: Annotated[str | None, _option("CC", "For holidays; by default the zone's.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="In an overlap, new values win.")
    ] = False,
    date_order: Annotated[str | None, _option("dmy|mdy|ymd", "The order within a date.")] = None,
    decimal: Annotated[str | None, _option("point|comma", "The decimal mark.")] = None,
    stamps: Annotated[
        str | None, _option("start|end", "What a stamp marks of its interval.")
    ] = None,
    clock: Annotated[str | None, _option("local|standard|utc", "The stamps' clock.")] = None,
    encoding: Annotated[str | None, _option("NAME", "Such as utf-8 or cp1250.")] = None,
    separator: Annotated[
        str | None, _option("NAME", "comma, semicolon, tab, bar or space.")
    ] = None,
    sheet: Annotated[str | None, _option("NAME", "Read only this sheet of a workbook.")] = None,
    header_row: Annotated[int | None, _option("N", "The row in which the header starts.")] = None,
    time_column: Annotated[str | None, _option("HEADER", "The column of times.")] = None,
    layout: Annotated[str | None, _option("wide|long|days", "How the rows are laid out.")] = None,
    step_minutes: Annotated[float | None, _option("N", "The length of a numbered period.")] = None,
    time_unit: Annotated[str | None, _option("s|ms|us|ns", "Of a waveform's elapsed time.")] = None,
    sample_rate: Annotated[float | None, _option("HZ", "For a waveform without times.")] = None,
    missing: Annotated[list[str] | None, _option("TEXT", "A cell that means no value.")] = None,
    as_json: AsJson = False,
) -> None:
    """Create a dataset from files, or extend one."""
    from app.datasets import current_store
    from app.jobs.after_import import after_import
    from grid.measurements.importing import import_files
    from grid.measurements.reading.archives import InputFile
    from grid.measurements.reading.options import read_options
    from grid.measurements.waveform_files import with_data_files

    files = with_data_files(files)
    has_namesakes = len({path.name for path in files}) < len(set(files))
    inputs = [InputFile(path, str(path) if has_namesakes else path.name) for path in files]
    options = read_options(context.params)
    store = current_store()
    imported = import_files(store, name, inputs, options, country=country, replace_values=replace)
    after_import(store.workspace, imported.dataset)
    dataset, version = imported.dataset, imported.dataset.version
    decisions = [f"{decision.topic}: {decision.text}" for decision in imported.decisions]
    result = {
        "rows": version.rows,
        "kind": dataset.kind,
        "columns": [column.name for column in dataset.columns],
        "added_rows": imported.added_rows,
        "differing_values": imported.differing_values,
        "changed": imported.is_changed,
        "start": version.start and version.start.isoformat(),
        "end": version.end and version.end.isoformat(),
        "step_s": version.step_s,
        "timezone": dataset.site.timezone,
        "country": dataset.site.country,
        "decisions": decisions,
    }
    advice = " Use --replace to take the new ones." * (
        bool(imported.differing_values) and not replace
    )
    print_result(result, "\n  ".join([imported.summary + advice, *decisions]), as_json=as_json)
    if as_json and advice:
        typer.echo(imported.summary + advice, err=True)


@commands.command()
def export(
    name: DatasetName,
    cleaned: Annotated[bool, typer.Option("--cleaned", help="Without the faults.")] = False,
) -> None:
    """Print a dataset as CSV."""
    from app.datasets import current_store
    from grid.measurements.exporting import dataset_csv

    store = current_store()
    for piece in dataset_csv(store, store.named(name), cleaned=cleaned):
        sys.stdout.buffer.write(piece.encode())
    sys.stdout.flush()


@commands.command()
def datasets(as_json: AsJson = False) -> None:
    """List the stored datasets."""
    from app.datasets import current_store

    stored = current_store().all()
    found = [
        {"name": d.name, "kind": d.kind, "rows": d.version.rows, "simulated": d.simulated}
        for d in stored
    ]
    lines = [f"{d.label}: {d.kind}, {d.version.rows:,} rows" for d in stored]
    print_result({"datasets": found}, "\n".join(lines) or "Nothing is stored yet.", as_json=as_json)


@commands.command()
def rename(name: DatasetName, new_name: str) -> None:
    """Give a dataset another name."""
    from app.datasets import current_store

    store = current_store()
    typer.echo(f'"{name}" is now "{store.rename(store.named(name), new_name).name}".')


@commands.command()
def delete(
    name: DatasetName,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a dataset, with its original files, models and results."""
    from app.datasets import current_store

    store = current_store()
    dataset = store.named(name)
    if not yes:
        typer.confirm(f'Delete "{name}", its original files, models and results?', abort=True)
    store.delete(dataset)
    typer.echo(f'Deleted "{name}".')
