import numpy as np
import pandas as pd
from selenium.webdriver import Keys

from forecasting.task import Plan
from forecasting.training import train
from tests.browser.accessibility import serious_findings
from tests.forecasting.signals import cycles, stored, task_of


def test_settings_pinning_projection_and_studies(dashboard, store):
    table = cycles(60).assign(Bank=lambda t: np.where(t.index.hour < 8, "off", "on"))
    runs = stored(store, table.rename(columns={"South [MW]": "<b>South</b> [MW]"}))
    task = task_of(runs, horizon=6)
    train(runs, task, Plan(models=("ridge",)))
    dashboard.open("/leaderboard")
    dashboard.text(".answer", "Ridge is the champion")
    dashboard.choose("leaderboard-target", "<b>South</b> [MW]")
    dashboard.text("#chart-leaderboard-forecast .ytitle", "<b>South</b> (MW)")
    dashboard.click("#leaderboard-more")
    dashboard.text("#leaderboard-table .ag-header-cell", "Validation RMSE")

    dashboard.choose("leaderboard-model", "Persistence")
    dashboard.text("#chart-leaderboard-backtest h2", "Persistence")
    dashboard.click("#leaderboard-pin")
    dashboard.text(".answer", "Persistence is the pinned champion")
    dashboard.click("#leaderboard-roll-back")
    dashboard.text(".answer", "Ridge is the champion")
    dashboard.wait(lambda: not dashboard.find_all("#forecast-update, .job"), "the forecast")
    dashboard.click("#projection-start")
    assert len(pd.read_csv(dashboard.download("#chart-leaderboard-projection .csv"))) == 1000

    dashboard.click("#leaderboard-studies summary")
    dashboard.choose("study-state", "Bank")
    dashboard.text("#errors-by-state .ag-row", "off")
    dashboard.choose("study-kind", "Window by split")
    dashboard.choose("study-model", "Ridge")
    dashboard.click("#study-start")
    dashboard.text("#leaderboard-studies .notice", "did best")
    dashboard.click("#leaderboard-settings summary")
    assert serious_findings(dashboard) == []

    horizon = dashboard.find(".field-horizon input")
    horizon.send_keys(Keys.CONTROL, "a", Keys.NULL, "900")
    dashboard.click("#retrain")
    dashboard.text("[role=alert]", "Too few rows")
    horizon.send_keys(Keys.CONTROL, "a", Keys.NULL, "6")
    dashboard.click("#retrain")
    dashboard.find("#chart-leaderboard-history")
    assert [record.task for record in runs.tasks()] == [task]
