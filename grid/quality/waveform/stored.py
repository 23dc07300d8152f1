"""A waveform's analysis, kept beside its dataset. It can always be made again."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.progress import Report, report_nothing
from grid.quality.settings import QualitySettings, Wiring
from grid.quality.survey.clock import Clock
from grid.quality.survey.measures import Key
from grid.quality.survey.survey import Survey
from grid.quality.waveform.channels import resolve_channels
from grid.quality.waveform.envelope import Envelope
from grid.quality.waveform.facts import Facts
from grid.quality.waveform.half_cycles import CycleRms
from grid.quality.waveform.recording import Recording
from grid.workspace.files import atomic_path

# Raise this when the method or the file's layout changes, and every record is analysed afresh.
_METHOD = 1
# Up to this many values are analysed while the page waits.
_QUICK_VALUES = 3_000_000


@dataclass(frozen=True)
class StoredAnalysis:
    store: DatasetStore
    dataset: Dataset
    wiring: Wiring

    @classmethod
    def of(cls, store: DatasetStore, dataset: Dataset) -> Self:
        return cls(store, dataset, QualitySettings.read(store, dataset).wiring)

    @property
    def path(self) -> Path:
        channels = resolve_channels(self.dataset, self.wiring)
        inputs = repr((_METHOD, self.dataset.version.id, channels, self.wiring))
        name = hashlib.sha256(inputs.encode()).hexdigest()[:16]
        return self.store.folder(self.dataset) / "cache" / "harmonics" / f"{name}.npz"

    @property
    def needs_job(self) -> bool:
        values = self.dataset.version.rows * len(resolve_channels(self.dataset, self.wiring))
        return values > _QUICK_VALUES and not self.path.exists()

    def make(self, report: Report = report_nothing) -> None:
        """Analyse the record, unless that has been done with the same wiring."""
        path = self.path
        if path.exists():
            return
        # Drawing a stored analysis needs none of SciPy.
        from grid.quality.waveform.analysis import analyse

        channels = resolve_channels(self.dataset, self.wiring)
        if not channels:
            raise GridLensError(
                f'"{self.dataset.name}" has no voltage or current channel. Say what its channels '
                'measure under "Channels and wiring" on the Harmonics page.'
            )
        recording = Recording.of(self.store, self.dataset, channels)
        analysis = analyse(recording, self.wiring, self.dataset.version.rows, report)
        arrays = {"facts": np.array(analysis.facts.model_dump_json())}
        arrays |= _named("envelope", analysis.envelope) | _named("cycle", analysis.cycle_rms)
        if (survey := analysis.survey) is not None:
            arrays |= {"times_s": survey.times_s, "step_s": np.array(survey.step_s)}
            arrays |= {"keys": np.array(json.dumps(list(survey.values)))}
            arrays |= {f"values {at}": one for at, one in enumerate(survey.values.values())}
        with atomic_path(path) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
        for older in sorted(path.parent.glob("[!.]*"), key=lambda p: p.stat().st_mtime)[:-2]:
            older.unlink(missing_ok=True)

    def facts(self) -> Facts:
        with np.load(self.path) as arrays:
            return Facts.model_validate_json(str(arrays["facts"]))

    def recording(self) -> Recording:
        return Recording.of(self.store, self.dataset, self.facts().channels)

    def envelope(self) -> Envelope:
        return Envelope(**self._group("envelope"))

    def cycle_rms(self) -> CycleRms | None:
        return CycleRms(**arrays) if (arrays := self._group("cycle")) else None

    def survey(self) -> Survey:
        with np.load(self.path) as arrays:
            keys = json.loads(str(arrays["keys"]))
            values = {Key(*key): arrays[f"values {at}"] for at, key in enumerate(keys)}
            times_s, step_s = arrays["times_s"], float(arrays["step_s"])
        return Survey(Clock.of(self.dataset), times_s, step_s, values, np.zeros(len(times_s), bool))

    def _group(self, group: str) -> dict[str, np.ndarray]:
        with np.load(self.path) as arrays:
            return {name.split()[1]: arrays[name] for name in arrays if name.startswith(group)}


def _named(group: str, part: Envelope | CycleRms | None) -> dict[str, np.ndarray]:
    return {f"{group} {name}": array for name, array in (vars(part) if part else {}).items()}
