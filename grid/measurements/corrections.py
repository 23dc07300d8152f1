"""What the operator has said a header means. It holds wherever that header comes again."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace
from grid.workspace.files import read_model, write_model

MEANING_FIELDS = ("quantity", "unit", "phase", "order", "statistic", "is_register", "direction")


class _Corrections(BaseModel):
    # By header, only the fields that were corrected.
    headers: dict[str, dict[str, str | int | bool | None]] = {}


def with_corrections(
    workspace: Workspace, columns: Sequence[Column], stored: Sequence[Column] = ()
) -> tuple[Column, ...]:
    """A dataset's `stored` columns keep their meaning, whatever has been said elsewhere since."""
    known, own = _read(workspace).headers, {column.name: column for column in stored}
    return tuple(
        own.get(c.name) or corrected(c, known[c.name]) if c.name in known else c for c in columns
    )


def corrected(column: Column, changes: dict) -> Column:
    meaning = {field: value for field, value in changes.items() if field in MEANING_FIELDS}
    return Column.model_validate(column.model_dump() | meaning)


def remember(workspace: Workspace, header: str, changes: dict) -> None:
    checked = corrected(Column(name=header), changes).model_dump(mode="json", include=set(changes))
    with workspace.lock("column-meanings"):
        known = _read(workspace)
        known.headers[header] = known.headers.get(header, {}) | checked
        write_model(_path(workspace), known)


def correct_column(store: DatasetStore, dataset: Dataset, header: str, changes: dict) -> Dataset:
    """Change what a stored column means. Its values stay as they are."""

    def with_meaning(current: Dataset) -> Dataset:
        wanted = current.column(header)
        columns = tuple(corrected(c, changes) if c is wanted else c for c in current.columns)
        return current.model_copy(update={"columns": columns})

    changed = store.update(dataset, with_meaning)
    remember(store.workspace, header, changes)
    return changed


def _path(workspace: Workspace) -> Path:
    return workspace.folder("settings") / "column-meanings.json"


def _read(workspace: Workspace) -> _Corrections:
    return read_model(_path(workspace), _Corrections) or _Corrections()
