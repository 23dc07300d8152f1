"""Every real file, imported with nothing but its zone, beside a plain reading of its text."""

import csv
import gzip
import io
import math
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook


@dataclass(frozen=True)
class Case:
    pattern: str
    zone: str | None
    column: str
    # The first row's time, which shows the zone, the date order and a shift from end to start.
    start: str
    # The column's cells in a row of the file, or nothing for a row that is not data.
    cells: Callable[[list], list]
    separator: str = ","
    # Rows of the file that are no further time: a skipped hour's, or a stamp's second.
    surplus_rows: int = 0
    # Where the file has a row at every step.
    step: str | None = None


def cell(place, dated=0):
    return lambda row: row[place : place + 1] if row and str(row[dated])[:1].isdigit() else []


def series(key_place, key, places):
    return lambda row: row[places] if row[key_place] == key else []


BERLIN, LONDON, PACIFIC = "Europe/Berlin", "Europe/London", "America/Los_Angeles"
CASES = [
    Case("load/50hertz/*", BERLIN, "Wert", "2013-01-01T00:00:00+01:00", cell(3), ";", 4, "15min"),
    Case(
        "load/aemo/*",
        None,
        "TXU",
        "2016-01-01T00:00:00",
        series(0, "TXU", slice(4, 52)),
        step="30min",
    ),
    Case("load/alliander/*", None, "load", "2020-10-02T09:45:00+00:00", cell(1), step="15min"),
    Case(
        "load/entsoe/*",
        "Europe/Paris",
        "Germany (DE) > France (FR) [MW]",
        "2021-01-01T00:00:00+01:00",
        cell(1),
        ",",
        1,
        "1h",
    ),
    *(
        Case(
            f"load/neso/*{year}*",
            LONDON,
            "ND",
            f"{year}-01-01T00:00:00+00:00",
            cell(2),
            step="30min",
        )
        for year in range(2018, 2025)
    ),
    Case("load/nged/aber*", None, "MW Inst", "2026-01-14T00:05:00+00:00", cell(4), step="5min"),
    Case(
        "load/nged/mil*",
        None,
        "Milford Haven Grid",
        "2025-11-12T00:05:00+00:00",
        cell(3, 1),
        step="5min",
    ),
    Case(
        "load/nyiso/*",
        "America/New_York",
        "N.Y.C.",
        "2018-11-01T00:00:00-04:00",
        series(2, "N.Y.C.", slice(4, 5)),
    ),
    Case(
        "load/smard/*",
        BERLIN,
        "Netzlast [MWh] Originalauflösungen",
        "2025-01-01T00:00:00+01:00",
        cell(2),
        ";",
        0,
        "15min",
    ),
    Case(
        "load/steel/*",
        "Asia/Seoul",
        "Usage_kWh",
        "2018-01-01T00:00:00+09:00",
        cell(1),
        step="15min",
    ),
    Case(
        "load/swissgrid/*",
        "Europe/Zurich",
        "Wirkverluste/Active Losses",
        "2019-01-01T00:00:00+01:00",
        cell(1),
        step="15min",
    ),
    Case("load/ucsd/Bat*", PACIFIC, "RealPower", "2015-11-30T10:45:00-08:00", cell(1), ",", 4),
    Case("load/ucsd/Gei*", PACIFIC, "RealPower", "2017-08-29T09:45:00-07:00", cell(1)),
    Case("load/ucsd/Soc*", PACIFIC, "RealPower", "2016-12-01T00:00:00-08:00", cell(1)),
    Case("load/ucsd/Stu*", PACIFIC, "ReactivePower", "2016-04-05T00:00:00-07:00", cell(2)),
    Case("load/wpd/*", LONDON, "demand_MW", "2017-11-03T00:00:00+00:00", cell(1), step="30min"),
    Case("quality/a-eberle/*Trafo.*", None, "IL1_[A]", "2021-08-11T11:20:00", cell(12), ";"),
    Case("quality/a-eberle/*harmo*", None, "H5_UL1_[%]", "2021-08-11T11:20:00", cell(18), ";"),
    Case(
        "quality/aluminium-plant/*",
        None,
        "Active Power Total Avg",
        "2019-08-31T15:21:43.135",
        cell(13),
        step="30s",
    ),
    Case("quality/charging-site/*", None, "Psum_kW", "2024-10-28T00:00:00", cell(17)),
    Case(
        "quality/substation-report/*",
        None,
        "SUBESTACION.PRINCIPAL THD de intensidad A alta (%)",
        "2025-05-01T01:00:00",
        cell(1),
    ),
]


def rows_of(path, separator):
    if path.suffix == ".xls":
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        return sheet.to_python()
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    else:
        content = gzip.decompress(path.read_bytes())
    return csv.reader(content.decode("latin-1").splitlines(), delimiter=separator)


def plain_reading(paths, case):
    """The column's count of cells, and their sum."""
    cells = [
        str(c) for path in paths for row in rows_of(path, case.separator) for c in case.cells(row)
    ]
    marks = {46: None, 44: "."} if case.separator == ";" else {44: None}
    return len(cells), math.fsum(float(c.translate(marks)) for c in cells if re.search(r"\d", c))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.pattern)
def test_a_real_file_imports_as_its_text_reads(real_data, gridlens, store, case):
    paths = sorted(real_data.glob(case.pattern))
    zone = ["--timezone", case.zone] if case.zone else []
    result = gridlens("import", "site", *paths, *zone, "--json").json
    values = store.read(store.named("site"), [case.column])[case.column]
    cell_count, total = plain_reading(paths, case)
    print(
        f"{case.pattern} | {result['rows']:,} | {case.column} | {values.sum():,.3f} | {total:,.3f}"
    )

    assert result["kind"] == "trend"
    assert result["rows"] == cell_count - case.surplus_rows
    assert values.sum() == pytest.approx(total, rel=1e-12)
    assert values.index[0] == pd.Timestamp(case.start)
    assert values.index.is_unique
    assert values.index.is_monotonic_increasing
    if case.step:
        assert set(values.index[1:] - values.index[:-1]) == {pd.Timedelta(case.step)}


@pytest.mark.parametrize(
    ("source", "zone", "column", "task", "factor"),
    [
        ("50hertz", BERLIN, "Wert", "vertical-flow", 1),
        ("steel", "UTC", "Usage_kWh", "steel-plant", 4),
    ],
)
def test_each_value_lies_where_a_table_prepared_elsewhere_has_it(
    real_data, gridlens, source, zone, column, task, factor
):
    gridlens("import", "site", *real_data.glob(f"load/{source}/*"), "--timezone", zone)
    exported = pd.read_csv(io.StringIO(gridlens("export", "site").stdout)).dropna()
    prepared = pd.read_csv(real_data / "tasks" / f"{task}.csv.gz")
    expected = prepared.set_index(pd.to_datetime(prepared["time"], utc=True)).iloc[:, 1]
    at_our_times = expected[pd.to_datetime(exported["time"], utc=True)].to_numpy()
    assert exported[column].to_numpy() * factor == pytest.approx(at_our_times)


def test_years_with_growing_columns_join(real_data, gridlens):
    years = real_data.glob("load/neso/*")
    result = gridlens("import", "gb", *years, "--timezone", LONDON, "--json").json
    assert (result["rows"], len(result["columns"]), result["country"]) == (122_736, 20, "GB")


@pytest.mark.parametrize(
    ("pattern", "rows", "rate_hz"),
    [("modaq/*", 8000, 50_000), ("not-mains/*", 2500, 4800), ("generator/*", 24_768, 5760)],
)
def test_waveforms(real_data, gridlens, pattern, rows, rate_hz):
    result = gridlens("import", "wave", *real_data.glob(f"waveforms/{pattern}"), "--json").json
    assert (result["kind"], result["rows"], len(result["columns"])) == ("waveform", rows, 6)
    assert 1 / result["step_s"] == pytest.approx(rate_hz, rel=1e-3)
