"""A workspace as one zip file, made and restored while it is in use."""

import shutil
import zlib
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from grid.errors import GridLensError
from grid.workspace import audit
from grid.workspace.files import atomic_path, new_id
from grid.workspace.read_only import CACHE
from grid.workspace.workspace import MARKER, Workspace

REPLACED = "replaced"
# What a restore exchanges. Jobs, locks and caches belong to the running processes.
_CONTENT = ("datasets", "settings", "demo.json", "demo-started")
# Going back in time must not bring back a removed account, or unwrite who did what.
_KEPT_IF_PRESENT = ("access/accounts.json", audit.AUDIT_FILE)
_ALREADY_COMPRESSED = (".parquet", ".keras")


def back_up(workspace: Workspace, target: Path) -> int:
    """Write the archive, readable by its owner alone, and return the number of files in it."""
    if target.exists():
        raise GridLensError(f"{target} exists. Name a new file, such as gridlens-backup.zip.")
    if target.resolve().is_relative_to(workspace.root):
        raise GridLensError(
            "A backup inside the workspace would be lost with it. Name another place."
        )
    with workspace.removal_lock(), atomic_path(target) as draft:
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", strict_timestamps=False) as archive:
            for name in (MARKER, *_CONTENT, *_KEPT_IF_PRESENT):
                _add(archive, workspace, workspace.root / name)
            count = len(archive.namelist())
    audit.record(workspace, "backed up", str(target.resolve()))
    return count


def _add(archive: ZipFile, workspace: Workspace, path: Path) -> None:
    """A document names only older files, beside or below it. So documents go in first."""
    if path.name.startswith(".") or path.name == CACHE:
        return
    is_dataset = path.parent == workspace.root / "datasets"
    # What vanishes meanwhile was named by no document.
    with (
        workspace.lock(f"dataset-{path.name}") if is_dataset else nullcontext(),
        suppress(FileNotFoundError),
    ):
        if path.is_dir():
            for document in sorted(path.glob("*.json")):
                _add(archive, workspace, document)
            for other in sorted(p for p in path.iterdir() if p.suffix != ".json"):
                _add(archive, workspace, other)
        else:
            method = ZIP_STORED if path.suffix in _ALREADY_COMPRESSED else ZIP_DEFLATED
            archive.write(path, path.relative_to(workspace.root), method, compresslevel=1)


def restore(workspace: Workspace, source: Path, before_swap: Callable[[], None]) -> Path | None:
    """Replace the workspace's content. Return the folder that keeps the earlier datasets, if any.

    Nothing changes until the whole archive has been unpacked and its checksums have matched.
    """
    with TemporaryDirectory(prefix=".restoring-", dir=workspace.root) as staging:
        _unpack(source, Path(staging))
        before_swap()
        aside = workspace.folder(REPLACED) / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-{new_id()[:4]}"
        aside.mkdir()
        with ExitStack() as held:
            held.enter_context(workspace.removal_lock())
            held.enter_context(workspace.lock("dataset-names"))
            for folder in sorted(workspace.folder("datasets").iterdir()):
                held.enter_context(workspace.lock(f"dataset-{folder.name}"))
            _swap(workspace, Path(staging), aside)
    audit.record(workspace, "restored", str(source.resolve()))
    if not any(aside.glob("*/*")):
        shutil.rmtree(aside)
        return None
    shutil.copyfile(workspace.root / MARKER, aside / MARKER)
    return aside


def _unpack(source: Path, staging: Path) -> None:
    unusable = f"{source} is damaged, or no GridLens backup. Choose another. Nothing was changed."
    try:
        with ZipFile(source) as archive:
            if MARKER not in archive.namelist():
                raise GridLensError(unusable)
            archive.extract(MARKER, staging)
            Workspace.check_format(staging / MARKER, f"The backup {source}")
            members = [member for member in archive.infolist() if _is_ours(member.filename)]
            size_bytes = sum(member.file_size for member in members)
            if size_bytes > shutil.disk_usage(staging).free:
                raise GridLensError(
                    f"The backup needs {size_bytes / 1e9:.1f} GB. Free that much on the "
                    "workspace's disk. Nothing was changed."
                )
            archive.extractall(staging, members)
    except (BadZipFile, zlib.error, EOFError) as error:
        raise GridLensError(unusable) from error


def _is_ours(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return name in _KEPT_IF_PRESENT or (bool(parts) and parts[0] in _CONTENT and ".." not in parts)


def _swap(workspace: Workspace, staging: Path, aside: Path) -> None:
    for name in _CONTENT:
        with suppress(FileNotFoundError):
            (workspace.root / name).rename(aside / name)
        if (staging / name).is_dir():
            (staging / name).chmod(0o700)
        with suppress(FileNotFoundError):
            (staging / name).rename(workspace.root / name)
    workspace.folder("access")
    for name in _KEPT_IF_PRESENT:
        if (staging / name).exists() and not (workspace.root / name).exists():
            (staging / name).rename(workspace.root / name)
