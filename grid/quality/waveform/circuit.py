"""The phases' voltages and currents as mixes of the measured channels, and how they are wired."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from grid.quality.spectrum.bands import ratio
from grid.quality.survey.measures import LINES, PHASES
from grid.quality.waveform.channels import Channel

POSITIVE, NEGATIVE = (np.exp(sign * 2j * np.pi / 3 * np.arange(3)) / 3 for sign in (1, -1))
# From the three phases to the three lines.
TO_LINES = np.eye(3) - np.roll(np.eye(3), 1, axis=1)

Mixes = dict[str, np.ndarray]


def measured(channels: Sequence[Channel], wave: str, names: Sequence[str]) -> Mixes:
    rows = {channel.where: row for row, channel in enumerate(channels) if channel.wave == wave}
    return {name: np.eye(len(channels))[rows[name]] for name in names if name in rows}


def watched_voltages(channels: Sequence[Channel]) -> Mixes:
    """Both the phase and the line voltages, as far as the channels give them."""
    phases, lines = measured(channels, "v", PHASES), measured(channels, "v", LINES)
    if len(phases) == 3 and not lines:
        lines = dict(zip(LINES, TO_LINES @ _stacked(phases), strict=True))
    return phases | _completed(lines, LINES)


@dataclass(frozen=True)
class Circuit:
    wires: int
    voltages: Mixes
    currents: Mixes
    neutral: np.ndarray | None

    @classmethod
    def of(cls, channels: Sequence[Channel], wires: int) -> Self:
        """With three wires, voltages are taken to an artificial star point."""
        watched, currents = watched_voltages(channels), measured(channels, "i", PHASES)
        voltages = {name: watched[name] for name in PHASES if name in watched}
        if (wires == 3 or not voltages) and all(name in watched for name in LINES):
            star = TO_LINES.T @ np.array([watched[name] for name in LINES]) / 3
            voltages = dict(zip(PHASES, star, strict=True))
        if wires == 3:
            return cls(3, voltages, _completed(currents, PHASES), None)
        returning = _stacked(currents).sum(axis=0) if len(currents) == 3 else None
        return cls(4, voltages, currents, measured(channels, "i", ["N"]).get("N", returning))

    def three(self, wave: str) -> np.ndarray | None:
        mixes = self.voltages if wave == "v" else self.currents
        return _stacked(mixes) if len(mixes) == 3 else None


def _stacked(mixes: Mixes) -> np.ndarray:
    return np.array(list(mixes.values()))


def _completed(mixes: Mixes, names: Sequence[str]) -> Mixes:
    """Of three that add up to zero, two give the third."""
    if len(mixes) != 2:
        return mixes
    return {name: mixes.get(name, -_stacked(mixes).sum(axis=0)) for name in names}


def detect_wires(channels: Sequence[Channel], phasors: np.ndarray) -> int:
    """Four, unless only line voltages are given, or no current returns above low voltage."""
    voltages, currents = measured(channels, "v", PHASES), measured(channels, "i", PHASES)
    if not voltages:
        return 3 if measured(channels, "v", LINES) else 4
    if len(voltages) < 3 or _size(phasors @ _stacked(voltages).T) < 1_000 / np.sqrt(3):
        return 4
    if len(currents) < 3:
        return 3
    flowing = phasors @ _stacked(currents).T
    return 3 if _size(flowing.sum(axis=1)) <= 0.05 * _size(flowing) else 4


def detect_reversed(channels: Sequence[Channel], phasors: np.ndarray) -> int | None:
    """The one current of three that, turned round, makes a lopsided set a balanced one."""
    mixes = measured(channels, "i", PHASES)
    if len(mixes) < 3:
        return None
    three = phasors @ _stacked(mixes).T
    for odd, mix in enumerate(mixes.values()):
        turned = np.where(np.arange(3) == odd, -three, three)
        main, other = sorted((_size(turned @ POSITIVE), _size(turned @ NEGATIVE)), reverse=True)
        if np.hypot(other, _size(turned.mean(axis=1))) < 0.2 * main:
            return int(mix.argmax())
    return None


def is_counter_rotating(three: np.ndarray) -> bool:
    """Whether phasors, by window and phase, come in the order L1, L3, L2."""
    return _size(three @ NEGATIVE) > 2 * _size(three @ POSITIVE)


def unbalance_pct(three: np.ndarray) -> np.ndarray:
    """Negative over positive sequence, whichever way round the phases are labelled."""
    main, other = (NEGATIVE, POSITIVE) if is_counter_rotating(three) else (POSITIVE, NEGATIVE)
    return 100 * ratio(np.abs(three @ other), np.abs(three @ main))


def _size(phasors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.abs(np.nan_to_num(phasors)) ** 2)))
