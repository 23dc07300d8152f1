"""Files on disk, and the files packed inside them."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from grid.errors import GridLensError
from grid.measurements.reading import limits

_CHUNK_BYTES = 1 << 26
_DAMAGE = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class InputFile:
    """A file on disk, under the name that the operator knows it by."""

    path: Path
    name: str

    def check(self) -> None:
        if not self.path.is_file():
            raise GridLensError(f"{self.path} is not a file. Check the path.")
        limits.check_file_size(self.path.stat().st_size, self.name)


@dataclass(frozen=True)
class Member:
    """A file's content, loaded when its turn comes so that only one is in memory."""

    name: str
    open_file: Callable[[], IO[bytes]]
    # Unpacked. For a gzip file it is only what the file claims.
    size_bytes: int
    # An archive may also hold notes and pictures, which are passed over.
    is_archived: bool = False

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        try:
            with self.open_file() as file:
                yield file
        except _DAMAGE as error:
            raise _damaged(self.name) from error

    def read(self) -> bytes:
        with self.opened() as file:
            # Told no size, a zip's reader unpacks all that is there, whatever was declared.
            return file.read(self.size_bytes + 1 if self.is_archived else -1)


def members(file: InputFile) -> Iterator[Member]:
    """The kind of packing is told by the content, whatever the name says."""
    file.check()
    with file.path.open("rb") as opened:
        signature = opened.read(4)
        opened.seek(max(file.path.stat().st_size - 4, 0))
        claimed_bytes = int.from_bytes(opened.read(), "little")
    if signature.startswith(b"\x1f\x8b"):
        yield Member(file.name.removesuffix(".gz"), partial(_gunzip, file), claimed_bytes)
    elif signature in (b"PK\x03\x04", b"PK\x05\x06"):
        yield from _zip_members(file)
    else:
        yield _plain(file)


def _plain(file: InputFile) -> Member:
    return Member(file.name, lambda: file.path.open("rb"), file.path.stat().st_size)


def _gunzip(file: InputFile) -> IO[bytes]:
    # A gzip file does not state its size reliably, so it is measured before it is held in memory.
    with gzip.open(file.path) as packed:
        first = packed.read(_CHUNK_BYTES)
        size_bytes = len(first)
        while size_bytes <= limits.UNPACKED_BYTES and (chunk := packed.read(_CHUNK_BYTES)):
            size_bytes += len(chunk)
    limits.check_unpacked_size(size_bytes, file.name)
    return io.BytesIO(first) if size_bytes == len(first) else cast(IO[bytes], gzip.open(file.path))


def _zip_members(file: InputFile) -> Iterator[Member]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            entries = [entry for entry in archive.infolist() if _is_content(entry)]
    except _DAMAGE as error:
        raise _damaged(file.name) from error
    limits.check_unpacked_size(sum(entry.file_size for entry in entries), file.name)
    if any(entry.flag_bits & 1 for entry in entries):
        raise GridLensError(f"{file.name} needs a password. Unpack it and import its files.")
    if not entries:
        raise GridLensError(f"{file.name} is an empty archive. Choose a file that holds data.")
    if _WORKBOOK_PARTS & {entry.filename for entry in entries}:
        yield _plain(file)
        return
    for entry in sorted(entries, key=lambda entry: entry.filename):
        yield Member(entry.filename, partial(_unzip, file.path, entry), entry.file_size, True)


def _is_content(entry: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(entry.filename).parts
    return not entry.is_dir() and "__MACOSX" not in parts and not parts[-1].startswith(".")


def _unzip(path: Path, entry: zipfile.ZipInfo) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(entry)


def _damaged(filename: str) -> GridLensError:
    return GridLensError(f"{filename} is damaged or cut short. Fetch or pack it again.")
