import numpy as np
import pytest
from plotly.io.json import to_json_plotly

from app.jobs.queue import run_now
from app.page import Visit
from app.pages.losses import layout, report
from app.pages.losses.placement import placement_from_rows, placement_rows
from components.report.static import text_of
from components.widgets import table_rows
from grid.errors import GridLensError
from grid.network.placement import Signal
from grid.network.settings import Metering, update_settings
from grid.network.study import Study
from tests.grid.network.cases import store_loads


def drawn(store, dataset):
    return to_json_plotly(layout(Visit(store, dataset, {})))


def test_a_measured_overload_is_listed_and_missing_iron_loss_is_said(store):
    dataset = store_loads(store, {"Load R1_MW": [10] * 20 + [16] * 2 + [10] * 2})
    page = drawn(store, dataset)
    assert '"Element":"Trafo 0-1","Limit":"Overload"' in page
    assert '"From":"Mon 1 Jan 20:00","Until":"Mon 1 Jan 22:00"' in page
    assert "The model has no iron loss" in page


def test_seconds_are_shown_as_minutes_with_the_same_total(store):
    dataset = store_loads(store, {"feeder_MW": np.full(86_400, 5)}, step="1s")
    page = drawn(store, dataset)
    assert f"lost {24 * 0.303582:.2f} MWh on Mon 1 Jan 2024" in page
    assert len(page) < 500_000


def test_entered_no_load_loss_adds_to_the_total(store):
    dataset = store_loads(store, {"Load R1_MW": [14.994] * 2})
    update_settings(store, dataset, lambda now: now.with_network("cigre-mv", no_load_kw={1: 20}))
    study = Study.open(store, dataset)
    assert study.losses(study.read()).total_mw == pytest.approx(0.3036 + 0.021, abs=5e-4)


def test_a_meter_alone_shows_what_it_read(store):
    dataset = store_loads(store, {"Losses_kW": np.full(24, 500)})
    page = drawn(store, dataset)
    assert "Taken as the loss meter, by its name: Losses_kW." in page
    assert "The network lost 12.0 MWh" in page
    assert "Illustration" not in page
    none = Metering.of(dataset, [], [])
    update_settings(store, dataset, lambda now: now.changed(metering=none))
    assert "CIGRE MV lost" in drawn(store, dataset)


@pytest.mark.parametrize("names", [["Glossop_MW"], ["Loss_%", "P_MW"], ["Loss A_kW", "Loss B_kW"]])
def test_no_other_column_is_taken_for_the_meter(store, names):
    dataset = store_loads(store, {name: [1, 2] for name in names})
    assert not Study.open(store, dataset).is_metered


def test_within_the_limits_the_closest_elements_are_named(store):
    dataset = store_loads(store, {"Load R1_MW": [4] * 20 + [10] + [4] * 3})
    page = text_of(layout(Visit(store, dataset, {})))
    assert "These come closest" in page
    assert "Bus 11UndervoltageMon 1 Jan 20:00" in page


def test_edits_of_the_placement(store):
    study = Study.open(
        store, store_loads(store, {"a_MW": [4, 8], "b_kW": [1, 2], "c_kvar": [3, 3]})
    )
    rows = table_rows(placement_rows(study))
    assert placement_from_rows(study, rows).links_in_order(study.network) == (
        study.placement.links_in_order(study.network)
    )
    rows[0] |= {"P column": "b_kW"}
    rows[1] |= {"P column": "b_kW", "Q column": "c_kvar", "Borrowed": False}
    rows[2] |= {"P column": "a_MW", "P unit": "kW", "Scale": -1, "Borrowed": False}
    table = study.read(["a_MW", "b_kW", "c_kvar"])
    powers = placement_from_rows(study, rows[::-1]).powers(study.network, table)
    assert powers.p_mw[1, :3] == pytest.approx([14.994, 0.002, -0.008])
    assert powers.q_mvar[1, 1] == pytest.approx(0.003)
    rows[2]["Scale"] = None
    with pytest.raises(GridLensError, match="Load R4 has no scale"):
        placement_from_rows(study, rows)


def test_pandapower_searches_in_a_job_and_saves_the_result(store):
    dataset = store_loads(store, {"Load R1_MW": [10] * 2})
    update_settings(store, dataset, lambda now: now.changed(solver="pandapower"))
    parameters = {"dataset_id": dataset.id, "days": 1, "any_line": True, "changes": []}
    run_now(store.workspace, "best_switching", "Search", dataset.id, parameters)
    study = Study.open(store, dataset)
    found = study.settings.of_network("cigre-mv").scenarios["Best switching"]
    assert "Close Line 14-8 at S1" in [change.describe(study.network) for change in found]


@pytest.mark.parametrize(
    ("network", "changes", "is_shown"),
    [
        ("cigre-mv", '[{"kind":"scaling","factor":0.5}]', True),
        ("cigre-mv-reinforced", '[{"kind":"scaling","factor":0.5}]', False),
        ("cigre-mv", '[{"kind":"bank","bus":99,"rating_mvar":1}]', False),
        ("cigre-mv", "[{", False),
    ],
)
def test_a_what_if_in_the_address_is_drawn_if_it_fits(store, network, changes, is_shown):
    dataset = store_loads(store, {"feeder_MW": [5] * 2})
    visit = Visit(store, dataset, {"on": network, "changes": changes})
    page = to_json_plotly(layout(visit))
    assert ("The network comes back within its limits" in page) == is_shown
    assert "CIGRE MV lost" in page
    assert (report(visit) is not None) == is_shown


def test_a_meter_follows_its_columns_corrected_unit(store):
    dataset = store_loads(store, {"Infeed_kW": np.full(24, 500)})
    outdated = Metering(infeed=(Signal(column="Infeed_kW", unit="MW"),), is_chosen=True)
    update_settings(store, dataset, lambda now: now.changed(metering=outdated))
    assert "The network lost 12.0 MWh" in drawn(store, dataset)
