"""Takes the manual's pictures from the demo: `uv run python -m tests.browser.screenshots`."""

import base64
import os
import subprocess
import tempfile
import time
from pathlib import Path

from app.datasets import current_store
from grid.demo import LOADS_NAME, MILL_NAME, install_demo
from tests.browser.dashboard import GRIDLENS, open_dashboard

IMAGES = Path(__file__).parents[2] / "docs" / "images"
# By picture: the address, the dataset, and what is drawn last.
PICTURES = {
    "overview": ("/?", MILL_NAME, "#overview:not(:has(.overview-waiting)) #overview-ahead"),
    "harmonics": ("/harmonics?", MILL_NAME, ".bars"),
    "capacitor": ("/capacitor?tab=sizing&", MILL_NAME, ".scatterlayer .trace"),
    "leaderboard": ("/leaderboard?", LOADS_NAME, ".ag-row"),
    "losses": ("/losses?", LOADS_NAME, ".scatterlayer .trace"),
}


def main(folder):
    os.environ.update(GRIDLENS_WORKSPACE=str(folder / "workspace"), GRIDLENS_DEMO="false")
    store = current_store()
    install_demo(store)
    training = ["train", LOADS_NAME, "--models", "ridge,lightgbm,rnn,ensemble"]
    subprocess.run([GRIDLENS, *training], check=True)
    with open_dashboard(folder) as dashboard:
        send = dashboard.driver.execute_cdp_cmd
        screen = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        send("Emulation.setDeviceMetricsOverride", screen)
        send("Emulation.setScrollbarsHidden", {"hidden": True})
        for name, (address, dataset, drawn) in PICTURES.items():
            dashboard.open(f"{address}dataset={store.named(dataset).id}")
            dashboard.find(drawn, timeout_s=180)
            time.sleep(2)
            picture = send("Page.captureScreenshot", {"format": "webp", "quality": 80})
            (IMAGES / f"{name}.webp").write_bytes(base64.b64decode(picture["data"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
