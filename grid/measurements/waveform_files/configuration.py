"""A record's configuration: its channels, what they measure, and when it starts."""

import re
from collections import Counter
from dataclasses import dataclass

import comtrade
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column, Phase, Quantity
from grid.measurements.meaning import describe_columns, usual_unit
from grid.measurements.units import conversion_factor

_PHASE_SPELLINGS: dict[Phase, str] = {
    "L1": "A AN R L1 1",
    "L2": "B BN S Y L2 2",
    "L3": "C CN T L3 3",
    "L12": "AB RS L12 12",
    "L23": "BC ST L23 23",
    "L31": "CA TR L31 31",
    "N": "N G E NG",
}
_PHASES = {word: phase for phase, words in _PHASE_SPELLINGS.items() for word in words.split()}
# Relays record their own phasor estimates beside the samples, in the same units.
_NOT_SAMPLES = re.compile(r"(?i)\b(mag|magnitude|rms|angle)\b")
_RESIDUAL = re.compile(r"(?i)\b3[IUV]0\b")


@dataclass(frozen=True)
class Configuration:
    cfg: comtrade.Cfg
    # Of the first sample; None where the recorder had no clock.
    start: pd.Timestamp | None

    @property
    def ratios(self) -> list[float]:
        """What turns each analogue channel's values into primary ones."""
        return [
            channel.primary / channel.secondary
            if channel.pors.upper() == "S" and channel.primary > 0 and channel.secondary > 0
            else 1.0
            for channel in self.cfg.analog_channels
        ]

    @property
    def columns(self) -> tuple[Column, ...]:
        analogue = self.cfg.analog_channels
        names = _distinct([channel.name for channel in (*analogue, *self.cfg.status_channels)])
        measured = dict(zip(names, analogue, strict=False))
        units = {name: channel.uu for name, channel in measured.items()}
        named = describe_columns(pd.DataFrame(0.5, [0], list(measured)), units)
        return (
            *(_analogue_column(column, measured[column.name]) for column in named),
            *(Column(name=name, quantity=Quantity.STATE) for name in names[len(analogue) :]),
        )


def read_configuration(text: str, filename: str) -> Configuration:
    lines = [line.strip() for line in text.replace("\x1a", "").strip().splitlines()] or [""]
    station = lines[0].split(",")
    if len(station) > 2:
        # Recorders invent revision years, and all of those follow the layout of 1999.
        lines[0] = f",,{station[-1] if station[-1].strip() == '1991' else 1999}"
    cfg = comtrade.Cfg(ignore_warnings=True)
    try:
        if sum(int(count) for count in re.findall(r"\d+", lines[1])[1:]) > len(lines):
            raise ValueError("it counts more channels than it lists")
        cfg.read("\n".join(lines))
    except (ValueError, IndexError) as error:
        raise GridLensError(
            f"{filename} is not a whole COMTRADE configuration ({error}). Export the record again."
        ) from error
    return Configuration(cfg, _start(cfg, lines))


def _start(cfg: comtrade.Cfg, lines: list[str]) -> pd.Timestamp | None:
    start = cfg.start_timestamp
    if 1 < start.year < 100:
        start = start.replace(year=start.year + (1900 if start.year >= 70 else 2000))
    if not 1970 < start.year < 2200:
        return None
    # Since 2013, the line after the time multiplier gives the stamps' offset, such as "-5h30".
    offset_line = lines[8 + cfg.analog_count + cfg.status_count + len(cfg.sample_rates) :][:1]
    offset = re.match(r"([+-]?)(\d{1,2})(?:h(\d\d)?)?\s*,", "".join(offset_line))
    if offset is None:
        return pd.Timestamp(start)
    ahead = pd.Timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return pd.Timestamp(start, tz="UTC") + (ahead if offset[1] == "-" else -ahead)


def _analogue_column(named: Column, channel: comtrade.AnalogChannel) -> Column:
    """The unit says what a channel is. Its phase field, or else its name, says where."""
    unit = usual_unit(channel.uu)
    waves = {"V": Quantity.VOLTAGE, "A": Quantity.CURRENT}
    quantity = next((wave for base, wave in waves.items() if conversion_factor(unit, base)), None)
    if quantity is None or _NOT_SAMPLES.search(named.name):
        return Column(name=named.name, unit=unit)
    phase = _PHASES.get(channel.ph.upper(), "N" if _RESIDUAL.search(named.name) else named.phase)
    return Column(name=named.name, quantity=quantity, unit=unit, phase=phase)


def _distinct(names: list[str]) -> list[str]:
    """
    >>> _distinct(["Off", "Off", ""])
    ['Off', 'Off (2)', 'Channel 3']
    """
    seen: Counter[str] = Counter()
    distinct: list[str] = []
    for number, given in enumerate(names, start=1):
        name = base = given or f"Channel {number}"
        while name in distinct:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        distinct.append(name)
    return distinct
