import numpy as np
import pandapower
import pytest

from grid.errors import GridLensError
from grid.network.changes import (
    CapacitorBank,
    LoadScaling,
    Plant,
    Switching,
    TapMove,
    with_change,
)
from grid.network.study import Study
from grid.network.what_if import compare, save_scenario, with_best_switching
from tests.grid.network.cases import cigre, runpp_loss_mw, store_loads


@pytest.fixture
def study(store):
    """One hour at nominal load, at noon, and the hour after it."""
    columns = {"Load R1_MW": [14.994, 14.994]}
    return Study.open(store, store_loads(store, columns, start="2024-06-01 12:00"))


def setting(table, rows, columns, value):
    def edit(net):
        net[table].loc[rows, columns] = value

    return edit


@pytest.mark.parametrize(
    ("change", "edit"),
    [
        (Switching(element="line", number=14, closed=True), setting("switch", 4, "closed", True)),
        (TapMove(number=0, position=4), setting("trafo", 0, "vn_lv_kv", 20 * 1.025)),
        (CapacitorBank(bus=8, rating_mvar=1), lambda net: pandapower.create_shunt(net, 8, -1)),
        (Plant(shape="pv", bus=9, rating_mw=2), lambda net: pandapower.create_sgen(net, 9, 1.4)),
        (Plant(shape="wind", bus=7, rating_mw=3), lambda net: pandapower.create_sgen(net, 7, 0.9)),
        (LoadScaling(number=3, factor=2), setting("load", 3, "scaling", 2.0)),
        (LoadScaling(factor=0.5), setting("load", slice(None), "scaling", 0.5)),
    ],
)
def test_a_change_gives_what_runpp_gives_on_the_edited_network(study, change, edit):
    comparison = compare(study, study.read().iloc[:1], [change])
    net = cigre().copy_of_net()
    edit(net)
    assert comparison.changed.flow.losses.solver == "power-grid-model"
    assert comparison.base.loss_mwh == pytest.approx(0.303582, rel=1e-5)
    assert comparison.saving_mwh == pytest.approx(0.303582 - runpp_loss_mw(net), abs=1e-6)


def test_a_bus_without_supply_is_unserved_load_and_no_saving(study):
    comparison = compare(study, study.read(), [Switching(element="line", number=11, closed=False)])
    assert comparison.changed.loss_mwh < comparison.base.loss_mwh
    assert comparison.saving_mwh is None
    assert comparison.cut_off_buses == ["Bus 14"]
    assert comparison.changed.unserved_mwh == pytest.approx(2 * (0.20855 + 0.3315))
    assert np.isnan(comparison.changed.flow.states.voltage_pu[:, 14]).all()


def test_a_change_that_does_not_converge_saves_nothing(study):
    assert compare(study, study.read(), [LoadScaling(factor=50)]).saving_mwh is None


def test_toggling_back_undoes_and_a_tap_stays_in_its_range(study):
    close = Switching(element="line", number=14, closed=True)
    assert close.describe(study.network) == "Close Line 14-8 at S1"
    assert with_change(study.network, [close], close.model_copy(update={"closed": False})) == []
    with pytest.raises(GridLensError, match="from -16 to 16"):
        with_change(study.network, [], TapMove(number=0, position=17))


def test_the_search_keeps_the_other_changes_and_scenarios_are_saved(study):
    bank = CapacitorBank(bus=8, rating_mvar=1)
    changes, _ = with_best_switching(study, study.read(), [bank], any_line=True)
    assert changes[0] == bank
    with_bank = compare(study, study.read(), [bank])
    assert compare(study, study.read(), changes).saving_mwh > with_bank.saving_mwh
    assert save_scenario(study, " Winter ", changes) == ["Winter"]
    stored = Study.open(study.store, study.dataset).settings.of_network("cigre-mv").scenarios
    assert stored == {"Winter": tuple(changes)}
    assert save_scenario(study, "Winter", None) == []
