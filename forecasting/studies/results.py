"""The kinds of study, and the latest result of each, kept with its task."""

from datetime import datetime
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from forecasting.run_store import RunStore
from forecasting.task import Recipe, Task
from grid.workspace.files import read_models

Kind = Literal["hyperband", "learning-rate", "sweep", "inputs", "seeds"]
TITLES: dict[Kind, str] = {
    "hyperband": "Hyperband search",
    "learning-rate": "Learning-rate range test",
    "sweep": "Window by split",
    "inputs": "Leave one input out",
    "seeds": "Repeated seeds",
}


class Finding(BaseModel, frozen=True):
    sentence: str
    rows: tuple[dict[str, int | float | str], ...]
    # The settings that it recommends, if it chooses any.
    recipe: Recipe | None = None

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)


class StudyResult(Finding, frozen=True):
    kind: Kind
    model: str
    created: datetime
    # Whether errors are in the targets' unit, and not a ratio to naive's.
    same_unit: bool


def stored_studies(runs: RunStore, task: Task) -> list[StudyResult]:
    """The newest first."""
    results = read_models(runs.folder(task), "studies/[!.]*.json", StudyResult)
    return sorted(results, key=lambda result: result.created, reverse=True)


def study_path(runs: RunStore, task: Task, kind: Kind) -> Path:
    return runs.folder(task) / "studies" / f"{kind}.json"
