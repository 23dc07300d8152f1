"""What was detected, assumed or left out in reading a record, in sentences."""

import numpy as np

from grid.quality.study import Study
from grid.quality.survey.derived import rebuilt_thd_gap
from grid.quality.survey.measures import Key
from grid.quality.waveform.facts import Facts


def warnings(study: Study) -> list[str]:
    """What changes how the figures must be read."""
    said = _waveform_warnings(study, study.facts) if study.facts else []
    if study.is_counter_rotating:
        said.append("The voltages come in the order L1, L3, L2. Unbalance allows for that.")
    supply = study.supply
    if supply.declared_v and supply.nominal_v is None:
        said.append(
            f"The record shows {supply.measured_v:,.0f} V between lines, and the nominal voltage "
            f"is {supply.declared_v:,.0f} V. Correct that, the unit, or the transformer's ratio."
        )
    return said


def _waveform_warnings(study: Study, facts: Facts) -> list[str]:
    said = []
    standard_cycles = 12 if facts.nominal_hz == 60 else 10
    if facts.cycles < standard_cycles:
        cycles = f"{facts.cycles} whole cycles" if facts.cycles > 1 else "one whole cycle"
        said.append(
            f"The record is shorter than the {standard_cycles} cycles of IEC 61000-4-7, so its "
            f"spectrum is taken over {cycles}."
        )
    elif facts.is_continuous and facts.windows > 10 and facts.analysed_share < 0.9:
        said.append(
            f"{1 - facts.analysed_share:.0%} of the record is not analysed: it lies between "
            "gaps, or was sampled too slowly."
        )
    said += [
        f'"{name}" runs against the other two phases, so its CT is taken to be reversed. '
        'If it is not, say so under "Channels and wiring".'
        for name in facts.turned
    ]
    flagged = study.survey.flagged
    if flagged.any():
        fate = "the figures include them" if flagged.all() else "the figures leave them out"
        said.append(f"Events touch {flagged.sum():,} of {len(flagged):,} intervals: {fate}.")
    return said


def method(study: Study) -> list[str]:
    """How the figures came about."""
    facts, survey = study.facts, study.survey
    if facts is None:
        said = [
            f"An analyser's log of {len(survey.times_s):,} rows, as measured: nothing is filled in."
        ]
        has_own_thd = any(key[:2] == ("thd", "v") for key in study.headers)
        if has_own_thd and (rebuilt := rebuilt_thd_gap(survey)):
            said.append(
                f"Voltage THD rebuilt from orders 2 to {rebuilt[0]} is within {rebuilt[1]:.3f} "
                "points of the instrument's own, on 99 % of the unflagged rows checked."
            )
        return said
    said = [
        f"{facts.windows:,} × {facts.cycles} cycle{'s' * (facts.cycles > 1)}, "
        f"{'continuous' if facts.is_continuous else 'in bursts'}, "
        f"sampled at {facts.rate_hz:,.0f} Hz on {facts.wires} wires."
    ]
    is_known = np.any(
        [~np.isnan(v).all(axis=0) for k, v in survey.values.items() if k.measure == "orders"],
        axis=0,
    )
    if is_known.any() and not is_known[-1]:
        said.append(
            f"Orders above {np.flatnonzero(is_known)[-1]} reach half the sample rate: they are "
            "unknown, and not part of THD."
        )
    if survey.only("pf").overall().get(Key("pf"), 0) < -0.1:
        said.append("Active power is negative: the site exports, or all its CTs are reversed.")
    return said
