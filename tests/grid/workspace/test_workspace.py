import shutil

import pandas as pd
import pytest

from grid.errors import GridLensError
from grid.workspace import Workspace, audit
from grid.workspace.files import atomic_path
from grid.workspace.read_only import ReadOnlyError, read_only
from grid.workspace.workspace import MARKER


@pytest.mark.parametrize(("marker", "advice"), [('{"version": 2}', "Upgrade"), ("{", "damaged")])
def test_a_workspace_that_cannot_be_understood_is_refused_untouched(
    tmp_path, monkeypatch, gridlens, marker, advice
):
    root = tmp_path / "newer"
    root.mkdir()
    (root / MARKER).write_text(marker)
    monkeypatch.setenv("GRIDLENS_WORKSPACE", str(root))
    for command in (["datasets"], ["prune"], ["serve", "--port", "0"], ["user", "list"]):
        outcome = gridlens(*command)
        assert (outcome.code, advice in outcome.stderr) == (2, True)
    assert [(path.name, path.read_text()) for path in root.iterdir()] == [(MARKER, marker)]


def test_a_file_in_place_of_the_folder_gets_a_sentence(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GridLensError, match="GRIDLENS_WORKSPACE"):
        Workspace.open(tmp_path / "file")


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "folder" / "file.txt"
    with atomic_path(path) as draft:
        draft.write_text("old")
    with pytest.raises(ZeroDivisionError), atomic_path(path) as draft:
        draft.write_text("half") / 0
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def write_natively(path):
    with atomic_path(path) as draft:
        pd.DataFrame({"a": [1]}).to_parquet(draft)


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text("new"),
        lambda path: path.open("a"),
        lambda path: path.unlink(),
        lambda path: path.rename(path.with_name("other")),
        lambda path: path.with_name("other").touch(),
        lambda path: path.with_name("other").mkdir(),
        lambda path: shutil.rmtree(path.parent, ignore_errors=True),
        lambda path: (path.parent / "cache" / ".." / path.name).write_text("new"),
        write_natively,
    ],
)
def test_a_read_only_workspace_refuses_every_way_of_changing_it(workspace, change):
    path = workspace.folder("datasets") / "file"
    path.write_text("old")
    with read_only(workspace.root), pytest.raises(ReadOnlyError):
        change(path)
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("file", "old")]


def test_a_read_only_workspace_still_caches_and_locks(workspace):
    folder = workspace.folder("datasets") / "one"
    folder.mkdir()
    with read_only(workspace.root), workspace.lock("any"):
        write_natively(folder / "cache" / "survey" / "table.parquet")
    assert pd.read_parquet(folder / "cache" / "survey" / "table.parquet").a.tolist() == [1]


def test_the_audit_record_survives_a_line_cut_short(workspace):
    with audit.acting_as("olga"):
        audit.record(workspace, "imported", 'a "name"\nof two lines')
    with (workspace.root / audit.AUDIT_FILE).open("a") as file:
        file.write('{"time": "20')
    audit.record(workspace, "deleted", "b")
    newest, oldest = audit.events(workspace, 10)
    assert (oldest.user, oldest.subject) == ("olga", 'a "name"\nof two lines')
    assert newest.user.endswith("(system)")
