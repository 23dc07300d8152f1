"""A record's data file. It is read here because `comtrade` pads a cut-off file with zeros."""

import io
from dataclasses import dataclass

import comtrade
import numpy as np
import pandas as pd

from grid.errors import GridLensError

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


def read_samples(content: bytes | memoryview, cfg: comtrade.Cfg, filename: str) -> Samples:
    data_format = cfg.ft.upper()
    if data_format == "ASCII":
        stamps, values = _read_ascii(bytes(content), cfg, filename)
    elif data_format in _BINARY_FORMATS:
        stamps, values = _read_binary(content, cfg, *_BINARY_FORMATS[data_format])
    else:
        raise GridLensError(
            f'{filename} is in the unknown format "{cfg.ft}". Export it as ASCII or BINARY.'
        )
    count = cfg.sample_rates[-1][1]
    if len(stamps) < max(count, 1):
        raise GridLensError(
            f"{filename} holds {len(stamps):,} samples, and its configuration says {count:,}. "
            "It is cut off, or belongs to another record: copy both files again."
        )
    count = count or len(stamps)
    return Samples(_elapsed_s(stamps[:count], cfg, filename), values[:, :count])


def _read_ascii(content: bytes, cfg: comtrade.Cfg, filename: str) -> tuple[np.ndarray, np.ndarray]:
    width = 2 + cfg.analog_count + cfg.status_count
    try:
        cells = pd.read_csv(
            io.BytesIO(content.rstrip(b"\x1a \r\n")),
            header=None,
            usecols=range(1, width),
            dtype=float,
            skipinitialspace=True,
        )
    except ValueError as error:
        raise GridLensError(
            f"{filename} does not hold rows of {width} numbers, as its configuration says. "
            "Check that the two files belong together."
        ) from error
    values = np.ascontiguousarray(cells.to_numpy().T)
    analogue = values[1 : 1 + cfg.analog_count]
    analogue[np.isin(analogue, _ASCII_MISSING)] = np.nan
    return values[0], values[1:]


def _read_binary(
    content: bytes | memoryview, cfg: comtrade.Cfg, number_type: str, missing: float
) -> tuple[np.ndarray, np.ndarray]:
    layout = np.dtype(
        [
            ("number", "<u4"),
            ("stamp", "<u4"),
            ("analogue", number_type, (cfg.analog_count,)),
            ("status", "<u2", (-(-cfg.status_count // 16),)),
        ]
    )
    rows = np.frombuffer(content, layout, len(content) // layout.itemsize)
    values = np.empty((cfg.analog_count + cfg.status_count, len(rows)))
    for channel, stored in enumerate(rows["analogue"].T):
        values[channel] = stored
        values[channel, stored == missing] = np.nan
    for bit in range(cfg.status_count):
        values[cfg.analog_count + bit] = rows["status"][:, bit // 16] >> bit % 16 & 1
    return rows["stamp"], values


def _elapsed_s(stamps: np.ndarray, cfg: comtrade.Cfg, filename: str) -> np.ndarray:
    """By the stated rates, which are exact. The stamps serve only where no rate is stated."""
    rates_hz, last_samples = np.array(cfg.sample_rates).T
    if (rates_hz > 0).all() and (np.diff(last_samples, prepend=0) > 0).all():
        knots = np.append(0, last_samples - 1)
        knots_s = np.append(0, np.cumsum(np.diff(knots) / rates_hz))
        return np.interp(np.arange(len(stamps)), knots, knots_s)
    elapsed_s = (stamps.astype(float) - stamps[0]) * cfg.time_base * cfg.timemult
    if not (np.diff(elapsed_s) > 0).all():
        raise GridLensError(
            f"{filename} has no sample rate, and its time stamps do not ascend. "
            "Export the record again."
        )
    return elapsed_s
