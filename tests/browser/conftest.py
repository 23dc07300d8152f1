import shutil

import pytest
from dash.testing.browser import Browser

from app.jobs.records import JobRecords
from tests.browser.dashboard import Dashboard, chromium_options, serving


@pytest.fixture
def dashboard(workspace, tmp_path, monkeypatch):
    """Chromium on a gunicorn server. The test fails if either reports an error."""
    # Named outright, or Selenium goes online to look for a driver.
    monkeypatch.setenv("SE_CHROMEDRIVER", shutil.which("chromedriver") or "chromedriver")
    server_log = tmp_path / "server.log"
    with (
        serving(server_log) as url,
        Browser("chrome", options=[chromium_options()], percy_run=False) as browser,
    ):
        yield Dashboard(browser.driver, url, tmp_path / "downloads")
        console = browser.driver.get_log("browser")
    records = JobRecords(workspace)
    for job in records.active():
        records.cancel(job.id)
    faults = workspace.folder("logs") / "errors.log"
    assert not faults.exists(), faults.read_text()
    assert console == []
    assert server_log.read_text() == ""
