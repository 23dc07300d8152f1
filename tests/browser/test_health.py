import numpy as np
import pandas as pd
from selenium.webdriver import Keys

from grid.measurements.cleaning import cleaned_view
from grid.measurements.dataset import Site
from grid.measurements.meaning import describe_columns
from tests.sound_signals import sound_signals


def test_an_operator_reviews_findings_and_derives_a_signal(store, dashboard):
    table = sound_signals().rename(columns={"town_MW": "<b>town</b>_MW"})
    table.iloc[500, 0] = 99.0
    table.iloc[900:910, 0] = 0
    site = Site(timezone="Europe/Berlin")
    dataset = store.create("feeders", "trend", table, describe_columns(table), site=site)

    def cleaned(row):
        return cleaned_view(store, dataset).iloc[row, 0]

    dashboard.open("/health")
    assert "11 look faulty" in dashboard.text(".answer", "the most in <b>town</b>_MW")
    assert "to 99 MW" in dashboard.text("#health-findings .ag-row", "Interpolated")

    dashboard.click("#health-findings [row-index='0'] .ag-cell")
    first = dashboard.find("#health-first")
    dashboard.wait(lambda: first.get_attribute("value") == "2024-03-14 10:00+01:00", "the span")
    dashboard.click("#health-restore")
    dashboard.text("#health-findings .ag-row", "Restored")
    assert cleaned(500) == 99
    dashboard.click("#health-exclude")
    dashboard.text("#health-decisions", "Excluded")
    assert np.isnan(cleaned(500))
    dashboard.click("#health-decisions > :last-child button")
    dashboard.text("#health-findings .ag-row", "Restored")

    def points_drawn():
        return dashboard.driver.execute_script(
            "return document.querySelector('.js-plotly-plot').data[1].x.length"
        )

    assert points_drawn() < 200
    dashboard.click("#chart-health-comparison [data-title='Reset axes']")
    dashboard.wait(lambda: points_drawn() > 2000, "the whole record", timeout_s=15)

    saved = pd.read_csv(dashboard.download("#chart-health-comparison .csv"))
    assert len(saved) == len(table)
    assert saved["Finding"].value_counts().to_dict() == {"Dropout": 10, "Spike": 1}

    dashboard.choose("health-column", "solar_MW")
    dashboard.text("#health-findings .ag-row", "Idle")
    dashboard.text("h2", "Findings in solar_MW")
    dashboard.text("h2", "Completeness of solar_MW")
    dashboard.wait(lambda: "column=solar_MW" in dashboard.driver.current_url, "the address")
    assert dashboard.find("#health-findings").size["height"] < 600

    dashboard.click("details:last-child summary")
    dashboard.find("#health-signal-name").send_keys("Net flow")
    dashboard.choose("health-add", "factory_kW")
    dashboard.find("#health-add").send_keys(Keys.ESCAPE)
    dashboard.choose("health-subtract", "solar_MW")
    dashboard.click("#health-add-signal")
    dashboard.text("h2", "Findings in Net flow")
    net = store.read(store.get(dataset.id))["Net flow"]
    np.testing.assert_allclose(net, table["factory_kW"] - 1000 * table["solar_MW"])
