"""`gridlens derive`."""

from typing import Annotated

import typer

from app.cli.output import AsJson, DatasetName, print_result

commands = typer.Typer()


@commands.command()
def derive(
    name: DatasetName,
    signal: Annotated[str, typer.Argument(metavar="SIGNAL", help="The derived column's name.")],
    add: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="A column to add, such as an import.")
    ] = None,
    subtract: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A column to subtract, such as an export."),
    ] = None,
    unit: Annotated[
        str | None,
        typer.Option(help="By default the unit in SIGNAL, or the first column's as a power."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the signal.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a signal: a signed sum of columns, energy as power, or a register as consumption."""
    from app.datasets import current_store
    from grid.measurements.derived.editing import add_signal, formula, remove_signal

    store = current_store()
    if remove:
        remove_signal(store, store.named(name), signal)
        print_result({"removed": signal}, f'Removed "{signal}".', as_json=as_json)
        return
    dataset = add_signal(
        store, store.named(name), signal, add=add or (), subtract=subtract or (), unit=unit
    )
    added = dataset.columns[-1]
    print_result(
        {"signal": added.name, "unit": added.unit, "formula": formula(added)},
        f"{added.name} = {formula(added)}" + (f", in {added.unit}" if added.unit else ""),
        as_json=as_json,
    )
