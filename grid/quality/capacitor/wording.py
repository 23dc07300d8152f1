"""A study's results as sentences, the same on the page and on the command line."""

import numpy as np

from grid.quality.capacitor.billing import NO_BANK, Design
from grid.quality.capacitor.effects import Effect
from grid.quality.capacitor.study import BankStudy, WhatIf
from grid.quality.capacitor.transient import Switching
from grid.quality.survey.measures import ordinal

_LEADING_TIME_SHARE = 0.05
_NOTABLE_CHANGE_PCT = 10.0


def amount(value: float, unit: str | None) -> str:
    """
    >>> amount(1.9234, "Mvar"), amount(12345.6, None), amount(40.0, "kvar")
    ('1.92 Mvar', '12,346', '40 kvar')
    """
    number = (
        f"{value:,.0f}"
        if abs(value) >= 100
        else np.format_float_positional(value, 3, fractional=False, trim="-")
    )
    return f"{number} {unit or ''}".strip()


def finding(study: BankStudy) -> str:
    if not study.is_switched:
        return _no_switching(study)
    if not study.is_fair:
        return (
            "No fair comparison exists: the bank was never on and off over the same range of load. "
            "The raw differences mostly show the change in load. Log some hours with the bank off "
            "at a load where it is usually on."
        )
    sentences = (_reactive(study), _distortion(study), _active(study))
    return " ".join(sentence for sentence in sentences if sentence)


def _no_switching(study: BankStudy) -> str:
    states = study.states
    if states.source == "column":
        state = "on" if any(states.levels) else "off"
        return f'No switching in this log: "{states.column}" says the bank is {state} throughout.'
    if states.source == "marked":
        return "No switching is marked yet. Drag over a range on the chart, and mark it on or off."
    if "q" not in study.log.signals:
        return "No switching can be found: this log has no state column and no reactive power."
    return "No switching was found in this log, so there is no on and off to compare."


def _reactive(study: BankStudy) -> str:
    q, pf = study.effects.get("q"), study.effects.get("pf")
    if q is None or not q.is_shown:
        return "" if q is None else "No change in reactive power can be shown."
    if q.matched > 0:
        return (
            f"Reactive power is {amount(q.matched, q.unit)} higher with the bank on, which no "
            "capacitor does. Check whether on and off, or the sign of Q, are the wrong way round."
        )
    supplied = study.supplied_by_step
    sentence = f"The bank supplies {amount(-q.matched, q.unit)}"
    if len(supplied) > 2:
        most = amount(max(supplied.values()), q.unit)
        sentence = (
            f"The bank supplies up to {most} in {len(supplied) - 1} steps. At the loads where it "
            f"was also seen off, it supplies {amount(-q.matched, q.unit)}"
        )
    if pf is not None and pf.is_shown:
        verb = "lifts" if pf.matched > 0 else "lowers"
        sentence += f" and {verb} PF from {pf.matched_off:.2f} to {min(pf.matched_on, 1):.2f}"
    return f"{sentence}."


def _distortion(study: BankStudy) -> str:
    """The order that rises most, of the voltage if it was logged; or else voltage THD."""
    for prefix, suffix in (("v_h", ""), ("i_h", " current")):
        orders = [
            effect
            for key, effect in study.effects.items()
            if key.startswith(prefix) and effect.order and (not suffix or effect.unit != "%")
        ]
        largest = max((effect.matched_on for effect in orders if effect.is_shown), default=0)
        raised = [effect for effect in orders if _is_notable(effect, largest)]
        if raised:
            worst = max(raised, key=lambda effect: effect.matched)
            name = f"{ordinal(worst.order or 0)} harmonic{suffix}"
            return f"It raises the {name} by {worst.change_pct:.0f} %."
    thd = study.effects.get("thd_v")
    if thd is None or not thd.is_shown:
        return "" if thd is None else "No change in voltage THD can be shown."
    verb = "raises" if thd.matched > 0 else "lowers"
    return f"It {verb} voltage THD from {thd.matched_off:.2f} % to {thd.matched_on:.2f} %."


def _is_notable(effect: Effect, largest: float) -> bool:
    is_large = effect.change_pct >= _NOTABLE_CHANGE_PCT and effect.matched_on >= largest / 5
    return effect.is_shown and is_large


def _active(study: BankStudy) -> str:
    p = study.effects["p"]
    if not p.is_shown:
        return "No change in active power can be shown."
    verb = "rises" if p.matched > 0 else "falls"
    return f"Active power {verb} by {amount(abs(p.matched), p.unit)} when it switches in."


def warnings(study: BankStudy) -> list[str]:
    """What the operator should act on."""
    found = list(study.installed.problems) if study.installed else []
    if (drift := study.drift) is not None:
        unit = study.log.unit("q")
        expected = "its rating of" if drift.is_against_rating else "its earlier"
        found.append(
            f"At equal voltage the bank now delivers {amount(drift.delivered, unit)}, "
            f"{100 * (drift.delivered / drift.expected - 1):+.0f} % against {expected} "
            f"{amount(drift.expected, unit)}. Have it checked for failed elements."
        )
    return found + _overcompensation(study)


def leading_share(study: BankStudy) -> float | None:
    """The share of the time in which the site, as measured, sends reactive power back."""
    billing = study.billing_as_measured
    return None if billing is None else float(np.average(billing.q < 0, weights=billing.hours))


def _overcompensation(study: BankStudy) -> list[str]:
    billing, share = study.billing_as_measured, leading_share(study) or 0
    if billing is None:
        return []
    target = study.settings.leading_pf_target
    failed = int((billing.table(NO_BANK)["leading_pf"] < target).sum())
    if share < _LEADING_TIME_SHARE and not failed:
        return []
    sentence = f"The site is already overcompensated: it leads {100 * share:.0f} % of the time"
    if failed:
        sentence += (
            f", and misses the leading PF of {target:g} in {failed} of {len(billing.months)} "
            "months. Adding capacitors cannot cure that: switch existing ones off at light load"
        )
    return [f"{sentence}."]


def notes(study: BankStudy) -> list[str]:
    """How to read the comparison."""
    if not study.is_switched:
        return []
    count = len(study.events)
    sources = {
        "column": f'On and off are read from the column "{study.states.column}"',
        "files": "On and off are two logs",
        "marked": "On and off are the ranges marked on the chart",
        "found": "On and off were found from the steps in Q and voltage, and can be corrected",
    }
    found = [f"{sources[study.states.source]}: {count:,} switching{'' if count == 1 else 's'}."]
    if study.states.levels[0] > 0:
        found.append(f'The bank is never out, so "off" is its step {study.states.levels[0]}.')
    if count < 6:
        found.append(
            "With so few switchings, anything else that changed at the same time is credited to "
            "the bank."
        )
    if not study.shares_time_of_day:
        found.append("On and off fall at different times of day, so only the load is held equal.")
    if study.power_step.follows_load:
        found.append(
            "The bank switches when the load changes, so its own effect on active power is hidden. "
            "The interval is the most that a bank can do."
        )
    return found


def advice(study: BankStudy) -> str:
    found, target = study.recommendation, study.settings.pf_target
    if found is None:
        return "Sizing is not assessed: it needs the reactive power."
    if found.kind == "none":
        subject = "Without the switched bank, the load" if study.supplied_by_step else "The site"
        return f"No bank is needed. {subject} meets a lagging PF of {target:g} in every month."
    if found.kind == "unreachable":
        reason = found.assessment.problems[0] if found.assessment else "Try a lower target."
        return f"No bank meets a PF of {target:g} in every month within the limits. {reason}"
    bank = _bank(study, found.design, found.detuning)
    if study.supplied_by_step:
        bank += ", in place of the present bank"
    sentence = f"The smallest bank that meets a PF of {target:g} in every month is {bank}."
    if found.kind == "steps":
        sentence += " A fixed one would lead too much, or break a limit."
    return f"{sentence} {not_assessed(study)}".strip()


def _bank(study: BankStudy, design: Design, detuning: float) -> str:
    unit = study.log.unit("q")
    bank = f"a fixed bank of {amount(design.size, unit)}"
    if design.steps > 1:
        step = amount(design.size / design.steps, unit)
        bank = f"{amount(design.size, unit)} in {design.steps} automatic steps of {step}"
    return f"{bank} with a {100 * detuning:.3g} % reactor" if detuning else bank


def trial(study: BankStudy, design: Design, detuning: float, outcome: WhatIf) -> str:
    """Whether a bank of the operator's choosing meets the targets."""
    targets = {"lagging": study.settings.pf_target, "leading": study.settings.leading_pf_target}
    missed = [
        f"the {side} target in {count} of {len(outcome.months)} months"
        for side, target in targets.items()
        if (count := int((outcome.months[f"{side}_pf"] < target - 1e-9).sum()))
    ]
    verdict = f"misses {' and '.join(missed)}" if missed else "meets both targets in every month"
    bank = _bank(study, design, detuning) if design.size else "no bank"
    return f"With {bank}, the site {verdict}."


def safety(study: BankStudy) -> str:
    count = len(study.installed.problems) if study.installed else 0
    verdict = "Nothing that could be assessed breaks a limit."
    if count:
        verdict = f"The bank needs attention on {count} point{'s' * (count > 1)}, shown above."
    basis = ""
    if study.circuits:
        whole = study.circuits[-1]
        reactor = f"a {study.settings.detuning_pct:g} % reactor" if whole.detuning else "no reactor"
        source = "" if study.site.short_circuit_mva else ", as the switchings imply"
        basis = (
            f"It is taken as {amount(whole.bank_mvar, 'Mvar')} with {reactor}, on a supply of "
            f"{amount(whole.short_circuit_mva, 'MVA')}{source}."
        )
    return " ".join(filter(None, [verdict, basis, not_assessed(study)]))


def not_assessed(study: BankStudy) -> str:
    bus = study.bus_off
    if study.log.factor("q", "Mvar") is None:
        return "Safety and money are not assessed: set the unit of Q on the Data page."
    if bus.short_circuit_mva is None:
        return "Resonance, voltage rise and THD are not assessed: give the short-circuit power."
    if not bus.spectrum_pct:
        return "THD and harmonic duty are not assessed: give the harmonic voltages."
    if bus.voltage_pu is None:
        return "Duty is not assessed: it needs a voltage column and the nominal voltage."
    return ""


def transient_finding(switchings: list[Switching]) -> str:
    if not switchings:
        return "No switching of a bank was found in this record."
    return " ".join(_transient(switching) for switching in switchings[:3])


def _transient(switching: Switching) -> str:
    time = switching.time
    instant = f"{time:.4f} s" if isinstance(time, float) else f"{time:%Y-%m-%d %H:%M:%S.%f}"[:-2]
    verb = "rises" if switching.delta_v_pct > 0 else "falls"
    size_var = abs(switching.delta_q_var)
    size = amount(size_var / 1e6, "Mvar") if size_var >= 1e6 else amount(size_var / 1e3, "kvar")
    sentence = (
        f"A bank of {size} switches {switching.action} at {instant}, and the voltage "
        f"{verb} by {abs(switching.delta_v_pct):.2f} %."
    )
    if switching.action == "off":
        return sentence
    return (
        f"{sentence} The inrush peaks at {amount(switching.inrush_peak_a, 'A')}, "
        f"{switching.inrush_ratio:.1f} times the steady peak, and rings at "
        f"{amount(switching.inrush_hz, 'Hz')}."
    )


def transient_warnings(switchings: list[Switching]) -> list[str]:
    if not any(switching.is_ct_reversed for switching in switchings):
        return []
    return [
        "The CT polarity is reversed: the bank's current lags the voltage as recorded, and a "
        "capacitor's leads. Q is given with the sign corrected. Check the current transformers."
    ]
