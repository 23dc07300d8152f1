"""`gridlens harmonics`."""

import math
from typing import Annotated, Any

import typer

from app.cli.output import AsJson, DatasetName, print_result

commands = typer.Typer()


@commands.command()
def harmonics(
    name: DatasetName,
    standard: Annotated[
        str | None, typer.Option(help='Part of a name, such as "50160", "519" or "61000".')
    ] = None,
    nominal_voltage: Annotated[
        float | None, typer.Option(help="In V, line to line. It is remembered.")
    ] = None,
    demand_current: Annotated[
        float | None, typer.Option(help="IEEE 519's I_L, in A. It is remembered.")
    ] = None,
    short_circuit_current: Annotated[
        float | None, typer.Option(help="IEEE 519's Isc, in A. It is remembered.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Spectra, powers and limit verdicts of a waveform or an analyser's log."""
    from app.datasets import current_store
    from grid.quality.limits.assessment import assess
    from grid.quality.settings import save_site_facts
    from grid.quality.study import open_study
    from grid.quality.summary import summarise

    store = current_store()
    facts = {
        "nominal_voltage_v": nominal_voltage,
        "demand_current_a": demand_current,
        "short_circuit_current_a": short_circuit_current,
    }
    given = {fact: value for fact, value in facts.items() if value is not None}
    study = open_study(store, save_site_facts(store, store.named(name), given))
    result = summarise(study, assess(study, standard))
    print_result(result, _as_text(study.dataset.label, result), as_json=as_json)


def _as_text(label: str, result: dict[str, Any]) -> str:
    lines = [f"{label}: {result['summary']}"]
    for name, channel in result["channels"].items():
        thd_pct = channel["thd_pct"]
        lines.append(f"  {name}: THD {'undefined' if math.isnan(thd_pct) else f'{thd_pct:.2f} %'}")
    return "\n".join(lines + result["notes"])
