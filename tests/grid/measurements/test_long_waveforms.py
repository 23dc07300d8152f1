"""Read in blocks, a waveform is the same as read whole. The limits are shrunk to show it."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

from grid.errors import GridLensError
from grid.measurements import blocks, skim
from grid.measurements.exporting import dataset_csv
from grid.measurements.importing import import_files, read_for, set_timezone
from grid.measurements.outline import Outline
from grid.measurements.reading import pieces
from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.options import Question, ReadOptions
from tests.waveforms import three_phase

RATE_HZ = 6_400


@pytest.fixture
def shrink(monkeypatch):
    def shrink():
        monkeypatch.setattr(blocks, "LONG_BYTES", 10_000)
        monkeypatch.setattr(blocks, "BLOCK_VALUES", 15_000)
        monkeypatch.setattr(pieces, "FIRST_PIECE_BYTES", 20_000)
        monkeypatch.setattr(pieces, "PIECE_BYTES", 100_000)

    return shrink


def samples(start=None):
    table = three_phase(1, {1: (230, 0)}, {1: (10, 0)}, rate_hz=RATE_HZ).round(3)
    table = table.assign(breaker=(table.index > 0.8) * 1.0).rename_axis("time")
    table.iloc[4000, 1] = np.nan
    if start:
        table.index = pd.Timestamp(start) + pd.to_timedelta(table.index, "s")
    return table


def comtrade(data_format):
    stored = np.random.default_rng(0).integers(-999, 999, (RATE_HZ, 2))
    rows = np.zeros(RATE_HZ, [("number", "<u4"), ("stamp", "<u4"), ("values", "<i2", 2)])
    rows["stamp"], rows["values"] = np.arange(RATE_HZ) * 156, stored
    text = "\r\n".join(f"1,{stamp},{u},{i}" for _, stamp, (u, i) in rows) + "\r\n\x1a"
    cfg = (
        "S,R,1999\n2,2A,0D\n1,U,A,,V,0.5,1,0,0,0,1,1,P\n2,I,A,,A,2,0,0,0,0,1,1,P\n50\n"
        + ("0\n0,6400" if data_format == "ASCII" else "1\n6400,6000")
        + "\n31/03/2024,01:59:59.5" * 2
        + f"\n{data_format}\n1"
    )
    return {"a.cfg": cfg, "a.dat": text if data_format == "ASCII" else rows.tobytes()}


def bursts():
    table = samples()
    return table.set_axis(pd.Index(np.tile(table.index[:640], 10), name="time")).to_csv()


DATED = samples("2024-03-01 10:00")
IN_BLOCKS = {
    "elapsed": ({"a.csv": samples().to_csv()}, {}),
    "preamble": ({"a.csv": "Gerät;Süd\n\n" + samples().to_csv(sep=";", decimal=",")}, {}),
    "windows": ({"a.csv": "\ufeff" + samples().to_csv(lineterminator="\r\n") + "\r\n"}, {}),
    "gzip": ({"a.csv.gz": gzip.compress(samples().to_csv().encode())}, {}),
    "dated": ({"a.csv": DATED.to_csv()}, {"timezone": "Europe/Berlin"}),
    "no times": ({"a.csv": samples().to_csv(index=False)}, {"sample_rate": RATE_HZ}),
    "coarse times": ({"a.csv": DATED.to_csv(date_format="%F %T")}, {"sample_rate": RATE_HZ}),
    "parquet": ({"a.parquet": DATED.to_parquet()}, {}),
    "parts": ({"a.csv": DATED[3000:].to_csv(), "b.csv": DATED[:3000].to_csv()}, {}),
    "binary": (comtrade("BINARY"), {"timezone": "Europe/Berlin"}),
    "ascii": (comtrade("ASCII"), {}),
}
WHOLE = {
    "bursts": ({"a.csv": bursts()}, {}),
    "newest first": ({"a.csv": DATED[::-1].to_csv()}, {}),
    "overlap": ({"a.csv": DATED[:4000].to_csv(), "b.csv": DATED[3000:].to_csv()}, {}),
    "footer": ({"a.csv": samples().to_csv() + "Mean,1,1,1,1,1,1,1\n"}, {}),
    "utf-16": ({"a.csv": samples().to_csv().encode("utf-16")}, {}),
    "trend": ({"a.csv": DATED.set_axis(pd.date_range("2024", None, RATE_HZ, "min")).to_csv()}, {}),
}


def written(folder, contents):
    for name, content in contents.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [InputFile(folder / name, name) for name in contents]


@pytest.mark.parametrize("case", [*IN_BLOCKS, *WHOLE])
def test_the_stored_dataset_does_not_depend_on_the_files_size(case, store, tmp_path, shrink):
    contents, options = (IN_BLOCKS | WHOLE)[case]
    files, options = written(tmp_path, contents), ReadOptions(**options)
    whole = import_files(store, "whole", files, options).dataset
    exported = "".join(dataset_csv(store, whole))
    shrink()
    spool = read_for(store, None, files, options).measurements.spool
    assert (spool is not None and len(list(spool)) > 1) == (case in IN_BLOCKS)
    long = import_files(store, "long", files, options).dataset
    pd.testing.assert_frame_equal(store.read(long), store.read(whole), check_exact=True)
    assert (long.columns, long.site, long.span) == (whole.columns, whole.site, whole.span)
    assert "".join(dataset_csv(store, long)).splitlines() == exported.splitlines()
    assert long.version.step_s == pytest.approx(whole.version.step_s)


def test_an_archives_pictures_are_passed_over(store, tmp_path, shrink):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", samples().to_csv())
        archive.writestr("site.png", b"\x89PNG")
    shrink()
    reading = read_for(store, None, [InputFile(tmp_path / "a.zip", "a.zip")], ReadOptions())
    assert reading.measurements.spool.rows == RATE_HZ
    assert {"No value in 1 cell.", "site.png holds no measurements with times."} <= {
        decision.text for decision in reading.decisions
    }


@pytest.mark.parametrize(
    ("contents", "error", "expected"),
    [
        ({"a.csv": samples().to_csv(index=False)}, Question, "sample rate"),
        ({"a.csv": samples().to_csv().replace("\n0.75,", "\nx,")}, GridLensError, "Row 4802"),
        ({"a.gz": gzip.compress(samples().to_csv().encode())[:-99]}, GridLensError, "cut short"),
        (comtrade("BINARY") | {"a.dat": bytes(60_000)}, GridLensError, "holds 5,000 samples"),
    ],
)
def test_a_fault_far_down_is_named_and_stores_nothing(
    contents, error, expected, store, tmp_path, shrink
):
    shrink()
    with pytest.raises(error, match=expected):
        import_files(store, "long", written(tmp_path, contents), ReadOptions())
    assert not store.all()
    assert not list(store.workspace.folder("uploads").iterdir())


@pytest.mark.parametrize("replace_values", [False, True])
def test_extending_in_blocks_is_like_extending_whole(replace_values, store, tmp_path, shrink):
    first, second = written(
        tmp_path,
        {"a.csv": DATED[1000:4500].to_csv(), "b.csv": (DATED[3000:] + 1).assign(UN=2.5).to_csv()},
    )

    def outcome(name):
        imports = [
            import_files(store, name, [file], ReadOptions(), replace_values=replace_values)
            for file in (first, second, second)
        ]
        dataset = set_timezone(store, imports[-1].dataset, "Asia/Tokyo")
        changes = [(i.added_rows, i.differing_values, i.is_changed) for i in imports]
        return changes, store.read(dataset)

    changes, table = outcome("whole")
    shrink()
    long_changes, long_table = outcome("long")
    assert long_changes == changes
    assert [change[::2] for change in changes] == [(3500, True), (1900, True), (0, False)]
    pd.testing.assert_frame_equal(long_table, table, check_exact=True)


@pytest.mark.parametrize("start", [None, "2024-03-01", "2024-03-01 10:00+01:00"])
def test_a_skim_hides_no_spike_and_a_close_view_has_every_sample(
    start, store, tmp_path, shrink, monkeypatch
):
    table = samples(start)
    table.iloc[4001, 1] = 999
    shrink()
    monkeypatch.setattr(skim, "_STRETCH_ROWS", 256)
    monkeypatch.setattr(skim, "_FEWEST_STRETCHES", 4)
    files = written(tmp_path, {"a.csv": table.to_csv()})
    dataset = import_files(store, "long", files, ReadOptions()).dataset
    table, names = store.read(dataset), list(table)[:2]
    far = skim.rows_to_draw(store, dataset, names)
    assert len(far) < len(table) / 10
    assert far.equals(table.loc[far.index, names])
    assert far.agg(["min", "max"]).equals(table[names].agg(["min", "max"]))
    near = skim.rows_to_draw(store, dataset, names, tuple(table.index[[3900, 4100]]))
    assert near.loc[table.index[3900] : table.index[4100]].equals(table[names].iloc[3900:4101])
    assert len(near) < 1000
    zoom = tuple(table.index[[3900, 4100]])
    assert skim.rows_between(store, dataset, zoom) == 201
    assert store.read(dataset, between=zoom).equals(table.iloc[3900:4101])
    assert Outline.kept(store, dataset).missing_share[1] == 1 / RATE_HZ
