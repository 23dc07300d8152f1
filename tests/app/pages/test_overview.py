import numpy as np
import pandas as pd
import pytest

from app.pages import overview
from app.pages.overview.checks import CHECKS, staleness
from app.pages.overview.items import kept_items, review
from components.report.static import text_of
from forecasting.losses.backtest import Request, run_backtest
from grid.demo import mill
from grid.network.settings import Limits, update_settings
from grid.network.study import Study
from grid.quality.settings import save_site_facts
from tests.grid.network.cases import daily_loads, store_loads
from tests.waveforms import quiet_log, store_table


def reviewed(store, dataset):
    review(store, dataset, CHECKS)
    return {item.topic: item for item in kept_items(store, dataset)}


@pytest.mark.parametrize(
    ("level_pct", "topic", "level"),
    [
        (0.2, "Harmonics", "sound"),
        (0.45, "Near a limit", "warning"),
        (0.9, "Limit broken", "broken"),
    ],
)
def test_the_21st_is_held_against_its_limit_of_half_a_percent(store, level_pct, topic, level):
    log = quiet_log(8)
    log["H21_UL1_[%]"] = level_pct
    dataset = save_site_facts(
        store, store_table(store, log, kind="trend"), {"nominal_voltage_v": 400}
    )
    item = reviewed(store, dataset)[topic]
    assert (item.level, item.path) == (level, "/harmonics")


def test_a_review_is_kept_until_a_setting_changes(store):
    dataset = store.create("Mill", "trend", mill.mill_log(days=4), mill.COLUMNS, site=mill.SITE)
    assert "Still checking 1 dataset" in text_of(overview.layout())
    bank = reviewed(store, dataset)["Capacitor bank"]
    assert "resonance" in bank.text
    assert bank.query == {"tab": "safety"}
    review(store, dataset, [lambda *_: pytest.fail("It was reviewed again")])
    assert bank.text in text_of(overview.layout())
    store.update_site(dataset, short_circuit_mva=300)
    assert kept_items(store, dataset) is None


def test_tomorrows_peak_purchase_and_overloads(store, gridlens):
    dataset = store_loads(store, daily_loads(60))
    update_settings(store, dataset, lambda s: s.changed(limits=Limits(max_loading_pct=10)))
    assert gridlens("train", dataset.name, "--horizon", 24, "--models", "ridge").code == 0
    run_backtest(Study.open(store, dataset), Request(models=("ridge",), with_raw=False))
    items = reviewed(store, dataset)
    rows = [line.split(",") for line in gridlens("forecast", dataset.name).stdout.splitlines()]
    loads = [at for at, name in enumerate(rows[0]) if name in {c.name for c in dataset.columns}]
    peak_mw = np.array(rows[1:])[:, loads].astype(float).sum(axis=1).max()
    assert f"peak at {peak_mw:.3g}" in items["Peak"].text
    assert "on Fri 1 Mar 2024" in items["Loss purchase"].text
    assert "No schedule is issued" in items["Loss purchase"].text
    assert "Overload of" in items["Network limit"].text
    assert "days old, so its forecast is of a day that has passed" in text_of(overview.layout())


@pytest.mark.parametrize(
    ("age_days", "is_forecast", "is_stale"),
    [(1, True, False), (3, True, True), (300, False, False)],
)
def test_only_data_that_should_keep_coming_go_stale(store, age_days, is_forecast, is_stale):
    end = pd.Timestamp.now("UTC") - pd.Timedelta(days=age_days)
    table = pd.DataFrame({"P_MW": 1.0}, pd.date_range(end=end, periods=9, freq="h"))
    dataset = store_table(store, table, kind="trend")
    assert bool(list(staleness(dataset, is_forecast=is_forecast))) == is_stale


def test_a_check_that_fails_is_reported_and_spares_the_others(store):
    dataset = store_table(store, quiet_log(8), kind="trend")
    review(store, dataset, [lambda *_: 1 / 0, *CHECKS])
    failure, *others = kept_items(store, dataset)
    assert "failed unexpectedly (ZeroDivisionError)" in failure.text
    assert others
