"""The pass over a recording that yields everything the page and the command show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from grid.progress import Report, report_nothing
from grid.quality.settings import Wiring
from grid.quality.spectrum.frequency import (
    NoFundamentalError,
    Timebase,
    find_timebase,
    unbroken_runs,
)
from grid.quality.spectrum.spectra import Spectra, stretch_spectra
from grid.quality.spectrum.windows import Block, cut_blocks
from grid.quality.survey.measures import Key
from grid.quality.survey.survey import SHORT_S, VERY_SHORT_S, Survey
from grid.quality.waveform import circuit as circuits
from grid.quality.waveform.channels import Channel, main_rows
from grid.quality.waveform.envelope import Envelope
from grid.quality.waveform.facts import Facts
from grid.quality.waveform.half_cycles import CycleRms, cycle_rms, half_cycle_squares
from grid.quality.waveform.recording import Recording
from grid.quality.waveform.response import correction
from grid.quality.waveform.tabulation import tabulate, with_signs

if TYPE_CHECKING:
    from grid.quality.waveform.flicker import Flickermeter

# A longer record is kept as 3 s values.
_MOST_WINDOWS = 6_000


@dataclass(frozen=True)
class Analysis:
    facts: Facts
    envelope: Envelope
    survey: Survey | None = None
    cycle_rms: CycleRms | None = None


def analyse(
    recording: Recording, wiring: Wiring, rows: int, report: Report = report_nothing
) -> Analysis:
    channels = recording.channels
    try:
        timebase, reference = _timebase(recording, wiring)
        sweep = _Sweep(recording, wiring, timebase, reference)
        sweep.run(rows, report)
        spectra = Spectra.join(sweep.spectra)
    except NoFundamentalError as error:
        envelope = Envelope.join([Envelope.of(block, np.inf) for block in recording.blocks()])
        return Analysis(Facts(channels=tuple(channels), problem=str(error)), envelope)
    sweep.spectra.clear()
    turned = _reversed_currents(channels, wiring, spectra)
    signs = np.array([-1.0 if channel.name in turned else 1.0 for channel in channels])
    spectra = with_signs(spectra, signs)
    wires = wiring.wires or circuits.detect_wires(channels, spectra.phasors)
    circuit = circuits.Circuit.of(channels, wires)
    voltages = circuit.three("v")
    facts = Facts(
        channels=tuple(
            channel.model_copy(update={"factor": channel.factor * sign})
            for channel, sign in zip(channels, signs, strict=True)
        ),
        rate_hz=1 / timebase.step_s,
        nominal_hz=timebase.nominal_hz,
        wires=wires,
        windows=len(spectra.cycles),
        cycles=int(np.median(spectra.cycles)),
        is_continuous=sweep.is_continuous,
        analysed_share=spectra.duration_s.sum() / sweep.recorded_s,
        turned=turned,
        is_counter_rotating=voltages is not None
        and circuits.is_counter_rotating(np.nan_to_num(spectra.phasors) @ voltages.T),
        watched=tuple(sweep.watched),
    )
    values = tabulate(spectra, channels, circuit, is_corrected=bool(wiring.responses))
    step_s = float(np.median(spectra.duration_s))
    survey = Survey(recording.clock, spectra.start_s, step_s, values, np.zeros(facts.windows, bool))
    if facts.windows > _MOST_WINDOWS and facts.is_continuous:
        survey = survey.aggregate(VERY_SHORT_S)
    return Analysis(facts, Envelope.join(sweep.envelopes), sweep.with_flicker(survey), sweep.rms())


def _timebase(recording: Recording, wiring: Wiring) -> tuple[Timebase, list[int]]:
    """The voltages set the pace. If they are dead or missing, the currents do."""
    problem = NoFundamentalError("No channel is a voltage or a current. Say which are, below.")
    for wave in "vix":
        if rows := main_rows(recording.channels, wave):
            only = replace(recording, channels=[recording.channels[row] for row in rows])
            times_s, samples = max(only.glimpses(4), key=lambda b: np.nan_to_num(b[1]).var())
            try:
                return find_timebase(times_s, samples, wiring.nominal_hz), rows
            except NoFundamentalError as error:
                problem = error
    raise problem


def _reversed_currents(
    channels: Sequence[Channel], wiring: Wiring, spectra: Spectra
) -> tuple[str, ...]:
    row = circuits.detect_reversed(channels, np.nan_to_num(spectra.phasors))
    if row is None:
        return ()
    chosen = wiring.channels.get(channels[row].name)
    return (channels[row].name,) if chosen is None or chosen.is_reversed is None else ()


class _Sweep:
    """Hands each block to everything that needs it, and keeps what they return."""

    def __init__(
        self, recording: Recording, wiring: Wiring, timebase: Timebase, reference: list[int]
    ) -> None:
        self.recording, self.timebase, self.reference = recording, timebase, reference
        channels = recording.channels
        self.correction = correction(channels, wiring.responses) if wiring.responses else None
        self.watched = circuits.watched_voltages(channels)
        self.flicker_rows = main_rows(channels, "v") if timebase.nominal_hz else []
        self.spectra: list[Spectra] = []
        self.envelopes: list[Envelope] = []
        self.half_cycles: list[np.ndarray] = []
        self.flickermeter: Flickermeter | None = None
        self.rows_read, self.recorded_s = 0, 0.0

    @property
    def is_continuous(self) -> bool:
        span_s = self.envelopes[-1].span_s[1] - self.envelopes[0].span_s[0]
        return self.recorded_s >= 0.9 * span_s

    def run(self, rows: int, report: Report) -> None:
        if self.flicker_rows and rows * self.timebase.step_s > 0.98 * SHORT_S:
            # Its filters take a second to import, which a short record need not wait for.
            from grid.quality.waveform.flicker import Flickermeter

            self.flickermeter = Flickermeter(self.timebase)
        mixes = np.array(list(self.watched.values()), np.float32)
        if self.correction is not None and self.watched:
            mixes *= np.abs(self.correction(np.array([self.timebase.frequency_hz]))).T
        for stretches in cut_blocks(self._blocks(), self.timebase, self.reference):
            self.spectra += stretch_spectra(stretches, self.correction)
            if self.watched:
                self.half_cycles += [half_cycle_squares(stretch, mixes) for stretch in stretches]
            windows = sum(len(part.cycles) for part in self.spectra)
            report(0.95 * self.rows_read / rows, f"{windows:,} windows analysed")

    def _blocks(self) -> Iterator[Block]:
        for times_s, samples in self.recording.blocks():
            self.envelopes.append(Envelope.of((times_s, samples), self.timebase.step_s))
            runs = unbroken_runs(times_s, self.timebase.step_s)
            self.recorded_s += sum(times_s[run.stop - 1] - times_s[run.start] for run in runs)
            self.rows_read += len(times_s)
            if self.flickermeter is not None:
                self.flickermeter.feed(times_s, samples[self.flicker_rows])
            yield times_s, samples

    def rms(self) -> CycleRms | None:
        return cycle_rms(self.half_cycles) if self.half_cycles and self.is_continuous else None

    def with_flicker(self, survey: Survey) -> Survey:
        """Each Pst goes on the first row of its ten minutes."""
        start_s = self.envelopes[0].span_s[0]
        intervals = self.flickermeter.short_term(start_s) if self.flickermeter else []
        if not intervals:
            return survey
        pst = np.full((len(survey.times_s), len(self.flicker_rows)), np.nan)
        for interval_s, severities in intervals:
            pst[np.searchsorted(survey.times_s, interval_s)] = severities
        places = [self.recording.channels[row].where for row in self.flicker_rows]
        added = {Key("pst", "v", where): pst[:, at] for at, where in enumerate(places)}
        return replace(survey, values={**survey.values, **added})
