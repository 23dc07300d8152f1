"""From a file to the losses and the exports, as an operator goes."""

import numpy as np
import pandas as pd
import pytest

from app.jobs.records import JobRecords
from grid.demo import mill
from tests.browser.uploading import upload
from tests.small_loads import write_loads
from tests.waveforms import three_phase


def test_upload_retrain_leaderboard_losses_harmonics_capacitor_export(dashboard, store, tmp_path):
    jobs = JobRecords(store.workspace)
    dashboard.open("/data")
    assert "1,440 rows of 2 columns" in upload(dashboard, write_loads(tmp_path / "loads.csv", 60))

    dashboard.click("#menu-leaderboard")
    dashboard.click("#retrain")
    dashboard.click("#jobs .job-cancel")
    dashboard.wait(lambda: not dashboard.find_all(".job-active"), "the job to stop")
    assert [job.status for job in jobs.all()] == ["cancelled"]

    dashboard.click("#retrain")
    dashboard.find("#leaderboard-live")
    dashboard.click("#retrain")
    dashboard.text("#leaderboard-live .ag-row", "Ridge")
    dashboard.click("#menu-health")
    dashboard.driver.refresh()
    dashboard.find(".job-curve", timeout_s=240)
    dashboard.text(".job-active", "left")
    dashboard.click("#menu-leaderboard")
    dashboard.text(".answer", "is the champion", timeout_s=400)
    assert [job.status for job in jobs.all()] == ["cancelled", "done"]
    board = pd.read_csv(dashboard.download("#leaderboard-table .save-csv"))
    mae = board.set_index(board["Model"].str.removesuffix(" (champion)"))["Test MAE"]
    assert mae[["Ridge", "Multi-output RNN", "Nodal LSTM"]].max() < mae["Seasonal naive"]
    assert mae["Seasonal naive"] < mae["Persistence"]

    dashboard.choose("leaderboard-model", "Nodal LSTM")
    dashboard.text("#chart-leaderboard-backtest h2", "Nodal LSTM")
    assert dashboard.download("#chart-leaderboard-backtest .png").read_bytes()[:4] == b"\x89PNG"
    assert "North (MW)" in dashboard.download("#chart-leaderboard-backtest .svg").read_text()
    rows = pd.read_csv(dashboard.download("#chart-leaderboard-backtest .csv")).dropna()
    measured = pd.read_csv(tmp_path / "loads.csv")["North [MW]"]
    assert rows["measured"].tolist() == measured.iloc[-len(rows) :].tolist()

    dashboard.click("#menu-losses")
    assert "MWh on Fri 1 Mar 2024" in dashboard.text(".answer", "is forecast to lose")
    dashboard.find("#chart-losses-curve .scatterlayer .trace")
    dashboard.find("#chart-losses-diagram .point")

    wave = three_phase(1, {1: (230, 0), 5: (6.9, 0), 7: (9.2, 0)})
    wave.to_csv(tmp_path / "wave.csv", index_label="Time [s]")
    dashboard.click("#menu-data")
    upload(dashboard, tmp_path / "wave.csv", name="Wave")
    dashboard.click("#menu-harmonics")
    dashboard.find("#chart-harmonics-waveform .scatterlayer .trace")
    spectrum = pd.read_csv(dashboard.download("#chart-harmonics-spectrum .csv"), index_col="Order")
    assert np.hypot(*spectrum.loc[[5, 7]].iloc[:, :3].to_numpy()) == pytest.approx(5, abs=0.01)
    dashboard.text("#page", "5.00")

    mill.mill_log(days=4).to_csv(tmp_path / "mill.csv")
    dashboard.click("#menu-data")
    upload(dashboard, tmp_path / "mill.csv", name="Mill")
    dashboard.click("#menu-capacitor")
    dashboard.text(".answer", "The bank supplies 2.0")
    for quantity in ("Active power", "Reactive power", "Power factor", "Voltage THD"):
        dashboard.text("#capacitor-effects .ag-row", quantity)
