"""Powers by phase and in total, with the terms of IEEE 1459.

Q is the fundamental's, and D closes S² = P² + Q² + D². The totals of these are sums over the
phases. The standard's own three-phase terms come from the effective voltage and current.
"""

import numpy as np

from grid.quality.spectrum.bands import ratio
from grid.quality.survey.measures import TOTAL
from grid.quality.waveform.circuit import (
    NEGATIVE,
    POSITIVE,
    TO_LINES,
    Circuit,
    is_counter_rotating,
)

Terms = dict[str, np.ndarray]


def powers(
    circuit: Circuit, phasors: np.ndarray, products: np.ndarray, quadratures: np.ndarray
) -> dict[str, Terms]:
    """By phase and "total", from the arrays of `Spectra`."""
    by_place = {
        phase: _of_phase(voltage, circuit.currents[phase], phasors, products, quadratures)
        for phase, voltage in circuit.voltages.items()
        if phase in circuit.currents
    }
    # A total over some of the phases would pass for the whole.
    if not by_place or len(by_place) < max(len(circuit.voltages), len(circuit.currents)):
        return by_place
    phases = list(by_place.values())
    total = {name: np.sum([terms[name] for terms in phases], axis=0) for name in phases[0]}
    total |= {"pf": ratio(total["p"], total["s"])}
    total |= {"dpf": ratio(total["p1"], np.hypot(total["p1"], total["q"]))}
    if len(phases) == 3:
        total |= _effective(circuit, phasors, products, total["p"])
    return by_place | {TOTAL: total}


def _of_phase(
    voltage: np.ndarray,
    current: np.ndarray,
    phasors: np.ndarray,
    products: np.ndarray,
    quadratures: np.ndarray,
) -> Terms:
    v, i = _rms(products, voltage[None]), _rms(products, current[None])
    v1, i1 = _mixed(phasors, voltage[None])[:, 0], _mixed(phasors, current[None])[:, 0]
    p, qb = _between(products, voltage, current), _between(quadratures, voltage, current)
    s, s1 = v * i, v1 * i1.conj()
    return _non_fundamental(v, i, np.abs(v1), np.abs(i1), p) | {
        "p": p,
        "q": s1.imag,
        "s": s,
        "d": _rest(s, p, s1.imag),
        "pf": ratio(p, s),
        "dpf": ratio(s1.real, np.abs(s1)),
        "p1": s1.real,
        "ph": p - s1.real,
        "qb": qb,
        "db": _rest(s, p, qb),
    }


def _non_fundamental(
    v: np.ndarray, i: np.ndarray, v1: np.ndarray, i1: np.ndarray, p: np.ndarray
) -> Terms:
    vh, ih = _rest(v, v1), _rest(i, i1)
    terms = {"s1": v1 * i1, "n": _rest(v * i, p), "sn": _rest(v * i, v1 * i1)}
    return terms | {"di": v1 * ih, "dv": vh * i1, "sh": vh * ih}


def _effective(circuit: Circuit, phasors: np.ndarray, products: np.ndarray, p: np.ndarray) -> Terms:
    phase_v, phase_i = (
        np.array([*mixes.values()]) for mixes in (circuit.voltages, circuit.currents)
    )
    # Measured from an artificial star point, these weights give the three-wire formula too.
    voltages = np.vstack([phase_v * np.sqrt(3 / 18), TO_LINES @ phase_v / np.sqrt(18)])
    currents = np.vstack([phase_i, *([] if circuit.neutral is None else [circuit.neutral])])
    currents = currents / np.sqrt(3)
    v, i = 3 * _rms(products, voltages), _rms(products, currents)
    v1 = 3 * np.linalg.norm(_mixed(phasors, voltages), axis=1)
    i1 = np.linalg.norm(_mixed(phasors, currents), axis=1)
    three_v, three_i = _mixed(phasors, phase_v), _mixed(phasors, phase_i)
    sequence = NEGATIVE if is_counter_rotating(three_v) else POSITIVE
    positive = 3 * (three_v @ sequence) * (three_i @ sequence).conj()
    return _non_fundamental(v, i, v1, i1, p) | {
        "se": v * i,
        "pfe": ratio(p, v * i),
        "p1_positive": positive.real,
        "q1_positive": positive.imag,
        "su1": _rest(v1 * i1, np.abs(positive)),
    }


def _mixed(phasors: np.ndarray, mixes: np.ndarray) -> np.ndarray:
    """Only the channels in use take part, so that a lost sample elsewhere spoils nothing."""
    used = mixes.any(axis=0)
    return phasors[:, used] @ mixes[:, used].T


def _between(pairs: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pairs[:, first != 0][:, :, second != 0] @ second[second != 0] @ first[first != 0]


def _rms(products: np.ndarray, mixes: np.ndarray) -> np.ndarray:
    """The root-sum-square of the mixes' RMS values."""
    return np.sqrt(np.abs(np.sum([_between(products, mix, mix) for mix in mixes], axis=0)))


def _rest(whole: np.ndarray, *parts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(whole**2 - sum(part**2 for part in parts), 0))
