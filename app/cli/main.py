"""The `gridlens` command. Each module here that defines `commands` adds its own to it."""

import importlib
import pkgutil
import sys
from pathlib import Path

import typer


def build_cli() -> typer.Typer:
    cli = typer.Typer(
        help="Harmonics, capacitor banks, forecasts and network losses.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        module = importlib.import_module(f"{__package__}.{found.name}")
        if hasattr(module, "commands"):
            cli.add_typer(module.commands)
    return cli


def main(arguments: list[str] | None = None) -> None:
    try:
        build_cli()(arguments, prog_name="gridlens")
    except Exception as error:
        from app.errors import explain

        typer.echo(explain(error), err=True)
        sys.exit(2)
