import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys

from grid.demo import furnace
from tests.waveforms import quiet_log, store_table, three_phase


def drag_across(dashboard, chart, start, end):
    """From one share of the plot's width to another."""
    area = dashboard.find(f"#chart-harmonics-{chart} .nsewdrag")
    dashboard.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", area)
    width = area.rect["width"]
    mouse = ActionChains(dashboard.driver).move_to_element_with_offset(
        area, int((start - 0.5) * width), 0
    )
    mouse.click_and_hold().move_by_offset(int((end - start) * width), 0).release().perform()


def press(dashboard, selector, label=""):
    """In the middle of the window, clear of the bar that sticks to its top."""
    dashboard.text(selector, label)
    element = next(one for one in dashboard.find_all(selector) if label in one.text)
    dashboard.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def waveform_range_s(dashboard):
    plot = "document.querySelector('#chart-harmonics-waveform .js-plotly-plot')"
    return dashboard.driver.execute_script(f"return {plot}.layout.xaxis.range")


def test_a_log_is_judged_and_a_range_changes_the_verdict(dashboard, store):
    log = quiet_log(16)
    log.loc[(log.index >= "2024-01-12") & (log.index.hour < 4), "H21_UL1_[%]"] = 0.9
    store_table(store, log, kind="trend")
    dashboard.open("/harmonics")
    assert "began on 12 January and comes at night" in dashboard.text(".answer", "21st on L1")
    press(dashboard, "summary", "give the nominal voltage")
    dashboard.find("#harmonics-nominal_voltage_v").send_keys("400")
    press(dashboard, "#harmonics-save-site")
    dashboard.text("#harmonics-clauses summary", "1 failed, 27 passed")
    spectrum = pd.read_csv(dashboard.download("#chart-harmonics-spectrum .csv"), index_col="Order")
    assert spectrum.loc[21].tolist() == pytest.approx([0.9, 0.1, 0.1, 0.5])
    drag_across(dashboard, "trend", 0.05, 0.6)
    dashboard.text(".answer", "Harmonics within EN 50160")
    press(dashboard, "#harmonics-clear-range")
    dashboard.text(".answer", "Harmonics fail")
    press(dashboard, "#harmonics-standard label", "EN 50160:2022")
    dashboard.text("#harmonics-verdict .hint", "Unconfirmed")
    press(dashboard, "#harmonics-forecast")
    dashboard.wait(
        lambda: "/leaderboard?dataset=" in dashboard.driver.current_url, "the leaderboard"
    )
    assert store.named("record: Voltage 21st harmonic L1").version.rows == len(log)


def test_stages_are_compared_and_a_dip_opens_its_waveform(dashboard, store, tmp_path):
    table = three_phase(4, {1: (230, 0)}, {1: (10, 0)})
    table.loc[2.0:2.2, "U L2 [V]"] *= 0.6
    record = store_table(store, table)
    heat = furnace.simulate_heat(120)
    dataset = store.create("Heat", "waveform", heat.table, heat.columns, site=furnace.SITE)
    dashboard.open(f"/harmonics?dataset={dataset.id}")
    dashboard.text("#harmonics-compared", "melting refining")
    press(dashboard, "#chart-harmonics-spectrum label", "Current")
    dashboard.text("#chart-harmonics-comparison .ytitle", "Current")
    press(dashboard, "#chart-harmonics-trend label", "10 min")
    dashboard.wait(lambda: dashboard.find_all("#chart-harmonics-trend .point"), "the coarser trend")
    assert len(pd.read_csv(dashboard.download("#chart-harmonics-trend .csv"))) == 15
    drag_across(dashboard, "heat-map", 0.7, 0.9)
    dashboard.text("#harmonics-range-text", "Selected")
    assert waveform_range_s(dashboard)[0] == pytest.approx(6_300, abs=150)
    press(dashboard, "summary", "Adjust the stages")
    dashboard.find("#harmonics-stage-name").send_keys("<b>late</b>")
    press(dashboard, "#harmonics-stages-mark")
    dashboard.text("#harmonics-compared", "<b>late</b> melting")

    dashboard.open(f"/harmonics?dataset={record.id}")
    press(dashboard, "#harmonics-events-table .ag-cell", "dip")
    dashboard.wait(lambda: 1.8 < waveform_range_s(dashboard)[0] < 2, "the dip's waveform")
    drag_across(dashboard, "waveform", 0.4, 0.6)
    dashboard.wait(lambda: waveform_range_s(dashboard)[0] > 2, "the zoom")
    (tmp_path / "ct.csv").write_text("frequency_hz,gain,phase_deg\n50,0.99,0\n")
    press(dashboard, "summary", "Channels and wiring")
    dashboard.find_all(".harmonics-responses input[type=file]")[1].send_keys(
        str(tmp_path / "ct.csv")
    )
    dashboard.text("#harmonics-powers", "+1.01 %")
    press(dashboard, "summary", "Channels and wiring")
    press(dashboard, "#harmonics-channels [row-index='3'] [col-id=Ratio]")
    ratio = dashboard.find("#harmonics-channels .ag-cell-inline-editing input")
    ratio.send_keys(Keys.CONTROL, "a", Keys.NULL, "100")
    press(dashboard, "#harmonics-wiring-apply")
    dashboard.text("#harmonics-by-phase", "Current L1 1,010 A")
