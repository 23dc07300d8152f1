import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from app.page import Visit
from app.pages.health import PAGE
from components.figures.health import raw_against_cleaned
from components.time_axis import TimeAxis
from grid.measurements.meaning import describe_columns


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("rows", "step"), [(1, "h"), (2, "h"), (40, "200ms"), (60, "D"), (60, "W"), (40, "MS")]
)
@pytest.mark.parametrize("column", ["meter_kWh", "empty_MW", "zero_MW"])
def test_the_page_draws_any_record(store, rows, step, column):
    times = pd.date_range("2024-01-01", periods=rows, freq=step, tz="UTC")
    values = {"meter_kWh": 5000.0 + np.arange(rows) ** 2, "empty_MW": np.nan, "zero_MW": 0.0}
    table = pd.DataFrame(values, times)
    dataset = store.create("odd", "trend", table, describe_columns(table))
    page = to_json_plotly(PAGE.layout(Visit(store, dataset, {"column": column, "view": "power"})))
    assert "33 % of the values are missing, and none looks faulty." in page
    assert f"Completeness of {column}" in page


def test_a_thinned_line_keeps_its_spike_and_breaks_at_gaps():
    times = pd.date_range("2024-01-01", periods=50_000, freq="min").delete(slice(100, 110))
    raw = pd.Series(1.0, times)
    raw.iloc[30_000] = 9
    table = pd.DataFrame({"raw": raw, "cleaned": raw.where(raw < 9), "reason": 0})
    raw_line, cleaned_line = raw_against_cleaned(table, "P (MW)", TimeAxis.of(times)).data
    assert np.nanmax(raw_line.y) == 9
    assert len(cleaned_line.y) < 4000
    breaks = pd.to_datetime(cleaned_line.x[np.isnan(cleaned_line.y)])
    assert breaks.tolist() == times[[99, 29_999, -1]].tolist()
