import gzip
import io
import zipfile
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grid.errors import GridLensError
from grid.measurements.reading import limits
from grid.measurements.reading.options import Question

A, B, C = "2024-01-31 00:00", "2024-01-31 00:15", "2024-01-31 00:30"
ROWS = f"{A},1.5,10\n{B},-2.25,20\n{C},1234.5,30\n"
PLAIN = f"time,P,Q\n{ROWS}"
EXPECTED = {"P": [1.5, -2.25, 1234.5], "Q": [10, 20, 30]}


def assert_is_the_plain_table(table):
    assert table.to_dict("list") == EXPECTED
    assert list(table.index) == list(pd.to_datetime([A, B, C]))


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


SPELLINGS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "spaces": PLAIN.replace(",", "   "),
    "windows line ends": PLAIN.replace("\n", "\r\n") + "\x1a",
    "mac line ends": PLAIN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + PLAIN,
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(PLAIN.encode()),
    "zip with notes": zipped(
        a_csv=PLAIN, readme_txt="Exported by the night shift.\n", b_pdf=b"\0\xff"
    ),
    "decimal comma": f"time;P;Q\n{A};1,5;10\n{B};-2,25;20\n{C};1.234,5;30\n",
    "quoted decimal comma": f'time,P,Q\n{A},"1,5",10\n{B},"-2,25",20\n{C},"1234,5",30\n',
    "thousands comma": PLAIN.replace("1234.5", '"1,234.5"'),
    "thousands apostrophe": PLAIN.replace("1234.5", "1'234.5"),
    "thousands space": PLAIN.replace(",", ";").replace("1234", "1\u00a0234").replace(".", ","),
    "typographic minus": PLAIN.replace("-2.25", "−2.25"),
    "bracketed minus": PLAIN.replace("-2.25", "(2.25)"),
    "units in the cells": f"time,P,Q\n{A},1.5 kW,10\n{B},-2.25 kW,20\n{C},1234.5 kW,30\n",
    "title": f"Feeder 7, January\n\n{PLAIN}",
    "metadata": f"Site,North\nFrom,{A}\nTo,{C}\nRatio,400\n{PLAIN}",
    "export date": f"2024-02-02 08:00,exported\n{PLAIN}",
    "summary above": f"time,max P,max Q\n{C},1234.5,30\n\n{PLAIN}",
    "summary under the header": f"time,P,Q\nMaximum,1234.5,30\n{ROWS}",
    "totals": f"{PLAIN}\nTotal,1233.75,60\nEnd of report\n",
    "units row": f"time,P,Q\n,kW,kvar\n{ROWS}",
    "units and statistics": f"time,P,Q\nTS,kW,kvar\n,Avg,Avg\n{ROWS}",
    "group row": f",Feeder,\n{PLAIN}",
    "repeated header": PLAIN.replace(C, f"time,P,Q\n{C}"),
    "a remark": PLAIN.replace(B, f"Meter replaced\n{B}"),
    "blank rows": PLAIN.replace(B, f"\n,,\n{B}"),
    "trailing separator": f"time,P,Q\n{ROWS.replace(chr(10), ',' + chr(10))}",
    "quoted names": f"time,'P', \"Q\"\n{ROWS}",
    "row numbers": f",time,P,Q\n0,{A},1.5,10\n1,{B},-2.25,20\n2,{C},1234.5,30\n",
    "newest first": "time,P,Q\n" + "".join(reversed(ROWS.splitlines(keepends=True))),
    "a row twice": f"{PLAIN}{B},-2.25,20\n",
    "workbook": workbook(
        Notes=[["Exported by the night shift"]],
        Data=[
            ["Feeder 7"],
            [],
            ["time", "P", "Q"],
            [datetime(2024, 1, 31), 1.5, 10],
            ["31.01.2024 00:15", "-2,25", 20],
            [45322 + 1 / 48, 1234.5, "30"],
        ],
    ),
    "workbook with a clock": workbook(
        Data=[
            ["Date", "Time", "P", "Q"],
            *(
                [datetime(2024, 1, 31), time(0, 15 * n), EXPECTED["P"][n], 10 * n + 10]
                for n in range(3)
            ),
        ]
    ),
    "parquet": pd.DataFrame(EXPECTED, pd.to_datetime([A, B, C])).to_parquet(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_table(read, spelling):
    assert_is_the_plain_table(read(SPELLINGS[spelling]).table)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Wirkleistung Süd [kW]", "cp1252"),
        ("Tensión año", "cp1252"),
        ("Température [°C]", "cp1252"),
        ("Måler Tromsø", "cp1252"),
        ("Напряжение активная мощность", "cp1251"),
        ("有功功率", "gbk"),
        ("Baë Fôbä 功率 ✅", "utf-8"),
    ],
)
def test_an_accented_header_survives_thousands_of_numeric_rows(read, header, encoding):
    times = pd.date_range(A, periods=4000, freq="min")
    text = f"time;{header}\n" + "".join(f"{t};{n / 7:.2f}\n" for n, t in enumerate(times))
    assert list(read(text.encode(encoding)).table) == [header]


def test_the_encoding_can_be_named(read):
    content = PLAIN.replace("P", "Napięcie").encode("cp1250")
    assert "Napięcie" in read(content, encoding="cp1250").table


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (f"time,P,Q\n2023-01-01 00:00,0,0\n{PLAIN}", {"header_row": 3}),
        (SPELLINGS["bars"], {"separator": "bar"}),
        (
            "saved,time,P,Q\n"
            + "".join(f"2024-02-0{n} 08:00,{row}\n" for n, row in enumerate(ROWS.splitlines(), 1)),
            {"time_column": "time"},
        ),
        (
            workbook(
                Old=[["time", "P"], [A, 7]], New=[row.split(",") for row in PLAIN.splitlines()]
            ),
            {"sheet": "New"},
        ),
    ],
    ids=["header row", "separator", "time column", "sheet"],
)
def test_an_option_corrects_a_decision(read, content, options):
    assert_is_the_plain_table(read(content, **options).table)


def test_a_workbooks_sheets_are_joined(read):
    header, *rows = (row.split(",") for row in PLAIN.splitlines())
    assert_is_the_plain_table(read(workbook(One=[header, *rows[:2]], Two=[header, rows[2]])).table)


def test_a_units_row_gives_the_units(read):
    assert [column.unit for column in read(SPELLINGS["units row"]).columns] == ["kW", "kvar"]


def test_repeated_names_take_their_group(read):
    table = read(f",North,,South,\ntime,P,Q,P,Q\n{A},1,2,3,4\n{B},5,6,7,8\n").table
    assert table.iloc[0].to_dict() == {"North P": 1, "North Q": 2, "South P": 3, "South Q": 4}


@pytest.mark.parametrize(
    "marker", ["", " ", "-", "n.v.", "#N/A", "#DIV/0!", "Comm Fail", "inf", "-9999"]
)
def test_markers_are_missing(read, marker):
    values = read(PLAIN.replace("-2.25", marker)).table["P"]
    np.testing.assert_array_equal(values, [1.5, np.nan, 1234.5])


def test_another_separator_inside_a_cell(read):
    table = read(f'"time","area","P"\n"{A} - {B}","BZN|FR; north","1.5"\n').table
    assert table.to_dict("list") == {"area": ["BZN|FR; north"], "P": [1.5]}


def test_a_word_among_a_flags_codes_is_kept(read):
    assert read(f"time,P,Flag\n{A},1,0\n{B},2,X\n").table["Flag"].tolist() == ["0", "X"]


def test_a_file_can_start_with_a_long_outage(read):
    times = pd.date_range(A, periods=400, freq="h")
    rows = (f"{time};{'1,5' if n > 350 else '-'}\n" for n, time in enumerate(times))
    measurements = read("time;P\n;kW\n" + "".join(rows))
    assert measurements.table["P"].sum() == 49 * 1.5
    assert (len(measurements.table), measurements.columns[0].unit) == (400, "kW")


def test_a_value_near_others_is_no_marker(read):
    assert read(f"time,flow\n{A},-999\n{B},-950\n").table["flow"].tolist() == [-999, -950]


def test_a_fault_below_the_first_rows_is_found(read):
    times = pd.date_range(A, periods=2000, freq="min")
    text = "time,P\n" + "".join(f"{t},{n}.5\n" for n, t in enumerate(times))
    with pytest.raises(Question, match=r'Row 1502, column "P": "15o0\.5"'):
        read(text.replace("1500.5", "15o0.5"))
    assert read(text.replace("1500.5", "15o0.5"), missing=["15o0.5"]).table["P"].count() == 1999


def test_a_lone_mark_is_asked_about(read):
    text = f"time;P\n{A};1.234\n{B};2.345\n"
    with pytest.raises(Question, match="--decimal point or --decimal comma"):
        read(text)
    assert read(text, decimal="comma").table["P"].tolist() == [1234, 2345]
    assert read(text, decimal="point").table["P"].tolist() == [1.234, 2.345]
    assert read(text, f"time;P\n{C};1.234,5\n").table["P"].tolist() == [1234, 2345, 1234.5]


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("time,P\n", "no rows of data"),
        ("P,Q\n1,2\n3,4\n", "no time column"),
        (f"time,name\n{A},North\n{B},South\n", "No column holds numbers"),
        (f"time,P\n{A},1,5\n{B},2,5\n", "decimal mark is a comma"),
        (PLAIN.replace(A, "yesterday"), 'Row 2, column "time": "yesterday"'),
        (PLAIN.replace(B, "2024-02-30 00:15"), "Row 3"),
        (PLAIN.replace(B, ""), "Row 3"),
        (PLAIN.replace(C, f"time,Q,P\n{C}"), "split the file"),
        ("45100,45200\n45300,45100\n45000,45400\n45350,45050\n45200,45300\n", "no time column"),
        (PLAIN.replace("20\n", "20,7\n"), "Row 3"),
        (PLAIN.replace("1.5", '"1.5'), "quote"),
        (f"time,P\n{A},1\n{A},2\n{A},3\n{A},4\n", "more than once"),
        (bytes(range(256)) * 9, "not text"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "cut short"),
        (zipped(a_csv=PLAIN)[:60], "cut short"),
        (b"PAR1 and no more", "damaged"),
        ("time" + ",P" * 5001 + f"\n{A}" + ",1" * 5001, "limit is 5,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_a_sentence(read, content, sentence):
    with pytest.raises(GridLensError, match=sentence):
        read(content)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "UNPACKED_BYTES"])
@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(a_csv=content)])
def test_size_limits(read, monkeypatch, limit, pack):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(GridLensError, match="the limit of"):
        read(pack(PLAIN.encode()))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=30),
    st.sampled_from([(";", ",", "."), (";", ".", "'"), ("\t", ",", " "), ("|", ".", ",")]),
)
def test_numbers_survive_any_marks(read, cents, marks):
    separator, decimal, thousands = marks
    cells = (f"{c / 100:,.2f}".translate({44: thousands, 46: decimal}) for c in cents)
    rows = zip(pd.date_range(A, periods=len(cents), freq="h"), cells, strict=True)
    text = f"time{separator}P\n" + "".join(f"{time}{separator}{cell}\n" for time, cell in rows)
    assert read(text).table["P"].tolist() == [c / 100 for c in cents]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.integers(0, len(PLAIN)), st.integers(0, 20), st.text(',;"\n\r-:.e0 9T+', max_size=4))
def test_damage_gives_a_table_or_a_sentence(read, place, length, inserted):
    try:
        table = read(PLAIN[:place] + inserted + PLAIN[place + length :]).table
    except GridLensError as error:
        assert "file1.csv" in str(error)  # noqa: PT017
    else:
        assert table.index.is_monotonic_increasing
        assert table.index.is_unique
