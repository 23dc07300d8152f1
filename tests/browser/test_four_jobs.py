"""Each job from an empty workspace's home page, in at most five clicks after choosing the file."""

import pandas as pd
import pytest
from selenium.webdriver import Keys

from grid.demo import mill
from tests.browser import uploading
from tests.grid.network.cases import daily_loads
from tests.waveforms import quiet_log

MOST_CLICKS = 5
_COUNTER = """
window.clicks = 0;
document.addEventListener("click", (event) => (window.clicks += event.isTrusted), true);
"""
_QUICK_MODELS = """
import sys
if "app.jobs.runner" in sys.orig_argv:
    from forecasting.losses import backtest
    from forecasting.models import catalogue
    catalogue.DEFAULT_MODELS = backtest._DIRECT_MODELS = ("ridge",)
"""


@pytest.fixture(autouse=True)
def quick_models(tmp_path, monkeypatch):
    """The jobs' processes train one quick model, since it is the clicks that are counted here."""
    (tmp_path / "startup").mkdir()
    (tmp_path / "startup" / "sitecustomize.py").write_text(_QUICK_MODELS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "startup"))


@pytest.fixture
def start_with(dashboard, tmp_path):
    """Stores a table as an operator's file, and checks the count of clicks when the job is done."""

    def start(table):
        table.rename_axis("time").to_csv(tmp_path / "site.csv")
        dashboard.open("/")
        uploading.drop(dashboard, tmp_path / "site.csv")
        dashboard.driver.execute_script(_COUNTER)
        dashboard.text("#data-reading .answer", "Read")
        uploading.store(dashboard)

    yield start
    assert 0 < dashboard.driver.execute_script("return window.clicks") <= MOST_CLICKS


def hourly_loads(days):
    table = pd.DataFrame(daily_loads(days))
    return table.set_axis(pd.date_range("2024-01-01", periods=len(table), freq="h", tz="UTC"))


def test_answer_a_harmonics_complaint(dashboard, start_with):
    log = quiet_log(16)
    log.loc[(log.index >= "2024-01-12") & (log.index.hour < 4), "H21_UL1_[%]"] = 0.9
    start_with(log)
    dashboard.click("#onward-harmonics")
    dashboard.text(".answer", "Harmonics fail EN 50160")
    dashboard.text("summary", "give the nominal voltage")
    dashboard.click("details:has(#harmonics-save-site) summary")
    dashboard.find("#harmonics-nominal_voltage_v").send_keys("400")
    dashboard.click("#harmonics-save-site")
    dashboard.text("#harmonics-clauses summary", "1 failed, 27 passed")
    report = dashboard.download("#report").read_text()
    assert "It began on 12 January and comes at night" in report
    assert "<dt>Nominal voltage, line to line (V)</dt><dd>400</dd>" in report


def test_decide_whether_a_plant_needs_a_bank(dashboard, start_with):
    log = mill.mill_log(days=6)
    start_with(log[log["bank"] == 0].drop(columns="bank"))
    dashboard.click("#onward-capacitor")
    dashboard.text(".answer", "The smallest bank that meets a PF of 0.95")
    dashboard.click("#capacitor-tab-sizing")
    dashboard.find("[data-field=short_circuit_mva] input").send_keys("120", Keys.TAB)
    dashboard.click("#capacitor-save")
    dashboard.text("#capacitor-outcome .key-figure", "Resonance\norder")
    report = dashboard.download("#report").read_text()
    assert "meets both targets in every month" in report
    assert "<dt>Short-circuit power (MVA)</dt><dd>120</dd>" in report


def test_choose_a_forecast_for_a_substation(dashboard, start_with):
    loads = hourly_loads(60).iloc[:, :1]
    start_with(loads)
    dashboard.click("#onward-leaderboard")
    dashboard.click("#retrain")
    dashboard.text(".answer", "is the champion", timeout_s=180)
    forecast = pd.read_csv(dashboard.download("#chart-leaderboard-forecast .csv"), index_col=0)
    assert forecast.index[0].startswith("2024-03-01T00:00")
    assert forecast.iloc[:, 0].mean() == pytest.approx(loads.iloc[-168:, 0].mean(), rel=0.25)
    dashboard.click("#menu-home")
    dashboard.text("#overview-ahead", "on Fri 1 Mar 2024")


def test_buy_tomorrows_losses(dashboard, start_with):
    start_with(hourly_loads(60))
    dashboard.click("#onward-losses")
    dashboard.click(".losses-train-top")
    sentence = dashboard.text(".answer", "is forecast to lose", timeout_s=180)
    schedule = pd.read_csv(dashboard.download("#losses-issue"))
    assert schedule["period"].tolist() == list(range(1, 25))
    assert f"{schedule['loss_mwh'].sum():.2f} MWh on Fri 1 Mar 2024" in sentence
    dashboard.click("#menu-home")
    dashboard.text("#overview-ahead", "A schedule is issued")
