"""A study judged against a standard, clause by clause."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.quality.limits.clauses import Clause, clauses_of
from grid.quality.limits.tables import IEEE_519, HarmonicLimits, voltage_limits
from grid.quality.limits.weeks import worst_span
from grid.quality.spectrum.bands import root_sum_square
from grid.quality.study import Study
from grid.quality.supply import by_phase_v
from grid.quality.survey.derived import of_reference
from grid.quality.survey.measures import Key
from grid.quality.survey.survey import LONG_S, SHORT_S, VERY_SHORT_S, WEEK_S, Survey

Status = Literal["passed", "failed", "not assessed"]
NEEDS_CURRENTS = "Needs Isc and I_L"
_JUDGED = ("orders", "thd", "tdd", "absent", "rms", "frequency", "unbalance", "plt")
# Of a log's rows, that a longer interval must hold to count as measured.
_LEAST_ROWS_SHARE = 0.5


@dataclass(frozen=True)
class Finding:
    clause: Clause
    status: Status
    # The statistic by phase. Where no span can be judged, it is of the whole record, as a guide.
    by_phase: dict[str, float] = field(default_factory=dict)
    # The worst span, on the worst phase.
    span_s: tuple[float, float] | None = None
    remark: str = ""

    @property
    def where(self) -> str:
        return max(self.by_phase, key=self.by_phase.__getitem__, default="")

    @property
    def value(self) -> float:
        return self.by_phase.get(self.where, np.nan)

    @property
    def pct_of_limit(self) -> float:
        return 100 * self.value / self.clause.limit


@dataclass(frozen=True)
class Assessment:
    limits: HarmonicLimits
    findings: list[Finding]
    # Of the 10 min intervals.
    intervals: int
    left_out: int

    def worst(self, *, is_harmonic: bool = True) -> Finding | None:
        """The closest to its limit, or furthest past it. A judged clause goes before a guide."""
        known = [
            finding
            for finding in self.findings
            if finding.clause.is_harmonic == is_harmonic and not np.isnan(finding.pct_of_limit)
        ]
        return max(known, key=lambda f: (f.status != "not assessed", f.pct_of_limit), default=None)

    def weekly_limit(self, measure: str, wave: str, order: int | None = None) -> float | None:
        clauses = (finding.clause for finding in self.findings)
        alike = (c for c in clauses if (c.measure, c.wave, c.order) == (measure, wave, order))
        return next((c.limit for c in alike if c.side is None and not np.isnan(c.limit)), None)


def fitting_limits(study: Study) -> list[HarmonicLimits]:
    """Those for the site's voltage, with the one to use first."""
    if study.supply.level_v is None or not study.is_mains:
        return []
    usual = IEEE_519 if study.supply.nominal_hz == 60 else None
    fitting = voltage_limits(study.supply.level_v)
    return sorted(fitting, key=lambda one: (one.name != study.settings.standard, one.name != usual))


def assess(study: Study, standard: str | None = None) -> Assessment | None:
    """Against the standard whose name holds `standard`, or the chosen one. None if none fits."""
    fitting = fitting_limits(study)
    named = [limits for limits in fitting if (standard or "").lower() in limits.name.lower()]
    if standard and not named:
        offered = ", ".join(limits.name for limits in fitting) or "none, until it is known"
        raise GridLensError(f'"{standard}" is not among the standards for this voltage: {offered}.')
    if not named:
        return None
    demand_a, fault_a = study.settings.demand_current_a, study.short_circuit_current_a
    ratio = fault_a / demand_a if fault_a and demand_a else None
    judge = _Judge(study, named[0])
    findings = [judge.find(one) for one in clauses_of(named[0], study.supply.level_v or 0, ratio)]
    intervals = judge.intervals(SHORT_S)
    return Assessment(named[0], findings, len(intervals.flagged), int(intervals.flagged.sum()))


class _Judge:
    def __init__(self, study: Study, limits: HarmonicLimits) -> None:
        self.study, self.limits = study, limits
        self._intervals: dict[float, Survey] = {}

    def find(self, clause: Clause) -> Finding:
        if reason := self._obstacle(clause):
            return Finding(clause, "not assessed", remark=reason)
        survey = self.intervals(clause.step_s)
        series = {
            where: np.where(survey.flagged, np.nan, values)
            for where, values in self._series(clause, survey).items()
        }
        series = {where: values for where, values in series.items() if not np.isnan(values).all()}
        if not series:
            return Finding(clause, "not assessed", remark=self._why_unmeasured(clause))
        if survey.step_s <= 1.001 * SHORT_S and (finding := _judged(clause, survey, series)):
            return finding
        guide = {
            where: float(np.quantile(one[~np.isnan(one)], clause.share, method="inverted_cdf"))
            for where, one in series.items()
        }
        remark = f"No {'week' if clause.span_s == WEEK_S else 'day'} has 95 % valid values"
        if survey.step_s > 1.001 * SHORT_S:
            remark = "The log's intervals are longer than 10 min"
        return Finding(clause, "not assessed", guide, remark=remark)

    def intervals(self, step_s: float) -> Survey:
        """With each distortion as a share of what this standard measures it against."""
        if step_s not in self._intervals:
            rows = self.study.survey.only(*_JUDGED)
            if VERY_SHORT_S < step_s < SHORT_S:
                rows = rows.only("frequency")
            if rows.span_s[1] - rows.span_s[0] < step_s:
                # All that a shorter record can give is a guide, and one dip should not forbid it.
                rows = rows.unflagged()
            is_kept = step_s == SHORT_S and self.study.overview is not self.study.survey
            survey = self.study.overview.only(*_JUDGED) if is_kept else rows.aggregate(step_s)
            counts = np.diff(np.searchsorted(rows.times_s, [*(survey.times_s - 1e-6), np.inf]))
            is_sparse = counts * rows.step_s < _LEAST_ROWS_SHARE * survey.step_s
            if self.study.facts is None and 0 < is_sparse.sum() < len(is_sparse):
                survey = survey.take(~is_sparse)
            self._intervals[step_s] = replace(
                survey, values={**survey.values, **self._rebased(survey)}
            )
        return self._intervals[step_s]

    def _rebased(self, survey: Survey) -> dict[Key, np.ndarray]:
        rebased = {}
        for where, orders in survey.places("orders", "v").items():
            counted = orders[:, 2 : self.limits.highest_thd_order + 1]
            # A log of a few orders cannot stand in for its instrument's THD.
            is_whole = ~np.isnan(counted).any(axis=1)
            key = Key("thd", "v", where)
            rebased[key] = np.where(is_whole, root_sum_square(counted), survey.values[key])
        if self.limits.name != IEEE_519:
            return rebased
        survey = replace(survey, values={**survey.values, **rebased})
        nominal_v, demand_a = self.study.supply.nominal_v, self.study.settings.demand_current_a
        voltages = by_phase_v(nominal_v) if nominal_v else {}
        currents = dict.fromkeys(survey.phases("orders", "i"), demand_a) if demand_a else {}
        for measure, wave, references in (
            ("thd", "v", voltages),
            ("orders", "v", voltages),
            ("orders", "i", currents),
        ):
            shares = of_reference(survey, measure, wave, references)
            rebased |= {Key(measure, wave, where): one for where, one in shares.items()}
        return rebased

    def _obstacle(self, clause: Clause) -> str:
        study = self.study
        if np.isnan(clause.limit):
            has_amperes = study.survey.places("fundamental", "i")
            return NEEDS_CURRENTS if has_amperes else "Not in the record"
        if clause.measure == "rms" and study.supply.nominal_v is None:
            return "Needs a nominal voltage that fits the record"
        if clause.measure == "frequency" and study.supply.nominal_hz is None:
            return "Not in the record"
        if clause.span_s < WEEK_S and study.survey.step_s > 1.001 * clause.step_s:
            return "Needs 3 s values"
        return ""

    def _series(self, clause: Clause, survey: Survey) -> dict[str, np.ndarray]:
        supply = self.study.supply
        series = survey.phases(clause.measure, clause.wave, lines_first=supply.is_above_low_voltage)
        if clause.order is not None:
            is_rebased = survey.places("fundamental", "i") if clause.wave == "i" else series
            return {at: one[:, clause.order] for at, one in series.items() if at in is_rebased}
        if clause.side is None:
            return series
        nominals = {
            at: supply.expected_v(at, supply.nominal_v or 0)
            if clause.wave
            else supply.nominal_hz or 0
            for at in series
        }
        deviations = {at: 100 * (one / nominals[at] - 1) for at, one in series.items()}
        signs = {"either": (1, -1), "above": (1, 0), "below": (-1, 0)}[clause.side]
        return {at: np.maximum(signs[0] * one, signs[1] * one) for at, one in deviations.items()}

    def _why_unmeasured(self, clause: Clause) -> str:
        facts = self.study.facts
        if facts is not None and clause.measure == "plt":
            return "Needs a continuous record of two hours"
        if (
            facts
            and clause.order
            and 2 * clause.order * (facts.nominal_hz or 0) > 0.98 * facts.rate_hz
        ):
            return "Beyond half the sample rate"
        is_held = self.study.survey.places(clause.measure, clause.wave) and not clause.order
        return "No valid values" if is_held else "Not in the record"


def _judged(clause: Clause, survey: Survey, series: dict[str, np.ndarray]) -> Finding | None:
    """None if no span of any phase has enough valid values."""
    length = round(clause.span_s / survey.step_s)
    if len(survey.times_s) < 0.9 * length:
        return None
    slots = np.rint((survey.times_s - survey.times_s[0]) / survey.step_s).astype(int)
    # Nothing is lost by shortening a gap that is longer than a span.
    slots = np.append(0, np.cumsum(np.minimum(np.diff(slots), length + 1)))
    spans = {}
    for where, values in series.items():
        regular, is_covered = np.full(slots[-1] + 1, np.nan), np.zeros(slots[-1] + 1, bool)
        regular[slots], is_covered[slots] = values, _is_covered(clause, survey, where, values)
        if span := worst_span(regular, is_covered, length, clause.share):
            spans[where] = span
    if not spans:
        return None
    worst = max(spans.values(), key=lambda span: span.value)
    # Spectra are held in single precision, which must not push a value on the limit over it.
    is_failed = worst.value > clause.limit * (1 + 1e-6)
    if not is_failed and len(spans) < len(series):
        return None
    first, stop = np.searchsorted(slots, [worst.first, worst.stop])
    start_s, end_s = survey.times_s[first], survey.times_s[stop - 1] + survey.step_s
    is_coarse = survey.step_s > 1.001 * clause.step_s
    return Finding(
        clause,
        "failed" if is_failed else "passed",
        {where: span.value for where, span in spans.items()},
        (float(start_s), float(end_s)),
        f"Judged on {survey.step_s / 60:g} min means, which hide shorter swings" * is_coarse,
    )


def _is_covered(clause: Clause, survey: Survey, where: str, values: np.ndarray) -> np.ndarray:
    """One Plt speaks for two hours, of which only the flagged intervals are then missing."""
    if clause.measure != "plt":
        return ~np.isnan(values)
    logged = pd.Series(survey.values[Key("plt", "v", where)])
    reach = round(LONG_S / survey.step_s) - 1
    return (logged.ffill(limit=reach).notna() | logged.bfill(limit=reach).notna()).to_numpy() & (
        ~survey.flagged
    )
