"""An analyser's log as a survey, worked out once, and as 10 min values if it is long."""

import json
from dataclasses import dataclass, replace

import numpy as np

from grid.measurements.cache import Arrays, cache_path, kept_arrays
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.quality.survey.clock import Clock
from grid.quality.survey.derived import with_derived
from grid.quality.survey.from_log import survey_log, with_phase_order
from grid.quality.survey.measures import Key
from grid.quality.survey.survey import SHORT_S, Survey

# Raise this when the method changes, and every log is surveyed afresh.
_METHOD = 1
# More rows than this are summed up from their 10 min values.
MOST_SUMMED_ROWS = 6_000


@dataclass(frozen=True)
class KeptLog:
    rows: Survey
    ten_minutes: Survey | None
    # The header behind each single quantity.
    headers: dict[Key, str]
    is_counter_rotating: bool


def kept_log(store: DatasetStore, dataset: Dataset) -> KeptLog:
    path = cache_path(store, dataset, "survey", _METHOD)
    arrays = kept_arrays(path, lambda: _surveyed(store, dataset))
    about = json.loads(arrays["about"].item())
    rows, *coarser = (
        Survey(
            Clock.of(dataset),
            arrays[f"{part} times_s"],
            step_s,
            {Key(*key): arrays[f"{part} {at}"] for at, key in enumerate(about["keys"])},
            arrays[f"{part} flagged"],
            frozenset(about["unitless"]),
        )
        for part, step_s in enumerate(about["steps_s"])
    )
    headers = {Key(*key): header for key, header in about["headers"]}
    return KeptLog(rows, next(iter(coarser), None), headers, about["is_counter_rotating"])


def _surveyed(store: DatasetStore, dataset: Dataset) -> Arrays:
    rows, headers = survey_log(store, dataset)
    rows, is_counter_rotating = with_phase_order(rows)
    parts = [rows := with_derived(rows)]
    if len(rows.times_s) > MOST_SUMMED_ROWS and 1.5 * rows.step_s < SHORT_S:
        parts.append(rows.aggregate(SHORT_S))
    about = {
        "keys": list(rows.values),
        "headers": list(headers.items()),
        "is_counter_rotating": is_counter_rotating,
        "unitless": list(rows.unitless),
        "steps_s": [survey.step_s for survey in parts],
    }
    arrays = {"about": np.array(json.dumps(about))}
    for part, survey in enumerate(parts):
        arrays |= {f"{part} times_s": survey.times_s, f"{part} flagged": survey.flagged}
        arrays |= {f"{part} {at}": one for at, one in enumerate(survey.values.values())}
    return arrays


def brought_up_to_date(ten_minutes: Survey, rows: Survey) -> Survey:
    """With the flags and quantities that the site's facts have since added to the rows."""
    added = {key.measure for key in rows.values.keys() - ten_minutes.values.keys()}
    fresh = rows.only(*added).aggregate(SHORT_S)
    return replace(fresh, values={**ten_minutes.values, **fresh.values})
