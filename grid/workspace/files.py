"""Writes that a reader sees whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from grid.workspace.read_only import check_writable

Model = TypeVar("Model", bound=BaseModel)


def new_id() -> str:
    """A name for a file or folder. What users type never becomes a path."""
    return secrets.token_hex(6)


def is_id(text: object) -> bool:
    """Whether a value sent by a browser can be one of our ids, and so is safe in a path.

    >>> is_id(new_id()), is_id("../jobs"), is_id(None)
    (True, False, False)
    """
    return isinstance(text, str) and re.fullmatch(r"[0-9a-f]{12}", text) is not None


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` if the block ends without an error."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays because Keras and numpy pick the format by it.
    draft = path.with_name(f".{new_id()}{path.suffix}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_model(path: Path, model: BaseModel) -> None:
    with atomic_path(path) as draft:
        draft.write_text(model.model_dump_json(), encoding="utf-8")


def read_model(path: Path, model: type[Model]) -> Model | None:
    """The stored document, or None if there is none."""
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None


def read_models(folder: Path, pattern: str, model: type[Model]) -> list[Model]:
    """Every document that matches, less any that another process removes meanwhile."""
    found = (read_model(path, model) for path in sorted(folder.glob(pattern)))
    return [document for document in found if document is not None]


def flush_folder(folder: Path) -> None:
    """For files that a library wrote: have them on the disk before a manifest names them."""
    for path in folder.iterdir():
        if path.is_file():
            with path.open("rb") as written:
                os.fsync(written.fileno())


def remove_folder(folder: Path, *, marker: str) -> None:
    """Without the document that marks it, a folder is gone at once, however long the rest takes."""
    (folder / marker).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
