"""The real server and a real browser, for tests and benchmarks."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    NoSuchElementException,
    StaleElementReferenceException,
)
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

GRIDLENS = Path(sys.executable).with_name("gridlens")
_REDRAWING = (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    NoSuchElementException,
    StaleElementReferenceException,
)


@contextmanager
def serving(log_path, *arguments, **popen_options):
    """Yield the address of `gridlens serve` on the workspace that the environment names."""
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            [GRIDLENS, "serve", "--port", "0", *arguments],
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            **popen_options,
        ) as server,
    ):
        try:
            first_line = server.stdout.readline()
            assert "http://" in first_line, log_path.read_text()
            yield first_line.split()[-1]
        finally:
            server.terminate()


def chromium_options():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in (
        "--headless=new",
        "--window-size=1440,1000",
        "--disable-background-networking",
        "--disable-component-update",
        # With no graphics card, emulating one costs more than drawing without.
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return options


@contextmanager
def open_dashboard(folder):
    """A server and a browser outside pytest."""
    # Named outright, or Selenium goes online to look for a driver.
    os.environ["SE_CHROMEDRIVER"] = shutil.which("chromedriver") or "chromedriver"
    options = chromium_options()
    if os.geteuid() == 0:
        # Chromium's sandbox does not start as root.
        options.add_argument("--no-sandbox")
    with serving(folder / "server.log") as url, webdriver.Chrome(options=options) as driver:
        yield Dashboard(driver, url, folder / "downloads")


class Dashboard:
    """What an operator does in the browser. Each action waits until it is possible."""

    def __init__(self, driver, url, downloads):
        self.driver, self.url, self.downloads = driver, url, downloads
        downloads.mkdir(exist_ok=True)
        driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
        )

    def open(self, path="/data"):
        self.driver.get(self.url + path)
        self.find("#page h1")

    def wait(self, condition, what, timeout_s=60):
        waiting = WebDriverWait(self.driver, timeout_s, 0.1, _REDRAWING)
        return waiting.until(lambda _: condition(), f"Waited in vain for {what}")

    def find(self, selector, timeout_s=60):
        return self.wait(
            lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector, timeout_s
        )

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.wait(lambda: self.find(selector).click() or True, f"a click on {selector}")

    def text(self, selector, containing="", timeout_s=60):
        """The text of the first match that holds `containing`, once there is one."""

        def found():
            texts = (element.text for element in self.find_all(selector))
            return next((text for text in texts if text and containing in text), None)

        return self.wait(found, f"{containing!r} in {selector}", timeout_s)

    def choose(self, select_id, label):
        self.click(f"#{select_id}")

        def pick():
            options = [o for o in self.find_all("[role=option]") if o.text == label]
            return options and (options[0].click() or True)

        self.wait(pick, f"the option {label!r}")

    def download(self, selector):
        before = set(self.downloads.iterdir())
        self.click(selector)

        def arrived():
            new = set(self.downloads.iterdir()) - before
            whole = (p for p in new if p.suffix != ".crdownload" and not p.name.startswith("."))
            return next((path for path in whole if path.stat().st_size), None)

        return self.wait(arrived, f"the download of {selector}")

    def screenshot(self, path):
        """The whole page, however tall."""
        height_px = self.driver.execute_script("return document.body.scrollHeight")
        self.driver.set_window_size(1440, height_px + 150)
        self.driver.save_screenshot(str(path))
        self.driver.set_window_size(1440, 1000)
