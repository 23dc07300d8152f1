import numpy as np
import pandas as pd
import pytest

from grid.demo import mill


@pytest.fixture(scope="module")
def log():
    table = mill.mill_log(days=5).tz_localize(None)
    table["P_kW"], table["Q_kvar"] = 1000 * table["P_MW"], 1000 * table["Q_Mvar"]
    return table[["P_kW", "Q_kvar", "U_V", "I_A", "THD_V_pct", "THD_I_pct", "bank"]]


@pytest.fixture
def imported(gridlens, tmp_path):
    def import_table(name, table):
        table.to_csv(tmp_path / f"{name}.csv")
        assert gridlens("import", name, tmp_path / f"{name}.csv").code == 0

    return import_table


@pytest.mark.parametrize("words", [(0, 1), ("off", "on"), ("OPEN", "CLOSED"), None])
def test_effects_and_events_of_a_plain_log(gridlens, imported, log, words):
    if words is None:
        imported("mill", log.drop(columns="bank"))
    else:
        imported("mill", log.assign(bank=np.take(words, log["bank"].astype(int))))
    result = gridlens("capacitor", "mill", *(["--state", "bank"] if words else []), "--json").json
    times = [pd.Timestamp(event["time"]) for event in result["events"]]
    assert times == log.index[log["bank"].diff().abs() > 0].tolist()
    assert result["effects"]["q"]["matched"] == pytest.approx(-2050, rel=0.03)
    for key in ("p", "q", "s", "v", "i", "pf", "dpf", "thd_v", "thd_i", "energy_p", "energy_q"):
        effect = result["effects"][key]
        assert effect["low"] <= effect["matched"] <= effect["high"], key
    assert "The bank supplies 2,0" in gridlens("capacitor", "mill").stdout


def test_two_files_in_different_units(gridlens, imported):
    operation = mill.mill_operation(6, np.random.default_rng(2))
    table = mill.meter(operation, 1.0 * (np.arange(8640) >= 4320))
    imported("on", table[["P_MW", "Q_Mvar"]][4400:])
    imported("off", (1000 * table[["P_MW", "Q_Mvar"]][:4300]).set_axis(["P_kW", "Q_kvar"], axis=1))
    result = gridlens("capacitor", "on", "--off", "off", "--json").json
    assert result["effects"]["q"]["matched"] == pytest.approx(-2.05, rel=0.05)
    assert result["effects"]["p"]["matched"] is None
    assert "overlap in time" in gridlens("capacitor", "on", "--off", "on").stderr


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["mill", "--state", "nothing"], 'has no column "nothing"'),
        (["mill", "--state", "U_V"], "is not the state of a bank"),
        (["mill", "--pf-target", "95"], "Lagging PF target: 95.0 cannot be used"),
        (["mill", "--state", "bank", "--find"], "only one of"),
        (["volts"], "no column of active power"),
    ],
)
def test_bad_input_gets_a_sentence(gridlens, imported, log, arguments, sentence):
    imported("mill", log[:100])
    imported("volts", log[["U_V", "bank"]][:100])
    outcome = gridlens("capacitor", *arguments)
    assert outcome.code == 2
    assert sentence in outcome.stderr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [3, 25, 70])
@pytest.mark.parametrize("scale", [0, 1])
def test_a_tiny_or_flat_log_gets_an_answer(gridlens, imported, log, rows, scale):
    table = (scale * log[:rows]).assign(bank=np.arange(rows) * 4 // rows % 2)
    imported("tiny", table)
    assert gridlens("capacitor", "tiny", "--json").json["events"]
    assert gridlens("capacitor", "tiny", "--find", "--json").json["events"] == []


def test_no_bank_is_invented_at_a_village_transformer(gridlens, real_data):
    gridlens("import", "village", real_data / "quality/a-eberle/OchotnicaTrafo.csv.gz")
    assert gridlens("capacitor", "village", "--json").json["events"] == []


def test_two_records_in_one_dataset(gridlens, real_data):
    gridlens("import", "filter", *(real_data / "waveforms/filter-bank").iterdir())
    events = gridlens("capacitor", "filter", "--json").json["events"]
    assert [event["action"] for event in events] == ["off", "on"]


def test_the_steel_plant_leads_already_and_needs_steps(gridlens, real_data):
    gridlens("import", "steel", *(real_data / "load/steel").iterdir())
    result = gridlens("capacitor", "steel", "--json").json
    assert result["leading_share"] == pytest.approx(0.24, abs=0.03)
    assert "already overcompensated" in result["warnings"][0]
    assert result["recommendation"]["kind"] == "steps"
    assert min(month["lagging_pf"] for month in result["recommendation"]["months"]) >= 0.95


@pytest.mark.parametrize(
    ("name", "action", "sample"), [("close", "on", 2149), ("open", "off", 2316)]
)
def test_the_filter_bank_records(gridlens, real_data, name, action, sample):
    gridlens("import", "filter", *(real_data / "waveforms/filter-bank").glob(f"filter_{name}.*"))
    result = gridlens("capacitor", "filter", "--json").json
    (event,) = result["events"]
    assert event["action"] == action
    assert event["row"] == pytest.approx(sample, abs=200)
    assert 0.6 < abs(event["delta_v_pct"]) < 0.9
    assert "CT polarity is reversed" in result["warnings"][0]
