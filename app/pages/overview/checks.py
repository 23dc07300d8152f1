"""The questions that the overview asks of each dataset."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from app.pages.losses import summary as losses_summary
from app.pages.losses.context import clock_time
from app.pages.overview.items import Item, Level
from components.widgets import significant
from forecasting.forecasts import Forecasts
from forecasting.issuing import current_issue
from forecasting.losses.outlook import Outlook, loss_outlook
from forecasting.losses.period import coming_period
from forecasting.losses.schedule import issued_schedules
from forecasting.run_store import RunStore
from forecasting.task import Task
from grid.measurements.columns import Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.reading.options import counted
from grid.measurements.store import DatasetStore
from grid.network.study import Study, suits_losses
from grid.quality.capacitor import wording as bank_wording
from grid.quality.capacitor.billing import NO_BANK
from grid.quality.capacitor.log import signal_columns
from grid.quality.capacitor.settings import read_settings
from grid.quality.capacitor.study import BankStudy
from grid.quality.limits.assessment import assess
from grid.quality.limits.wording import headline, subject
from grid.quality.study import open_study
from grid.quality.survey.from_log import holds_quality
from grid.quality.waveform.stored import StoredAnalysis

NEAR_LIMIT_PCT = 80
_LISTED_TASKS = 3
_LISTED_VIOLATIONS = 3
_STALE_AFTER = pd.Timedelta(days=2)


def supply_limits(store: DatasetStore, dataset: Dataset) -> Iterator[Item]:
    def item(level: Level, topic: str, text: str) -> Item:
        return Item(level=level, topic=topic, text=text, path="/harmonics")

    if not holds_quality(dataset):
        return
    if dataset.kind == "waveform" and StoredAnalysis.of(store, dataset).needs_job:
        yield item("warning", "Not analysed", "This long record has not been analysed yet.")
        return
    study = open_study(store, dataset)
    if (assessment := assess(study)) is None:
        return
    text = headline(study, assessment)
    worst, other = assessment.worst(), assessment.worst(is_harmonic=False)
    if any(finding.status == "failed" for finding in assessment.findings):
        yield item("broken", "Limit broken", text)
    elif worst and worst.pct_of_limit >= NEAR_LIMIT_PCT:
        yield item("warning", "Above a level" if worst.pct_of_limit > 100 else "Near a limit", text)
    elif worst:
        yield item("sound", "Harmonics", text)
    if other and other.status == "passed" and other.pct_of_limit >= NEAR_LIMIT_PCT:
        closeness = f"{other.pct_of_limit:.0f} % of its limit in {assessment.limits.name}"
        yield item("warning", "Near a limit", f"The {subject(other)} is at {closeness}.")


def capacitor_bank(store: DatasetStore, dataset: Dataset) -> Iterator[Item]:
    def item(topic: str, text: str, tab: str) -> Item:
        return Item(level="warning", topic=topic, text=text, path="/capacitor", query={"tab": tab})

    if dataset.kind != "trend" or not {"p", "q"} <= signal_columns(dataset).keys():
        return
    study = BankStudy.of(store, dataset, read_settings(store, dataset))
    if warnings := bank_wording.warnings(study):
        has_bank = study.installed is not None
        topic, tab = ("Capacitor bank", "safety") if has_bank else ("Power factor", "sizing")
        yield item(topic, " ".join(warnings), tab)
    if study.billing_as_measured is not None:
        monthly_pf, target = (
            study.billing_as_measured.table(NO_BANK)["lagging_pf"],
            study.settings.pf_target,
        )
        if missed := int((monthly_pf < target).sum()):
            text = (
                f"The lagging PF misses its target of {target:g} in {missed} of "
                f"{counted(len(monthly_pf), 'month')}, and falls to {monthly_pf.min():.3f}."
            )
            yield item("Power factor", text, "sizing")


def forecasts(store: DatasetStore, dataset: Dataset) -> Iterator[Item]:
    runs = RunStore(store, dataset)
    crowned = [record.task for record in runs.tasks() if record.champion]
    for number, task in enumerate(crowned):
        for level, topic, text in _of_task(runs, task, with_peak=number < _LISTED_TASKS):
            query = {"task": task.id}
            yield Item(level=level, topic=topic, text=text, path="/leaderboard", query=query)


def _of_task(runs: RunStore, task: Task, *, with_peak: bool) -> Iterator[tuple[Level, str, str]]:
    if (issue := current_issue(runs, task)) is None:
        yield "warning", "Old forecast", f"No forecast from the latest data yet: {task.title}."
        return
    if issue.drift and issue.drift.is_drifting:
        yield "warning", "Drifting model", f"{task.title}. {issue.drift.sentence}"
    if with_peak:
        yield "ahead", "Peak", peak_sentence(runs.dataset, runs.issued_forecast(task, issue))


def peak_sentence(dataset: Dataset, issued: Forecasts) -> str:
    """Loads in one unit are added up. Of other signals, the first is told."""
    columns = [dataset.column(target) for target in issued.targets]
    first = columns[0]
    are_loads = first.quantity in (Quantity.ACTIVE_POWER, Quantity.ACTIVE_ENERGY) and all(
        (column.quantity, column.unit) == (first.quantity, first.unit) for column in columns
    )
    is_sum = are_loads and len(columns) > 1
    values = issued.forecast[0].sum(axis=1) if is_sum else issued.forecast[0, :, 0]
    at = int(np.nanargmax(values))
    time, zone = issued.times[at], dataset.site.timezone
    time = time.tz_convert(zone) if zone and time.tz else time
    amount = f"{significant(values[at])} {first.unit or ''}".strip()
    what = f"The sum of {len(columns)} loads" if is_sum else f'"{first.name}"'
    return f"{what} is forecast to peak at {amount} on {time:%a} {time.day} {time:%b %Y at %H:%M}."


def losses(store: DatasetStore, dataset: Dataset) -> Iterator[Item]:
    if not (suits_losses(dataset) and RunStore(store, dataset).tasks(with_auxiliary=True)):
        return
    study = Study.open(store, dataset)
    period = coming_period(study, 1)
    if not period.is_forecast:
        return

    def item(level: Level, topic: str, text: str) -> Item:
        caveat = f" {study.caveat}." if study.caveat else ""
        return Item(level=level, topic=topic, text=text + caveat, path="/losses")

    outlook = loss_outlook(study, period)
    covered = {p.start for one in issued_schedules(store, dataset)[:7] for p in one.periods}
    is_issued = outlook.times[0].to_pydatetime() in covered
    state = "A schedule is issued." if is_issued else "No schedule is issued yet."
    yield item("ahead", "Loss purchase", f"{losses_summary.sentence(study, outlook)} {state}")
    if outlook.violations:
        yield item("warning", "Network limit", _violations(outlook))


def _violations(outlook: Outlook) -> str:
    likeliest = {(found.kind, found.name): found for found in reversed(outlook.violations)}
    listed = [found for found in outlook.violations if likeliest[found.kind, found.name] is found]
    told = [
        f"{found.kind} of {found.name} from {clock_time(outlook.times[found.first_step])}"
        + ("" if found.probability is None else f" ({found.probability:.0%} likely)")
        for found in listed[:_LISTED_VIOLATIONS]
    ]
    more = f", and {len(listed) - len(told)} more" if len(listed) > len(told) else ""
    return f"Forecast: {'; '.join(told)}{more}."


CHECKS = (supply_limits, capacitor_bank, forecasts, losses)


def data_age(dataset: Dataset) -> pd.Timedelta | None:
    """Since its last row. Times without a zone are taken as UTC, which is near enough for days."""
    end = dataset.version.end
    return end and pd.Timedelta(
        datetime.now(UTC) - (end if end.tzinfo else end.replace(tzinfo=UTC))
    )


def staleness(dataset: Dataset, *, is_forecast: bool) -> Iterator[Item]:
    """Only of data that are meant to keep coming: a survey's log is not stale, but finished."""
    age, step = data_age(dataset), pd.Timedelta(seconds=dataset.version.step_s or 0)
    is_fed = dataset.kind == "trend" and (is_forecast or len(dataset.versions) > 2)
    if is_fed and not dataset.simulated and age is not None and age > _STALE_AFTER + step:
        consequence = ", so its forecast is of a day that has passed" if is_forecast else ""
        text = f"The last measurement is {age.days:,} days old{consequence}. Upload newer data."
        yield Item(level="warning", topic="Stale data", text=text, path="/data")
