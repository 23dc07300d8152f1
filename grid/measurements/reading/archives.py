"""Files on disk, and the files packed inside them."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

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
    load: Callable[[], bytes]
    # An archive may also hold notes and pictures, which are passed over.
    is_archived: bool = False

    def read(self) -> bytes:
        try:
            return self.load()
        except _DAMAGE as error:
            raise _damaged(self.name) from error


def members(file: InputFile) -> Iterator[Member]:
    """The kind of packing is told by the content, whatever the name says."""
    file.check()
    with file.path.open("rb") as opened:
        signature = opened.read(4)
    if signature.startswith(b"\x1f\x8b"):
        yield Member(file.name.removesuffix(".gz"), partial(_gunzip, file))
    elif signature in (b"PK\x03\x04", b"PK\x05\x06"):
        yield from _zip_members(file)
    else:
        yield Member(file.name, file.path.read_bytes)


def _gunzip(file: InputFile) -> bytes:
    # A gzip file does not state its size reliably, so it is measured before it is held in memory.
    with gzip.open(file.path) as packed:
        first = packed.read(_CHUNK_BYTES)
        size_bytes = len(first)
        while size_bytes <= limits.UNPACKED_BYTES and (chunk := packed.read(_CHUNK_BYTES)):
            size_bytes += len(chunk)
        limits.check_unpacked_size(size_bytes, file.name)
        if size_bytes == len(first):
            return first
        packed.seek(0)
        return packed.read(size_bytes)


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
        yield Member(file.name, file.path.read_bytes)
        return
    for entry in sorted(entries, key=lambda entry: entry.filename):
        yield Member(entry.filename, partial(_unzip, file.path, entry), is_archived=True)


def _is_content(entry: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(entry.filename).parts
    return not entry.is_dir() and "__MACOSX" not in parts and not parts[-1].startswith(".")


def _unzip(path: Path, entry: zipfile.ZipInfo) -> bytes:
    with zipfile.ZipFile(path) as archive, archive.open(entry) as packed:
        return packed.read(entry.file_size + 1)


def _damaged(filename: str) -> GridLensError:
    return GridLensError(f"{filename} is damaged or cut short. Fetch or pack it again.")
