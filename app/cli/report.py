"""`gridlens report`."""

from typing import Annotated

import typer

from app.cli.output import DatasetName

commands = typer.Typer()


@commands.command()
def report(
    name: DatasetName,
    page: Annotated[
        list[str] | None,
        typer.Option(help="Only this page, such as harmonics or capacitor. Can be repeated."),
    ] = None,
    start: Annotated[str, typer.Option("--from", help="Such as '2024-03-01 06:00'.")] = "",
    end: Annotated[str, typer.Option("--to", help="The end of that range.")] = "",
) -> None:
    """Print a report as one HTML file: findings, charts, method, settings and sources."""
    from app.datasets import current_store
    from app.page import Visit
    from app.report import make_report
    from app.time_range import range_query, typed_time_range

    store = current_store()
    dataset = store.named(name)
    visit = Visit(store, dataset, range_query(typed_time_range(dataset, start, end)))
    # As bytes, since the file declares UTF-8 whatever the terminal's encoding.
    typer.echo(make_report(visit, page or ()).encode())
