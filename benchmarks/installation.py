"""Installs a built wheel with `uv tool install`, and uses it offline beside a user's own app.py.

Run as `uv run python -m benchmarks.installation`, on Linux: the second half runs in a network
namespace that has nothing but loopback.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dash.testing.browser import Browser

from app.shell import all_pages
from tests.browser import dashboard as browsing
from tests.browser.uploading import upload
from tests.small_loads import write_loads

CHECKOUT = Path(__file__).parents[1]


def install(folder):
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", folder, CHECKOUT], check=True)
    (wheel,) = folder.glob("*.whl")
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    command = ["uv", "tool", "install", "-q", "--compile-bytecode", "-p", sys.executable, wheel]
    subprocess.run(command, env=os.environ | places, cwd=folder, check=True)
    print(f"Installed {wheel.name}, {wheel.stat().st_size / 1e3:.0f} kB")


def use(folder):
    home = folder / "home"
    home.mkdir()
    (home / "app.py").write_text("raise SystemExit('The user’s own app.py was imported')")
    os.chdir(home)
    os.environ.pop("PYTHONPATH", None)
    os.environ["GRIDLENS_WORKSPACE"] = str(folder / "workspace")
    os.environ["GRIDLENS_DEMO"] = "true"
    os.environ["SE_CHROMEDRIVER"] = shutil.which("chromedriver")
    browsing.GRIDLENS = folder / "bin" / "gridlens"

    def gridlens(*arguments):
        return subprocess.run(
            [browsing.GRIDLENS, *arguments], check=True, stdout=subprocess.PIPE
        ).stdout

    def statuses():
        return [job["status"] for job in json.loads(gridlens("jobs", "--json"))["jobs"]]

    with (
        browsing.serving(folder / "server.log") as url,
        Browser("chrome", options=[browsing.chromium_options()], percy_run=False) as browser,
    ):
        dashboard = browsing.Dashboard(browser.driver, url, folder / "downloads")
        dashboard.open("/data")
        assert dashboard.find(".top-bar").value_of_css_property("display") == "flex"
        dashboard.find(".job-curve", 900)
        while {"queued", "running"} & set(statuses()):
            time.sleep(5)
        assert statuses() == ["done", "done"]
        for page in all_pages():
            dashboard.open(page.path)
            print(f"{page.title}: {dashboard.text('#page .answer')[:90]}")
        dashboard.open("/data")
        print(upload(dashboard, write_loads(home / "loads.csv"), name="Own"))
        print(dashboard.download("#data-stored button.png").name)
        assert browser.driver.get_log("browser") == []
    gridlens("train", "Own", "--horizon", "6", "--models", "ridge")
    for command in ("forecast", "losses", "report"):
        print(f"gridlens {command}: {len(gridlens(command, 'Own')):,} bytes")
    print(gridlens("doctor").decode())
    assert (folder / "server.log").read_text() == ""


if __name__ == "__main__":
    if sys.argv[1:]:
        use(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            install(Path(scratch))
            offline = [
                "unshare",
                "--map-root-user",
                "--net",
                "sh",
                "-c",
                'ip link set lo up && "$@"',
            ]
            again = ["sh", sys.executable, "-m", "benchmarks.installation", scratch]
            subprocess.run([*offline, *again], check=True)
