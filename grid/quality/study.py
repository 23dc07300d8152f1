"""A dataset opened for harmonic analysis, whether it is a waveform or an analyser's log."""

from dataclasses import dataclass, field, replace

import numpy as np

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.quality.events import INTERRUPTION_PCT, Event, find_events, touched_rows
from grid.quality.settings import QualitySettings
from grid.quality.spectrum.frequency import NoFundamentalError
from grid.quality.supply import Supply, by_phase_v, usual_level
from grid.quality.survey.derived import with_derived, with_tdd
from grid.quality.survey.from_log import holds_quality
from grid.quality.survey.kept_log import MOST_SUMMED_ROWS, brought_up_to_date, kept_log
from grid.quality.survey.measures import LINES, PHASES, Key
from grid.quality.survey.survey import Survey
from grid.quality.waveform.facts import Facts
from grid.quality.waveform.half_cycles import CycleRms
from grid.quality.waveform.stored import StoredAnalysis


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    settings: QualitySettings
    survey: Survey
    supply: Supply
    # None where they cannot be assessed: in bursts, or in a log without minima.
    events: list[Event] | None
    # Whether the phases come in the order L1, L3, L2.
    is_counter_rotating: bool
    # For a waveform.
    facts: Facts | None = None
    # For a log: the header behind each quantity.
    headers: dict[Key, str] = field(default_factory=dict)
    # For a long log with a short step.
    ten_minutes: Survey | None = None

    @property
    def overview(self) -> Survey:
        """What to sum up: every row, or the 10 min values if the rows are very many."""
        is_long = len(self.survey.times_s) > MOST_SUMMED_ROWS
        return self.ten_minutes if self.ten_minutes and is_long else self.survey

    @property
    def is_mains(self) -> bool:
        return self.facts is None or self.facts.nominal_hz is not None

    @property
    def short_circuit_current_a(self) -> float | None:
        """As given, or else from the site's short-circuit power."""
        mva, voltage_v = self.dataset.site.short_circuit_mva, self.supply.declared_v
        from_site = mva * 1e6 / (3**0.5 * voltage_v) if mva and voltage_v else None
        return self.settings.short_circuit_current_a or from_site

    def between(self, range_s: tuple[float, float] | None) -> "Study":
        if range_s is None:
            return self
        start_s, end_s = range_s
        events = self.events and [e for e in self.events if e.end_s > start_s and e.start_s < end_s]
        survey, coarse = self.survey.between(range_s), self.ten_minutes
        return replace(
            self, survey=survey, events=events, ten_minutes=coarse and coarse.between(range_s)
        )


def open_study(
    store: DatasetStore, dataset: Dataset, settings: QualitySettings | None = None
) -> Study:
    """A waveform is analysed now, if it has not been yet."""
    settings = settings or QualitySettings.read(store, dataset)
    if dataset.kind == "waveform":
        study = _waveform_study(StoredAnalysis(store, dataset, settings.wiring), settings)
    else:
        study = _log_study(store, dataset, settings)
    survey = with_tdd(study.survey, settings.demand_current_a)
    ten_minutes = study.ten_minutes and brought_up_to_date(study.ten_minutes, survey)
    return replace(study, survey=survey, ten_minutes=ten_minutes)


def _waveform_study(analysis: StoredAnalysis, settings: QualitySettings) -> Study:
    analysis.make()
    facts = analysis.facts()
    if facts.problem:
        raise NoFundamentalError(f'"{analysis.dataset.name}": {facts.problem}')
    survey = with_derived(analysis.survey())
    supply = Supply.of(survey, analysis.dataset.site)
    cycles = analysis.cycle_rms() if facts.nominal_hz else None
    events = _waveform_events(cycles, facts, supply) if cycles else None
    survey = replace(survey, flagged=touched_rows(survey, events or []))
    return Study(
        analysis.dataset, settings, survey, supply, events, facts.is_counter_rotating, facts
    )


def _waveform_events(cycles: CycleRms, facts: Facts, supply: Supply) -> list[Event] | None:
    levels = dict(zip(facts.watched, cycles.rms_v.T, strict=True))
    sets = (LINES, PHASES) if facts.wires == 3 else (PHASES, LINES)
    watched = next(found for names in sets if (found := [n for n in names if n in levels]))
    # A fault record can be dead for most of its windows, so the cycles give the reference.
    usual_v = max((usual_level(levels[where]) or 0) / by_phase_v(1)[where] for where in watched)
    if not usual_v:
        return None
    reference_v = replace(supply, measured_v=usual_v).nominal_v or usual_v
    levels_pct = _of_reference({where: levels[where] for where in watched}, supply, reference_v)
    return find_events(np.append(cycles.times_s, cycles.times_s[-1]), levels_pct, levels_pct)


def _log_study(store: DatasetStore, dataset: Dataset, settings: QualitySettings) -> Study:
    log = kept_log(store, dataset) if holds_quality(dataset) else None
    if log is None or not log.rows.values:
        raise GridLensError(
            f'"{dataset.name}" holds no waveform, THD, harmonic order or voltage. Import a '
            "recorder's or analyser's file, or say on the Data page what its columns mean."
        )
    survey, supply = log.rows, Supply.of(log.ten_minutes or log.rows, dataset.site)
    reference_v = supply.nominal_v or supply.measured_v
    study = Study(
        dataset,
        settings,
        survey,
        supply,
        None,
        log.is_counter_rotating,
        None,
        log.headers,
        log.ten_minutes,
    )
    if reference_v is None:
        return study
    lines_first = supply.is_above_low_voltage
    rms, lowest, highest = (
        _of_reference(survey.phases(measure, "v", lines_first=lines_first), supply, reference_v)
        for measure in ("rms", "minimum", "maximum")
    )
    if levels := list((lowest or rms).values()):
        is_interrupted = (np.array(levels) < INTERRUPTION_PCT).all(axis=0)
        survey = replace(survey, flagged=survey.flagged | is_interrupted)
    edges_s = np.append(survey.times_s, survey.span_s[1])
    events = find_events(edges_s, lowest, highest, hysteresis_pct=0) if lowest else None
    return replace(study, survey=survey, events=events)


def _of_reference(
    voltages_v: dict[str, np.ndarray], supply: Supply, line_v: float
) -> dict[str, np.ndarray]:
    return {at: 100 * v / supply.expected_v(at, line_v) for at, v in voltages_v.items()}
