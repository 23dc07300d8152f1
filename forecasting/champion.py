"""Which model forecasts for a task: challenges, pinning and rolling back."""

import shutil
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from forecasting.committee import Committee
from forecasting.features import Encoder
from forecasting.forecasts import Forecasts
from forecasting.lesson import Lesson
from forecasting.metrics import Yardstick
from forecasting.models.catalogue import CATALOGUE, PERSISTENCE
from forecasting.records import Champion, Run, TaskRecord
from forecasting.run_store import RunStore
from forecasting.source import Source
from forecasting.task import Task
from grid.errors import GridLensError
from grid.workspace import audit
from grid.workspace.files import new_id

_KEPT_CHAMPIONS = 10


def settle(runs: RunStore, run: Run, source: Source, winner: Committee) -> tuple[str, Committee]:
    """Crown the run's best model if it beats the champion. Return why, and the champion."""
    challenger = run.ranked[0]
    with runs.store.workspace.lock(f"champion-{runs.dataset.id}-{run.task.id}"):
        record = runs.record(run.task)
        holder = record.champion if record else None
        if holder is None:
            is_won, reason = True, "it is the best on validation"
        elif holder.is_pinned:
            is_won, reason = False, "it is pinned"
        else:
            is_won, reason = _challenge(runs, run, source, holder)
        if is_won or holder is None:
            _crown(runs, run, challenger.model, source, winner)
            _audit(runs, run.task, "promoted", f"{challenger.label} of run {run.id}")
            return f"{challenger.label} became the champion: {reason}.", winner
        committee = load_champion(runs, run.task, holder)
        if holder.dataset_version != run.dataset_version:
            holder_run = runs.run(run.task, holder.run_id)
            _crown(runs, holder_run, holder.model, source, committee, is_pinned=holder.is_pinned)
    return f"The earlier {CATALOGUE[holder.model].label} stays the champion: {reason}.", committee


def pin(runs: RunStore, run: Run, model: str, source: Source) -> None:
    """Make any model of any run the champion, until it is unpinned."""
    runs.model_folder(run, model)
    entry = run.entry(model)
    if entry.status != "done":
        raise GridLensError(f"{entry.label} did not finish in that run. Choose another model.")
    with runs.store.workspace.lock(f"champion-{runs.dataset.id}-{run.task.id}"):
        committee = Committee.load(runs.run_folder(run), entry.members)
        _crown(runs, run, model, source, committee, is_pinned=True)
    _audit(runs, run.task, "pinned", f"{entry.label} of run {run.id}")


def unpin(runs: RunStore, task: Task) -> None:
    def unpinned(record: TaskRecord) -> TaskRecord:
        champions = tuple(c.model_copy(update={"is_pinned": False}) for c in record.champions)
        return record.model_copy(update={"champions": champions})

    runs.update_record(task, unpinned)
    _audit(runs, task, "unpinned", "the champion")


def roll_back(runs: RunStore, task: Task) -> None:
    """Return to the champion before this one, exactly as it was."""

    def without_last(record: TaskRecord) -> TaskRecord:
        if len(record.champions) < 2:
            raise GridLensError("There is no earlier champion to roll back to.")
        return record.model_copy(update={"champions": record.champions[:-1]})

    runs.update_record(task, without_last)
    _audit(runs, task, "rolled back", "the champion")


def load_champion(runs: RunStore, task: Task, champion: Champion) -> Committee:
    members = runs.run(task, champion.run_id).entry(champion.model).members
    return Committee.load(runs.champion_folder(task, champion.id), members)


def _audit(runs: RunStore, task: Task, action: str, model: str) -> None:
    audit.record(runs.store.workspace, action, runs.dataset.name, f"{model}, for {task.title}")


def _crown(
    runs: RunStore,
    run: Run,
    model: str,
    source: Source,
    committee: Committee,
    *,
    is_pinned: bool = False,
) -> None:
    """Bring the model up to date on all rows, and make it the champion."""
    task = run.task
    history = source.history(task, run.inputs, fit_until=None, future_steps=2 * task.reach)
    next_origins = np.arange(history.rows - 1, -1, -task.horizon)[: run.encoding.day_steps]
    lesson = Lesson.of(
        Encoder(run.encoding, history),
        run.plan.recipe,
        history.rows,
        next_origins,
        steps=task.reach,
        same_unit=run.same_unit,
    )
    committee.fit(lesson)
    champion = Champion(
        id=new_id(),
        run_id=run.id,
        model=model,
        since=datetime.now(UTC),
        last_row=history.times[history.rows - 1].to_pydatetime(),
        dataset_version=runs.dataset.version.id,
        is_pinned=is_pinned,
    )
    committee.save(runs.champion_folder(task, champion.id))

    def crowned(record: TaskRecord) -> TaskRecord:
        champions = (*record.champions, champion)[-_KEPT_CHAMPIONS:]
        return record.model_copy(update={"champions": champions})

    kept = {each.id for each in runs.update_record(task, crowned).champions}
    for folder in runs.champion_folder(task, champion.id).parent.iterdir():
        if folder.name not in kept:
            with runs.store.workspace.removal_lock():
                shutil.rmtree(folder)


def _challenge(runs: RunStore, run: Run, source: Source, holder: Champion) -> tuple[bool, str]:
    """Compare the two on origins that neither has learnt from."""
    model = run.ranked[0].model
    holder_run = runs.run(run.task, holder.run_id)
    challenger = runs.backtest(run, model)
    is_new = challenger.origins >= on_clock_of(holder.last_row, challenger.origins)
    if is_new.any():
        span, where = "test", f"the {is_new.sum():,} origins after the champion's last row"
        challenger = challenger.at_origins(is_new)
        defence = _forecast_anew(runs, holder_run, holder, source, challenger)
    else:
        span, challenger = "validation", runs.backtest(run, model, "validation")
        challenger, defence = _stored_defence(runs, holder_run, holder.model, challenger)
        where = f"their {len(challenger.origins):,} common validation origins"
    if not np.isfinite(challenger.measured).any():
        return False, "no origin is new to both it and this run's best, so they cannot be compared"
    naive = runs.backtest(run, PERSISTENCE, span)
    naive = naive.at_origins(naive.origins.isin(challenger.origins))
    yardstick = Yardstick.of(challenger.measured, [naive.forecast], same_unit=run.same_unit)
    new, old = (yardstick.error(f, challenger.measured) for f in (challenger.forecast, defence))
    # Training again on the same rows gives the same model, but for rounding.
    if new < old * (1 - 1e-6):
        return True, f"its error is {1 - new / old:.1%} below the last champion's on {where}"
    return False, f"this run's best did no better on {where}"


def _stored_defence(
    runs: RunStore, holder_run: Run, model: str, challenger: Forecasts
) -> tuple[Forecasts, np.ndarray]:
    stored = runs.backtest(holder_run, model, "validation")
    common = challenger.at_origins(challenger.origins.isin(stored.origins))
    return common, stored.at_origins(stored.origins.isin(common.origins)).forecast


def _forecast_anew(
    runs: RunStore, holder_run: Run, holder: Champion, source: Source, like: Forecasts
) -> np.ndarray:
    task = holder_run.task
    history = source.history(
        task, holder_run.inputs, fit_until=like.origins[0], future_steps=2 * task.reach
    )
    encoder, origins = (
        Encoder(holder_run.encoding, history),
        history.times.get_indexer(like.origins),
    )
    return load_champion(runs, task, holder).predict(encoder, origins, task.reach)[:, task.gap :]


def on_clock_of(time: datetime, times: pd.DatetimeIndex) -> pd.Timestamp:
    """A dataset without a zone may be given one after its champion was crowned."""
    stamp = pd.Timestamp(time)
    if stamp.tz is not None and times.tz is not None:
        return stamp
    return stamp.tz_localize(times.tz, ambiguous=True, nonexistent="shift_forward")
