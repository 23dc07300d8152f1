"""Analyses a long waveform."""

from typing import Any

from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.quality.waveform.stored import StoredAnalysis
from grid.workspace import Workspace


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    store = DatasetStore(workspace)
    dataset = store.get(parameters["dataset_id"])
    StoredAnalysis.of(store, dataset).make(report)
