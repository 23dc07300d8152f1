"""From a .cff file, or a .cfg with its .dat, to a table of primary values."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column
from grid.measurements.text import decode
from grid.measurements.waveform_files.configuration import Configuration, read_configuration
from grid.measurements.waveform_files.samples import read_samples

_COMPANIONS = (".dat", ".hdr", ".inf")
_SECTION = rb"(?i)--- file type: *%s[^\n]*\n"
# Room for any configuration, and for the notes that follow it in a .cff file.
_HEAD_BYTES = 1 << 24

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class _DataFile:
    name: str
    opener: Opener
    offset: int = 0


@dataclass(frozen=True)
class Record:
    filename: str
    # Indexed by time: naive, or UTC if the record gives an offset, or seconds if it has no date.
    blocks: Iterator[pd.DataFrame]
    columns: tuple[Column, ...]
    encoding: str
    # What was done to the values, in sentences.
    notes: tuple[str, ...]


def is_comtrade(filename: str, filenames: list[str]) -> bool:
    """Whether a file is part of a record. A .dat is, only if a .cfg comes with it."""
    has_configuration = any(_suffix(name) == ".cfg" for name in filenames)
    suffix = _suffix(filename)
    return suffix in (".cfg", ".cff") or (has_configuration and suffix in _COMPANIONS)


def with_data_files(paths: list[Path]) -> list[Path]:
    """A .cfg that is named without any .dat brings the one that lies beside it."""
    if any(_suffix(path.name) == ".dat" for path in paths):
        return paths
    configurations = (path for path in paths if _suffix(path.name) == ".cfg")
    beside = (
        path.with_suffix(".DAT" if path.suffix.isupper() else ".dat") for path in configurations
    )
    return [*paths, *filter(Path.is_file, beside)]


def read_records(files: Mapping[str, Opener], encoding: str | None = None) -> Iterator[Record]:
    """Every record among these files, which are keyed by name."""
    for name, opener in files.items():
        if _suffix(name) not in (".cfg", ".cff"):
            continue
        with opener() as file:
            head = file.read(_HEAD_BYTES)
        if _suffix(name) == ".cff":
            described, data_offset = _sections(name, head)
            data = _DataFile(name, opener, data_offset)
        else:
            described, data_name = head, _data_file(name, list(files))
            data = _DataFile(data_name, files[data_name])
        yield _read_record(name, described, data, encoding)


def _suffix(filename: str) -> str:
    return PurePath(filename).suffix.lower()


def _data_file(configuration: str, filenames: list[str]) -> str:
    data_files = [name for name in filenames if _suffix(name) == ".dat"]
    namesakes = [name for name in data_files if name[:-4].lower() == configuration[:-4].lower()]
    is_only_pair = len(data_files) == sum(_suffix(name) == ".cfg" for name in filenames) == 1
    if not namesakes and not is_only_pair:
        raise GridLensError(
            f"{configuration} only describes a record. Add its data file, {configuration[:-4]}.dat."
        )
    return (namesakes or data_files)[0]


def _sections(filename: str, content: bytes) -> tuple[bytes, int]:
    """The configuration, and where the data starts."""
    configuration = re.search(_SECTION % b"CFG" + rb"((?s:.*?))--- file type", content)
    data = re.search(_SECTION % b"DAT", content)
    if configuration is None or data is None:
        raise GridLensError(f"{filename} lacks its CFG or DAT section. Export the record again.")
    return configuration[1], data.end()


def _read_record(filename: str, described: bytes, data: _DataFile, encoding: str | None) -> Record:
    text, encoding = decode(described.rstrip(b"\x1a"), filename, encoding)
    configuration = read_configuration(text, filename)
    columns, ratios = configuration.columns, configuration.ratios
    scaled = [f"{c.name} × {r:.6g}" for c, r in zip(columns, ratios, strict=False) if r != 1]
    notes = [f"Secondary values were made primary: {', '.join(scaled)}."] if scaled else []
    if skew_us := np.ptp([channel.skew for channel in configuration.cfg.analog_channels] or [0]):
        notes.append(
            f"The channels were sampled up to {skew_us:g} µs apart, which is not corrected."
        )
    blocks = _blocks(configuration, data, [column.name for column in columns])
    return Record(filename, blocks, columns, encoding, tuple(notes))


def _blocks(
    configuration: Configuration, data: _DataFile, names: list[str]
) -> Iterator[pd.DataFrame]:
    channels, ratios = configuration.cfg.analog_channels, configuration.ratios
    with data.opener() as file:
        file.seek(data.offset)
        for samples in read_samples(file, configuration.cfg, data.name):
            for values, channel, ratio in zip(samples.values, channels, ratios, strict=False):
                values *= channel.a * ratio
                values += channel.b * ratio
            index = pd.Index(samples.elapsed_s, name="time")
            if (start := configuration.start) is not None:
                instants_ns = start.value + np.rint(samples.elapsed_s * 1e9).astype(np.int64)
                index = pd.DatetimeIndex(instants_ns, tz=start.tz, name="time")
            yield pd.DataFrame(samples.values.T, index, names)
