"""The files that a dataset was read from, kept as they came."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from grid.measurements.dataset import Source
from grid.measurements.reading.archives import InputFile
from grid.measurements.store import DatasetStore
from grid.workspace.files import atomic_path

# Moves the copies into the dataset with this id, and describes them.
KeepOriginals = Callable[[str], list[Source]]


@contextmanager
def copying_originals(store: DatasetStore, files: Sequence[InputFile]) -> Iterator[KeepOriginals]:
    """Copy the files while the block reads them. Copies that it does not keep are removed."""
    for file in files:
        file.check()
    with (
        TemporaryDirectory(dir=store.workspace.folder("uploads")) as folder,
        ThreadPoolExecutor(1) as pool,
    ):
        copies = [Path(folder, str(number)) for number in range(len(files))]
        checksums = pool.map(_copy, files, copies)

        def keep(dataset_id: str) -> list[Source]:
            sources = []
            for file, copy, sha256 in zip(files, copies, checksums, strict=True):
                target = store.original_path(dataset_id, sha256)
                target.parent.mkdir(parents=True, exist_ok=True)
                copy.replace(target)
                sources.append(Source(filename=file.name, sha256=sha256))
            return sources

        yield keep


def _copy(file: InputFile, target: Path) -> str:
    with atomic_path(target) as draft:
        shutil.copyfile(file.path, draft)
    with target.open("rb") as copy:
        return hashlib.file_digest(copy, "sha256").hexdigest()
