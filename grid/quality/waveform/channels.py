"""Which columns of a waveform are voltages and currents, and on which phase."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from grid.measurements.columns import Column, Phase, Quantity
from grid.measurements.dataset import Dataset
from grid.measurements.units import conversion_factor
from grid.quality.settings import ChannelChoice, Wave, Wiring
from grid.quality.survey.measures import WAVE_UNITS, Key

_WAVES: dict[Quantity | None, Wave] = {Quantity.VOLTAGE: "v", Quantity.CURRENT: "i"}
_IN_ORDER: tuple[Phase, ...] = ("L1", "L2", "L3")


class Channel(BaseModel, frozen=True):
    name: str
    wave: Wave
    # Its phase, or its name if it has none or an earlier channel took it.
    where: str
    # From the column's values to primary V or A, negative if the channel is reversed.
    factor: float

    def key(self, measure: str) -> Key:
        return Key(measure, self.wave, self.where)


def channel_choices(dataset: Dataset, wiring: Wiring) -> dict[str, ChannelChoice]:
    """For every column that could be a wave: the operator's choice, or else its header's."""
    columns = [
        c for c in dataset.numeric_columns if c.quantity not in (Quantity.STATE, Quantity.FLAG)
    ]
    has_known_waves = any(column.quantity in _WAVES for column in columns)
    choices = {}
    for column in columns:
        is_unexplained = column.quantity is None and (column.unit is None or not has_known_waves)
        wave = _WAVES.get(column.quantity, "x" if is_unexplained else None)
        detected = ChannelChoice(wave=wave, phase=column.phase or _phase_by_place(column, columns))
        choices[column.name] = wiring.channels.get(column.name, detected)
    return choices


def _phase_by_place(column: Column, columns: Sequence[Column]) -> Phase | None:
    """One voltage or current, or three, that name no phase are taken in order."""
    alike = [other for other in columns if other.quantity == column.quantity]
    if column.quantity in _WAVES and len(alike) in (1, 3) and not any(c.phase for c in alike):
        return _IN_ORDER[alike.index(column)]
    return None


def resolve_channels(dataset: Dataset, wiring: Wiring) -> list[Channel]:
    channels = []
    taken: Counter[tuple[str, str | None]] = Counter()
    for name, choice in channel_choices(dataset, wiring).items():
        if choice.wave is None:
            continue
        taken[choice.wave, choice.phase] += 1
        is_first = choice.phase is not None and taken[choice.wave, choice.phase] == 1
        factor = choice.ratio * unit_factor(dataset.column(name), choice.wave)
        channels.append(
            Channel(
                name=name,
                wave=choice.wave,
                where=str(choice.phase) if is_first else f"“{name}”",
                factor=-factor if choice.is_reversed else factor,
            )
        )
    return channels


def unit_factor(column: Column, wave: str) -> float:
    """A voltage or current that states no unit is taken to be in V or A."""
    return (wave != "x" and conversion_factor(column.unit, WAVE_UNITS[wave])) or 1.0


def main_rows(channels: Sequence[Channel], wave: str) -> list[int]:
    """The rows of a wave's phases, or of all its channels if none has a phase."""
    rows = [row for row, channel in enumerate(channels) if channel.wave == wave]
    return [row for row in rows if channels[row].where.startswith("L")] or rows
