"""A study as plain values, for JSON."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from grid.quality.capacitor import wording
from grid.quality.capacitor.billing import NO_BANK
from grid.quality.capacitor.study import BankStudy
from grid.quality.capacitor.transient import Side, Switching


def summarise_study(study: BankStudy) -> dict[str, Any]:
    events = study.events.assign(time=study.events["time"].map(pd.Timestamp.isoformat))
    return {
        "finding": wording.finding(study),
        "warnings": wording.warnings(study),
        "notes": wording.notes(study),
        "source": study.states.source,
        "state_column": study.states.column,
        "fair_comparison": study.is_switched and study.is_fair,
        "events": events.to_dict("records"),
        "effects": {key: asdict(e) | {"raw": e.raw} for key, e in study.effects.items()},
        "supplied_by_step": study.supplied_by_step,
        "implied_short_circuit_mva": study.implied_short_circuit_mva,
        "safety": asdict(study.installed) if study.installed else None,
        "leading_share": wording.leading_share(study),
        "recommendation": _recommendation(study),
    }


def _recommendation(study: BankStudy) -> dict[str, Any] | None:
    found = study.recommendation
    if found is None:
        return None
    outcome = study.what_if(found.design, found.detuning)
    months = outcome.months.join(study.what_if(NO_BANK, 0).months, rsuffix="_without")
    savings = outcome.savings
    return {
        "advice": wording.advice(study),
        "kind": found.kind,
        "size": found.design.size,
        "unit": study.log.unit("q"),
        "steps": found.design.steps if found.design.size else 0,
        "detuning_pct": round(100 * found.detuning, 2),
        "safety": asdict(outcome.assessment),
        "months": months.filter(like="_pf").reset_index(names="month").to_dict("records"),
        "savings": savings and asdict(savings) | {"payback_years": savings.payback_years},
    }


def summarise_switchings(switchings: list[Switching]) -> dict[str, Any]:
    return {
        "finding": wording.transient_finding(switchings),
        "warnings": wording.transient_warnings(switchings),
        "events": [_switching(switching) for switching in switchings],
        # One record is no comparison at equal load.
        "effects": {},
    }


def _switching(switching: Switching) -> dict[str, Any]:
    time = switching.time
    return {
        "time": time if isinstance(time, float) else time.isoformat(),
        "row": switching.row,
        "action": switching.action,
        "ct_reversed": switching.is_ct_reversed,
        "delta_q_mvar": switching.delta_q_var / 1e6,
        "delta_v_pct": switching.delta_v_pct,
        "delta_i": float(switching.after.current_a[1] - switching.before.current_a[1]),
        "delta_thd_v": switching.after.thd_v_pct - switching.before.thd_v_pct,
        "short_circuit_mva": switching.short_circuit_mva,
        "inrush_peak_a": switching.inrush_peak_a,
        "inrush_hz": switching.inrush_hz,
        "before": _spectra(switching.before),
        "after": _spectra(switching.after),
    }


def _spectra(side: Side) -> dict[str, dict[int, float]]:
    spectra = {"voltage_v": side.voltage_v, "current_a": side.current_a}
    return {name: dict(enumerate(rms[1:].tolist(), start=1)) for name, rms in spectra.items()}
