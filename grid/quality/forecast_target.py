"""A derived series, stored as a dataset of its own so that models can be trained on it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.quality.stages import find_stages
from grid.quality.study import Study
from grid.quality.survey.measures import LINES, LOGGED, PHASES, TOTAL
from grid.quality.survey.series import Series
from grid.quality.survey.survey import Survey

_FEWEST_ROWS = 50
_QUANTITIES = {meaning: quantity for quantity, meaning in LOGGED.items()}
# Stored beside the target, as inputs.
_COMPANIONS = (
    Series("p"),
    Series("q"),
    Series("d"),
    Series("thd", "v"),
    Series("thd", "i"),
    Series("rms", "v"),
    Series("rms", "i"),
)


def store_target(
    store: DatasetStore, study: Study, series: Series, where: str
) -> tuple[Dataset, str]:
    """The dataset, and the name of the target's column in it. Sending it again updates it."""
    survey = _evenly_spaced(study)
    if where not in series.values(survey):
        raise GridLensError(f"{series.title} was not measured on {where}. Choose another phase.")
    columns: dict[Column, np.ndarray] = {}
    for one in (series, *_COMPANIONS):
        places = one.values(survey)
        place = next((at for at in (where, TOTAL, *places) if at in places), None)
        if place is not None and (one is series or not np.isnan(places[place]).all()):
            columns[_column(survey, one, place)] = places[place].astype(float)
    target = next(iter(columns))
    if (count := np.count_nonzero(~np.isnan(columns[target]))) < _FEWEST_ROWS:
        raise GridLensError(
            f"{series.title} has only {count:,} values here, too few to learn from. "
            f"A forecast needs at least {_FEWEST_ROWS}: record for longer."
        )
    table = pd.DataFrame(
        {column.name: values for column, values in columns.items()},
        survey.clock.instants(survey.times_s),
    )
    described, stages = list(columns), find_stages(survey, study.settings.stages)
    if len(stages.present) > 1:
        described.append(Column(name="Stage", is_text=True))
        table["Stage"] = np.where(stages.names == "", np.array(None), stages.names)
    source = study.dataset
    name = f"{source.name}: {_label(series, where)}"
    stored = store.find(name)
    if stored is None or stored.version.sources:
        stored = store.create(
            name, "trend", table, described, site=source.site, simulated=source.simulated
        )
    elif not store.read(stored, [c.name for c in stored.columns]).equals(table):
        version = store.write_version(stored.id, table, ())
        change = {"columns": tuple(described), "versions": (*stored.versions, version)}
        stored = store.update(stored, lambda current: current.model_copy(update=change))
    return stored, target.name


def _evenly_spaced(study: Study) -> Survey:
    """A log keeps its rows. Windows drift with the frequency, so they go onto a fixed step."""
    survey = study.survey
    if study.facts is None or len(survey.times_s) < 2:
        return survey
    steps_s = np.diff(survey.times_s)
    pauses_s = np.diff(survey.times_s[1:][steps_s > 1.2 * survey.step_s])
    if study.facts.is_continuous or not len(pauses_s):
        return survey.aggregate(max(1.0, round(survey.step_s)))
    step_s = round(float(np.median(pauses_s)), 3)
    # A little lead keeps a burst that starts a little early in its own interval.
    centred_s = survey.times_s - survey.times_s[0] + step_s / 4
    spaced = replace(survey, times_s=centred_s).aggregate(step_s)
    return replace(spaced, times_s=spaced.times_s + survey.times_s[0])


def _label(series: Series, where: str) -> str:
    return series.title if where == TOTAL else f"{series.title} {where}"


def _column(survey: Survey, series: Series, where: str) -> Column:
    unit = survey.unit(series.measure, series.wave)
    known_unit = None if unit in ("ratio", "p.u.", "file's unit") else unit
    return Column.model_validate(
        {
            "name": _label(series, where) + (f" [{known_unit}]" if known_unit else ""),
            "quantity": _QUANTITIES.get((series.measure, series.wave)),
            "unit": known_unit,
            "phase": where if where in (*PHASES, *LINES, "N") else None,
            "order": series.order,
        }
    )
