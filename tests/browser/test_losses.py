import pandapower
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys

from forecasting.losses.backtest import Request, run_backtest
from grid.network.study import Study
from tests.grid.network.cases import daily_loads, from_pandapower, store_loads


def unfold(dashboard, title):
    def opened():
        found = [one for one in dashboard.find_all("summary") if one.text.startswith(title)]
        return found and (found[0].click() or True)

    dashboard.wait(opened, f"the section {title!r}")


def test_from_the_forecast_to_a_schedule_and_a_switching_decision(dashboard, store):
    dataset = store_loads(store, daily_loads(60))
    run_backtest(Study.open(store, dataset), Request(models=("ridge",), with_raw=False))
    dashboard.open("/losses")
    assert "MWh on Fri 1 Mar 2024 (80 % band" in dashboard.text(".answer", "is forecast to lose")
    assert "themselves computed" in dashboard.text(".hint", "Tested from")
    dashboard.text("#losses-scores", "Seasonal naive")

    saved = dashboard.download("#losses-issue")
    schedule = pd.read_csv(saved)
    saved.unlink()
    assert schedule["period"].tolist() == list(range(1, 25))
    assert f"{schedule['loss_mwh'].sum():.2f} MWh" in dashboard.text(".answer")
    assert schedule["loss_mwh"].between(schedule["low_80_mwh"], schedule["high_80_mwh"]).all()
    again = pd.read_csv(dashboard.download("#losses-issued-table .losses-link"))
    pd.testing.assert_frame_equal(again, schedule)

    dashboard.find("#losses-step [role=slider]").send_keys(Keys.HOME)
    dashboard.text("#chart-losses-diagram .annotation", "00:00")
    bus = dashboard.find_all("#chart-losses-diagram .trace:last-child .point")[9]
    dashboard.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", bus)
    ActionChains(dashboard.driver).move_to_element(bus).pause(0.3).click().perform()
    dashboard.text("#chart-losses-element .legend", "Bus 9")

    dashboard.choose("losses-change-target", "Open Line 1-2")
    dashboard.click("#losses-change-add")
    assert "save" not in dashboard.text("#losses-verdict", "unserved")
    dashboard.click("#losses-search")
    dashboard.text("#losses-verdict", "These changes save")
    assert "Close Line 14-8 at S1" in dashboard.text("#losses-change-list")
    dashboard.find("#losses-scenario").send_keys("Best")
    dashboard.click("#losses-scenario-save")
    dashboard.text(".mantine-Notification-root", 'Saved "Best"')
    verdict = dashboard.text("#losses-verdict")
    dashboard.driver.refresh()
    assert dashboard.text("#losses-verdict") == verdict
    operations = len(dashboard.find_all("#losses-change-list li"))
    dashboard.click("#losses-change-list li:last-child button")
    dashboard.wait(
        lambda: len(dashboard.find_all("#losses-change-list li")) == operations - 1, "the removal"
    )


def test_a_wrong_unit_is_named_and_mended_and_an_own_network_loads(dashboard, store, tmp_path):
    store_loads(store, {"Load R1": [14_994.0] * 48})
    dashboard.open("/losses")
    assert "kW read as MW" in dashboard.text(".problem", "24 of 24 steps did not converge")
    unfold(dashboard, "Placement")
    dashboard.click('#losses-placement [row-index="0"] [col-id="P unit"]')
    dashboard.click("#losses-placement .ag-picker-field-wrapper")
    dashboard.click(".ag-select-list-item:nth-child(3)")
    dashboard.text('#losses-placement [col-id="P unit"]', "kW")
    dashboard.click("#losses-placement-save")
    dashboard.text(".answer", f"lost {24 * 0.303582:.2f} MWh on Tue 2 Jan 2024")
    dashboard.find(".losses-train-top")

    pandapower.to_json(from_pandapower("case33bw").net, str(tmp_path / "feeder.json"))
    dashboard.find("#losses-network-file input").send_keys(str(tmp_path / "feeder.json"))
    dashboard.text(".answer", f"feeder.json lost {24 * 0.20268:.2f} MWh")
    curve = pd.read_csv(dashboard.download("#chart-losses-curve .csv"))
    assert curve.iloc[:, 1].to_numpy() == pytest.approx(0.20268, abs=1e-5)
    assert curve["note"].str.startswith("Illustration").all()
