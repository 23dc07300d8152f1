"""The operator's choices for a dataset's harmonic analysis. None means: detect it."""

import math
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, FiniteFloat, PositiveFloat

from grid.errors import GridLensError
from grid.measurements.columns import Phase
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

# Voltage, current, or a signal of unknown kind.
Wave = Literal["v", "i", "x"]


class ChannelChoice(BaseModel, frozen=True):
    # None leaves the channel out.
    wave: Wave | None
    phase: Phase | None = None
    # Primary over secondary, on top of any ratio that the file itself gives.
    ratio: PositiveFloat = 1.0
    is_reversed: bool | None = None


class Response(BaseModel, frozen=True):
    """An instrument transformer's output over an ideal one's."""

    frequency_hz: tuple[FiniteFloat, ...]
    gain: tuple[PositiveFloat, ...]
    phase_deg: tuple[FiniteFloat, ...]


class Wiring(BaseModel, frozen=True):
    """How a waveform was measured. A change here has it analysed again."""

    channels: dict[str, ChannelChoice] = {}
    wires: Literal[3, 4] | None = None
    nominal_hz: Literal[50, 60] | None = None
    responses: dict[Wave, Response] = {}


class MarkedRange(BaseModel, frozen=True):
    """In seconds since 1970, or in the record's own seconds if it has no date."""

    stage: str
    start_s: float
    end_s: float


class StageRules(BaseModel, frozen=True):
    # Of the load's 95th percentile.
    idle_below_pct: float = 10.0
    # Even harmonics and interharmonics of the current, in % of its fundamental.
    melting_above_pct: PositiveFloat | None = None
    marked: tuple[MarkedRange, ...] = ()


class QualitySettings(BaseModel, frozen=True):
    wiring: Wiring = Wiring()
    stages: StageRules = StageRules()
    standard: str | None = None
    demand_current_a: PositiveFloat | None = None
    short_circuit_current_a: PositiveFloat | None = None

    @classmethod
    def read(cls, store: DatasetStore, dataset: Dataset) -> Self:
        return store.read_settings(dataset, "harmonics", cls)

    @classmethod
    def change(cls, store: DatasetStore, dataset: Dataset, **changes: object) -> None:
        """A mapping updates a group's fields, and leaves the others as they are."""
        with store.workspace.lock(f"harmonics-{dataset.id}"):
            stored = cls.read(store, dataset).model_dump()
            for name, value in changes.items():
                stored[name] = stored[name] | value if isinstance(value, dict) else value
            store.write_settings(dataset, "harmonics", cls.model_validate(stored))


def save_site_facts(
    store: DatasetStore, dataset: Dataset, facts: Mapping[str, float | None]
) -> Dataset:
    """The nominal voltage, I_L and Isc, as far as given. None forgets one."""
    if not all(value is None or 0 < value < math.inf for value in facts.values()):
        raise GridLensError("The nominal voltage, Isc and I_L must each be a number above zero.")
    currents = dict(facts)
    if "nominal_voltage_v" in currents:
        dataset = store.update_site(dataset, nominal_voltage_v=currents.pop("nominal_voltage_v"))
    if currents:
        QualitySettings.change(store, dataset, **currents)
    return dataset
