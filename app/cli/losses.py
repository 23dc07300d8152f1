"""`gridlens losses` and `gridlens loss-schedule`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.output import AsJson, DatasetName, MaxAge, print_result
from grid.errors import GridLensError

if TYPE_CHECKING:
    from forecasting.losses.backtest import Request
    from grid.network.study import Study

commands = typer.Typer()

_NETWORK_HELP = (
    "A pandapower .json or .xlsx file, or cigre-mv, cigre-mv-pv-wind or cigre-mv-reinforced. "
    "By default the network chosen on the Losses page, which is CIGRE MV to begin with."
)
Week = Annotated[bool, typer.Option("--week", help="A week ahead, in place of a day.")]


class ScheduleMethod(StrEnum):
    NODAL = "nodal"
    DIRECT = "direct"
    SEASONAL_NAIVE = "seasonal_naive"


@commands.command()
def losses(
    name: DatasetName,
    network: Annotated[str | None, typer.Option(metavar="FILE", help=_NETWORK_HELP)] = None,
    test_steps: Annotated[
        int | None, typer.Option(min=1, help="Backtest the loss forecast on the last N rows.")
    ] = None,
    train: Annotated[
        bool, typer.Option("--train", help="Train and backtest for whole delivery days.")
    ] = False,
    gap: Annotated[
        int | None, typer.Option(min=0, help="Steps between the last known row and the first lead.")
    ] = None,
    week: Week = False,
    with_raw: Annotated[
        bool,
        typer.Option("--with-raw", help="Backtest on raw data too, which takes as long again."),
    ] = False,
    models: Annotated[
        str | None, typer.Option(metavar="A,B", help="The models that both methods choose from.")
    ] = None,
    metered: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A loss meter or an infeed. Kept with the dataset."),
    ] = None,
    offtake: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Taken off the --metered columns.")
    ] = None,
    max_age_h: MaxAge = None,
    as_json: AsJson = False,
) -> None:
    """Compute the losses of lines and transformers, and backtest their forecast."""
    from grid.network.totals import measured_total

    is_backtest = train or test_steps is not None
    if (week or with_raw or models or gap) and not is_backtest:
        raise GridLensError("Those options are for a backtest. Add --train or --test-steps.")
    study = _open_study(name, network, metered or [], offtake or [], max_age_h)
    scores: dict[str, Any] = {}
    if is_backtest:
        from forecasting.losses.backtest import Request

        request = Request(
            days=7 if week else 1,
            test_steps=test_steps,
            gap=gap if test_steps is None else gap or 0,
            models=tuple(models.split(",")) if models else None,
            with_raw=with_raw,
        )
        scores = _backtest(study, request)
    total, solved = measured_total(study)
    result = asdict(total) | {
        "solver": solved and solved.solver,
        "network": solved and study.network_title,
        "illustration": study.placement.is_illustration,
        "at_nominal_power": study.placement.unplaced(study.network) if solved else [],
        "remarks": study.remarks(),
    }
    subject = study.network_title if solved else "The meter"
    lines = [
        f"{subject}: {total.loss_mwh:,.3f} MWh of losses over {total.steps:,} steps."
        if total.coverage
        else "",
        f"Solver: {solved.solver}. {solved.fallback_reason}".strip() if solved else "",
        total.explanation,
        *study.remarks(),
        *_score_lines(scores),
    ]
    print_result(result | scores, "\n".join(filter(None, lines)), as_json=as_json)


@commands.command("loss-schedule")
def loss_schedule(
    name: DatasetName,
    method: Annotated[
        ScheduleMethod | None, typer.Option(help="By default nodal, or direct without loads.")
    ] = None,
    week: Week = False,
    max_age_h: MaxAge = None,
) -> None:
    """Issue the purchase schedule from the latest measurements, and print it as CSV."""
    from app.jobs.queue import run_now
    from forecasting.losses.schedule import issued_schedules
    from grid.csv_export import to_csv

    study = _open_study(name, None, [], [], max_age_h)
    parameters = {
        "dataset_id": study.dataset.id,
        "days": 7 if week else 1,
        "schedule_method": method or ("nodal" if study.has_loads else "direct"),
    }
    title = "Issuing the purchase schedule"
    run_now(study.store.workspace, "loss_forecast", title, study.dataset.id, parameters)
    schedule = issued_schedules(study.store, study.dataset)[0]
    table = schedule.table()
    typer.echo(to_csv(table.assign(note=schedule.note) if schedule.note else table), nl=False)


def _open_study(
    name: str, network: str | None, infeed: list[str], offtake: list[str], max_age_h: float | None
) -> "Study":
    from app.datasets import current_store
    from grid.measurements.upkeep import check_fresh
    from grid.network.catalogue import BUILT_IN
    from grid.network.library import add_network
    from grid.network.settings import Metering, update_settings
    from grid.network.study import Study

    store = current_store()
    dataset = store.named(name)
    metering = Metering.of(dataset, infeed, offtake)
    if network is not None and network not in BUILT_IN:
        network = add_network(store, dataset, Path(network).read_bytes(), Path(network).name)
    if infeed:
        update_settings(store, dataset, lambda settings: settings.changed(metering=metering))
    study = Study.open(store, dataset, network)
    check_fresh(store, dataset, max_age_h, study.placement.columns if study.has_loads else ())
    return study


def _backtest(study: "Study", request: "Request") -> dict[str, Any]:
    from app.jobs.queue import run_now
    from forecasting.losses.backtest import job_parameters
    from forecasting.losses.prediction import METHOD_TITLES
    from forecasting.losses.record import latest_backtest

    parameters = job_parameters(study, request)
    run_now(
        study.store.workspace, "losses", "Training the loss forecast", study.dataset.id, parameters
    )
    backtest = latest_backtest(study, request.days)
    assert backtest is not None

    def by_method(figure: str, *, cleaned: bool = True) -> dict[str, Any]:
        found = {method: backtest.score(method, cleaned=cleaned) for method in METHOD_TITLES}
        return {method: getattr(score, figure, None) for method, score in found.items()}

    figures = ("mape_pct", "coverage_80", "error_mwh_per_day", "model")
    scores = {figure: by_method(figure) for figure in figures}
    if request.with_raw:
        scores["raw_mape_pct"] = by_method("mape_pct", cleaned=False)
    return scores | {"actual_losses": "metered" if backtest.is_metered else "computed"}


def _score_lines(scores: dict[str, Any]) -> list[str]:
    lines = [f"MAPE against {scores['actual_losses']} losses:"] if scores else []
    for method, mape_pct in scores.get("mape_pct", {}).items():
        if mape_pct is not None:
            raw_pct = scores.get("raw_mape_pct", {}).get(method)
            raw = "" if raw_pct is None else f" ({raw_pct:.2f} % on raw data)"
            lines.append(f"  {method:<15}{mape_pct:6.2f} %{raw}  {scores['model'][method]}")
    return lines
