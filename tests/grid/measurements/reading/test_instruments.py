"""Files as oscilloscopes, recorders and portals write them."""

import numpy as np
import pandas as pd
import pytest

from grid.measurements.reading.options import Question

TIMES = pd.date_range("2024-01-20", periods=192, freq="15min")
LOADS = np.arange(192) * 577 % 101 + 950
SAMPLES = np.sin(np.arange(3000) / 40).round(4)


def text(header, *columns, separator=","):
    rows = (separator.join(map(str, row)) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows])


def assert_holds_the_loads(table):
    assert table.index.tz_localize(None).equals(TIMES.rename("time"))
    assert table.to_numpy().ravel().tolist() == LOADS.tolist()


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d_%H-%M-%S",
        "%Y年%m月%d日 %H时%M分",
        "'%d/%m/%Y %H:%M'",
        '="%Y-%m-%d %H:%M"',
        "[%Y-%m-%d %H:%M]",
        "%Y-%m-%d %H:%M:%S +0000 UTC",
        "%Y-%m-%dT%H:%M:%SZ[UTC]",
    ],
)
def test_wrapped_and_unusual_stamps(read, pattern):
    assert_holds_the_loads(read(text("time,P", TIMES.strftime(pattern), LOADS)).table)


def test_the_time_of_publishing_is_not_the_time_of_measuring(read):
    published = TIMES + pd.Timedelta("30min")
    assert_holds_the_loads(read(text("PublishTime,Time,P", published, TIMES, LOADS)).table)


def test_intervals_numbered_within_each_hour(read):
    columns = (TIMES.date, TIMES.hour + 1, TIMES.minute // 15 + 1, LOADS)
    assert_holds_the_loads(read(text("Date,Delivery Hour,Delivery Interval,MW", *columns)).table)


@pytest.mark.parametrize(
    ("separator", "mark", "decimal"), [(";", ",", "point"), ("\t", ".", "comma")]
)
def test_a_mark_that_appears_only_from_a_thousand_up_is_asked_about(read, separator, mark, decimal):
    cells = [f"{load:,}".replace(",", mark) for load in LOADS]
    content = text(f"time{separator}P", TIMES, cells, separator=separator)
    with pytest.raises(Question, match="--decimal"):
        read(content)
    assert_holds_the_loads(read(content, decimal=decimal).table)


def test_a_point_beside_dotted_dates_is_asked_about(read):
    stamps = TIMES.strftime("%d.%m.%Y %H:%M")
    with pytest.raises(Question, match="--decimal"):
        read(text("Zeit\tP", stamps, [f"2.{load % 1000:03}" for load in LOADS], separator="\t"))


@pytest.mark.parametrize("marker", ["-32768", "3.4028235E+38"])
def test_an_overflow_is_missing(read, marker):
    table = read(text("time,P", TIMES, [marker, *LOADS[1:]])).table
    assert (table["P"].count(), table["P"].sum()) == (191, LOADS[1:].sum())


@pytest.mark.parametrize("other", ["süd feeder", "Su\u0308d Feeder", "Süd\u00a0Feeder"])
def test_another_spelling_does_not_split_a_series(read, other):
    table = read(text("site,time,value", [other, *["Süd Feeder"] * 191], TIMES, LOADS)).table
    assert list(table) == ["Süd Feeder"]
    assert_holds_the_loads(table)


def test_daily_rows_repeat_no_hour(gridlens, tmp_path):
    days = pd.date_range("2024-06-01", periods=192).date
    (tmp_path / "days.csv").write_text(text("date,P", days, LOADS))
    said = gridlens("import", "days", tmp_path / "days.csv", "--timezone", "Europe/London").stdout
    assert "192 rows" in said
    assert "repeat" not in said


@pytest.mark.parametrize(
    "content",
    [
        text("Sample rate: 12800 Hz\nU", SAMPLES),
        text("# fs = 12.8 kHz\nU", SAMPLES),
        text("Sample Interval (us),78.125\n\nU", SAMPLES),
        text(
            "X,U,Start,Increment,\nSequence,Volt,-0.1,7.8125e-05", range(3000), SAMPLES, [""] * 3000
        ),
        text("in s,U", np.arange(3000) / 12_800, SAMPLES),
        text("# time U", np.arange(3000) / 12_800, SAMPLES, separator=" "),
        text("time,U", (np.arange(3000) / 12_800).round(4), SAMPLES),
    ],
    ids=["rate", "remark", "interval", "increment", "unit alone", "comment sign", "few digits"],
)
def test_a_waveform_s_rate(read, content):
    found = read(content)
    assert found.kind == "waveform"
    assert found.table.to_dict("list") == {"U": SAMPLES.tolist()}
    assert np.diff(found.table.index) == pytest.approx(1 / 12_800, rel=1e-4)


def test_a_rate_that_reads_in_two_ways_is_asked_for(read):
    with pytest.raises(Question, match="--sample-rate"):
        read(text("Sample rate: 12,800 Hz\nU;I", SAMPLES, SAMPLES, separator=";"))


def test_numbered_bursts_that_each_start_at_zero(read):
    numbers, rows = np.divmod(np.arange(3000), 500)
    table = read(text("burst,time,U", numbers, rows / 5000, SAMPLES)).table
    assert table.to_dict("list") == {"U": SAMPLES.tolist()}
    assert np.sum(np.diff(table.index) > 0.5) == 5


def test_units_in_a_preamble(read):
    header = "Vertical Units,V,A\nVertical Scale,100,5\nTIME,CH1,CH2"
    found = read(text(header, np.arange(3000) / 5000, SAMPLES, SAMPLES))
    assert [column.unit for column in found.columns] == ["V", "A"]
