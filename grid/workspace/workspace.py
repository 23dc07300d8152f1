"""Opening a workspace: its format version, folders and locks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from grid.errors import GridLensError
from grid.workspace.files import write_model

FORMAT_VERSION = 1
MARKER = "gridlens-workspace.json"


class _Format(BaseModel):
    version: int


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, root: Path) -> Self:
        """Open the workspace at `root`, making it on first use."""
        workspace = cls(root.expanduser().resolve())
        marker = workspace.root / MARKER
        try:
            if marker.exists():
                cls.check_format(marker, f"The workspace {workspace.root}")
            else:
                workspace.root.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_model(marker, _Format(version=FORMAT_VERSION))
        except OSError as error:
            raise GridLensError(
                f"The workspace {workspace.root} cannot be opened: {error.strerror}. "
                "Set GRIDLENS_WORKSPACE to a folder that you can write to."
            ) from error
        return workspace

    @staticmethod
    def check_format(marker: Path, subject: str) -> None:
        try:
            version = _Format.model_validate_json(marker.read_bytes()).version
        except ValidationError:
            raise GridLensError(
                f"{subject} does not say which format it has: {MARKER} is damaged. "
                "Restore a backup into a new folder. Nothing was changed."
            ) from None
        if version > FORMAT_VERSION:
            raise GridLensError(
                f"{subject} has format {version}, and this GridLens reads up to format "
                f"{FORMAT_VERSION}. Upgrade GridLens. Nothing was changed."
            )

    def folder(self, name: str) -> Path:
        """A top-level folder, private to the user, made on first use."""
        path = self.root / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def lock(self, name: str) -> BaseFileLock:
        """A lock between processes, which the system releases if its holder dies."""
        return FileLock(self.folder("locks") / f"{name}.lock")

    def removal_lock(self) -> BaseFileLock:
        """Held to remove outdated files, and by a backup, whose manifests may still name them."""
        return self.lock("removals")
