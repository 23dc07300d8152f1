"""A backtest's errors by lead, by hour of the day, and by a plant's state."""

import pandas as pd

from grid.measurements.columns import Quantity
from grid.measurements.dataset import Dataset

_MAX_STATES = 12


def errors_by(rows: pd.DataFrame, groups: pd.Index | pd.Series) -> pd.DataFrame:
    """`rows` is from `Forecasts.of_target`, and `groups` has a value for each."""
    errors = pd.Series((rows["forecast"] - rows["measured"]).to_numpy())
    keys = groups.to_numpy()
    table = {
        "mae": errors.abs().groupby(keys).mean(),
        "bias": errors.groupby(keys).mean(),
        "count": errors.groupby(keys).count(),
    }
    return pd.DataFrame(table).dropna()


def state_columns(dataset: Dataset) -> list[str]:
    """Columns such as a bank's state or a furnace's stage."""
    return [c.name for c in dataset.columns if c.is_text or c.quantity == Quantity.STATE]


def errors_by_state(rows: pd.DataFrame, states: pd.Series) -> pd.DataFrame:
    """By the state at the time forecast, for the commonest states."""
    known = states.dropna()
    labels = known.map(lambda state: f"{state:g}" if isinstance(state, float) else str(state))
    at_leads = labels[~labels.index.duplicated()].reindex(rows.index, method="ffill")
    return errors_by(rows, at_leads).nlargest(_MAX_STATES, "count").sort_index()
