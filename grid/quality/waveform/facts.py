"""What an analysis found out about a recording."""

from pydantic import BaseModel

from grid.quality.waveform.channels import Channel


class Facts(BaseModel, frozen=True):
    channels: tuple[Channel, ...]
    # Why there is no spectrum, if there is none.
    problem: str | None = None
    rate_hz: float = 0.0
    nominal_hz: int | None = None
    wires: int = 4
    windows: int = 0
    cycles: int = 0
    is_continuous: bool = False
    # The share of the recorded time that lies in a window.
    analysed_share: float = 0.0
    # Channels found reversed and turned round.
    turned: tuple[str, ...] = ()
    is_counter_rotating: bool = False
    watched: tuple[str, ...] = ()
