"""What is to be forecast, and how a run goes about it."""

import hashlib
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, PositiveInt

DAY_S = 86_400
# Gap and horizon together. Further ahead is a projection.
MAX_REACH_STEPS = 2_100


class Task(BaseModel, frozen=True):
    """Runs and the champion belong to a task. Counts are in steps of `step_s`."""

    targets: tuple[str, ...]
    step_s: PositiveFloat
    horizon: PositiveInt
    # Steps between the last known row and the first lead.
    gap: NonNegativeInt = 0
    # Forecast whole local days, of 23, 24 or 25 hours, starting at midnight.
    delivery_day: bool = False
    # Columns whose past helps. None picks those that move most with the targets.
    inputs: tuple[str, ...] | None = None
    # Columns whose future is known at the origin, such as a weather forecast.
    known_ahead: tuple[str, ...] = ()
    cleaned: bool = True

    @property
    def id(self) -> str:
        # Defaults are left out so that a field added later changes no stored task's id.
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:12]

    @property
    def leads(self) -> int:
        """The most leads that one forecast can have: a delivery day can be an hour longer."""
        return self.horizon + (int(3600 // self.step_s) if self.delivery_day else 0)

    @property
    def reach(self) -> int:
        return self.gap + self.leads

    @property
    def title(self) -> str:
        targets = self.targets[0] if len(self.targets) == 1 else f"{len(self.targets)} signals"
        is_tomorrow = self.delivery_day and self.horizon * self.step_s == DAY_S
        parts = [
            targets,
            "tomorrow" if is_tomorrow else f"{duration_text(self.horizon * self.step_s)} ahead",
            f"{duration_text(self.step_s)} steps",
            f"gap {duration_text(self.gap * self.step_s)}" if self.gap else "",
            f"{len(self.known_ahead)} known ahead" if self.known_ahead else "",
            "" if self.inputs is None else f"{len(self.inputs)} inputs",
            "" if self.cleaned else "raw data",
        ]
        return ", ".join(filter(None, parts))


class Recipe(BaseModel, frozen=True):
    """How networks are trained. What is None is chosen from the data."""

    window: PositiveInt | None = None
    epochs: PositiveInt = 9
    batch_size: PositiveInt | None = None
    learning_rate: PositiveFloat = 0.002
    epsilon: PositiveFloat = 1e-7
    loss: Literal["absolute", "squared", "huber"] = "absolute"
    units: PositiveInt = 256
    activation: str = "gelu"
    seed: NonNegativeInt = 0
    # Scales the work that each learning model is given.
    effort: float = Field(1.0, gt=0, le=100)


class Plan(BaseModel, frozen=True):
    """One run's choices. What is None is chosen from the data."""

    models: tuple[str, ...] | None = None
    test_steps: PositiveInt | None = None
    stride: PositiveInt | None = None
    # "recursive" trains for one step and feeds each forecast back in.
    strategy: Literal["direct", "recursive"] = "direct"
    # The test span is cut into this many folds, with a refit before each.
    folds: int = Field(1, ge=1, le=50)
    recipe: Recipe = Recipe()


def duration_text(seconds: float) -> str:
    """A duration in its largest whole unit.

    >>> duration_text(1800), duration_text(86_400), duration_text(5400)
    ('30 min', '1 d', '90 min')
    """
    for unit, unit_s in (("d", DAY_S), ("h", 3600), ("min", 60)):
        if seconds >= unit_s and seconds % unit_s == 0:
            return f"{seconds / unit_s:g} {unit}"
    return f"{seconds:g} s"
