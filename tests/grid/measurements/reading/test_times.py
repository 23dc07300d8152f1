import numpy as np
import pandas as pd
import pytest

from grid.measurements.reading.options import Question

BERLIN = "Europe/Berlin"
TIMES = pd.date_range("2024-01-12 12:00", periods=100, freq="15min")
QUARTER = pd.Timedelta(minutes=15)


def file_of(stamps, header="time", value="P"):
    return f"{header};{value}\n" + "".join(
        f"{stamp};{n * 577 % 1009}.5\n" for n, stamp in enumerate(stamps)
    )


def assert_rows_at(table, times):
    assert list(table.index) == list(times)
    assert table.iloc[:, 0].tolist() == [n * 577 % 1009 + 0.5 for n in range(len(times))]


def around(day, freq="15min", zone=BERLIN):
    """Three whole local days, with `day` in the middle."""
    start, end = (pd.Timestamp(day) + pd.Timedelta(days=days) for days in (-1, 2))
    return pd.date_range(start, end, freq=freq, tz=zone, inclusive="left")


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("time", "%Y-%m-%dT%H:%M:%S"),
        ("time", "%d.%m.%Y %H:%M"),
        ("time", "%d.%m.%y %H:%M"),
        ("time", "%d.%m.%Y %H.%M.%S"),
        ("time", "%d/%m/%Y %H:%M:%S.000"),
        ("time", "%m/%d/%y %I:%M %p"),
        ("time", "%y/%m/%d %H:%M"),
        ("time", "%Y/%m/%d %H:%M"),
        ("time", "%d-%b-%y %H:%M"),
        ("time", "%d%b%Y:%H:%M:%S"),
        ("time", "%B %d, %Y %I:%M:%S %p"),
        ("time", "%a, %d %b %Y %H:%M"),
        ("time", "%Y年%m月%d日 %H:%M"),
        ("time", "%Y%m%d%H%M"),
        ("time", "%Y%m%dT%H%M%S"),
        ("time", "%H:%M %d.%m.%Y"),
        ("Date;Time", "%d/%m/%Y;%H:%M"),
        ("Time;Date", "%H:%M:%S;%Y-%m-%d"),
        ("Date;Time", "%Y-%m-%d 00:00:00;%H:%M"),
        ("Date;Time", "%Y%m%d;%H%M"),
        ("Date;Hour;Minute", "%Y-%m-%d;%H;%M"),
        ("Year;Month;Day;Hour;Minute", "%Y;%m;%d;%H;%M"),
        ("Date;Stamp", "%Y-%m-%d;%Y-%m-%d %H:%M"),
        ("Created;time", "2024-02-01 08:00;%Y-%m-%d %H:%M"),
    ],
)
def test_ways_of_writing_a_time(read, header, pattern):
    assert_rows_at(read(file_of(TIMES.strftime(pattern), header)).table, TIMES)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("%d.%m.%Y %H:%M", " - %d.%m.%Y %H:%M"),
        ("%d/%m/%Y %H:%M:%S", " - %d/%m/%Y %H:%M:%S (CET)"),
        ("%Y-%m-%d %H:%M", "-%H:%M"),
        ("%d.%m.%Y %H:%M", " - %H:%M (CET)"),
        ("%Y-%m-%d %H:%M", " – %H:%M"),
        ("%Y-%m-%dT%H:%M", "/%Y-%m-%dT%H:%M"),
    ],
)
def test_a_range_is_stamped_at_its_start(read, start, end):
    assert_rows_at(
        read(file_of(TIMES.strftime(start) + (TIMES + QUARTER).strftime(end))).table, TIMES
    )


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_unix_numbers(read, unit):
    assert_rows_at(read(file_of(TIMES.as_unit(unit).asi8, "ts")).table, TIMES.tz_localize("UTC"))


@pytest.mark.parametrize("decimals", [5, 6, 8, 11])
def test_excel_numbers(read, decimals):
    days = (TIMES - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    assert_rows_at(read(file_of(f"{day:.{decimals}f}" for day in days)).table, TIMES)


def test_a_date_written_once_a_day(read):
    is_first = ~TIMES.normalize().duplicated()
    stamps = np.where(is_first, TIMES.strftime("%d.%m.%Y;%H:%M"), TIMES.strftime(";%H:%M"))
    assert_rows_at(read(file_of(stamps, "Date;Time")).table, TIMES)


@pytest.mark.parametrize(
    "stamps", [["01/02/2024 00:00", "01/02/2024 01:00"], ["01/02/2024", "01/03/2024", "01/04/2024"]]
)
def test_an_ambiguous_date_is_asked_about(read, stamps):
    with pytest.raises(Question, match="--date-order dmy or --date-order mdy"):
        read(file_of(stamps))
    assert read(file_of(stamps), date_order="dmy").table.index[0] == pd.Timestamp("2024-02-01")
    assert read(file_of(stamps), date_order="mdy").table.index[0] == pd.Timestamp("2024-01-02")


def test_a_sibling_file_settles_the_date_order(read):
    days = ["11/01/2018 08:00", "11/11/2018 08:00", "11/12/2018 08:00", "11/13/2018 08:00"]
    index = read(*(file_of([day]) for day in days)).table.index
    assert list(index.strftime("%m/%d/%Y %H:%M")) == days


@pytest.mark.parametrize("day", ["2024-03-31", "2024-10-27"])
@pytest.mark.parametrize("freq", ["15min", "h"])
@pytest.mark.parametrize(
    "way", ["plain", "newest first", "sorted", "offsets", "names", "column", "ends"]
)
def test_a_clock_change_loses_no_row_and_merges_none(read, day, freq, way):
    times = around(day, freq)
    pattern = {"offsets": "%d.%m.%Y %H:%M%z", "names": "%F %R %Z", "column": "%F %R;%Z"}
    header = {"column": "time;Time Zone", "ends": "Interval end"}.get(way, "time")
    stamps = times.strftime(pattern.get(way, "%F %R"))
    if way == "ends":
        stamps = (times.tz_localize(None) + times.freq).strftime("%F %R")
    header, *rows = file_of(stamps, header).splitlines(keepends=True)
    rows = {"newest first": rows[::-1], "sorted": sorted(rows, key=lambda r: r[:16])}.get(way, rows)
    assert_rows_at(read(header + "".join(rows), timezone=BERLIN).table, times)


@pytest.mark.parametrize("zone", [None, "UTC", "America/New_York"])
@pytest.mark.parametrize("freq", ["15min", "h"])
def test_a_repeated_hour_needs_its_zone(read, zone, freq):
    with pytest.raises(Question, match=r"02:00 on 2024-10-27 comes twice.*--timezone"):
        read(file_of(around("2024-10-27", freq).strftime("%F %R")), timezone=zone)


def test_a_clock_that_never_changes_is_standard_time(read):
    times = around("2024-03-31", zone="Etc/GMT-1")
    assert_rows_at(read(file_of(times.strftime("%F %R")), timezone=BERLIN).table, times)


@pytest.mark.parametrize("padding", ["", "n.v.", "0"])
def test_padding_in_the_skipped_hour_is_left_out(read, padding):
    times = around("2024-03-31", "h")
    skipped = f"2024-03-31 02:00;{padding}\n2024-03-31 03:00"
    text = file_of(times.strftime("%F %R")).replace("2024-03-31 03:00", skipped)
    assert_rows_at(read(text, timezone=BERLIN).table, times)


def test_a_header_can_name_the_stamps_zone(read):
    measurements = read(file_of(TIMES, "Time (UTC+2)"), timezone=BERLIN)
    assert_rows_at(measurements.table, TIMES.tz_localize("Etc/GMT-2"))
    assert measurements.timezone == BERLIN


@pytest.mark.parametrize("day", ["2024-03-31", "2024-10-27"])
@pytest.mark.parametrize(("freq", "header"), [("30min", "Period"), ("15min", "ISP"), ("h", "Hour")])
def test_settlement_periods_count_from_midnight(read, day, freq, header):
    times = around(day, freq)
    numbers = times.to_series().groupby(times.date).cumcount() + 1
    text = file_of((f"{time:%F};{number}" for time, number in numbers.items()), f"Date;{header}")
    assert_rows_at(read(text, timezone=BERLIN).table, times)
    with pytest.raises(Question, match="--timezone"):
        read(text)


def test_an_hour_column_can_name_the_clock(read):
    times = around("2024-10-27", "h")
    text = file_of(times.strftime("%F;%H"), "Date;Hour")
    assert_rows_at(read(text, timezone=BERLIN).table, times)


@pytest.mark.parametrize("dash", ["-", " - "])
def test_hours_written_as_ranges(read, dash):
    times = around("2024-10-27", "h")
    stamps = (f"{time:%d-%m-%Y;%H}{dash}{(time.hour + 1) % 24:02}" for time in times)
    assert_rows_at(read(file_of(stamps, "Date;Hours"), timezone=BERLIN).table, times)


def test_a_part_of_a_day_does_not_show_the_periods_length(read):
    text = file_of(["2024-01-31;1", "2024-01-31;2"], "Date;Period")
    with pytest.raises(Question, match="--step-minutes"):
        read(text)
    assert read(text, step_minutes=30).table.index[1] == pd.Timestamp("2024-01-31 00:30")


DAYS = pd.date_range("2024-01-13", periods=192, freq="15min")


@pytest.mark.parametrize(
    "text",
    [
        file_of(DAYS + QUARTER, value="E [kWh]"),
        file_of(DAYS + QUARTER, "Interval Ending"),
        file_of(DAYS.strftime("%F ") + (DAYS + QUARTER).strftime("%R")),
        file_of(
            DAYS.strftime("%F ") + (DAYS + QUARTER).strftime("%R").str.replace("00:00", "24:00")
        ),
        file_of((DAYS + QUARTER).strftime("%F %R;") + DAYS.strftime("%F %R"), "to;from"),
    ],
    ids=["energy", "header", "closing midnight", "24:00", "both"],
)
def test_end_stamps_move_to_the_start(read, text):
    assert_rows_at(read(text).table, DAYS)


@pytest.mark.parametrize(("header", "suffix"), [("time", "Z"), ("Time (UTC)", "")])
def test_whole_days_in_utc_are_not_end_stamps_one_zone_further_east(read, header, suffix):
    times = pd.date_range("2024-01-13", periods=48, freq="h", tz="UTC")
    text = file_of(times.strftime(f"%FT%T{suffix}"), header, "E [kWh]")
    assert_rows_at(read(text, timezone=BERLIN).table, times)


def test_power_stays_at_its_stamp_unless_told(read):
    assert_rows_at(read(file_of(DAYS + QUARTER)).table, DAYS + QUARTER)
    assert_rows_at(read(file_of(DAYS + QUARTER), stamps="end").table, DAYS)
