"""What every callback of the page starts from."""

from collections.abc import Callable

import pandas as pd
from dash import State

from app.datasets import current_store
from app.page import DATASET_ID, redraw_page
from forecasting.losses.period import coming_loads
from grid.network.settings import LossSettings, update_settings
from grid.network.study import Study

DAYS = "losses-days"
# Hands a callback the dataset's id and the number of days shown.
SHOWN = (DATASET_ID, State(DAYS, "data"))


def open_study(dataset_id: str) -> Study:
    store = current_store()
    return Study.open(store, store.get(dataset_id))


def shown_loads(dataset_id: str, days: int) -> tuple[Study, pd.DataFrame]:
    study = open_study(dataset_id)
    return study, coming_loads(study, days)


def change_settings(dataset_id: str, change: Callable[[LossSettings], LossSettings]) -> None:
    """Store the change, and draw the page again."""
    store = current_store()
    update_settings(store, store.get(dataset_id), change)
    redraw_page()


def period_text(times: pd.DatetimeIndex) -> str:
    """For a saved chart, which would otherwise name the measured span."""
    return f"{times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M}"


def clock_time(instant: pd.Timestamp) -> str:
    return f"{instant:%a} {instant.day} {instant:%b %H:%M}"
