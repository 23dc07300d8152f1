"""What the page shows: a study, the selected time range, and the choices made on its charts."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, State
from dash.development.base_component import Component

from app.datasets import current_store
from app.page import Visit
from app.time_range import TimeRange
from components.figures.harmonics.axes import Timeline, distinct_places
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.quality.limits.assessment import Assessment, assess
from grid.quality.settings import QualitySettings
from grid.quality.stages import Stages, find_stages
from grid.quality.study import Study, open_study
from grid.quality.survey.measures import DISTORTIONS, SPECTRA, WAVE_NAMES
from grid.quality.survey.series import Series, known_orders, series_of
from grid.quality.survey.survey import Survey, Values

# Holds the selected [start, end] in the survey's seconds, or None for the whole record.
RANGE = "harmonics-range"
# Holds the range and the choices that the page was last drawn with.
DRAWN_STORE = "harmonics-drawn"
DRAWN = State(DRAWN_STORE, "data")
SELECTED, WHOLE = "Selected range", "Whole record"
EVERY_CONTROL = {"harmonics-control": ALL}


def control_id(name: str) -> dict[str, str]:
    return {"harmonics-control": name}


@lru_cache(maxsize=8)
def _assessment(
    store: DatasetStore, dataset: Dataset, settings_json: str, range_s: tuple[float, float] | None
) -> Assessment | None:
    """Keyed by all that it depends on, so that another chart need not wait for the verdict."""
    settings = QualitySettings.model_validate_json(settings_json)
    return assess(open_study(store, dataset, settings).between(range_s))


@dataclass(frozen=True)
class View:
    whole: Study
    choices: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def open(cls, dataset_id: str, choices: dict[str, Any]) -> Self:
        store = current_store()
        return cls(open_study(store, store.get(dataset_id)), choices)

    @classmethod
    def of(cls, visit: Visit) -> Self:
        whole = open_study(visit.store, visit.dataset)
        ends, origin = visit.time_range, whole.survey.clock.origin
        range_s = ends and [
            end if origin is None else (end - origin).total_seconds() for end in ends
        ]
        return cls(whole, {"range": range_s}).with_default_choices()

    def with_default_choices(self) -> Self:
        """The trend opens on whatever is closest to its limit."""
        worst = self.assessment and self.assessment.worst()
        clause = worst.clause if worst and worst.status != "not assessed" else None
        series = (
            Series(clause.measure, clause.wave, clause.order) if clause else self.series_list[0]
        )
        stages = [*self.stages.present, WHOLE]
        is_staged = len(stages) > 2
        choices = {
            "range": self.choices.get("range"),
            "wave": next(iter(self.waves), None),
            "bands": "orders",
            "scale": "linear",
            "statistic": "mean" if self.whole.facts else "95",
            "series": series.code,
            "interval": "0",
            "first": stages[0] if is_staged else SELECTED,
            "second": stages[1] if is_staged else WHOLE,
        }
        view = replace(self, choices=choices)
        # What has been worked out so far depends on the range alone.
        vars(view).update({name: one for name, one in vars(self).items() if name != "choices"})
        return view

    @cached_property
    def study(self) -> Study:
        return self.whole.between(self.choices.get("range"))

    @property
    def time_range(self) -> TimeRange | None:
        range_s, clock = self.choices["range"], self.whole.survey.clock
        return range_s and tuple(range_s if clock.origin is None else clock.instants(range_s))

    @property
    def survey(self) -> Survey:
        return self.study.survey

    @cached_property
    def overall(self) -> Values:
        single = {key.measure for key in self.survey.values} - set(SPECTRA)
        return self.study.overview.only(*single).overall()

    @cached_property
    def assessment(self) -> Assessment | None:
        range_s = self.choices.get("range")
        settings = self.whole.settings.model_dump_json()
        return _assessment(current_store(), self.whole.dataset, settings, range_s and (*range_s,))

    @cached_property
    def stages(self) -> Stages:
        return find_stages(self.whole.overview, self.whole.settings.stages)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.whole.survey)

    @cached_property
    def series_list(self) -> list[Series]:
        return series_of(self.whole.overview) or [Series("thd", "v")]

    @cached_property
    def waves(self) -> list[str]:
        """Those that have a spectrum."""
        return [wave for wave in WAVE_NAMES if known_orders(self.whole.overview, "orders", wave)]

    @property
    def has_history(self) -> bool:
        return len(self.whole.survey.times_s) > 2

    @property
    def series(self) -> Series:
        return Series.parse(self.choices["series"])

    @cached_property
    def trend(self) -> Survey:
        """The series and the load, over the chosen interval."""
        measures = (self.series.measure, "p", "rms")
        step_s, coarse = float(self.choices["interval"]), self.study.ten_minutes
        rows = coarse if coarse and coarse.step_s == step_s else self.survey
        return rows.only(*measures).aggregate(step_s)

    @cached_property
    def series_by_phase(self) -> dict[str, np.ndarray]:
        """A dip distorts its own interval, so distortion is blank where flagged."""
        is_blank = self.trend.flagged & (self.series.measure in DISTORTIONS)
        by_phase = distinct_places(self.series.values(self.trend))
        return {where: np.where(is_blank, np.nan, one) for where, one in by_phase.items()}

    @property
    def series_labels(self) -> tuple[str, str]:
        return self.series.title, self.survey.unit(self.series.measure, self.series.wave)

    @cached_property
    def compared(self) -> dict[str, Survey]:
        whole, range_s = self.whole.overview, self.choices.get("range")
        fixed = {SELECTED: whole.between(range_s) if range_s else whole, WHOLE: whole}
        names = (self.choices["first"], self.choices["second"])
        return {name: fixed.get(name) or whole.take(self.stages.names == name) for name in names}

    def switch(self, name: str, options: dict[str, str]) -> Component:
        data = [{"value": value, "label": label} for value, label in options.items()]
        return dmc.SegmentedControl(
            id=control_id(name), value=self.choices[name], data=data, size="xs"
        )

    def select(self, name: str, label: str, options: dict[str, str], width_px: int) -> Component:
        return dmc.Select(
            id=control_id(name),
            value=self.choices[name],
            data=[{"value": value, "label": text} for value, text in options.items()],
            allowDeselect=False,
            searchable=len(options) > 12,
            size="xs",
            w=width_px,
            className=f"harmonics-{name}",
            **{"aria-label": label},
        )
