import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from app.cli.main import main
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace

# For the processes that run the tests side by side. OpenBLAS's spare threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test gets its own workspace, so that none can touch the user's."""
    monkeypatch.setenv("GRIDLENS_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("GRIDLENS_DEMO", "false")
    return Workspace.open(tmp_path / "workspace")


@pytest.fixture
def store(workspace):
    return DatasetStore(workspace)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("GRIDLENS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GRIDLENS_TEST_DATA does not name a folder of real files")
    return Path(folder)


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.code == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture
def gridlens(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run
