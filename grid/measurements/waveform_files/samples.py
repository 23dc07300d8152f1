"""A record's data file. It is read here because `comtrade` pads a cut-off file with zeros."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import comtrade
import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements import blocks

# Each binary format's number type, and its mark for a missing value.
_BINARY_FORMATS: dict[str, tuple[str, float]] = {
    "BINARY": ("<i2", -(2**15)),
    "BINARY32": ("<i4", -(2**31)),
    "FLOAT32": ("<f4", float(np.finfo(np.float32).min)),
}
_ASCII_MISSING = (99_999, 999_999)


@dataclass(frozen=True)
class Samples:
    elapsed_s: np.ndarray
    # One channel to a row: the analogue ones as stored, before scaling, then the status ones.
    values: np.ndarray


# The time stamps, and the values.
_Rows = tuple[np.ndarray, np.ndarray]


def read_samples(file: IO[bytes], cfg: comtrade.Cfg, filename: str) -> Iterator[Samples]:
    """A block at a time."""
    count, done = cfg.sample_rates[-1][1], 0
    first_stamp, last_s = None, -np.inf
    for stamps, values in _stored_rows(file, cfg, filename):
        kept = slice(count - done if count else None)
        first_stamp = float(stamps[0]) if first_stamp is None else first_stamp
        elapsed_s = _elapsed_s(stamps[kept].astype(float) - first_stamp, done, cfg)
        if not (np.diff(elapsed_s, prepend=last_s) > 0).all():
            raise GridLensError(
                f"{filename} has no sample rate, and its time stamps do not ascend. "
                "Export the record again."
            )
        yield Samples(elapsed_s, values[:, kept])
        done, last_s = done + len(elapsed_s), elapsed_s[-1]
        if done == count:
            break
    if done < max(count, 1):
        raise GridLensError(
            f"{filename} holds {done:,} samples, and its configuration says {count:,}. "
            "It is cut off, or belongs to another record: copy both files again."
        )


def _stored_rows(file: IO[bytes], cfg: comtrade.Cfg, filename: str) -> Iterator[_Rows]:
    data_format = cfg.ft.upper()
    block_rows = blocks.BLOCK_VALUES // (2 + cfg.analog_count + cfg.status_count)
    if data_format == "ASCII":
        return _read_ascii(file, cfg, block_rows, filename)
    if data_format in _BINARY_FORMATS:
        return _read_binary(file, cfg, block_rows, *_BINARY_FORMATS[data_format])
    raise GridLensError(
        f'{filename} is in the unknown format "{cfg.ft}". Export it as ASCII or BINARY.'
    )


def _read_ascii(
    file: IO[bytes], cfg: comtrade.Cfg, block_rows: int, filename: str
) -> Iterator[_Rows]:
    width = 2 + cfg.analog_count + cfg.status_count
    try:
        for cells in pd.read_csv(
            file,
            header=None,
            usecols=range(1, width),
            dtype=float,
            skipinitialspace=True,
            # DOS's mark for the end of a file.
            comment="\x1a",
            chunksize=block_rows,
        ):
            values = np.ascontiguousarray(cells.to_numpy().T)
            analogue = values[1 : 1 + cfg.analog_count]
            analogue[np.isin(analogue, _ASCII_MISSING)] = np.nan
            yield values[0], values[1:]
    except ValueError as error:
        raise GridLensError(
            f"{filename} does not hold rows of {width} numbers, as its configuration says. "
            "Check that the two files belong together."
        ) from error


def _read_binary(
    file: IO[bytes], cfg: comtrade.Cfg, block_rows: int, number_type: str, missing: float
) -> Iterator[_Rows]:
    layout = np.dtype(
        [
            ("number", "<u4"),
            ("stamp", "<u4"),
            ("analogue", number_type, (cfg.analog_count,)),
            ("status", "<u2", (-(-cfg.status_count // 16),)),
        ]
    )
    while len(content := file.read(block_rows * layout.itemsize)) >= layout.itemsize:
        rows = np.frombuffer(content, layout, len(content) // layout.itemsize)
        values = np.empty((cfg.analog_count + cfg.status_count, len(rows)))
        for channel, stored in enumerate(rows["analogue"].T):
            values[channel] = stored
            values[channel, stored == missing] = np.nan
        for bit in range(cfg.status_count):
            values[cfg.analog_count + bit] = rows["status"][:, bit // 16] >> bit % 16 & 1
        yield rows["stamp"], values


def _elapsed_s(ticks: np.ndarray, samples_before: int, cfg: comtrade.Cfg) -> np.ndarray:
    """By the stated rates, which are exact. The stamps serve only where no rate is stated."""
    rates_hz, last_samples = np.array(cfg.sample_rates).T
    if (rates_hz > 0).all() and (np.diff(last_samples, prepend=0) > 0).all():
        knots = np.append(0, last_samples - 1)
        knots_s = np.append(0, np.cumsum(np.diff(knots) / rates_hz))
        return np.interp(np.arange(len(ticks)) + samples_before, knots, knots_s)
    return ticks * cfg.time_base * cfg.timemult
