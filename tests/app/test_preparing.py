import time

import psutil

from app.pages.overview.items import kept_items
from app.preparing import prepare
from grid.measurements.cleaning.findings import kept_findings
from tests.browser.dashboard import serving
from tests.waveforms import quiet_log, store_table


def soon(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.1)


def test_the_server_prepares_a_new_dataset_and_leaves_no_process_behind(store, tmp_path):
    with serving(tmp_path / "server.log"):
        dataset = store_table(store, quiet_log(8).assign(**{"H5_UL2_[%]": 7.0}), kind="trend")
        soon(lambda: kept_findings(store, dataset) is not None)
        server = next(one for one in psutil.Process().children() if "serve" in one.cmdline())
        family = server.children(recursive=True)
        server.kill()
    assert [item.topic for item in kept_items(store, dataset)] == ["Limit broken"]
    soon(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family))


def test_a_dataset_deleted_meanwhile_leaves_nothing(store):
    dataset = store_table(store, quiet_log(1), kind="trend")
    store.delete(dataset)
    prepare(store, dataset)
    assert not store.folder(dataset).exists()
