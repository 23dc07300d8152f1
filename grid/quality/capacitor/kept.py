"""The two slow parts of a study, worked out once for each log."""

import hashlib
import json
from dataclasses import asdict, dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from grid.measurements.cache import Arrays, cache_path, kept_arrays
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.quality.capacitor.detection import detect_steps
from grid.quality.capacitor.effects import Effect, compare
from grid.quality.capacitor.log import BankLog
from grid.quality.capacitor.matching import Estimate

# Raise this when the search or the comparison changes, and every log is studied afresh.
_METHOD = 1


@dataclass(frozen=True)
class Kept:
    """The matrices are small: on a busy machine, a second thread makes them slower."""

    store: DatasetStore
    dataset: Dataset
    # The log with the bank off, where that is a dataset of its own.
    off_dataset: Dataset | None = None

    def found_steps(self, log: BankLog) -> np.ndarray:
        """Zero throughout if no bank switches."""

        def find() -> Arrays:
            with threadpool_limits(1, "blas"):
                found = detect_steps(log)
            return {"steps": np.zeros(len(log.times)) if found is None else found}

        path = cache_path(self.store, self.dataset, "bank-steps", _METHOD)
        return kept_arrays(path, find)["steps"]

    def effects(self, log: BankLog, steps: np.ndarray, power_step: Estimate) -> dict[str, Effect]:
        def estimate() -> Arrays:
            with threadpool_limits(1, "blas"):
                effects = compare(log, steps, power_step)
            return {"effects": np.array(json.dumps(effects, default=asdict))}

        inputs = (
            _METHOD,
            hashlib.sha256(steps.tobytes()).hexdigest(),
            power_step,
            self.off_dataset,
        )
        path = cache_path(self.store, self.dataset, "bank-effects", *inputs)
        stored = json.loads(kept_arrays(path, estimate)["effects"].item())
        return {key: Effect(**fields) for key, fields in stored.items()}
