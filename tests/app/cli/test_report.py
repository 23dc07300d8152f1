import hashlib
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest

from app.factory import create_app
from grid.demo import furnace
from grid.demo.samples import SAMPLES
from tests.waveforms import quiet_log, store_table

HOSTILE = "</script><script>alert(1)</script>"


def report(gridlens, *arguments):
    """The report's own markup, without Plotly's code."""
    outcome = gridlens("report", *arguments)
    assert outcome.code == 0, outcome.stderr
    body = outcome.stdout[: outcome.stdout.index("</main>")]
    assert "failed unexpectedly" not in body
    return body


def test_a_report_holds_the_verdict_site_coverage_and_checksum(gridlens, tmp_path):
    log = quiet_log(16)
    log.loc[(log.index >= "2024-01-12") & (log.index.hour < 4), "H21_UL1_[%]"] = 0.9
    path = tmp_path / "log.csv"
    log.drop(log.index[100:106]).rename_axis("time").to_csv(path)
    gridlens("import", "site", path, "--timezone", "UTC")
    verdict = gridlens("harmonics", "site", "--nominal-voltage", 400, "--json").json["summary"]

    body = report(gridlens, "site")
    text = unescape(re.sub(r"<script.*?</script>|<[^>]+>", "", body))
    assert text.count(verdict) == 2
    assert hashlib.sha256(path.read_bytes()).hexdigest() in text
    assert "Nominal voltage, line to line (V)400" in text
    assert f"{len(log) - 6:,} of {len(log):,} expected" in text
    assert "IEC 61000-4-7" in text
    assert body.count('class="figure"') >= 5
    assert not re.search(r"<(button|input|link|a)\b|\bsrc=|Drag across", body)

    early = report(gridlens, "site", "--page", "harmonics", "--to", "2024-01-10")
    assert "Harmonics within" in early
    assert "Data health" not in early


def test_users_text_stays_text(gridlens, store):
    times = pd.date_range("2024-01-01", periods=50, freq="h")
    dataset = store_table(store, pd.DataFrame({HOSTILE: np.arange(50.0)}, times), kind="trend")
    store.rename(dataset, HOSTILE)
    body = report(gridlens, HOSTILE)
    assert "<script>" not in body
    assert body.count("</script>") == body.count('class="figure"')


def test_a_simulated_waveform_is_analysed_and_labelled(gridlens, store):
    heat = furnace.simulate_heat(12)
    store.create("Heat", "waveform", heat.table, heat.columns, site=furnace.SITE, simulated=True)
    body = report(gridlens, "Heat")
    assert "Simulated data: nothing here was measured" in body
    assert "Phasors" in body
    assert "5,000.0" in body


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (("--page", "capacitor"), "Choose among: data, health"),
        (("--from", "soon"), "Write it like 2024-01-01 00:00"),
        (("--from", "2030-01-01", "--to", "2030-02-01"), "Choose a range within that"),
    ],
)
def test_a_wrong_option_is_explained(gridlens, store, options, advice):
    dataset = store_table(store, quiet_log(1), kind="trend")
    outcome = gridlens("report", dataset.name, *options)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert advice in outcome.stderr


@pytest.mark.parametrize(
    ("filename", "finding"),
    list(zip(SAMPLES, ["The bank supplies 2.0", "Data health", "Phasors"], strict=True)),
)
def test_each_sample_file_can_be_imported_and_reported(
    gridlens, workspace, tmp_path, filename, finding
):
    server = create_app(workspace, tmp_path, needs_login=False).server
    sample = server.test_client().get(f"/data/samples/{filename}")
    (tmp_path / filename).write_bytes(sample.data)
    assert gridlens("import", "sample", tmp_path / filename).code == 0
    assert finding in report(gridlens, "sample")
