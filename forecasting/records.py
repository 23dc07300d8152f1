"""The stored documents: a task's record, its runs, its champions and its issued forecasts."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from forecasting.encoding import Encoding
from forecasting.metrics import Scores
from forecasting.models.catalogue import CATALOGUE
from forecasting.models.forecaster import Epoch
from forecasting.task import Plan, Task


class Entry(BaseModel, frozen=True):
    """A row of the leaderboard."""

    model: str
    status: Literal["waiting", "training", "done", "failed"] = "waiting"
    reason: str = ""
    curve: tuple[Epoch, ...] = ()
    members: dict[str, float] = {}
    fit_s: float | None = None
    forecast_s: float | None = None
    # What it was trained on, and for a network on a CPU the reason.
    device: str = ""
    validation: Scores | None = None
    test: Scores | None = None
    # What ranks it: the validation MAE, or its ratio to naive's where the targets' units differ.
    rank_error: float | None = None

    @property
    def label(self) -> str:
        return CATALOGUE[self.model].label


class Run(BaseModel, frozen=True):
    id: str
    task: Task
    plan: Plan
    created: datetime
    dataset_version: str
    # Of the values learnt from. A run that was broken off is carried on only with the same.
    data_checksum: int = 0
    inputs: tuple[str, ...]
    encoding: Encoding
    same_unit: bool
    entries: tuple[Entry, ...]
    is_finished: bool = False
    # The models that validation cannot tell from the best one.
    tied: tuple[str, ...] = ()
    # What became of the championship, in a sentence.
    outcome: str = ""

    @property
    def ranked(self) -> list[Entry]:
        """The best on validation first, and those without a score last. The simpler wins a tie."""
        return sorted(self.entries, key=lambda e: (e.rank_error is None, e.rank_error or 0))

    @property
    def devices(self) -> list[str]:
        """What its models were trained on. A network's says more than a bare "CPU"."""
        named = {entry.device for entry in self.entries if entry.device}
        return sorted(named - {"CPU"} or named)

    def entry(self, model: str) -> Entry:
        return next(entry for entry in self.entries if entry.model == model)


class Champion(BaseModel, frozen=True):
    """A run's model, brought up to date. Its scores stay those of the run's backtest."""

    id: str
    run_id: str
    model: str
    since: datetime
    # The last row that it has learnt from, and the dataset's version then.
    last_row: datetime
    dataset_version: str
    is_pinned: bool = False


class TaskRecord(BaseModel, frozen=True):
    task: Task
    last_trained: datetime
    # A task that serves another analysis, which is never the operator's default.
    is_auxiliary: bool = False
    # The last one reigns; the others can be rolled back to.
    champions: tuple[Champion, ...] = ()

    @property
    def champion(self) -> Champion | None:
        return self.champions[-1] if self.champions else None


class Drift(BaseModel, frozen=True):
    """How the champion does on the rows that have come since it was trained."""

    origins: int
    # Its error on them, over its error in the backtest.
    error_ratio: float
    is_drifting: bool

    @property
    def sentence(self) -> str:
        if self.is_drifting:
            return (
                f"The champion is drifting: on its last {self.origins:,} forecasts the error is "
                f"{self.error_ratio:.1f} times that of its backtest. Retrain it."
            )
        return (
            f"On its last {self.origins:,} forecasts of newer data, the champion's error is "
            f"{self.error_ratio:.0%} of its backtest's."
        )


class Issue(BaseModel, frozen=True):
    """A forecast past the last measured row. It is kept as issued."""

    id: str
    issued: datetime
    champion: Champion
    dataset_version: str
    # A projection runs further than the task's horizon, on request.
    is_projection: bool = False
    notes: tuple[str, ...] = ()
    # None until the data has moved a whole horizon past the champion's last row.
    drift: Drift | None = None
