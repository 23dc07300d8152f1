import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from grid.measurements.corrections import correct_column
from grid.measurements.importing import import_files, set_timezone
from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.options import ReadOptions

TIMES = pd.date_range("2024-01-13", periods=96, freq="h", name="time")
LOAD = pd.DataFrame({"P_kW": np.arange(96) * 577 % 1009 + 0.25}, TIMES)


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="file.csv"):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else content.to_csv())
        return path

    return write_file


def exported(gridlens, *options):
    text = gridlens("export", "site", *options).stdout
    return pd.read_csv(io.StringIO(text), index_col="time", parse_dates=True)


def stored_files(workspace):
    return {p: p.read_bytes() for p in workspace.folder("datasets").rglob("*") if p.is_file()}


def test_export_gives_back_what_was_imported(gridlens, write, store):
    path = write(LOAD)
    result = gridlens("import", "site", path, "--timezone", "Europe/Berlin", "--json").json
    assert (result["rows"], result["kind"], result["columns"]) == (96, "trend", ["P_kW"])
    assert gridlens("export", "site").stdout.startswith(
        "time,P_kW\n2024-01-13T00:00:00+01:00,0.25\n"
    )
    assert exported(gridlens)["P_kW"].tolist() == LOAD["P_kW"].tolist()
    dataset = store.named("site")
    assert dataset.site.country == "DE"
    assert (
        store.original_path(dataset.id, dataset.sources[0].sha256).read_text() == path.read_text()
    )


def test_the_cleaned_export_fills_a_short_gap_and_the_raw_one_does_not(gridlens, write):
    smooth = pd.DataFrame({"P_kW": 100 + 20 * np.sin(np.arange(96) / 4)}, TIMES)
    gridlens("import", "site", write(smooth.drop(TIMES[40]).reindex(TIMES)))
    assert exported(gridlens)["P_kW"].isna().sum() == 1
    assert exported(gridlens, "--cleaned")["P_kW"].iloc[40] == pytest.approx(
        smooth.iloc[40, 0], 0.05
    )


def test_the_next_file_extends_and_the_same_file_changes_nothing(gridlens, write, workspace):
    gridlens("import", "site", write(LOAD[:50]))
    later = write(LOAD[40:].assign(Q_kvar=1.5))
    result = gridlens("import", "site", later, "--json").json
    assert (result["rows"], result["added_rows"], result["differing_values"]) == (96, 46, 0)
    assert exported(gridlens).count().to_dict() == {"P_kW": 96, "Q_kvar": 56}
    before = stored_files(workspace)
    assert "Nothing new" in gridlens("import", "site", later).stdout
    assert stored_files(workspace) == before


def test_a_disagreeing_overlap_is_counted_and_kept_unless_replaced(gridlens, write):
    gridlens("import", "site", write(LOAD))
    revised = write(LOAD[:10] + 1)
    assert "10 values differed" in gridlens("import", "site", revised).stdout
    assert exported(gridlens)["P_kW"].sum() == LOAD["P_kW"].sum()
    gridlens("import", "site", revised, "--replace")
    assert exported(gridlens)["P_kW"].sum() == LOAD["P_kW"].sum() + 10


def test_missing_values_are_filled_and_never_replace_measured_ones(gridlens, write):
    weather = LOAD.assign(temperature=5.5)
    ahead, earlier_lost = weather.copy(), weather.copy()
    ahead.iloc[72:, 0] = earlier_lost.iloc[:10, 0] = np.nan
    assert gridlens("import", "site", write(ahead), "--json").json["rows"] == 96
    gridlens("import", "site", write(earlier_lost), "--replace")
    assert exported(gridlens)["P_kW"].tolist() == LOAD["P_kW"].tolist()


def test_a_later_file_is_read_like_the_first(gridlens, write):
    energy = LOAD.rename(columns={"P_kW": "E_kWh"}).shift(freq="h")
    first, later = (
        part.to_csv(date_format="%d/%m/%Y %H:%M") for part in (energy, energy[:5].shift(20, "D"))
    )
    gridlens("import", "site", write(first), "--timezone", "Europe/London")
    result = gridlens("import", "site", write(later.replace("02/02/", "03/02/")), "--json").json
    assert result["end"] == "2024-02-03T04:00:00+00:00"


def test_a_zone_can_be_given_later(gridlens, write, store):
    gridlens("import", "site", write(LOAD))
    dataset = set_timezone(store, store.named("site"), "Asia/Seoul")
    assert store.read(dataset).index[0].isoformat() == "2024-01-13T00:00:00+09:00"
    assert dataset.site.country == "KR"


def test_a_clock_that_ran_through_spring_stays_on_standard_time(gridlens, write, store):
    gridlens("import", "site", write(LOAD.shift(76, "D")))
    set_timezone(store, store.named("site"), "Europe/London")
    result = gridlens("import", "site", write(LOAD.shift(80, "D")), "--json").json
    assert (result["rows"], result["end"]) == (192, "2024-04-05T23:00:00+00:00")


def test_a_corrected_meaning_is_remembered_for_its_header(gridlens, write, store):
    path = write(LOAD.rename(columns={"P_kW": "AI_07"}))
    gridlens("import", "site", path)
    correct_column(store, store.named("site"), "AI_07", {"quantity": "q", "unit": "Mvar"})
    gridlens("import", "other", path)
    column = store.named("other").column("AI_07")
    assert (column.quantity, column.unit) == ("q", "Mvar")


def test_imports_at_the_same_moment_lose_nothing(write, store):
    files = [InputFile(write(LOAD[n::4], f"{n}.csv"), f"{n}.csv") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: import_files(store, "site", [file], ReadOptions()), files))
    assert store.named("site").version.rows == 96


@pytest.mark.parametrize(
    ("content", "options", "sentence"),
    [
        ("", [], "is empty"),
        ("P,Q\n1,2\n3,4\n", [], "has no time column"),
        ("when,P\n01/02/2024,1\n", [], "--date-order dmy or --date-order mdy"),
        (LOAD.tz_localize("UTC").to_csv(), [], "--timezone"),
        ("time,P_kW\n2024-02-01,on\n", [], "No column holds numbers"),
        ("time,P_kW,Q\n2024-02-01,on,1\n", [], "numbers in one file and text in another"),
        (LOAD.to_csv(), ["--decimal", "dot"], "--decimal cannot be"),
        (LOAD.to_csv(), ["--timezone", "Mars/Olympus"], "not a time zone"),
        (LOAD.to_csv(), ["--country", "Germany"], "not a country code"),
        (LOAD.to_csv(), ["absent.csv"], "absent.csv is not a file"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_input_gets_a_sentence_and_changes_nothing(
    gridlens, write, workspace, content, options, sentence
):
    gridlens("import", "site", write(LOAD))
    before = stored_files(workspace)
    outcome = gridlens("import", "site", write(content), *options)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert sentence in outcome.stderr
    assert stored_files(workspace) == before
    assert not list(workspace.folder("uploads").iterdir())


def test_another_unit_under_the_same_header_is_refused(gridlens, write):
    gridlens("import", "site", write("time,P\n,kW\n2024-01-13,1\n"))
    outcome = gridlens("import", "site", write("time,P\n,MW\n2024-01-14,1\n"))
    assert "is in MW" in outcome.stderr


def test_formulas_stay_text_in_the_export(gridlens, write):
    gridlens("import", "site", write("time,=cmd(),note\n2024-01-13,-1.5,@SUM(A1)\n"))
    assert (
        gridlens("export", "site").stdout
        == "time,'=cmd(),note\n2024-01-13T00:00:00,-1.5,'@SUM(A1)\n"
    )


def test_rename_and_delete(gridlens, write, workspace, monkeypatch):
    for name in ("site", "other"):
        gridlens("import", name, write(LOAD))
    assert "already named" in gridlens("rename", "site", "other").stderr
    gridlens("rename", "site", "../North")
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    gridlens("delete", "../North")
    assert {found["name"] for found in gridlens("datasets", "--json").json["datasets"]} == {
        "../North",
        "other",
    }
    for name in ("../North", "other"):
        gridlens("delete", name, "--yes")
    assert stored_files(workspace) == {}
