import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grid.measurements.cleaning import clean_causally
from grid.measurements.meaning import describe_columns
from tests.injected_faults import inject_faults
from tests.sound_signals import sound_signals

SOUND = sound_signals(days=42)
COLUMNS = describe_columns(SOUND)
FIT_ROWS = 48 * 30
FAULTY, TRUTH = inject_faults(SOUND, seed=3, share=0.03)
CLEANED = clean_causally(FAULTY, COLUMNS, fit_rows=FIT_ROWS)
# The future matters most in the middle of a fault.
CUTS = [FIT_ROWS, *(FIT_ROWS + np.flatnonzero(TRUTH[FIT_ROWS:].any(axis=1)))]


@given(st.sampled_from(CUTS), st.sampled_from(["cut", "zero", "hold", "scale", "blank"]))
def test_no_row_depends_on_a_later_one(known_rows, future):
    altered = FAULTY.copy()
    held = FAULTY.iloc[known_rows - 1].to_numpy()
    altered.iloc[known_rows:] = {"zero": 0, "hold": held, "scale": held * 9}.get(future, np.nan)
    altered = altered[:known_rows] if future == "cut" else altered
    cleaned = clean_causally(altered, COLUMNS, fit_rows=FIT_ROWS)
    pd.testing.assert_frame_equal(cleaned[:known_rows], CLEANED[:known_rows])


def test_faults_are_blanked_as_they_arrive_and_nothing_is_filled():
    table = SOUND.copy()
    town = table["town_MW"].to_numpy()
    town[1500] *= 1.5
    town[1600:1604] = 0
    town[1700:1712] = town[1699]
    town[1800] = np.nan
    cleaned = clean_causally(table, COLUMNS, fit_rows=FIT_ROWS)
    blank = np.flatnonzero(cleaned["town_MW"].isna()).tolist()
    # It takes a few repeats to know that a meter is stuck.
    assert blank == [1500, *range(1600, 1604), *range(1702, 1712), 1800]
    pd.testing.assert_frame_equal(cleaned.fillna(table), table)


def test_a_lasting_step_is_soon_believed():
    table = SOUND.copy()
    table.iloc[1600:, 0] *= 1.6
    assert 0 < clean_causally(table, COLUMNS, fit_rows=FIT_ROWS)["town_MW"].isna().sum() <= 12


@pytest.mark.parametrize("fit_rows", [0, 1, 5, 30, 10_000])
def test_any_amount_of_history_will_do(fit_rows):
    table = SOUND[:100].assign(factory_kW=np.nan)
    assert clean_causally(table, COLUMNS, fit_rows=fit_rows).shape == table.shape


@pytest.mark.parametrize(
    "task",
    ["gb-daily", "site-thd", "steel-plant", "substation-flow", "vertical-flow", "zone-loads"],
)
def test_real_signals_are_left_alone(real_data, task):
    table = pd.read_csv(real_data / "tasks" / f"{task}.csv.gz", index_col=0, parse_dates=True)
    cleaned = clean_causally(table, describe_columns(table), fit_rows=int(0.7 * len(table)))
    assert (cleaned.isna() & table.notna()).to_numpy().mean() < 0.001
    pd.testing.assert_series_equal(cleaned.max(), table.max())
