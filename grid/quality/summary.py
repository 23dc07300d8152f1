"""A study's results as plain values, for scripts."""

from typing import Any

import numpy as np

from grid.quality import notes
from grid.quality.events import Event
from grid.quality.limits.assessment import Assessment
from grid.quality.limits.wording import caveats, headline
from grid.quality.study import Study
from grid.quality.survey.measures import TOTAL, Key, title_of
from grid.quality.survey.survey import Values
from grid.quality.waveform.channels import unit_factor

_BY_CHANNEL = {"group_thd": "group_thd_pct", "tdd": "tdd_pct", "k_factor": "k_factor"}
_BY_CHANNEL |= {"pst": "pst", "plt": "plt"}


def summarise(study: Study, assessment: Assessment | None) -> dict[str, Any]:
    """An undefined or unknown figure is NaN."""
    overall = study.survey.overall()
    powers: dict[str, dict[str, float]] = {}
    for key, value in overall.items():
        if not key.wave and key.measure != "frequency":
            powers.setdefault(key.where, {})[key.measure] = float(value)
    return {
        "summary": headline(study, assessment),
        "simulated": study.dataset.simulated,
        "frequency_hz": _number(overall, Key("frequency")),
        "is_mains": study.is_mains,
        "channels": {
            name: _channel(study, name, key, overall) for name, key in _names(study).items()
        },
        "unbalance_pct": {wave: _number(overall, Key("unbalance", wave)) for wave in "vi"},
        "powers": powers,
        "events": study.events and [_event(study, event) for event in study.events],
        "verdict": assessment and _verdict(study, assessment),
        "notes": notes.warnings(study)
        + notes.method(study)
        + (caveats(assessment) if assessment else []),
    }


def _names(study: Study) -> dict[str, Key]:
    """A log's channel goes by its RMS column's header, or else its THD's."""
    if study.facts is not None:
        return {channel.name: channel.key("thd") for channel in study.facts.channels}
    names = {}
    for key in (key for key in study.survey.values if key.measure == "thd"):
        header = study.headers.get(key._replace(measure="rms")) or study.headers.get(key)
        names[header or f"{title_of('rms', key.wave)} {key.where}"] = key
    return names


def _channel(study: Study, name: str, key: Key, overall: Values) -> dict[str, Any]:
    """Magnitudes are in the column's own unit."""
    column = next((column for column in study.dataset.columns if column.name == name), None)
    factor = unit_factor(column, key.wave) if column else 1.0
    orders = overall.get(key._replace(measure="orders"), np.full(51, np.nan)).copy()
    orders[1] = np.nan if np.isnan(overall[key]) else 100
    return {
        "quantity": {"v": "voltage", "i": "current"}.get(key.wave),
        "phase": None if key.where == TOTAL or key.where.startswith("“") else key.where,
        "thd_pct": float(overall[key]),
        "rms": _number(overall, key._replace(measure="rms")) / factor,
        "fundamental_rms": _number(overall, key._replace(measure="fundamental")) / factor,
        "orders_pct": {str(order): float(orders[order]) for order in range(1, 51)},
    } | {label: _number(overall, key._replace(measure=one)) for one, label in _BY_CHANNEL.items()}


def _number(overall: Values, key: Key) -> float:
    return float(overall.get(key, np.nan))


def _event(study: Study, event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "start": _time(study, event.start_s),
        "duration_s": event.end_s - event.start_s,
        "extreme_pct": event.extreme_pct,
        "phase": event.where,
    }


def _time(study: Study, time_s: float) -> str | float:
    clock = study.survey.clock
    return time_s if clock.origin is None else clock.instants(np.array([time_s]))[0].isoformat()


def _verdict(study: Study, assessment: Assessment) -> dict[str, Any]:
    clauses = [
        {
            "clause": finding.clause.title,
            "statistic": finding.clause.statistic,
            "status": finding.status,
            "limit": finding.clause.limit,
            "by_phase": finding.by_phase,
            "worst_from": finding.span_s and _time(study, finding.span_s[0]),
            "remark": finding.remark,
            "unconfirmed": finding.clause.unconfirmed,
        }
        for finding in assessment.findings
    ]
    return {
        "standard": assessment.limits.name,
        "intervals": assessment.intervals,
        "left_out": assessment.left_out,
        "clauses": clauses,
    }
