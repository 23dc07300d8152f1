"""Every released format of the workspace still opens, and its models forecast as they did."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from app.access.accounts import Accounts
from app.doctor import check_contents
from forecasting.issuing import issue_forecast
from forecasting.run_store import RunStore
from grid.measurements.cleaning.decisions import read_decisions
from grid.measurements.store import DatasetStore
from grid.network.settings import read_settings
from grid.workspace import Workspace
from grid.workspace.workspace import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_workspace_opens_and_forecasts(version, workspace):
    with ZipFile(Path(__file__).with_name(f"format-{version}.zip")) as archive:
        archive.extractall(workspace.root)
    store = DatasetStore(Workspace.open(workspace.root))
    dataset = store.named("Loads")
    assert check_contents() == []
    assert store.read(dataset).shape == (720, 2)
    assert (dataset.site.timezone, dataset.site.nominal_voltage_v) == ("Europe/Berlin", 20_000)
    assert read_settings(store, dataset).energy_price_eur_per_mwh == 95
    assert [decision.action for decision in read_decisions(store, dataset)] == ["exclude"]
    assert Accounts(workspace).verified("viewer", "a long password")

    runs = RunStore(store, dataset)
    record = runs.crowned()
    assert (record.champion.model, record.champion.is_pinned) == ("rnn", True)
    then = runs.issued_forecast(record.task, runs.latest_issue(record.task))
    anew = runs.issued_forecast(record.task, issue_forecast(runs, record.task, projection_steps=6))
    assert anew.forecast == pytest.approx(then.forecast, rel=1e-4)
