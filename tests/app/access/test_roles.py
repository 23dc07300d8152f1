"""Every route and callback of a real server, as nobody and as a viewer."""

import re

import pytest

from app.access.accounts import Accounts
from app.factory import create_app
from app.jobs.records import Job, JobRecords
from app.shell import all_pages
from forecasting.training import train
from grid.demo import mill
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace, audit
from tests.browser.dashboard import serving
from tests.processes import snapshot
from tests.small_loads import RIDGE, import_loads, runs_and_task
from tests.visitor import Visitor

PASSWORD = "a long password"
REFUSAL = "cannot change anything"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    workspace = Workspace.open(folder / "workspace")
    store = DatasetStore(workspace)
    with audit.acting_as("only-in-the-audit"):
        runs, task = runs_and_task(store, import_loads(store, folder))
    train(runs, task, RIDGE)
    log = mill.mill_log()
    store.create("Mill", "trend", log.iloc[: len(log) // 8], mill.COLUMNS, site=mill.SITE)
    Accounts(workspace).add("olga", PASSWORD, "operator")
    Accounts(workspace).add("victor", PASSWORD, "viewer")
    job, heartbeat = JobRecords(workspace).add(Job.new("forecast", "Held", None, {}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRIDLENS_WORKSPACE", str(workspace.root))
        patch.setenv("GRIDLENS_DEMO", "false")
        patch.setenv("GRIDLENS_LOGIN", "true")
        with serving(folder / "server.log") as url:
            yield url, store, job
    heartbeat.close()
    assert "Traceback" not in (folder / "server.log").read_text()


@pytest.fixture
def routes(site, workspace, tmp_path):
    _, store, job = site
    dataset = store.named("Loads")
    known = {"dataset_id": dataset.id, "sha256": dataset.sources[0].sha256, "job_id": job.id}
    known |= {"view": "raw", "filename": "jobs.js"}
    rules = create_app(workspace, tmp_path, needs_login=True).server.url_map.iter_rules()
    return {
        (method, re.sub(r"<(?:[^>]*:)?(\w+)>", lambda part: known.get(part[1], "x"), rule.rule))
        for rule in rules
        for method in rule.methods
    }


def test_nobody_gets_anything_but_the_health_check_and_the_form(site, routes):
    url, store, _ = site
    nobody, known = Visitor(url), Visitor(url, "olga", PASSWORD).load()
    before = snapshot(store.workspace.root)
    answered = {path for method, path in routes if nobody.request(method, path).status_code != 401}
    assert answered == {"/healthz", "/sign-in"}
    nobody.components = known.components
    assert len(known.callbacks) > 40
    assert {nobody.call(spec).status_code for spec in known.callbacks} == {401}
    page = nobody.request("GET", "/losses?dataset=1", headers={"Accept": "text/html"})
    assert page.headers["Location"] == "/sign-in?next=%2Flosses%3Fdataset%3D1"
    assert snapshot(store.workspace.root) == before


def test_a_viewer_sees_every_page_and_changes_nothing(site, routes):
    url, store, job = site
    viewer = Visitor(url, "victor", PASSWORD).load()
    before = snapshot(store.workspace.root)
    seen, walked, refused = [], set(), set()

    def poke(spec):
        walked.add(spec["output"])
        for trigger in spec["inputs"]:
            for value in viewer.likely_values(trigger):
                seen.append(viewer.call(spec, trigger, value).text)
                if REFUSAL in seen[-1]:
                    refused.add(trigger["id"])

    for page in all_pages():
        for dataset_id in [d.id for d in store.all() if page.suits(d)][-1:] or [None]:
            drawn = viewer.open(page.path, dataset_id)
            assert {response.status_code for response in drawn} <= {200, 204}
            seen += [response.text for response in drawn]
            assert not re.search(f"{REFUSAL}|unexpectedly", "".join(seen[-len(drawn) :])), page.path
            components = viewer.components
            for spec in viewer.callbacks:
                viewer.components = {key: dict(props) for key, props in components.items()}
                if spec["output"] not in walked and viewer.is_on_page(spec):
                    poke(spec)
    for spec in viewer.callbacks:
        if spec["output"] not in walked:
            poke(spec)
    acting = next(s for s in viewer.callbacks if s["inputs"][0]["id"] == "job-action")
    cancelling = viewer.call(acting, acting["inputs"][0], {"job": job.id, "action": "cancel"})
    assert REFUSAL in cancelling.text

    for method, path in sorted(route for route in routes if route[1] != "/sign-out"):
        response = viewer.request(method, path)
        seen.append(response.text)
        if path.endswith(("/uploads", "/log")) and method != "OPTIONS":
            assert response.status_code == 403
        if path.endswith("raw.csv") and method == "GET":
            assert "North [MW]" in response.text

    assert snapshot(store.workspace.root) == before
    assert {"data-delete", "leaderboard-retrain"} <= refused, refused
    assert not any("csv" in name or "graph" in name for name in refused), refused
    assert not re.search("scrypt:|only-in-the-audit", "".join(seen))


def test_the_same_click_works_for_an_operator_and_is_recorded(site, tmp_path):
    url, store, _ = site
    dataset = import_loads(store, tmp_path, "Spare", days=3)
    operator = Visitor(url, "olga", PASSWORD).load()
    operator.open("/data", dataset.id)
    deleting = next(s for s in operator.callbacks if s["inputs"][0]["id"] == "data-delete")
    operator.call(deleting, deleting["inputs"][0], 1)
    assert store.find("Spare") is None
    (event,) = audit.events(store.workspace, 1)
    assert (event.user, event.action, event.subject) == ("olga", "deleted", "Spare")
    assert "only-in-the-audit" in operator.open("/jobs")[0].text
