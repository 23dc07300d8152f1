"""`gridlens losses`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.output import AsJson, DatasetName, print_result

commands = typer.Typer()

_NETWORK_HELP = (
    "A pandapower .json or .xlsx file, or cigre-mv, cigre-mv-pv-wind or cigre-mv-reinforced. "
    "By default the network chosen on the Losses page, which is CIGRE MV to begin with."
)


@commands.command()
def losses(
    name: DatasetName,
    network: Annotated[str | None, typer.Option(metavar="FILE", help=_NETWORK_HELP)] = None,
    as_json: AsJson = False,
) -> None:
    """Compute the losses of lines and transformers over the measured span."""
    from app.datasets import current_store
    from grid.network.catalogue import BUILT_IN
    from grid.network.library import add_network
    from grid.network.study import Study
    from grid.network.totals import measured_total

    store = current_store()
    dataset = store.named(name)
    if network is not None and network not in BUILT_IN:
        network = add_network(store, dataset, Path(network).read_bytes(), Path(network).name)
    study = Study.open(store, dataset, network)
    total, solved = measured_total(study)
    result: dict[str, Any] = asdict(total) | {
        "solver": solved and solved.solver,
        "network": study.network_title,
        "illustration": study.placement.is_illustration,
        "at_nominal_power": study.placement.unplaced(study.network),
    }
    lines = [
        f"{study.network_title} loses {total.loss_mwh:,.3f} MWh over {total.steps:,} steps.",
        f"Solver: {solved.solver}. {solved.fallback_reason}" if solved else "",
        total.explanation,
        study.caveat,
    ]
    print_result(result, "\n".join(filter(None, lines)), as_json=as_json)
