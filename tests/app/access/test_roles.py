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
from tests.crowd import Crowd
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
    known |= {"view": "raw", "filename": "jobs.js", "page_name": "health"}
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


def walk(visitor, store):
    """Yield what each page says as it opens, and what each input of each callback then gets."""
    left = {spec["output"]: spec for spec in visitor.callbacks}

    def poke(spec):
        for trigger in left.pop(spec["output"])["inputs"]:
            for value in visitor.likely_values(trigger):
                yield trigger["id"], visitor.call(spec, trigger, value).text

    for page in all_pages():
        dataset_id = next((d.id for d in reversed(store.all()) if page.suits(d)), None)
        for response in visitor.open(page.path, dataset_id):
            assert response.status_code in (200, 204)
            assert not re.search(f"{REFUSAL}|unexpectedly", response.text), page.path
            yield page.path, response.text
        drawn = visitor.components
        for spec in list(left.values()):
            visitor.components = {key: dict(props) for key, props in drawn.items()}
            if visitor.is_on_page(spec):
                yield from poke(spec)
    for spec in list(left.values()):
        yield from poke(spec)


def test_a_viewer_sees_every_page_and_changes_nothing(site, routes):
    url, store, job = site
    viewer = Visitor(url, "victor", PASSWORD).load()
    before = snapshot(store.workspace.root)
    answers = list(walk(viewer, store))
    seen = [text for _, text in answers]
    refused = {trigger for trigger, text in answers if REFUSAL in text}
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
    assert {"data-delete", "retrain"} <= refused, refused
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


def test_several_users_browse_at_once(site):
    """benchmarks/many_users.py does this with twenty, and times it."""
    url, store, _ = site
    crowd = Crowd(url, store, pause_s=(0, 0.3))
    crowd.browse([("olga", PASSWORD), ("victor", PASSWORD)] * 2, duration_s=3)
    assert crowd.timings
    assert crowd.polls_s
    assert crowd.errors == []
