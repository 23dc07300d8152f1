import pandas as pd
import pytest

from grid.demo import FURNACE_NAME, LOADS_NAME, MILL_NAME, furnace, install_demo, remove_demo
from grid.demo.loads import network_loads
from grid.measurements.columns import Column


def names(datasets):
    return {dataset.name for dataset in datasets}


def own_dataset(store, name):
    table = pd.DataFrame({"P": [1.0, 2.0]}, index=pd.date_range("2024", periods=2))
    return store.create(name, "trend", table, [Column(name="P")])


def test_an_interrupted_build_is_finished_and_never_repeated(store, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(furnace, "simulate_heat", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            install_demo(store)
    (store.workspace.root / "demo.json").unlink()

    assert names(install_demo(store)) == {FURNACE_NAME, LOADS_NAME}
    assert all(d.simulated and d.site.short_circuit_mva for d in store.all())
    store.delete(store.named(MILL_NAME))
    assert install_demo(store) == []


def test_removal_is_for_good_and_spares_the_users_data(store):
    own = own_dataset(store, LOADS_NAME)
    assert names(install_demo(store)) == {FURNACE_NAME, MILL_NAME}
    remove_demo(store)
    assert install_demo(store) == []
    assert store.all() == [own]


def test_the_loads_are_those_of_the_cigre_network():
    from pandapower.networks import create_cigre_network_mv

    nominal_mw = create_cigre_network_mv().load.set_index("name")["p_mw"].add_suffix("_MW")
    loads = network_loads()
    assert loads.max().to_dict() == pytest.approx(nominal_mw.to_dict())
    assert loads.notna().all(axis=None)
    assert loads.index[-1] + loads.index.freq == pd.Timestamp("2016-04-25", tz="Europe/Berlin")
