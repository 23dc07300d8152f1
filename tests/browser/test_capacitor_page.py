import numpy as np
from selenium.webdriver import ActionChains, Keys

from grid.demo import mill
from grid.quality.capacitor.settings import read_settings


def type_into(dashboard, selector, text):
    dashboard.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text)


def test_compare_correct_and_size(dashboard, store):
    log = mill.mill_log(days=6)
    dataset = store.create("Mill", "trend", log, mill.COLUMNS, site=mill.SITE, simulated=True)
    dashboard.open("/capacitor")
    assert "raises the 7th harmonic" in dashboard.text(".answer", "The bank supplies 2.0")
    assert "Lowered" in dashboard.text("#capacitor-effects .ag-row", "Reactive power (Mvar)")
    dashboard.choose("capacitor-quantity", "Voltage THD (%)")
    dashboard.text("#chart-capacitor-distribution", "Voltage THD (%)")
    dashboard.text("#chart-capacitor-energy", "On, at equal load")
    saved = dashboard.download("#chart-capacitor-trend .csv").read_text().splitlines()
    assert len(saved) == len(log) + 1

    dashboard.click("#capacitor-tab-switchings")
    count = int(log["bank"].diff().abs().sum())
    dashboard.text(".key-figure", f"Switchings\n{count}")
    dashboard.click("#capacitor-events [row-index='1'] [col-id='Switched']")
    dashboard.find("#capacitor-events .ag-row-selected")
    dashboard.click("#capacitor-remove")
    dashboard.text(".key-figure", f"Switchings\n{count - 2}")
    dashboard.find(".mark-undo")
    plot = dashboard.find("#chart-capacitor-marking .nsewdrag")
    ActionChains(dashboard.driver).drag_and_drop_by_offset(plot, 120, 0).perform()
    dashboard.wait(lambda: dashboard.find("#capacitor-to").get_attribute("value"), "the range")
    dashboard.click(".mark-out")
    dashboard.text("#chart-capacitor-marking", "Left out")
    assert [mark.step is None for mark in read_settings(store, dataset).marks] == [False, True]

    dashboard.click("#capacitor-tab-safety")
    dashboard.text("#capacitor-duty", "Within 135 %")
    dashboard.find("#chart-capacitor-impedance .bars")

    dashboard.click("#capacitor-tab-sizing")
    dashboard.text("#capacitor-outcome", "Needs a tariff")
    dashboard.click("#capacitor-tab summary")
    type_into(dashboard, "[data-field=lagging_price_per_kvarh] input", "0.01")
    type_into(dashboard, "[data-field=bank_price_per_kvar] input", "30")
    dashboard.click("#capacitor-save")
    dashboard.text("#capacitor-outcome", " years")
    dashboard.find("#capacitor-detuning [role=slider]").send_keys(Keys.END)
    dashboard.text("#capacitor-outcome", "with a 14 % reactor")


def test_two_logs_and_a_corrected_time(dashboard, store):
    operation = mill.mill_operation(4, np.random.default_rng(2))
    log = mill.meter(operation, 1.0 * (np.arange(5760) >= 2880)).drop(columns="bank")
    store.create("Before", "trend", log[:2880], mill.COLUMNS[:-1])
    store.create("After", "trend", log[2880:], mill.COLUMNS[:-1])
    dashboard.open("/capacitor")
    dashboard.text(".answer", "No switching was found")
    dashboard.click("#capacitor-tab-switchings")
    dashboard.choose("capacitor-source", 'On in this log, off in "Before"')
    dashboard.text(".answer", "The bank supplies 2.0")

    cell = dashboard.find("#capacitor-events [row-index='0'] [col-id='Time']")
    ActionChains(dashboard.driver).double_click(cell).perform()
    type_into(dashboard, "#capacitor-events .ag-cell-inline-editing input", "2024-04-09 22:02\n")
    dashboard.text("#capacitor-events", "2024-04-09 22:02:00+00:00")
    dashboard.click(".mark-on")
    dashboard.text("[role=alert]", "is not a time")
