"""The series that the loss methods train on, as sources for the ordinary training run.

Their names are those of no column, so a loss task is never one of the operator's own.
"""

from collections.abc import Sequence

import pandas as pd

from forecasting.losses.prediction import Method
from forecasting.losses.record import basis_of
from forecasting.source import Source
from forecasting.task_setup import task_step_s
from grid.measurements.columns import Column
from grid.measurements.derived import power_unit
from grid.network.study import Study


def nodal_target(column: Column) -> str:
    return f"{column.name} ({'as power' if is_energy(column) else 'placed'})"


def loss_target(study: Study, method: Method) -> str:
    """Another network or placement makes another series."""
    return f"Losses {basis_of(study)} ({method})"


def is_energy(column: Column) -> bool:
    return power_unit(column) not in (None, column.unit)


def mended(loads: pd.DataFrame) -> pd.DataFrame:
    """A missing load as on an earlier day, moved as the other loads have moved since.

    With many nodes one of them is often faulty. No later row is used, and a row stays missing
    unless another load vouches for it. This is for models to learn from, never for a total.

    >>> times = pd.date_range("2024-01-01", periods=2, freq="D")
    >>> mended(pd.DataFrame({"a": [10, None], "b": [4, 6]}, times))["a"].tolist()
    [10.0, 15.0]
    """
    earlier = loads.shift(freq="24h").reindex(loads.index)
    earlier = earlier.fillna(loads.shift(freq="48h").reindex(loads.index))
    movement = (loads / earlier).median(axis=1).clip(0.5, 2)
    return loads.fillna(earlier.mul(movement, axis=0))


def nodal_source(study: Study, wanted: Sequence[str]) -> Source:
    """The `wanted` nodal targets, with the dataset's other columns as possible inputs."""
    stored = Source.of(study.store, study.dataset)
    targets = {c.name: nodal_target(c) for c in stored.columns if nodal_target(c) in wanted}
    placed = list(targets)

    def as_targets(raw: pd.DataFrame) -> pd.DataFrame:
        return raw.drop(columns=placed).join(study.as_powers(raw[placed]).rename(columns=targets))

    def clean(table: pd.DataFrame, fit_rows: int) -> pd.DataFrame:
        inputs = [name for name in table if name not in targets.values()]
        sound = as_targets(stored.clean(stored.table[placed + inputs], fit_rows))
        return sound.fillna(mended(sound[list(targets.values())]))[table.columns]

    columns = [
        column.model_copy(update={"name": targets[column.name], "unit": power_unit(column)})
        if column.name in targets
        else column
        for column in stored.columns
    ]
    return Source(
        as_targets(stored.table), columns, task_step_s(study.dataset), stored.country, clean
    )


def loss_source(study: Study, method: Method, actual_mw: pd.Series) -> Source:
    """Cleaned losses are those of the cleaned loads, or of the meters' sound readings."""
    stored, name = Source.of(study.store, study.dataset), loss_target(study, method)
    behind = list(dict.fromkeys(study.settings.metering.columns or study.placement.columns))

    def clean(table: pd.DataFrame, fit_rows: int) -> pd.DataFrame:
        sound = study.as_powers(stored.clean(stored.table[behind], fit_rows))
        is_faulty = sound.isna().any(axis=1)
        cleaned = table.mask(is_faulty, axis=0)
        # Infeed less offtake is a small difference of large readings, which no estimate can mend.
        if is_faulty.any() and not study.is_metered:
            cleaned.loc[is_faulty, name] = study.actual_mw(mended(sound)[is_faulty])
        return cleaned

    columns = [Column(name=name, unit="MW")]
    return Source(
        actual_mw.to_frame(name), columns, task_step_s(study.dataset), stored.country, clean
    )
