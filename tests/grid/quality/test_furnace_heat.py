import numpy as np
import pytest

from grid.demo import furnace
from grid.errors import GridLensError
from grid.quality.forecast_target import store_target
from grid.quality.settings import MarkedRange, StageRules
from grid.quality.stages import find_stages
from grid.quality.study import open_study
from grid.quality.survey.measures import Key
from grid.quality.survey.series import Series
from grid.quality.survey.spectra import spectrum_by_part
from grid.quality.waveform.stored import StoredAnalysis
from tests.waveforms import store_table, three_phase

IS_HARMONIC = (furnace.ORDERS % 1 == 0) & (furnace.ORDERS > 1)
FUNDAMENTAL = furnace.ORDERS.tolist().index(1)


@pytest.fixture(scope="module")
def heat():
    return furnace.simulate_heat(120)


@pytest.fixture
def study(store, heat):
    dataset = store.create(
        "Heat", "waveform", heat.table, heat.columns, site=furnace.SITE, simulated=True
    )
    return open_study(store, dataset)


def test_spectra_and_powers_are_the_circuits(study, heat):
    values, is_working = study.survey.values, heat.stages != "idle"
    for wave, phasors in (("v", heat.voltages_v), ("i", heat.currents_a)):
        sizes = np.abs(phasors[is_working, 1])
        true_pct = 100 * np.linalg.norm(sizes[:, IS_HARMONIC], axis=1) / sizes[:, FUNDAMENTAL]
        assert values[Key("thd", wave, "L2")][is_working] == pytest.approx(true_pct, rel=0.01)
    powers = (heat.voltages_v * heat.currents_a.conj()).sum(axis=1)
    assert values[Key("p")] == pytest.approx(powers.real.sum(axis=1), rel=1e-3, abs=2e3)
    assert values[Key("q")] == pytest.approx(powers[:, FUNDAMENTAL].imag, rel=1e-3, abs=2e3)
    assert values[Key("frequency")] == pytest.approx(heat.frequency_hz, abs=0.005)
    assert np.isnan(values[Key("thd", "i", "L1")]).tolist() == (~is_working).tolist()
    assert (study.facts.wires, study.events) == (3, None)


def test_stages_are_found_and_compared(study, heat):
    names = find_stages(study.survey, StageRules()).names
    assert names.tolist() == heat.stages.tolist()
    parts = {name: study.survey.take(names == name) for name in ("melting", "refining")}
    third = spectrum_by_part(parts, "orders", "i").loc[3]
    assert third["melting"] > 5 > 0.1 > third["refining"]


def test_stages_can_be_adjusted(study):
    start_s = study.survey.clock.origin_s + study.survey.times_s[10]
    marked = MarkedRange(stage="boring", start_s=start_s - 1, end_s=start_s + 100)
    stages = find_stages(study.survey, StageRules(melting_above_pct=99, marked=(marked,)))
    assert stages.present == ["boring", "refining", "idle"]
    assert np.flatnonzero(stages.names == "boring").tolist() == [10, 11]


def test_a_steady_load_is_no_furnace(store):
    table = three_phase(70, {1: (230, 0)}, {1: (10, 0), 2: (0.5, 0)}, rate_hz=1_000)
    survey = open_study(store, store_table(store, table)).survey
    assert find_stages(survey, StageRules()).present == ["running"]


def test_a_series_becomes_a_dataset_to_forecast(store, study):
    dataset, target = store_target(store, study, Series("orders", "i", 5), "L1")
    assert (dataset.kind, dataset.simulated, dataset.version.step_s) == ("trend", True, 75)
    fifth = study.survey.values[Key("orders", "i", "L1")][:, 5]
    assert store.read(dataset)[target].to_numpy() == pytest.approx(fifth, rel=1e-5, nan_ok=True)
    assert set(store.read(dataset)["Stage"]) == {"idle", "melting", "refining"}
    assert store_target(store, study, Series("orders", "i", 5), "L1")[0] == dataset


def test_a_few_windows_are_too_few_to_forecast(store):
    study = open_study(store, store_table(store, three_phase(2, {1: (230, 0), 5: (5, 0)})))
    with pytest.raises(GridLensError, match="too few to learn from"):
        store_target(store, study, Series("thd", "v"), "L1")
    assert len(store.all()) == 1


def test_no_zoom_hides_a_spike(store):
    table = three_phase(200, {1: (230, 0)}).iloc[:, :1].copy()
    table.iloc[777_777] = 900.0
    analysis = StoredAnalysis.of(store, store_table(store, table))
    analysis.make()
    envelope, spike_s = analysis.envelope(), table.index[777_777]
    for width_s in (500, 40, 3, 0.001):
        times_s, samples = envelope.outline(
            analysis.recording(), spike_s - width_s, spike_s + width_s
        )
        assert samples.max() == 900
        assert times_s[samples.argmax()] == pytest.approx(spike_s, abs=width_s / 1_000)
