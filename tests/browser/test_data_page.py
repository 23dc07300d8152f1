import numpy as np
import pandas as pd
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.expected_conditions import alert_is_present

from tests.browser import uploading

HEADER = "<script>alert(1)</script>"


def meter_file(path, start, offset=0.0):
    """Local time in Berlin with no zone, day first, with a decimal comma."""
    times = pd.date_range(start, periods=72, freq="h", tz="Europe/Berlin").tz_localize(None)
    table = pd.DataFrame({HEADER: np.arange(72) * 577 % 101 + 0.5 + offset}, times.rename("Zeit"))
    table.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    return path


def test_from_a_dropped_file_to_a_deleted_dataset(dashboard, store, tmp_path):
    dashboard.open("/data")
    (tmp_path / "empty.csv").touch()
    uploading.drop(dashboard, tmp_path / "empty.csv")
    dashboard.text("#data-reading", "empty.csv is empty")

    uploading.drop(dashboard, meter_file(tmp_path / "week.csv", "2024-10-26"))
    dashboard.text("#data-reading", "comes twice")
    uploading.choose_zone(dashboard, "Europe/Berlin", within="#data-reading")
    dashboard.text("#data-reading .answer", "Read 72 rows")
    dashboard.text(".ag-cell[col-id=Column]", HEADER)
    dashboard.click(".ag-cell[col-id=Unit]")
    dashboard.find(".ag-cell[col-id=Unit] input").send_keys(Keys.CONTROL, "a", Keys.NULL, "kwh\n")
    assert store.all() == []
    uploading.store(dashboard, "Meter")
    assert store.named("Meter").column(HEADER).unit == "kWh"
    dashboard.text("#chart-data .xtitle", "Europe/Berlin")
    saved = pd.read_csv(dashboard.download("#chart-data .csv"))
    assert saved["time"][26:28].tolist() == [
        "2024-10-27T02:00:00+02:00",
        "2024-10-27T02:00:00+01:00",
    ]

    uploading.drop(dashboard, meter_file(tmp_path / "next.csv", "2024-10-28", offset=1000))
    dashboard.choose("data-target", "Add to Meter")
    dashboard.text("#data-reading", "disagrees in 23 values")
    dashboard.click("#data-replace")
    assert "121 rows" in uploading.store(dashboard)
    assert (store.read(store.named("Meter"))[HEADER] > 1000).sum() == 72

    dashboard.click("#data-stored details:has(#data-save) summary")
    dashboard.find("#data-rename").send_keys(" North")
    dashboard.click("#data-save")
    dashboard.text("#data-stored .answer", "Meter North")
    dashboard.click("#data-stored .data-quiet-button")
    dashboard.wait(lambda: alert_is_present()(dashboard.driver), "the confirmation").accept()
    dashboard.wait(lambda: not dashboard.find_all("#data-stored"), "the empty page")
    assert store.all() == []
