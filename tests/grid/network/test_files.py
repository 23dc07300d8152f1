import json

import pandapower
import pandas as pd
import pytest
from pandapower.io_utils import to_dict_of_dfs

from grid.errors import GridLensError
from grid.network.files import network_json, read_network
from grid.network.solver import solve_losses
from tests.grid.network.cases import cigre, from_pandapower


def to_excel(net, path):
    """The sheets of pandapower's own `to_excel`, which insists on another Excel writer."""
    with pd.ExcelWriter(path, engine="openpyxl") as workbook:
        for name, sheet in to_dict_of_dfs(net, include_empty_tables=False).items():
            sheet.to_excel(workbook, sheet_name=name)


@pytest.mark.parametrize(("suffix", "save"), [("json", pandapower.to_json), ("xlsx", to_excel)])
def test_a_saved_network_loses_the_same(tmp_path, suffix, save):
    path = tmp_path / f"feeder.{suffix}"
    save(from_pandapower("case33bw").net, str(path))
    stored = network_json(read_network(path.read_bytes(), path.name))
    network = read_network(stored.encode(), "stored.json")
    losses = solve_losses(network, network.nominal_powers())
    assert losses.solver == "power-grid-model"
    assert losses.total_mw[0] == pytest.approx(0.20268, abs=1e-5)


@pytest.mark.parametrize(
    ("content", "filename", "message"),
    [
        (b"anything", "net.p", "Pickles are never opened"),
        (b"", "net.json", "cannot be read as a pandapower network"),
        (b'{"a": 1}', "net.json", "cannot be read as a pandapower network"),
        (b"time,p\n", "net.xlsx", "cannot be read as a pandapower network"),
    ],
)
def test_other_files_get_a_sentence(content, filename, message):
    with pytest.raises(GridLensError, match=message):
        read_network(content, filename)


def test_a_file_cannot_make_us_import_a_module(tmp_path, monkeypatch):
    marker = tmp_path / "imported"
    (tmp_path / "custom_control.py").write_text(f"open({str(marker)!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    document = json.loads(network_json(cigre()))
    buses = json.loads(document["_object"]["bus"]["_object"])
    buses["data"][0][0] = {"_module": "custom_control", "_class": "Control", "_object": "{}"}
    document["_object"]["bus"]["_object"] = json.dumps(buses)
    with pytest.raises(GridLensError, match="refers to code"):
        read_network(json.dumps(document).encode(), "net.json")
    assert not marker.exists()


def test_a_file_cannot_read_a_table_from_another_file(tmp_path):
    document = json.loads(network_json(cigre()))
    other = tmp_path / "buses.json"
    other.write_text(document["_object"]["bus"]["_object"])
    document["_object"]["bus"]["_object"] = str(other)
    with pytest.raises(GridLensError, match="files outside itself"):
        read_network(json.dumps(document).encode(), "net.json")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"ext_grid__in_service": False}, "no external grid"),
        ({"line__r_ohm_per_km": float("nan")}, '"Line 1-2" has no number for r_ohm_per_km'),
        ({"load__bus": 99}, '"Load R1" has a bus that is not in the bus table'),
    ],
)
def test_a_broken_network_is_refused_by_name(columns, message):
    with pytest.raises(GridLensError, match=message):
        read_network(network_json(cigre(**columns)).encode(), "net.json")
