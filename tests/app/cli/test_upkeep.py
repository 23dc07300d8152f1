import os
import threading
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

import pandas as pd
import pytest

from app.access.accounts import Accounts
from app.doctor import check_contents
from forecasting.training import train
from grid.workspace import Workspace
from grid.workspace.backup import back_up
from grid.workspace.workspace import MARKER
from tests.processes import snapshot
from tests.small_loads import RIDGE, import_loads, runs_and_task


@pytest.fixture
def trained(store, tmp_path):
    runs, task = runs_and_task(store, import_loads(store, tmp_path))
    train(runs, task, RIDGE)
    return runs, task


def test_a_backup_restores_to_the_same_forecast_elsewhere(
    gridlens, trained, workspace, tmp_path, monkeypatch
):
    Accounts(workspace).add("olga", "a long password", "operator")
    secret, forecast = Accounts(workspace).session_secret(), gridlens("forecast", "Loads").stdout
    archive = tmp_path / "backup.zip"
    assert gridlens("backup", archive).code == 0
    assert archive.stat().st_mode & 0o077 == 0
    assert "exists" in gridlens("backup", archive).stderr
    monkeypatch.setenv("GRIDLENS_WORKSPACE", str(tmp_path / "elsewhere"))
    assert gridlens("restore", archive).code == 0
    elsewhere = Workspace.open(tmp_path / "elsewhere")
    assert snapshot(elsewhere.root / "datasets") == snapshot(workspace.root / "datasets")
    assert gridlens("forecast", "Loads").stdout == forecast
    assert Accounts(elsewhere).verified("olga", "a long password")
    assert Accounts(elsewhere).session_secret() != secret


def test_a_restore_sets_the_present_aside_and_keeps_accounts(gridlens, store, tmp_path):
    import_loads(store, tmp_path, "Old", days=2)
    accounts = Accounts(store.workspace)
    accounts.add("gone", "a long password", "operator")
    gridlens("backup", tmp_path / "backup.zip")
    accounts.remove("gone")
    new = import_loads(store, tmp_path, "New", days=2)
    assert gridlens("restore", tmp_path / "backup.zip", "--yes").code == 0
    assert [dataset.name for dataset in store.all()] == ["Old"]
    assert list(store.workspace.root.glob(f"replaced/*/datasets/{new.id}/manifest.json"))
    assert accounts.all() == []
    assert "imported 'New'" in gridlens("audit").stdout


def test_a_damaged_foreign_or_newer_backup_changes_nothing(gridlens, store, tmp_path):
    import_loads(store, tmp_path)
    gridlens("backup", tmp_path / "damaged.zip")
    content = (tmp_path / "damaged.zip").read_bytes()
    (tmp_path / "damaged.zip").write_bytes(content.replace(b"PAR1", b"PAR2"))
    with (
        ZipFile(tmp_path / "newer.zip", "w") as newer,
        ZipFile(tmp_path / "other.zip", "w") as other,
    ):
        newer.writestr(MARKER, '{"version": 2}')
        other.writestr("notes.txt", "")
    before = snapshot(store.workspace.root)
    for name in ("damaged.zip", "newer.zip", "other.zip", "loads.csv"):
        outcome = gridlens("restore", tmp_path / name, "--yes")
        assert (outcome.code, "Nothing was changed" in outcome.stderr) == (2, True)
    assert snapshot(store.workspace.root) == before


def test_backups_made_during_imports_and_training_are_whole(
    gridlens, trained, store, tmp_path, monkeypatch
):
    def keep_working():
        for days in (31, 32, 33):
            train(*runs_and_task(store, import_loads(store, tmp_path, days=days)), RIDGE)

    worker, archives = threading.Thread(target=keep_working), []
    worker.start()
    while worker.is_alive():
        archives.append(tmp_path / f"{len(archives)}.zip")
        back_up(store.workspace, archives[-1])
        worker.join(0.1)
    assert len(store.named("Loads").versions) == 4
    for archive in archives:
        monkeypatch.setenv("GRIDLENS_WORKSPACE", str(archive.with_suffix("")))
        assert gridlens("restore", archive).code == 0
        assert check_contents() == []


def test_pruning_removes_old_tables_and_litter_and_nothing_in_use(gridlens, store, tmp_path):
    for days in (2, 3, 4):
        dataset = import_loads(store, tmp_path, days=days)
    first, second, third = dataset.versions
    aged = second.model_copy(update={"created": datetime.now(UTC) - timedelta(days=8)})
    store.update(dataset, lambda d: d.model_copy(update={"versions": (first, aged, third)}))
    tables = store.table_path(dataset.id, third.id).parent
    (tables / ".old.parquet").touch()
    for path in store.workspace.root.rglob("*"):
        os.utime(path, (0, 0))
    (tables / ".fresh.parquet").touch()
    assert gridlens("prune").code == 0
    assert {path.stem for path in tables.iterdir()} == {second.id, third.id, ".fresh"}
    assert check_contents() == []


def test_stale_data_fails_loudly_and_fresh_data_passes(gridlens, trained, store, tmp_path):
    for command in ("forecast", "losses", "loss-schedule"):
        outcome = gridlens(command, "Loads", "--max-age", 30)
        assert (outcome.code, outcome.stdout) == (2, "")
        assert "is stale: its last value is of 2024-01-31 00:00" in outcome.stderr
    start = pd.Timestamp.now("UTC").floor("h") - pd.Timedelta(days=30, hours=10)
    train(*runs_and_task(store, import_loads(store, tmp_path, "Fresh", start=start)), RIDGE)
    assert gridlens("forecast", "Fresh", "--max-age", 12).code == 0
    assert gridlens("forecast", "Fresh", "--max-age", 9).code == 2


def test_the_doctor_finds_a_missing_file(gridlens, trained, store, monkeypatch):
    monkeypatch.setattr("app.doctor.probe_device", lambda: "CPU")
    report = gridlens("doctor", "--json").json
    assert report["problems"] == []
    assert "tensorflow 2." in report["versions"]
    dataset = trained[0].dataset
    store.table_path(dataset.id, dataset.version.id).unlink()
    outcome = gridlens("doctor")
    assert (outcome.code, dataset.version.id in outcome.stdout) == (2, True)


def test_a_wrong_setting_is_named(gridlens, monkeypatch):
    monkeypatch.setenv("GRIDLENS_JOB_SLOTS", "many")
    assert gridlens("datasets").stderr.startswith("Correct GRIDLENS_JOB_SLOTS.")
