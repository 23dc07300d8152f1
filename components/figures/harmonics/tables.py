"""The tables of the harmonics page, as data frames."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from components.figures.harmonics.axes import Timeline, name_of, prefixed
from components.widgets import significant
from grid.quality.limits.assessment import Assessment
from grid.quality.study import Study
from grid.quality.survey.measures import (
    MEASURES,
    TOTAL,
    UNCORRECTED,
    WAVE_NAMES,
    WAVE_UNITS,
    Key,
    title_of,
)
from grid.quality.survey.survey import Survey, Values

_BY_PHASE = {
    "thd": "THD (%)",
    "group_thd": "THD of groups (%)",
    "tdd": "TDD (%)",
    "k_factor": "K-factor",
    "pst": "Pst",
    "plt": "Plt",
}
_COMPARED = (
    *((measure, "") for measure in ("p", "q", "s", "d", "pf", "dpf")),
    *(
        (measure, wave)
        for measure in ("rms", "thd", "interharmonic_total", "unbalance")
        for wave in "vi"
    ),
)
_STATUS_ORDER = {"failed": 0, "passed": 1, "not assessed": 2}


def with_unit(value: float, unit: str, digits: int = 4) -> str:
    """
    >>> with_unit(17_493.6, "V"), with_unit(0.853, "ratio", 3), with_unit(float("nan"), "%")
    ('17.49 kV', '0.853', '–')
    """
    unit, divisor = prefixed(unit, [value])
    is_bare = np.isnan(value) or unit in ("ratio", "p.u.", "file's unit")
    return significant(value / divisor, digits) + ("" if is_bare else f" {unit}")


def phase_table(overall: Values) -> pd.DataFrame:
    rows = []
    waves = dict.fromkeys(key[1:] for key in overall if key.measure in ("thd", "rms"))
    for wave, where in sorted(waves, key=lambda place: list(WAVE_NAMES).index(place[0])):
        values = {key.measure: one for key, one in overall.items() if key[1:] == (wave, where)}
        row = {"Channel": f"{WAVE_NAMES[wave]} {'mean' if where == TOTAL else where}"}
        for measure, title in (("rms", "RMS"), ("fundamental", "Fundamental")):
            if measure in values:
                row[title] = with_unit(float(values[measure]), WAVE_UNITS[wave])
        if not np.isnan(values.get("phasor", np.nan)) and not values["absent"]:
            row["Angle (°)"] = f"{round(float(np.angle(values['phasor'], deg=True)), 1) + 0:.1f}"
        for measure, title in _BY_PHASE.items():
            if measure in values:
                blank = "undefined" if values.get("absent") else "–"
                row[title] = blank if np.isnan(values[measure]) else f"{values[measure]:.2f}"
        rows.append(row)
    table = pd.DataFrame(rows)
    order = ("Channel", "RMS", "Fundamental", "Angle (°)", *_BY_PHASE.values())
    return table[[name for name in order if name in table]]


def power_table(survey: Survey, overall: Values) -> pd.DataFrame:
    rows = []
    largest = [float(one) for key, one in overall.items() if key.measure in ("p", "q", "s")]
    for measure, meaning in MEASURES.items():
        by_place = {
            where: float(overall[Key(measure, "", where)]) for where in survey.places(measure)
        }
        if not by_place or measure == "frequency":
            continue
        unit, divisor = prefixed(survey.unit(measure, ""), largest)
        row = {"Quantity": _titled(meaning.title, unit)}
        row |= {name_of(where): significant(one / divisor, 4) for where, one in by_place.items()}
        if before := float(overall.get(Key(measure, UNCORRECTED), 0)):
            row["Total, uncorrected"] = significant(before / divisor, 4)
            row["Effect of correction"] = f"{100 * (by_place[TOTAL] / before - 1):+.2f} %"
        rows.append(row)
    return pd.DataFrame(rows)


def clause_table(assessment: Assessment, timeline: Timeline) -> pd.DataFrame:
    """Failures first, then the closest to their limits."""
    rows = []
    for finding in sorted(
        assessment.findings,
        key=lambda f: (_STATUS_ORDER[f.status], -np.nan_to_num(f.pct_of_limit, nan=-1)),
    ):
        clause = finding.clause
        doubt = f"Unconfirmed: {clause.unconfirmed}" if clause.unconfirmed else ""
        by_phase = (f"{name_of(at)} {one:.2f}" for at, one in finding.by_phase.items())
        rows.append(
            {
                "Clause": clause.title,
                "Result": finding.status + " (unconfirmed)" * bool(doubt and finding.span_s),
                "% of limit": finding.pct_of_limit,
                "Limit": with_unit(clause.limit, "p.u." if clause.measure == "plt" else "%", 3),
                "By phase": ", ".join(by_phase),
                "Statistic": clause.statistic,
                "Worst from": finding.span_s
                and timeline.clock.label(finding.span_s[0], "%Y-%m-%d %H:%M"),
                "Remark": ". ".join(filter(None, [finding.remark, doubt])),
            }
        )
    return pd.DataFrame(rows)


def event_table(study: Study, timeline: Timeline) -> pd.DataFrame:
    length = "Duration (s)" if study.facts else "Within (min)"
    rows = [
        {
            "Event": event.kind,
            "Start": timeline.label(event.start_s),
            length: round((event.end_s - event.start_s) / (1 if study.facts else 60), 3),
            "Extreme voltage (%)": round(event.extreme_pct, 1),
            "Phase": name_of(event.where),
            "start_s": event.start_s,
            "end_s": event.end_s,
        }
        for event in study.events or []
    ]
    return pd.DataFrame(rows)


def comparison_table(parts: Mapping[str, Survey]) -> pd.DataFrame:
    """Totals where there are any, and otherwise the mean of the phases."""
    measures = [measure for measure, _ in _COMPARED]
    overalls = [part.only(*measures).overall() for part in parts.values()]
    first = next(iter(parts.values()))
    rows = [["Values", *(f"{len(part.times_s):,}" for part in parts.values())]]
    for measure, wave in _COMPARED:
        places = list(first.phases(measure, wave)) if wave else [TOTAL]
        if not places or Key(measure, wave, places[0]) not in first.values:
            continue
        by_phase = [[float(o[Key(measure, wave, at)]) for at in places] for o in overalls]
        means = pd.DataFrame(by_phase).mean(axis=1)
        unit, divisor = prefixed(first.unit(measure, wave), means)
        texts = [significant(mean / divisor) for mean in means]
        rows.append([_titled(title_of(measure, wave), unit), *texts])
    return pd.DataFrame(rows, columns=["Quantity", *parts])


def _titled(title: str, unit: str) -> str:
    return title if unit == "ratio" else f"{title} ({unit})"
