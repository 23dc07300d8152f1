"""`gridlens jobs`, `backup`, `restore`, `prune` and `doctor`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import AsJson, print_result

commands = typer.Typer()
ZipPath = Annotated[Path, typer.Argument(metavar="FILE", help="A zip file.")]


@commands.command()
def jobs(
    log: Annotated[str | None, typer.Option(metavar="ID", help="Print this job's log.")] = None,
    cancel: Annotated[str | None, typer.Option(metavar="ID", help="Stop this job.")] = None,
    retry: Annotated[str | None, typer.Option(metavar="ID", help="Run it again, here.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the jobs, the newest first, or act on one."""
    from app.jobs import queue
    from app.jobs.records import JobRecords
    from app.settings import current_workspace

    workspace = current_workspace()
    records = JobRecords(workspace)
    if log:
        typer.echo(records.log(log), nl=False)
        return
    if cancel:
        queue.cancel(workspace, cancel)
    if retry:
        job = records.get(retry)
        queue.run_now(workspace, job.kind, job.title, job.dataset_id, job.parameters)
    found = records.all()[::-1]
    lines = [f"{job.id}  {job.status:<11}  {job.title}: {job.message}" for job in found]
    result = {"jobs": [job.model_dump(exclude={"parameters"}) for job in found]}
    print_result(result, "\n".join(lines) or "No job has run yet.", as_json=as_json)


@commands.command()
def backup(file: ZipPath) -> None:
    """Write datasets, models, settings, accounts and the audit record to one file."""
    from app.settings import current_workspace
    from grid.workspace.backup import back_up

    count = back_up(current_workspace(), file)
    typer.echo(f"Wrote {file}: {count:,} files, {file.stat().st_size / 1e6:,.1f} MB.")


@commands.command()
def restore(
    file: ZipPath, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Replace the workspace's datasets, models and settings with a backup's."""
    from app.jobs.records import POLL_S, JobRecords
    from app.settings import current_workspace
    from grid.workspace import backup

    workspace = current_workspace()

    def make_way() -> None:
        if not yes and any(workspace.folder("datasets").iterdir()):
            typer.confirm(f"Stop all jobs and replace what {workspace.root} holds?", abort=True)
        records = JobRecords(workspace)
        stopped = [
            records.end(j.id, "cancelled", "Stopped by a restore.") for j in records.active()
        ]
        while any(map(records.has_process, stopped)):
            time.sleep(POLL_S)

    aside = backup.restore(workspace, file, make_way)
    earlier = f" What was there is now in {aside}; delete that when you are sure." if aside else ""
    typer.echo(f"Restored {file}.{earlier}")


@commands.command()
def prune() -> None:
    """Remove old runs, superseded tables, and what killed processes left half written."""
    from app.datasets import current_store
    from forecasting.pruning import prune_runs
    from forecasting.run_store import RunStore
    from grid.measurements.reading.options import counted
    from grid.measurements.upkeep import prune_tables, sweep_litter

    store, removed = current_store(), 0
    for dataset in store.all():
        prune_tables(store, dataset)
        runs = RunStore(store, dataset)
        removed += sum(prune_runs(runs, each.task) for each in runs.tasks(with_auxiliary=True))
    sweep_litter(store)
    typer.echo(f"Removed {counted(removed, 'old run')}, and any outdated or half-written files.")


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Report versions, device, workspace and broker. The exit code is 2 if one needs attention."""
    from app.doctor import examine

    findings = examine()
    problems = [topic for topic, finding in findings.items() if not finding.is_sound]
    lines = [
        f"{topic.capitalize():<10} {'' if finding.is_sound else 'PROBLEM: '}{finding.text}"
        for topic, finding in findings.items()
    ]
    result = {topic: finding.text for topic, finding in findings.items()}
    print_result(result | {"problems": problems}, "\n".join(lines), as_json=as_json)
    if problems:
        raise typer.Exit(2)
