"""COMTRADE records (IEEE C37.111 of 1991, 1999 and 2013) as tables."""

from grid.measurements.waveform_files.record import (
    Record,
    is_comtrade,
    read_records,
    with_data_files,
)

__all__ = ["Record", "is_comtrade", "read_records", "with_data_files"]
