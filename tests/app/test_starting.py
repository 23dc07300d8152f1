"""The Procfile, the wheel and the first start. benchmarks/installation.py installs for real."""

import os
import subprocess
from pathlib import Path
from zipfile import ZipFile

from app.jobs.first_start import demo_marker
from app.jobs.records import JobRecords
from tests.processes import GRIDLENS, processes_on, running, until
from tests.visitor import Visitor

CHECKOUT = Path(__file__).parents[2]


def test_the_procfile_starts_behind_a_login_with_the_demo_beside_a_users_app_py(
    store, tmp_path, monkeypatch
):
    processes = dict(line.split(": ") for line in (CHECKOUT / "Procfile").read_text().splitlines())
    assert processes.keys() == {"web", "worker"}
    (tmp_path / "app.py").write_text("raise SystemExit('not ours')")
    monkeypatch.setenv("PATH", f"{GRIDLENS.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("PORT", "0")
    monkeypatch.setenv("GRIDLENS_DEMO", "true")
    with running("sh", "-c", f"exec {processes['web']}", cwd=tmp_path) as server:
        nobody = Visitor(server.stdout.readline().split()[-1].replace("0.0.0.0", "127.0.0.1"))
        assert nobody.request("GET", "/healthz").status_code == 200
        assert nobody.request("GET", "/_dash-layout").status_code == 401
        assert "gridlens user add" in nobody.request("GET", "/sign-in").text
        until(demo_marker(store.workspace).exists, "the demo", 300)
        server.terminate()
        assert server.wait(60) == 0
    until(lambda: not processes_on(store.workspace), "every process to leave")
    assert [dataset.simulated for dataset in store.all()] == [True] * 3
    training = JobRecords(store.workspace).all()[-1]
    assert (training.kind, training.message) == ("train", "The server was stopped.")


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "-o", tmp_path, CHECKOUT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = {
        str(path.relative_to(CHECKOUT))
        for package in ("app", "assets", "components", "forecasting", "grid")
        for path in (CHECKOUT / package).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert "assets/shell.css" in files
    assert files <= set(ZipFile(wheel).namelist())
