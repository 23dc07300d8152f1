import numpy as np
import pytest

from grid.errors import GridLensError
from grid.network.study import Study
from grid.network.totals import measured_total
from tests.grid.network.cases import cigre, runpp_loss_mw, store_loads


def placed(study):
    names = study.network.injections["name"]
    powers = study.powers(study.read())
    return {name: (powers.p_mw[:, at], powers.q_mvar[:, at]) for at, name in enumerate(names)}


def test_a_column_drives_the_load_of_its_name_in_its_own_unit(store):
    columns = {
        "Load R3 [kW]": [200, -100],
        "Load R4_MW": [0.3, 0.4],
        "Load R4_kvar": [50, 60],
        "Load R5 (kWh)": [100, 150],
        "Elsewhere_MW": [9, 9],
    }
    study = Study.open(store, store_loads(store, columns, step="15min"))
    loads = placed(study)
    assert loads["Load R3"][0] == pytest.approx([0.2, -0.1])
    assert loads["Load R3"][1] == pytest.approx(np.array([0.2, -0.1]) * np.tan(np.arccos(0.97)))
    assert loads["Load R4"][1] == pytest.approx([0.05, 0.06])
    assert loads["Load R5"][0] == pytest.approx([0.4, 0.6])
    assert loads["Load R1"][0] == pytest.approx([14.994, 14.994])
    assert len(study.placement.unplaced(study.network)) == 15
    assert not study.caveat


def test_borrowed_profiles_are_dealt_by_size_and_scaled_to_nominal(store):
    columns = {"small_kW": [500, 1000], "large_MW": [-40, 10], "mid_MW": [2, 4], "U_V": [1e4, 1e4]}
    study = Study.open(store, store_loads(store, columns))
    loads = placed(study)
    assert loads["Load R1"][0] == pytest.approx([-14.994, 14.994 / 4])
    assert loads["Load R12"][0] == pytest.approx([14.994 / 2, 14.994])
    assert loads["Load CI12"][1] == pytest.approx([1.648679 / 2, 1.648679])
    assert loads["Load CI1"][0] == pytest.approx([-4.845, 4.845 / 4])
    assert study.caveat.startswith("Illustration")


def test_a_backtest_takes_order_and_scales_from_the_past(store):
    study = Study.open(store, store_loads(store, {"a_MW": [1, 2, 100], "b_MW": [4, 8, 8]}))
    loads = placed(study.known_before(study.read().index[2]))
    assert loads["Load R1"][0] == pytest.approx([14.994 / 2, 14.994, 14.994])
    assert loads["Load R12"][0][2] == pytest.approx(14.994 * 50)


def test_the_total_is_that_of_runpp_and_leaves_out_what_failed(store):
    dataset = store_loads(store, {"Load R1_MW": [10, 10_000, np.nan, 10]}, step="30min")
    total, _ = measured_total(Study.open(store, dataset))
    net = cigre().copy_of_net()
    net.load.loc[0, ["p_mw", "q_mvar"]] *= 10 / 14.994
    assert total.loss_mwh == pytest.approx(runpp_loss_mw(net), rel=1e-6)
    assert (total.steps, total.failed_steps, total.missing_steps) == (4, 2, 1)
    assert total.coverage == 0.5
    assert '"Load R1_MW"' in total.explanation
    assert "kW read as MW" in total.explanation


def test_the_built_in_plants_follow_typical_shapes(store):
    dataset = store_loads(store, {"Load R1_MW": np.full(24, 10)})
    study = Study.open(store, dataset, "cigre-mv-pv-wind")
    assert placed(study)["PV 10"][0][[0, 12]] == pytest.approx([0, 0.7 * 0.04])
    assert study.caveat


def test_a_dataset_without_power_is_refused(store):
    with pytest.raises(GridLensError, match="holds no power"):
        Study.open(store, store_loads(store, {"U L1 [V]": [230, 231]}))
