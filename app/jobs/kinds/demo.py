"""The first start: builds the demo, and has its loads trained on."""

from typing import Any

from app.jobs.first_start import demo_marker
from app.jobs.kinds.train import Request
from app.jobs.queue import submit
from forecasting.run_store import RunStore
from forecasting.task import Plan
from forecasting.task_setup import define_task, suggested_targets
from grid.demo import LOADS_NAME, install_demo
from grid.measurements.store import DatasetStore
from grid.progress import Report
from grid.workspace import Workspace


def run(workspace: Workspace, parameters: dict[str, Any], report: Report) -> None:
    store = DatasetStore(workspace)
    report(0.0, "Simulating a rolling mill, an arc furnace and a network's loads")
    install_demo(store)
    loads = store.find(LOADS_NAME)
    if loads and loads.simulated and not RunStore(store, loads).tasks():
        task = define_task(store, loads, Plan(), targets=suggested_targets(loads))
        request = Request(dataset_id=loads.id, task=task, plan=Plan()).model_dump(mode="json")
        submit(workspace, "train", f"Training on {loads.label}", loads.id, request)
    demo_marker(workspace).touch()
