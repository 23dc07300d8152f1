import numpy as np
import pandas as pd
import pytest

from grid.errors import GridLensError
from grid.quality import notes
from grid.quality.settings import ChannelChoice, QualitySettings
from grid.quality.study import open_study
from grid.quality.survey.measures import UNCORRECTED, Key
from grid.quality.waveform.response import read_response
from tests.waveforms import store_table, three_phase, wave

VOLTAGE = {1: (100, 0), 3: (8, -70), 5: (15, 140), 7: (5, 20)}
CURRENT = {1: (100, -30), 3: (20, -165), 5: (15, 234), 7: (10, 234)}
IEEE_1459 = {"p": 8589.16, "p1": 8660.25, "q": 5000.0, "s": 10517.49, "sn": 3258.47, "di": 2692.58}
IEEE_1459 |= {"dv": 1772.0, "sh": 477.13, "n": 6069.92, "qb": 4962.9, "db": 3494.79, "pf": 0.81665}
MAINS, LOAD = {1: (230, 0)}, {1: (10, -30)}
LOAD_W = 3 * 2_300 * np.cos(np.pi / 6)


def overall(store, table, **wiring):
    dataset = store_table(store, table)
    QualitySettings.change(store, dataset, wiring=wiring)
    return open_study(store, dataset).survey.overall()


@pytest.mark.parametrize("frequency_hz", [50, 49.7, 60.2])
def test_the_ieee_1459_case(store, frequency_hz):
    table = three_phase(1, VOLTAGE, CURRENT, frequency_hz=frequency_hz).filter(like="L1")
    values = overall(store, table)
    assert {term: values[Key(term)] for term in IEEE_1459} == pytest.approx(IEEE_1459, rel=5e-5)
    assert values[Key("d")] == pytest.approx(np.sqrt(10517.49**2 - 8589.16**2 - 5000**2), rel=5e-5)


def test_one_loaded_phase_has_an_effective_power_factor_of_one_over_root_six(store):
    table = three_phase(1, MAINS, {1: (10, 0)})
    table[["I L2 [A]", "I L3 [A]"]] = 0.0
    values = overall(store, table)
    assert values[Key("se")] == pytest.approx(3 * 230 * 10 * np.sqrt(2 / 3), rel=1e-5)
    assert values[Key("pfe")] == pytest.approx(6**-0.5, rel=1e-5)
    assert values[Key("unbalance", "i")] == pytest.approx(100, rel=1e-5)
    assert np.isnan([values[Key("thd", "i", "L2")], values[Key("pf", "", "L2")]]).all()


def test_two_wattmeters_give_the_whole_power(store):
    phases = three_phase(1, MAINS, LOAD)
    u1, u2, u3, i1, _, i3 = phases.to_numpy().T
    table = pd.DataFrame(
        {"U12 [V]": u1 - u2, "U23 [V]": u2 - u3, "IL1 [A]": i1, "IL3 [A]": i3}, phases.index
    )
    values = overall(store, table)
    assert [values[Key(term)] for term in ("p", "q", "se")] == pytest.approx(
        [LOAD_W, 3450, 6900], rel=1e-5
    )


def test_unbalance_and_phasors(store):
    table = three_phase(1, MAINS)
    table["U L2 [V]"] *= 0.94
    values = overall(store, table)
    assert values[Key("unbalance", "v")] == pytest.approx(100 * 0.06 / 2.94, rel=1e-4)
    assert values[Key("phasor", "v", "L2")] == pytest.approx(
        216.2 * np.exp(-2j * np.pi / 3), rel=1e-5
    )


def test_tdd_and_k_factor(store):
    dataset = store_table(store, three_phase(1, MAINS, {1: (50, 0), 5: (10, 0)}))
    QualitySettings.change(store, dataset, demand_current_a=200)
    values = open_study(store, dataset).survey.overall()
    found = [values[Key(measure, "i", "L1")] for measure in ("thd", "tdd", "k_factor")]
    assert found == pytest.approx([20, 5, (50**2 + 50**2) / (50**2 + 10**2)], rel=1e-4)


def test_thd_of_noise_alone_is_undefined(store):
    table = three_phase(1, MAINS, LOAD)
    table.iloc[:, 3:] = np.random.default_rng(0).normal(0.1, 0.01, (len(table), 3))
    assert np.isnan(overall(store, table)[Key("thd", "i", "L1")])


def test_a_reversed_ct_is_found_and_can_be_overruled(store):
    table = three_phase(1, MAINS, LOAD)
    table["I L2 [A]"] *= -1
    dataset = store_table(store, table)
    study = open_study(store, dataset)
    assert study.survey.overall()[Key("p")] == pytest.approx(LOAD_W, rel=1e-5)
    assert "I L2 [A]" in notes.warnings(study)[0]
    as_recorded = {"I L2 [A]": ChannelChoice(wave="i", phase="L2", is_reversed=False)}
    QualitySettings.change(store, dataset, wiring={"channels": as_recorded})
    assert open_study(store, dataset).survey.overall()[Key("p")] == pytest.approx(
        LOAD_W / 3, rel=1e-5
    )


def test_ratios_and_units_give_primary_values(store):
    table = (
        three_phase(1, {1: (0.1, 0)}, {1: (5, 0)})
        .filter(like="L1")
        .set_axis(["U [kV]", "I [A]"], axis=1)
    )
    channels = {"I [A]": ChannelChoice(wave="i", phase="L1", ratio=200)}
    assert overall(store, table, channels=channels)[Key("p")] == pytest.approx(1e5, rel=1e-5)


def test_a_lost_sample_spoils_only_its_own_window_and_channel(store):
    table = three_phase(1, MAINS | {5: (4.6, 0)}, LOAD)
    table.iloc[2_000, 1] = np.nan
    survey = open_study(store, store_table(store, table)).survey
    assert np.isnan(survey.values[Key("thd", "v", "L2")]).sum() == 1
    assert survey.values[Key("thd", "v", "L1")] == pytest.approx(2, rel=1e-3)
    assert survey.overall()[Key("p")] == pytest.approx(LOAD_W, rel=1e-5)


def test_correction_undoes_a_transformers_response(store):
    table = three_phase(1, VOLTAGE, CURRENT).filter(like="L1")
    distorted = {h: (rms * (1 - 0.01 * h), deg - h) for h, (rms, deg) in CURRENT.items()}
    table["I L1 [A]"] = wave(table.index.to_numpy(), 50, distorted)
    response = read_response(b"frequency_hz,gain,phase_deg\n50,0.99,-1\n350,0.93,-7", "ct.csv")
    values = overall(store, table, responses={"i": response})
    assert {term: values[Key(term)] for term in IEEE_1459} == pytest.approx(IEEE_1459, rel=5e-5)
    assert values[Key("p", UNCORRECTED)] == pytest.approx(table.prod(axis=1).mean(), rel=1e-5)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"f,g\n1,2",
        b"frequency_hz,gain,phase_deg\n",
        b"frequency_hz,gain,phase_deg\n50,x,0",
        b"frequency_hz,gain,phase_deg\n50,1,",
        b"frequency_hz,gain,phase_deg\n50,99,0",
    ],
)
def test_a_bad_response_table_is_refused(content):
    with pytest.raises(GridLensError, match=r"vt\.csv"):
        read_response(content, "vt.csv")
