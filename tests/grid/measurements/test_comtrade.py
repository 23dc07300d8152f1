import io
import struct
from functools import partial
from types import SimpleNamespace

import comtrade
import numpy as np
import pandas as pd
import pytest

from grid.errors import GridLensError
from grid.measurements.waveform_files import read_records

STORED = [(100, 0), (-200, 1), (300, 1)]


def configuration(data_format="ASCII", *, rates="1\n1000,3", ending="1"):
    return (
        "Station,Relay,2013\n2,1A,1D\n1,Bus,B,,kV,0.5,1,0,-999,999,20,0.1,S\n1,Trip,,,0\n50\n"
        f"{rates}\n02/03/2024,10:00:00.5\n02/03/2024,10:00:00.5\n{data_format}\n{ending}\n"
    ).encode()


def data(data_format="ASCII"):
    rows = [(at + 1, 500 * at, *row) for at, row in enumerate(STORED)]
    if data_format == "ASCII":
        return "\n".join(",".join(map(str, row)) for row in rows).encode()
    code = {"BINARY": "h", "BINARY32": "i", "FLOAT32": "f"}[data_format]
    return b"".join(struct.pack(f"<II{code}H", *row) for row in rows)


def records(contents):
    files = {name: partial(io.BytesIO, content) for name, content in contents.items()}
    return [
        SimpleNamespace(table=pd.concat(record.blocks), columns=record.columns)
        for record in read_records(files)
    ]


def read(cfg, dat):
    (record,) = records({"a.CFG": cfg, "A.dat": dat})
    return record


@pytest.mark.parametrize("data_format", ["ASCII", "BINARY", "BINARY32", "FLOAT32"])
def test_every_format_gives_primary_values_and_states(data_format):
    cfg, dat = configuration(data_format), data(data_format)
    single = b"--- file type: CFG ---\r\n%s--- file type: DAT %s: 9 ---\r\n%s"
    for record in (
        read(cfg, dat),
        *records({"a.cff": single % (cfg, data_format.encode(), dat)}),
    ):
        assert record.table.to_dict("list") == {"Bus": [10_200, -19_800, 30_200], "Trip": [0, 1, 1]}
        assert record.table.index[2] == pd.Timestamp("2024-03-02 10:00:00.502")
        assert [(c.quantity, c.phase, c.unit) for c in record.columns] == [
            ("v", "L2", "kV"),
            ("state", None, None),
        ]


def test_1991_has_month_first_dates_and_no_ratios():
    cfg = b"S,1\n2,1A,1D\n1,IA,,,A,2,0,0,-9,9\n1,Trip,0\n60\n1\n1000,3\n"
    cfg += b"02/03/95,10:00:00.0\n02/03/95,10:00:00.0\nASCII\n"
    table = read(cfg, data().replace(b"-200", b"")).table
    assert table.index[0] == pd.Timestamp("1995-02-03 10:00")
    assert table["IA"].tolist() == pytest.approx([200, np.nan, 600], nan_ok=True)


def test_stamps_serve_without_a_rate_and_an_offset_gives_utc():
    index = read(configuration(rates="0\n0,3", ending="2\n-5h30,-5h30\nB,3"), data()).table.index
    assert index[2] == pd.Timestamp("2024-03-02 15:30:00.502Z")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.cfg": configuration()}, "Add its data file, a.dat"),
        ({"a.cfg": b"", "a.dat": data()}, "not a whole COMTRADE configuration"),
        ({"a.cfg": configuration()[:60], "a.dat": data()}, "not a whole COMTRADE configuration"),
        ({"a.cfg": configuration("BINARY"), "a.dat": data("BINARY")[:-3]}, "holds 2 samples"),
        ({"a.cfg": configuration(), "a.dat": data("BINARY")}, "belong"),
        ({"a.cfg": configuration(), "a.dat": b""}, "belong"),
        ({"a.cfg": configuration("XML"), "a.dat": data()}, "unknown format"),
        ({"a.cff": b"nothing"}, "lacks its CFG or DAT section"),
    ],
)
def test_a_broken_record_gets_a_sentence(files, expected):
    with pytest.raises(GridLensError, match=expected):
        records(files)


@pytest.mark.parametrize(
    ("cfg", "dat", "encoding"),
    [
        ("comtrade-samples/sample_ascii.cfg", "sample_ascii_missing.dat", "ascii"),
        ("comtrade-samples/sample_bin.cfg", "sample_bin_missing.dat", "ascii"),
        ("comtrade-samples/sample_sub_char.cfg", "sample_ascii.dat", "ascii"),
        ("comtrade-samples/sample_iso8859-1_bin.cfg", "sample_iso8859-1_bin.dat", "latin-1"),
        ("filter-bank/filter_open.cfg", "filter_open.dat", "gbk"),
        ("meter/keating_1999.CFG", "keating_1999.DAT", "ascii"),
        ("relays/3.cfg", "3.dat", "ascii"),
    ],
)
def test_real_records_match_the_comtrade_package(real_data, cfg, dat, encoding):
    cfg = real_data / "waveforms" / cfg
    table = read(cfg.read_bytes(), cfg.with_name(dat).read_bytes()).table
    peer = comtrade.load(
        str(cfg), str(cfg.with_name(dat)), encoding=encoding, use_double_precision=True
    )
    ratios = [c.primary / c.secondary if c.pors in "sS" else 1 for c in peer.cfg.analog_channels]
    expected = [*(np.array(peer.analog) * np.array(ratios)[:, None]), *peer.status]
    np.testing.assert_allclose(table.to_numpy().T, expected, rtol=1e-9, atol=1e-6)
    elapsed_s = (table.index.asi8 - table.index.asi8[0]) / 1e9
    np.testing.assert_allclose(elapsed_s, np.array(peer.time) - peer.time[0], atol=1e-8)


def test_the_command_finds_the_data_beside_a_configuration(gridlens, tmp_path):
    (tmp_path / "a.CFG").write_bytes(configuration())
    (tmp_path / "a.DAT").write_bytes(data())
    assert gridlens("import", "record", tmp_path / "a.CFG", "--json").json["rows"] == 3
