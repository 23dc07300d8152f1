import numpy as np
import pandas as pd
import pytest

from grid.quality.limits.assessment import assess
from grid.quality.study import open_study
from grid.quality.survey.derived import rebuilt_thd_gap
from tests.waveforms import store_table, three_phase, wave


@pytest.fixture
def analyse(gridlens, real_data):
    def run(pattern, *options):
        assert gridlens("import", "real", *sorted(real_data.glob(pattern))).code == 0
        return gridlens("harmonics", "real", "--json", *options).json

    return run


def test_json_holds_each_channel_in_its_own_unit(gridlens, store):
    table = three_phase(1, {1: (11.5, 0), 5: (0.345, 0)}, rate_hz=4_000, frequency_hz=49.8)
    store_table(
        store,
        table.rename(columns=lambda name: name.replace("[V]", "[kV]")).assign(**{"I [A]": 0.0}),
    )
    result = gridlens("harmonics", "record", "--json").json
    channel = result["channels"]["U L2 [kV]"]
    assert result["frequency_hz"] == pytest.approx(49.8, abs=1e-3)
    found = channel["fundamental_rms"], channel["thd_pct"], channel["orders_pct"]["5"]
    assert found == pytest.approx((11.5, 3, 3), rel=1e-4)
    assert channel["orders_pct"]["45"] is None
    assert result["channels"]["I [A]"]["thd_pct"] is None
    assert "I [A]: THD undefined" in gridlens("harmonics", "record").stdout


def test_channels_that_say_nothing_of_themselves_are_analysed(gridlens, tmp_path):
    times_s = np.arange(-2_500, 2_500) / 50_000
    table = pd.DataFrame({"TIME": times_s, "CH1": wave(times_s, 50, {1: (2, 0), 3: (0.1, 0)})})
    (tmp_path / "scope.csv").write_text(
        "Model,DSO\nRecord Length,5000\n\n" + table.to_csv(index=False)
    )
    assert gridlens("import", "scope", tmp_path / "scope.csv").code == 0
    channel = gridlens("harmonics", "scope", "--json").json["channels"]["CH1"]
    assert channel["thd_pct"] == pytest.approx(5, rel=1e-3)


def test_what_cannot_be_analysed_gets_a_sentence(gridlens, store):
    loads = pd.DataFrame({"P [MW]": [1.0, 2.0]}, pd.date_range("2024-01-01", periods=2))
    store_table(store, loads, "loads", kind="trend")
    store_table(store, three_phase(0.01, {1: (230, 0)}))
    for arguments, expected in (
        (["loads"], "holds no waveform"),
        (["record"], "two whole cycles"),
        (["record", "--nominal-voltage", "-1"], "above zero"),
    ):
        outcome = gridlens("harmonics", *arguments)
        assert (outcome.code, outcome.stdout) == (2, "")
        assert expected in outcome.stderr
    assert store.named("record").site.nominal_voltage_v is None


def test_modaq(analyse):
    result = analyse("waveforms/modaq/*")
    thd_pct = [result["channels"][f"MODAQ_I{phase}_I"]["thd_pct"] for phase in "abc"]
    assert thd_pct == pytest.approx([2.66, 3.05, 3.19], abs=0.01)
    assert result["frequency_hz"] == pytest.approx(59.96, abs=0.01)
    assert "9 whole cycles" in result["notes"][0]


def test_a_supply_that_is_not_mains_says_so(analyse):
    result = analyse("waveforms/not-mains/*")
    assert (result["is_mains"], result["verdict"]) == (False, None)
    assert "19.5 Hz" in result["summary"]
    assert result["channels"]["I_ch1_f"]["thd_pct"] is None


@pytest.mark.parametrize(
    ("pattern", "nominal_hz"),
    [
        ("generator/*", 50),
        ("meter/*", 60),
        ("relays/1.*", 50),
        ("relays/3.*", 50),
        ("filter-bank/*open*", 50),
        ("filter-bank/*close*", 50),
        ("*/sample_ascii.cff", 60),
    ],
)
def test_recorders_files(analyse, pattern, nominal_hz):
    assert analyse(f"waveforms/{pattern}")["frequency_hz"] == pytest.approx(nominal_hz, rel=0.01)


def test_the_transformer_log_fails_on_the_21st_since_25_august(analyse, store):
    result = analyse("quality/a-eberle/*", "--nominal-voltage", 400)
    (failed,) = [one for one in result["verdict"]["clauses"] if one["status"] == "failed"]
    assert failed["clause"] == "Voltage 21st harmonic"
    assert failed["by_phase"]["L1"] == pytest.approx(0.95, abs=0.01)
    assert "began on 25 August and comes at night" in result["summary"]
    study = open_study(store, store.named("real"))
    assert rebuilt_thd_gap(study.survey) == (40, pytest.approx(0, abs=0.001))
    start_s = study.survey.times_s[0]
    for week in (0, 1):
        fixed = assess(study.between((start_s + week * 604_800, start_s + (week + 1) * 604_800)))
        assert {one.status for one in fixed.findings} == {"passed"}


def test_the_charging_sites_thd_is_rebuilt_from_its_orders(analyse, store):
    assert analyse("quality/charging-site/*")["verdict"]["standard"] == "IEEE 519-2022"
    survey = open_study(store, store.named("real")).survey
    assert rebuilt_thd_gap(survey) == (63, pytest.approx(0, abs=0.02))
