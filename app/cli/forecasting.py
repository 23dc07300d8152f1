"""`gridlens train`, `forecast`, `study` and `tasks`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.output import AsJson, DatasetName, MaxAge, print_result

if TYPE_CHECKING:
    from forecasting.records import Run

commands = typer.Typer()


def _columns(flag: str, meaning: str) -> Any:
    return typer.Option(flag, metavar="COL", help=f"{meaning} May be repeated.")


@commands.command()
def train(
    name: DatasetName,
    target: Annotated[
        list[str] | None, _columns("--target", "Default: every numeric column.")
    ] = None,
    horizon: Annotated[
        int | None, typer.Option(min=1, help="Steps ahead. Default: tomorrow.")
    ] = None,
    gap: Annotated[
        int, typer.Option(min=0, help="Steps between the last row and the first lead.")
    ] = 0,
    step: Annotated[str | None, typer.Option(help="Forecast means over 1h, 1D and so on.")] = None,
    test_steps: Annotated[int | None, typer.Option(min=1, help="Last rows held back.")] = None,
    stride: Annotated[int | None, typer.Option(min=1, help="Rows between origins.")] = None,
    models: Annotated[str | None, typer.Option(metavar="A,B", help="Names, or all.")] = None,
    inputs: Annotated[list[str] | None, _columns("--input", "A column whose past helps.")] = None,
    known_ahead: Annotated[
        list[str] | None, _columns("--known-ahead", "A column whose future is known.")
    ] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Learn from uncleaned values.")] = False,
    recursive: Annotated[bool, typer.Option("--recursive", help="Feed forecasts back in.")] = False,
    folds: Annotated[int, typer.Option(min=1, max=50, help="Refits within the test span.")] = 1,
    effort: Annotated[
        float, typer.Option(min=0.05, max=100, help="Scales the training time.")
    ] = 1.0,
    preset: Annotated[
        str | None, typer.Option(help="A study's own models, window, split and optimiser.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Backtest the models on rolling origins, and choose the champion."""
    from app.datasets import current_store
    from app.jobs.kinds.train import Request
    from app.jobs.queue import run_now
    from forecasting.run_store import RunStore
    from forecasting.studies.presets import preset_named
    from forecasting.task import Plan
    from forecasting.task_setup import define_task, task_rows

    store = current_store()
    dataset = store.named(name)
    usual = preset_named(preset).plan(task_rows(dataset, step)) if preset else Plan()
    plan = Plan(
        models=tuple(models.split(",")) if models else usual.models,
        test_steps=test_steps or usual.test_steps,
        stride=stride,
        strategy="recursive" if recursive else "direct",
        folds=folds,
        recipe=usual.recipe.model_copy(update={"effort": effort}),
    )
    task = define_task(
        store,
        dataset,
        plan,
        targets=target or (),
        horizon=horizon,
        step=step,
        gap=gap,
        inputs=inputs or None,
        known_ahead=known_ahead or (),
        cleaned=not raw,
    )
    request = Request(dataset_id=dataset.id, task=task, plan=plan).model_dump(mode="json")
    run_now(store.workspace, "train", f"Training on {dataset.label}", dataset.id, request)
    runs = RunStore(store, dataset)
    run = next(run for run in runs.runs(task) if run.plan == plan and run.is_finished)
    champion = runs.crowned(task.id).champion
    result = {
        "champion": champion and champion.model,
        "outcome": run.outcome,
        "task": task.id,
        "run": run.id,
        "simulated": dataset.simulated,
        "devices": run.devices,
        "leaderboard": [e.model_dump(exclude={"curve"}) for e in run.ranked if e.status == "done"],
        "failed": {e.model: e.reason for e in run.entries if e.status == "failed"},
    }
    print_result(result, f"{dataset.label}: {task.title}\n{_table(run)}", as_json=as_json)


def _table(run: "Run") -> str:
    from forecasting.verdict import cautions

    lines = [f"{'Model':<22}{'Validation MAE':>15}{'Test MAE':>11}{'80 % band':>11}{'Fit (s)':>9}"]
    for entry in run.ranked:
        if entry.validation and entry.test:
            lines.append(
                f"{entry.label:<22}{entry.validation.mae:>15.5g}{entry.test.mae:>11.5g}"
                f"{entry.test.coverage_80:>11.0%}{entry.fit_s:>9.1f}"
            )
        else:
            lines.append(f"{entry.label:<22}failed: {entry.reason}")
    return "\n".join([*lines, *cautions(run), run.outcome])


@commands.command()
def forecast(
    name: DatasetName,
    task: Annotated[str | None, typer.Option(metavar="T", help="A task's id.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Project this many steps.")] = None,
    max_age_h: MaxAge = None,
) -> None:
    """Print the champion's forecast past the last measured row, with bands, as CSV."""
    from app.datasets import current_store
    from forecasting.issuing import forecast_table, issue_forecast
    from forecasting.run_store import RunStore
    from grid.csv_export import to_csv
    from grid.measurements.upkeep import check_fresh

    store = current_store()
    runs = RunStore(store, store.named(name))
    chosen = runs.crowned(task).task
    check_fresh(store, runs.dataset, max_age_h, chosen.targets)
    issue = issue_forecast(runs, chosen, projection_steps=steps)
    table = forecast_table(runs.issued_forecast(chosen, issue))
    warnings = [issue.drift.sentence] if issue.drift and issue.drift.is_drifting else []
    for note in [*issue.notes, *warnings]:
        typer.echo(note, err=True)
    typer.echo(
        to_csv(table.assign(note="Simulated data") if runs.dataset.simulated else table), nl=False
    )


@commands.command()
def study(
    name: DatasetName,
    kind: Annotated[str, typer.Argument(help="hyperband, learning-rate, sweep, inputs or seeds.")],
    model: Annotated[str, typer.Option(help="The model to study.")] = "feed_forward",
    task: Annotated[str | None, typer.Option(metavar="T", help="A task's id.")] = None,
    as_json: AsJson = False,
) -> None:
    """Vary one model's settings on a trained task, and score each on validation."""
    from app.datasets import current_store
    from app.jobs.kinds.study import Request
    from app.jobs.queue import run_now
    from forecasting.run_store import RunStore
    from forecasting.studies.results import stored_studies
    from forecasting.studies.running import studied_model

    studied_model(kind, model)
    store = current_store()
    runs = RunStore(store, store.named(name))
    dataset, last = runs.dataset, runs.runs(runs.crowned(task).task)[0]
    request = Request.model_validate(
        {
            "dataset_id": dataset.id,
            "task": last.task,
            "plan": last.plan,
            "kind": kind,
            "model": model,
        }
    )
    title = f"Studying {dataset.label}"
    run_now(store.workspace, "study", title, dataset.id, request.model_dump(mode="json"))
    result = next(result for result in stored_studies(runs, last.task) if result.kind == kind)
    text = f"{dataset.label}: {result.sentence}\n{result.table.to_string(index=False)}"
    print_result(result.model_dump() | {"simulated": dataset.simulated}, text, as_json=as_json)


@commands.command()
def tasks(name: DatasetName, as_json: AsJson = False) -> None:
    """List a dataset's forecast tasks, the last trained first."""
    from app.datasets import current_store
    from forecasting.run_store import RunStore

    store = current_store()
    rows = [
        {"task": r.task.id, "title": r.task.title, "champion": r.champion and r.champion.model}
        for r in RunStore(store, store.named(name)).tasks()
    ]
    text = "\n".join(f"{row['task']}  {row['title']}  ({row['champion']})" for row in rows)
    print_result({"tasks": rows}, text or "No task has been trained.", as_json=as_json)
