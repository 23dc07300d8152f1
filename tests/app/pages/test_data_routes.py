import pytest
from flask import Flask

from app.pages.data.routes import blueprint
from grid.errors import GridLensError
from grid.measurements.importing import import_files
from grid.measurements.reading import limits
from grid.measurements.reading.options import ReadOptions
from grid.measurements.uploads import Uploads

CONTENT = b"time,P\n2024-01-13,1.5\n"


@pytest.fixture
def client():
    server = Flask(__name__)
    server.register_blueprint(blueprint)
    return server.test_client()


def test_an_upload_comes_back_as_it_went_in(client, workspace, store):
    upload_id = client.post("/data/uploads?name=../../Süd.csv", data=CONTENT).json["id"]
    (file,) = Uploads(workspace).files([upload_id])
    assert file.name == "Süd.csv"
    assert file.path.is_relative_to(workspace.root)
    dataset = import_files(store, 'a "b"', [file], ReadOptions()).dataset
    with client.get(f"/data/{dataset.id}/originals/{dataset.sources[0].sha256}") as original:
        assert original.data == CONTENT
    assert (
        client.get(f"/data/{dataset.id}/raw.csv").text == "\ufefftime,P\n2024-01-13T00:00:00,1.5\n"
    )
    assert client.get(f"/data/{dataset.id}/originals/manifest.json").status_code == 400


def test_an_upload_past_the_limit_is_refused_unread(client, workspace, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    response = client.post("/data/uploads?name=big.csv", data=CONTENT)
    assert (response.status_code, response.mimetype) == (400, "text/plain")
    assert "larger than the limit" in response.text
    assert not list(workspace.folder("uploads").iterdir())


def test_only_an_uploads_own_id_finds_it(workspace):
    with pytest.raises(GridLensError, match="Drop them again"):
        Uploads(workspace).discard(["../datasets"])
