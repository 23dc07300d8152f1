import numpy as np
import pandas as pd
import pytest

from grid.errors import GridLensError
from grid.measurements.reading.options import Question

TIMES = pd.date_range("2024-10-26", "2024-10-28 23:00", freq="h", tz="Europe/Berlin")
WIDE = pd.DataFrame({"North": np.arange(73) + 0.5, "South": -np.arange(73) - 0.25}, TIMES)


def long_table():
    long = WIDE.rename_axis(index="time", columns="site").stack().rename("value").reset_index()
    return long.assign(time=long["time"].dt.tz_localize(None))


def assert_is_wide(table):
    assert list(table.index) == list(TIMES)
    assert table.to_dict("list") == WIDE.to_dict("list")


@pytest.mark.parametrize("order", ["by time", "by series", "newest first"])
def test_a_long_table_through_a_clock_change(read, order):
    long = long_table().assign(unit="MW")
    long = {"by series": long.sort_values("site", kind="stable"), "newest first": long[::-1]}.get(
        order, long
    )
    measurements = read(long.to_csv(index=False), timezone="Europe/Berlin")
    assert_is_wide(measurements.table)
    assert {(column.unit, column.quantity) for column in measurements.columns} == {("MW", "p")}


def test_series_named_by_numbers(read):
    long = long_table().rename(columns={"site": "meter_id", "value": "P_kW"})
    long["meter_id"] = long["meter_id"].map({"North": 1001, "South": 1002})
    table = read(long.assign(Q_kvar=long["P_kW"] / 2).to_csv(index=False), timezone="CET").table
    assert list(table) == ["1001 P_kW", "1001 Q_kvar", "1002 P_kW", "1002 Q_kvar"]
    assert table["1002 Q_kvar"].tolist() == (WIDE["South"] / 2).tolist()


def test_the_unit_can_tell_series_apart(read):
    rows = [
        f"2024-01-31 0{h}:00,North,{u},{h + n}"
        for h in range(3)
        for n, u in enumerate(["MW", "MVAr"])
    ]
    measurements = read("time,site,unit,value\n" + "\n".join(rows))
    assert measurements.table.to_dict("list") == {"North MW": [0, 1, 2], "North MVAr": [1, 2, 3]}


def test_a_historians_tags_keep_their_own_times(read):
    rows = [
        "P,2024-01-31 00:00:01,5,Good",
        "V,2024-01-31 00:00:02,230,Good",
        "P,2024-01-31 00:00:07,6,Bad",
    ]
    table = read("TagName,DateTime,Value,Quality\n" + "\n".join(rows)).table
    assert table["P"].dropna().tolist() == [5, 6]
    assert table["V"].dropna().tolist() == [230]
    assert table["P Quality"].dropna().tolist() == ["Good", "Bad"]


def test_each_signal_can_have_its_own_time_column(read):
    rows = ["2024-01-31 00:00,5,2024-01-31 00:07,230", "2024-01-31 00:15,6,,"]
    table = read("Time,P,Time,V\n" + "\n".join(rows)).table
    assert list(table["P"].dropna().index.minute) == [0, 15]
    assert list(table["V"].dropna().index.minute) == [7]


def test_one_day_to_a_row_through_a_clock_change(read):
    rows = [
        [site, day, values.sum(), *values]
        for site in WIDE
        for day, values in WIDE[site].groupby(TIMES.date)
    ]
    days = pd.DataFrame(rows, columns=["Site", "Date", "Total", *(f"H{n}" for n in range(1, 26))])
    assert_is_wide(read(days.to_csv(index=False), timezone="Europe/Berlin").table)


@pytest.mark.parametrize(
    "headers",
    [
        [str(hour) for hour in range(1, 25)],
        [f"{hour:02}:00" for hour in range(24)],
        [f"{hour:02}:00" for hour in range(1, 25)],
        [f"{hour % 24}:00" for hour in range(1, 25)],
        [f"{hour:02}:00-{hour + 1:02}:00" for hour in range(24)],
    ],
    ids=["numbers", "starts", "ends", "ends at 0:00", "ranges"],
)
def test_a_days_columns_can_be_headed_by_times(read, headers):
    days = pd.DataFrame(
        np.arange(72).reshape(3, 24), pd.date_range("2024-01-30", periods=3), headers
    )
    table = read(days.to_csv(index_label="Date")).table
    assert list(table.index) == list(pd.date_range("2024-01-30", periods=72, freq="h"))
    assert table["value"].tolist() == list(range(72))


def test_numbered_feeders_are_not_hours(read):
    names = [f"Feeder {number}" for number in range(1, 25)]
    days = pd.DataFrame(1.5, pd.date_range("2024-01-30", periods=3), names)
    assert list(read(days.to_csv(index_label="Date")).table) == names


def test_files_join_in_time_and_by_column(read):
    parts = (WIDE[["North"]][40:], WIDE[["South"]], WIDE[["North"]][:50])
    assert_is_wide(read(*(part.to_csv() for part in parts)).table)


def test_files_that_differ_throughout_keep_their_own_columns(read):
    table = read(*(WIDE[site].rename("P").to_csv() for site in WIDE)).table
    assert_is_wide(table.rename(columns={"file1 P": "North", "file2 P": "South"}))


def test_flags_are_joined_as_their_union(read):
    def export(column, flags):
        rows = (f"2024-01-31 0{hour}:00;{flag};1,5\n" for hour, flag in enumerate(flags))
        return f"time;Flagging;{column}\n{''.join(rows)}"

    table = read(export("S", "    "), export("P", "X X "), export("Q", " XU ")).table
    assert table["Flagging"].tolist() == ["X", "X", "X U", None]


SAMPLES = np.round(325 * np.sin(np.arange(400) * 2 * np.pi / 200), 2)


def waveform(header, times):
    return header + "".join(f"\n{time},{value}" for time, value in zip(times, SAMPLES, strict=True))


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        ("t,U", 1),
        ("Time (ms),U", 1e3),
        ("time_us,U", 1e6),
        ("Time,U\n(µs),(V)", 1e6),
        ("Model,DSO-1\nSample Interval,1e-04\nRecord Length,400\n\nTIME,U", 1),
        ("x-axis,U\nsecond,Volt", 1),
        ("Source,U\nSecond,Volt", 1),
    ],
)
def test_elapsed_time_in_any_unit(read, header, scale):
    seconds = (np.arange(400) - 100) / 1e4
    measurements = read(waveform(header, [f"{second * scale:.6g}" for second in seconds]))
    assert measurements.kind == "waveform"
    np.testing.assert_allclose(measurements.table.index, seconds, atol=1e-12)
    assert measurements.table["U"].tolist() == SAMPLES.tolist()


def test_an_oscilloscopes_notes_beside_the_samples(read):
    notes = ["Record Length,400,", "Sample Interval,1e-4,", "Source,CH1,", "Units,V,"] + [
        ",,"
    ] * 396
    text = waveform("", [f"{note},{n / 1e4 - 0.01:.4f}" for n, note in enumerate(notes)]).lstrip()
    table = read(text).table
    assert table.index[0] == -0.01
    assert table.to_numpy().ravel().tolist() == SAMPLES.tolist()


def test_elapsed_time_without_a_unit_is_asked_about(read):
    text = waveform("Time,U", np.arange(400) / 10)
    with pytest.raises(Question, match="--time-unit"):
        read(text)
    assert read(text, time_unit="ms").table.index[1] == pytest.approx(1e-4)


def test_nanosecond_stamps_are_kept(read):
    times = pd.date_range("2024-01-31", periods=400, freq="78125ns")
    assert list(read(waveform("time,U", times)).table.index) == list(times)


def test_bursts_that_each_start_at_zero_stay_apart(read):
    index = read(waveform("t [s],U", np.arange(400) % 200 / 1e4)).table.index
    assert np.flatnonzero(np.diff(index) > 0.5).tolist() == [199]


@pytest.mark.parametrize(
    "text", [waveform("n,U", range(400)), "U\n" + "\n".join(map(str, SAMPLES))]
)
def test_a_stated_sample_rate_stands_in_for_times(read, text):
    with pytest.raises(Question, match="--sample-rate"):
        read(text)
    table = read(text, sample_rate=10_000).table
    assert table.to_dict("list") == {"U": SAMPLES.tolist()}
    assert table.index[-1] == 0.0399


def test_a_waveform_does_not_join_a_trend(read):
    with pytest.raises(GridLensError, match="cannot be joined"):
        read(WIDE.to_csv(), waveform("t,U", np.arange(400) / 1e4))
