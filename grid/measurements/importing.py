"""From files to a stored dataset."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from grid.errors import GridLensError
from grid.measurements.columns import Column
from grid.measurements.dataset import Dataset, Kind, Site
from grid.measurements.store import DatasetStore


def import_files(
    store: DatasetStore, name: str, paths: Sequence[Path], timezone: str | None = None
) -> Dataset:
    table = pd.concat(_read(path) for path in paths).sort_index()
    if timezone:
        table = table.tz_convert(timezone) if table.index.tz else table.tz_localize(timezone)
    is_waveform = table.index.to_series().diff().median() < pd.Timedelta(milliseconds=5)
    columns = [Column(name=name, is_text=table[name].dtype == object) for name in table]
    kind: Kind = "waveform" if is_waveform else "trend"
    return store.create(name, kind, table, columns, site=Site(timezone=timezone))


def _read(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, index_col=0)
        table.index = pd.to_datetime(table.index.astype(str), format="ISO8601")
    except ValueError as error:
        raise GridLensError(f"{path.name} has no time column. Add one.") from error
    return table.astype(dict.fromkeys(table.select_dtypes("number"), float))
