"""Running a study, and keeping its result."""

from collections.abc import Callable
from datetime import UTC, datetime

from forecasting.models.catalogue import CATALOGUE, ModelSpec
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.studies import variations
from forecasting.studies.bench import Bench
from forecasting.studies.results import TITLES, Finding, Kind, StudyResult, study_path
from forecasting.task import Plan, Task
from grid.errors import GridLensError
from grid.progress import Report, report_nothing
from grid.workspace.files import write_model

_FOR_NETWORKS = ("hyperband", "learning-rate")


def studied_model(kind: str, name: str) -> ModelSpec:
    """Refuses at once a study that cannot be run."""
    if kind not in TITLES:
        raise GridLensError(f'There is no study "{kind}". Choose from: {", ".join(TITLES)}.')
    families = ("network",) if kind in _FOR_NETWORKS else ("network", "classical")
    suitable = [spec.name for spec in CATALOGUE.values() if spec.family in families]
    if name not in suitable:
        raise GridLensError(
            f'This study does not suit "{name}". Choose from: {", ".join(suitable)}.'
        )
    return CATALOGUE[name]


def run_study(
    runs: RunStore, task: Task, plan: Plan, kind: Kind, model: str, report: Report = report_nothing
) -> StudyResult:
    bench = Bench(
        Source.of(runs.store, runs.dataset), task, plan, studied_model(kind, model), report
    )
    report(0.0, "Cleaning the data")
    same_unit = bench.backtest.same_unit
    finding = _method(kind)(bench)
    result = StudyResult(
        kind=kind, model=model, created=datetime.now(UTC), same_unit=same_unit, **dict(finding)
    )
    write_model(study_path(runs, task, kind), result)
    return result


def _method(kind: Kind) -> Callable[[Bench], Finding]:
    if kind in _FOR_NETWORKS:
        from forecasting.studies import tuning

        return tuning.hyperband if kind == "hyperband" else tuning.range_test
    return {
        "sweep": variations.sweep,
        "inputs": variations.rank_inputs,
        "seeds": variations.repeat_seeds,
    }[kind]
