"""Makes the workspace of the current format, from generated data. A released one is never remade.

Run as `uv run python -m tests.workspaces.make`.
"""

import tempfile
from pathlib import Path

from app.access.accounts import Accounts
from forecasting.champion import pin
from forecasting.issuing import issue_forecast
from forecasting.source import Source
from forecasting.task import Plan, Recipe
from forecasting.training import train
from grid.measurements.cleaning.decisions import Decision, decide, parse_span
from grid.measurements.store import DatasetStore
from grid.network.settings import update_settings
from grid.network.study import Study
from grid.workspace import Workspace, audit
from grid.workspace.backup import back_up
from grid.workspace.workspace import FORMAT_VERSION
from tests.small_loads import import_loads, runs_and_task


def make(folder):
    store = DatasetStore(Workspace.open(folder / "workspace"))
    Accounts(store.workspace).add("viewer", "a long password", "viewer")
    dataset = store.update_site(import_loads(store, folder), nominal_voltage_v=20_000)
    start, end = parse_span("2024-01-05", "2024-01-05", dataset)
    decide(store, dataset, Decision(action="exclude", column=None, start=start, end=end))
    update_settings(store, dataset, lambda now: now.changed(energy_price_eur_per_mwh=95))
    Study.open(store, dataset)
    plan = Plan(models=("ridge", "rnn"), test_steps=72, recipe=Recipe(epochs=4, units=8))
    runs, task = runs_and_task(store, dataset, plan)
    pin(runs, train(runs, task, plan), "rnn", Source.of(store, dataset))
    issue_forecast(runs, task)
    back_up(store.workspace, Path(__file__).with_name(f"format-{FORMAT_VERSION}.zip"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, audit.acting_as("fixture"):
        make(Path(scratch))
