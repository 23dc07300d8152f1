"""`gridlens capacitor`."""

from typing import Annotated, Any

import typer

from app.cli.output import AsJson, DatasetName, print_result

commands = typer.Typer()


@commands.command()
def capacitor(
    name: DatasetName,
    state: Annotated[
        str | None, typer.Option(metavar="COL", help="The column that holds the bank's state.")
    ] = None,
    off: Annotated[
        str | None, typer.Option(metavar="NAME", help="A second dataset, logged with the bank off.")
    ] = None,
    find: Annotated[
        bool, typer.Option("--find", help="Find the switchings from the steps in Q and voltage.")
    ] = False,
    short_circuit_mva: Annotated[float | None, typer.Option(min=0.001)] = None,
    nominal_voltage_v: Annotated[float | None, typer.Option(min=1, help="Line to line.")] = None,
    rating_kvar: Annotated[float | None, typer.Option(help="Of the installed bank.")] = None,
    detuning_pct: Annotated[float | None, typer.Option(help="Of the installed bank.")] = None,
    pf_target: Annotated[float | None, typer.Option(help="Lagging; 0.95 by default.")] = None,
    leading_pf_target: Annotated[float | None, typer.Option(help="0.98 by default.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what switching a capacitor bank does, whether it is safe, and what size is needed.

    Options hold for this run only. Whatever they leave open is as set on the page.
    """
    from app.datasets import current_store
    from grid.errors import GridLensError
    from grid.quality.capacitor import summary, transient
    from grid.quality.capacitor.settings import read_settings
    from grid.quality.capacitor.study import BankStudy

    store = current_store()
    dataset = store.named(name)
    sources = [s for s, given in (("column", state), ("files", off), ("found", find)) if given]
    if len(sources) > 1:
        raise GridLensError("Give only one of --state, --off and --find.")
    if dataset.kind == "waveform":
        switchings = transient.find_switchings(transient.read_record(store, dataset))
        result = summary.summarise_switchings(switchings)
    else:
        settings = read_settings(store, dataset).changed(
            **_given(rating_kvar=rating_kvar, detuning_pct=detuning_pct, state_column=state),
            **_given(pf_target=pf_target, leading_pf_target=leading_pf_target),
            **_given(off_dataset_id=off and store.named(off).id),
            # Corrections made on the page belong to the source chosen there.
            **({"source": sources[0], "marks": ()} if sources else {}),
        )
        facts = _given(short_circuit_mva=short_circuit_mva, nominal_voltage_v=nominal_voltage_v)
        dataset = dataset.model_copy(update={"site": dataset.site.model_copy(update=facts)})
        result = summary.summarise_study(BankStudy.of(store, dataset, settings))
    result |= {"dataset": dataset.name, "simulated": dataset.simulated}
    print_result(result, _as_text(dataset.label, result), as_json=as_json)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _as_text(label: str, result: dict[str, Any]) -> str:
    lines = [label, result["finding"], *result["warnings"], *result.get("notes", [])]
    if result.get("recommendation"):
        lines.append(result["recommendation"]["advice"])
    if result["effects"]:
        lines.append(f"\n{'On minus off':<36}{'raw':>12}{'at equal load':>15}  95 % interval")
    for effect in result["effects"].values():
        if effect["order"] is None:
            name = f"{effect['label']}, {effect['unit']}" if effect["unit"] else effect["label"]
            numbers = "{raw:>12.5g}{matched:>15.5g}  {low:.5g} to {high:.5g}".format(**effect)
            lines.append(f"{name:<36}{numbers}".replace("nan", "–"))
    return "\n".join(lines)
