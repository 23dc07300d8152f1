import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.time_range import parse_time_range, range_query, zoomed_time_range
from grid.measurements.dataset import Dataset, Site, Version

START = pd.Timestamp("2024-10-26 00:00Z")


def dataset(start=START, zone="Europe/Berlin"):
    end = start and start + pd.Timedelta(days=3)
    version = Version(id="v", created=START, rows=73, start=start, end=end, step_s=3600)
    site = Site(timezone=zone)
    return Dataset(id="d", name="d", kind="trend", site=site, columns=(), versions=(version,))


@given(st.integers(0, 200_000_000), st.integers(1, 50_000_000))
def test_any_range_survives_the_address_even_across_a_clock_change(start_ms, length_ms):
    start = (START + pd.Timedelta(milliseconds=start_ms)).tz_convert("Europe/Berlin")
    chosen = (start, start + pd.Timedelta(milliseconds=length_ms))
    assert parse_time_range(dataset(), range_query(chosen)) == chosen


@given(st.text() | st.sampled_from(["NaT", "nan", "inf", "now", "9999-01-01", "0001-01-01"]))
def test_no_text_in_the_address_raises(text):
    for one in dataset(), dataset(None):
        found = parse_time_range(one, {"from": text})
        assert found is None or found[0] < found[1]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (dataset(zone="Asia/Seoul"), "2024-10-26T17:00:00+09:00"),
        (dataset(START.tz_localize(None), None), "2024-10-26T10:00:00"),
        (dataset(START - pd.Timedelta(days=30)), None),
        (dataset(None), None),
    ],
)
def test_a_range_follows_to_another_dataset_only_if_it_fits(target, expected):
    found = parse_time_range(target, {"from": "2024-10-26T10:00+02:00", "to": "2024-10-27"})
    assert (found and found[0].isoformat()) == expected


def test_a_zoom_is_read_on_the_axis_own_offset():
    zoom = {"xaxis.range[0]": "2024-10-26 12:00", "xaxis.range[1]": "2024-10-28 12:00"}
    start, end = zoomed_time_range(dataset(), zoom)
    assert (start.hour, end.hour) == (13, 12)
