"""Files that have arrived from a browser and wait for the operator to store them."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO

from pydantic import BaseModel

from grid.errors import GridLensError
from grid.measurements.reading import limits
from grid.measurements.reading.archives import InputFile
from grid.workspace import Workspace
from grid.workspace.files import atomic_path, is_id, new_id, read_model, write_model

_CHUNK_BYTES = 1 << 20
_KEPT_FOR_S = 24 * 3600


class _Upload(BaseModel):
    filename: str


@dataclass(frozen=True)
class Uploads:
    workspace: Workspace

    def receive(self, filename: str, stream: IO[bytes], stated_bytes: int) -> str:
        """Write a file to disk as it arrives, and return its id."""
        filename = PureWindowsPath(filename).name[-200:] or "upload"
        limits.check_file_size(stated_bytes, filename)
        self._remove_abandoned()
        upload_id = new_id()
        folder = self._folder(upload_id)
        with atomic_path(folder / "content") as draft, draft.open("wb") as file:
            while chunk := stream.read(_CHUNK_BYTES):
                limits.check_file_size(file.tell() + len(chunk), filename)
                file.write(chunk)
            if file.tell() < stated_bytes:
                raise GridLensError(f"{filename} did not arrive whole. Drop it again.")
        write_model(folder / "upload.json", _Upload(filename=filename))
        return upload_id

    def files(self, upload_ids: list[str]) -> list[InputFile]:
        files = []
        for folder in map(self._folder, upload_ids):
            upload = read_model(folder / "upload.json", _Upload)
            if upload is None:
                raise _gone()
            files.append(InputFile(folder / "content", upload.filename))
        return files

    def discard(self, upload_ids: list[str]) -> None:
        for folder in map(self._folder, upload_ids):
            shutil.rmtree(folder, ignore_errors=True)

    def _folder(self, upload_id: str) -> Path:
        if not is_id(upload_id):
            raise _gone()
        return self.workspace.folder("uploads") / upload_id

    def _remove_abandoned(self) -> None:
        for folder in self.workspace.folder("uploads").iterdir():
            try:
                if time.time() - folder.stat().st_mtime > _KEPT_FOR_S:
                    shutil.rmtree(folder)
            except FileNotFoundError:
                continue


def _gone() -> GridLensError:
    return GridLensError("These files are already stored, or were discarded. Drop them again.")
