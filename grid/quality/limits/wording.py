"""An assessment in sentences."""

import numpy as np

from grid.quality.limits.assessment import Assessment, Finding
from grid.quality.patterns import describe_exceedances
from grid.quality.study import Study
from grid.quality.survey.measures import TOTAL, WAVE_NAMES, Key, ordinal


def headline(study: Study, assessment: Assessment | None) -> str:
    if not study.is_mains:
        frequency_hz = study.survey.only("frequency").overall()[Key("frequency")]
        return (
            f"This is not a 50 or 60 Hz supply: its fundamental is {frequency_hz:.1f} Hz, so no "
            "limit applies. If it should be, check the unit of the file's time column."
        )
    if assessment is None:
        known = _highest_thd(study) or "No THD can be worked out from this record."
        return f"{known} Give the nominal voltage for a verdict."
    others = [f for f in assessment.findings if f.status == "failed" and not f.clause.is_harmonic]
    failed = ", ".join(f"{subject(f)} ({f.pct_of_limit:.0f} % of its limit)" for f in others)
    return _on_harmonics(study, assessment) + (f" Not met: {failed}." if others else "")


def _on_harmonics(study: Study, assessment: Assessment) -> str:
    name, worst = assessment.limits.name, assessment.worst()
    if worst is None:
        passed = sum(finding.status == "passed" for finding in assessment.findings)
        others = f" Of its other clauses, {passed} passed." if passed else ""
        known = _highest_thd(study) or "The record holds no harmonics."
        return f"{known} No harmonic limit of {name} can be assessed.{others}"
    closest = f"{subject(worst)}, at {worst.pct_of_limit:.0f} % of its limit"
    if worst.status == "not assessed":
        is_over = worst.pct_of_limit > 100
        return (
            f"In this record, harmonics are {'above' if is_over else 'within'} the levels of "
            f"{name}; {'worst' if is_over else 'closest'} is {closest}. This is a guide, not a "
            "verdict, which needs a week of valid 10 min values."
        )
    if worst.status == "passed":
        weekly = [f for f in assessment.findings if f.clause.is_harmonic]
        partly = ", as far as assessed" * any(f.status == "not assessed" for f in weekly)
        return f"Harmonics within {name}{partly}; closest is {closest}."
    start = study.survey.clock.label((worst.span_s or (0, 0))[0], "%-d %B")
    return (
        f"Harmonics fail {name}; worst is {closest} ({worst.value:.2f} % against "
        f"{worst.clause.limit:.3g} % from {start}). {_pattern(study, worst)}"
    ).strip()


def subject(finding: Finding) -> str:
    clause = finding.clause
    what = clause.title[0].lower() + clause.title[1:]
    if clause.order is not None:
        what = f"the {ordinal(clause.order)}{' of the current' * (clause.wave == 'i')}"
    return what if finding.where == TOTAL else f"{what} on {finding.where}"


def _pattern(study: Study, finding: Finding) -> str:
    clause, survey = finding.clause, study.survey
    if clause.wave == "i" and clause.order:
        return ""
    values = survey.values[Key(clause.measure, clause.wave, finding.where)]
    values = values if clause.order is None else values[:, clause.order]
    return describe_exceedances(survey, (values > clause.limit) & ~survey.flagged)


def _highest_thd(study: Study) -> str:
    overall = study.overview.only("thd").overall()
    for wave, name in WAVE_NAMES.items():
        thd_pct = {at: overall[Key("thd", wave, at)] for at in study.survey.phases("thd", wave)}
        known = {where: float(one) for where, one in thd_pct.items() if not np.isnan(one)}
        if known:
            where = max(known, key=known.__getitem__)
            return f"{name} THD is {known[where]:.2f} %{f' on {where}' * (where != TOTAL)}."
    return ""


def caveats(assessment: Assessment) -> list[str]:
    """What a reader must know before signing."""
    said = []
    if assessment.left_out:
        said.append(
            f"{assessment.left_out:,} of {assessment.intervals:,} ten-minute intervals were "
            "flagged or interrupted, and are left out."
        )
    doubts = {f.clause.unconfirmed for f in assessment.findings if f.span_s} - {""}
    for doubt in sorted(doubts):
        resting = [f.clause.title for f in assessment.findings if f.clause.unconfirmed == doubt]
        which = f"{' and '.join(resting)}: no" if len(resting) <= 2 else "No"
        said.append(
            f"Unconfirmed. {which} public source was found to confirm {doubt}. "
            f"Check it in {assessment.limits.name} before you sign."
        )
    return said
