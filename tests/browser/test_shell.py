"""What all pages share: the address, exports, themes, the keyboard and screen sizes."""

import base64
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from openpyxl import load_workbook
from selenium.webdriver import ActionChains, Keys

from forecasting.losses.backtest import Request, run_backtest
from grid.demo import mill
from grid.network.study import Study
from tests.browser.accessibility import serious_findings
from tests.grid.network.cases import daily_loads, store_loads


def store_mill(store, name="Mill"):
    log = mill.mill_log(days=4)
    return store.create(name, "trend", log, mill.COLUMNS, site=mill.SITE, simulated=True)


def query(dashboard):
    return {k: v[0] for k, v in parse_qs(urlsplit(dashboard.driver.current_url).query).items()}


def wait_for_axis(dashboard, chart, start):
    script = f"return document.querySelector('#chart-{chart} .js-plotly-plot')?.layout?.xaxis.range"

    def starts_there():
        ends = dashboard.driver.execute_script(script)
        return ends and pd.Timestamp(ends[0]).floor("min") == pd.Timestamp(start)

    dashboard.wait(starts_there, f"{chart} to start at {start}")


def test_the_view_follows_from_page_to_page_and_back(dashboard, store):
    dataset = store_mill(store)
    store_mill(store, "Newer")
    dashboard.open("/data")
    dashboard.choose("dataset-choice", "Mill (simulated)")
    dashboard.text(".answer", '"Mill')
    area = dashboard.find("#chart-data .nsewdrag")
    ActionChains(dashboard.driver).drag_and_drop_by_offset(area, 200, 0).perform()
    dashboard.wait(lambda: "from" in query(dashboard), "the range in the address")
    start = query(dashboard)["from"][:16].replace("T", " ")
    assert query(dashboard)["dataset"] == dataset.id
    assert dashboard.find("#range-from").get_attribute("value") == start

    dashboard.click("#onward-health")
    wait_for_axis(dashboard, "health-comparison", start)
    dashboard.click("#menu-harmonics")
    dashboard.text("#harmonics-range-text", f"Selected: {start}")
    dashboard.click("#menu-capacitor")
    wait_for_axis(dashboard, "capacitor-trend", start)
    dashboard.click("#capacitor-tab-safety")
    dashboard.wait(lambda: query(dashboard).get("tab") == "safety", "the tab in the address")
    dashboard.driver.refresh()
    dashboard.find("#capacitor-duty")
    dashboard.driver.back()
    dashboard.find("#capacitor-effects")
    wait_for_axis(dashboard, "capacitor-trend", start)

    dashboard.find("#range-from").send_keys(Keys.CONTROL, "a", Keys.NULL, "tomorrow\n")
    dashboard.text("[role=alert]", "is not a time")
    dashboard.find("#range-from").send_keys(Keys.CONTROL, "a", Keys.NULL, "2024-04-09 06:00\n")
    wait_for_axis(dashboard, "capacitor-trend", "2024-04-09 06:00")
    dashboard.find("#range-clear").send_keys(Keys.ENTER)
    wait_for_axis(dashboard, "capacitor-trend", "2024-04-08 00:00")
    dashboard.driver.back()
    wait_for_axis(dashboard, "capacitor-trend", "2024-04-09 06:00")


def test_exports_say_what_they_are_and_the_report_prints(dashboard, store):
    store_mill(store, "=Mill <b>")
    dashboard.open("/harmonics?from=2024-04-09&to=2024-04-10")
    dashboard.click("#theme")
    dashboard.find("#chart-harmonics-spectrum .bars")
    drawing = unescape(dashboard.download("#chart-harmonics-spectrum .svg").read_text())
    for text in ("Spectrum", "=Mill <b>", "2024-04-09 00:00", "Simulated", "of fundamental"):
        assert text in drawing
    assert "fill: rgb(255, 255, 255)" in drawing
    assert dashboard.download("#chart-harmonics-trend .png").read_bytes()[1:4] == b"PNG"

    by_phase = pd.read_csv(dashboard.download("#harmonics-by-phase .save-csv"))
    assert by_phase["THD (%)"].dtype == float
    assert set(by_phase["note"]) == {"Simulated data"}
    report = dashboard.download("#report")

    dashboard.click("#menu-data")
    dashboard.click("details:has(#data-columns) summary")
    dashboard.click("#data-columns .ag-header-cell[col-id=Column] .ag-header-cell-text")
    table, about = load_workbook(dashboard.download("#data-stored .save-xlsx"), data_only=True)
    assert [cell.value for cell in table["A"]] == ["Column", *sorted(c.name for c in mill.COLUMNS)]
    assert dict(about.values)["Dataset"] == "=Mill <b>"

    dashboard.driver.get(report.as_uri())
    dashboard.text(".notice", "The range 2024-04-09 00:00 to 2024-04-10 00:00 is selected")
    assert len(dashboard.find_all(".js-plotly-plot")) == len(dashboard.find_all(".figure")) > 3
    assert dashboard.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert serious_findings(dashboard) == []
    pdf = dashboard.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
    assert 2 <= base64.b64decode(pdf["data"]).count(b"/Type /Page\n") <= 8


def test_every_page_is_accessible_and_fits_a_tablet(dashboard, store, gridlens):
    plant, loads = store_mill(store), store_loads(store, daily_loads(60))
    gridlens("train", loads.name, "--horizon", 24, "--models", "ridge")
    run_backtest(Study.open(store, loads), Request(models=("ridge",), with_raw=False))
    pages = {
        "/?": "#overview-ahead",
        f"/data?dataset={plant.id}": ".ag-row",
        f"/health?dataset={plant.id}": ".js-plotly-plot",
        f"/harmonics?dataset={plant.id}": ".js-plotly-plot",
        f"/capacitor?dataset={plant.id}&tab=sizing": ".js-plotly-plot",
        f"/leaderboard?dataset={loads.id}": ".ag-row",
        f"/losses?dataset={loads.id}": ".ag-row",
    }
    run = dashboard.driver.execute_script
    dashboard.driver.set_window_size(768, 1024)
    for path, drawn in pages.items():
        dashboard.open(path)
        dashboard.find(drawn)
        run("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert run("return document.body.scrollWidth - document.body.clientWidth") == 0, path
        for theme in "dark", "light":
            run(f"document.documentElement.dataset.mantineColorScheme = '{theme}'")
            assert serious_findings(dashboard) == [], (path, theme)

    dashboard.open("/")
    keys = ActionChains(dashboard.driver)
    keys.send_keys(Keys.TAB, Keys.ENTER, Keys.TAB).perform()
    assert run("return document.getElementById('page').contains(document.activeElement)")
    dashboard.find("#overview-attention a").send_keys(Keys.ENTER)
    dashboard.wait(lambda: query(dashboard).get("dataset") == loads.id, "the evidence")
