"""From the windows' spectra to the quantities of a survey."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grid.quality.spectrum.bands import ratio, root_sum_square
from grid.quality.spectrum.spectra import Spectra
from grid.quality.survey.measures import PHASES, TOTAL, UNCORRECTED, Key
from grid.quality.survey.survey import Values, leave_undefined
from grid.quality.waveform.channels import Channel, main_rows
from grid.quality.waveform.circuit import Circuit, unbalance_pct
from grid.quality.waveform.powers import powers


def with_signs(spectra: Spectra, signs: np.ndarray) -> Spectra:
    """As if the channels had been multiplied by these signs."""
    pairs = np.outer(signs, signs)
    return replace(
        spectra,
        phasors=spectra.phasors * signs,
        products=spectra.products * pairs,
        quadratures=spectra.quadratures * pairs,
        uncorrected_phasors=spectra.uncorrected_phasors * signs,
        uncorrected_products=spectra.uncorrected_products * pairs,
    )


def tabulate(
    spectra: Spectra, channels: Sequence[Channel], circuit: Circuit, *, is_corrected: bool
) -> Values:
    values = {Key("frequency"): spectra.frequency_hz} | _by_channel(spectra, channels)
    leave_undefined(values)
    by_place = powers(circuit, spectra.phasors, spectra.products, spectra.quadratures)
    for where, terms in by_place.items():
        is_idle = _is_absent(values, "i", PHASES if where == TOTAL else [where])
        for name, term in terms.items():
            values[Key(name, "", where)] = np.where(is_idle & ("pf" in name), np.nan, term)
    if is_corrected and TOTAL in by_place:
        before = (spectra.uncorrected_phasors, spectra.uncorrected_products, spectra.quadratures)
        uncorrected = powers(circuit, *before)[TOTAL]
        values |= {Key(name, UNCORRECTED): uncorrected[name] for name in "pqsd"}
    for wave in "vi":
        if (mixes := circuit.three(wave)) is not None:
            used = mixes.any(axis=0)
            unbalance = unbalance_pct(spectra.phasors[:, used] @ mixes[:, used].T)
            is_absent = _is_absent(values, wave, PHASES)
            values[Key("unbalance", wave)] = np.where(is_absent, np.nan, unbalance)
    return values


def _by_channel(spectra: Spectra, channels: Sequence[Channel]) -> Values:
    fundamentals = spectra.subgroups[..., 1]
    first = (main_rows(channels, "v") or main_rows(channels, "i") or [0])[0]
    angles = np.angle(spectra.phasors) - np.angle(spectra.phasors[:, [first]])
    measures = {
        "rms": spectra.rms,
        "fundamental": fundamentals,
        "phasor": np.abs(spectra.phasors) * np.exp(1j * angles),
        "orders": 100 * ratio(spectra.subgroups, fundamentals[..., None]),
        "groups": 100 * ratio(spectra.groups, spectra.groups[..., [1]]),
        "interharmonics": 100 * ratio(spectra.interharmonics, fundamentals[..., None]),
    }
    measures["thd"] = root_sum_square(measures["orders"][..., 2:])
    measures["group_thd"] = root_sum_square(measures["groups"][..., 2:])
    measures["interharmonic_total"] = root_sum_square(measures["interharmonics"])
    return {
        channel.key(measure): by_channel[:, row]
        for measure, by_channel in measures.items()
        for row, channel in enumerate(channels)
    }


def _is_absent(values: Values, wave: str, places: Sequence[str]) -> np.ndarray:
    keys = [key for where in places if (key := Key("absent", wave, where)) in values]
    return np.all([values[key] for key in keys] or [np.array(False)], axis=0)
