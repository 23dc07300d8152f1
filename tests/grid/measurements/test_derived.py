import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grid.measurements.columns import Column, Quantity
from grid.measurements.derived import as_power, consumption
from grid.measurements.meaning import describe_columns

ENERGY = Column(name="E", unit="kWh")
REGISTER = Column(name="E", unit="kWh", is_register=True)


def quarter_hours(values):
    return pd.Series(values, pd.date_range("2024-03-01", periods=len(values), freq="15min"), float)


@pytest.fixture
def lines(store):
    table = pd.DataFrame(
        {
            "in_MW": quarter_hours([3, 4, np.nan, 1]),
            "out_kW": [500.0, 0, 0, 4000],
            "mill_kWh": 250.0,
            "U_kV": 20.0,
            "other": 1.0,
        }
    )
    return store.create("lines", "trend", table, describe_columns(table))


def test_energy_is_divided_by_its_own_interval_across_gaps_and_changes_of_step():
    hourly = pd.date_range("2024-03-01", periods=48, freq="h").delete([10, 11, 13])
    times = hourly.append(pd.date_range("2024-03-03", periods=60, freq="10min"))
    energy = pd.Series([600.0] * 45 + [100.0] * 60, times)
    np.testing.assert_allclose(as_power(energy, ENERGY, "MW"), 0.6)


def test_the_day_of_a_clock_change_has_its_true_length():
    days = pd.date_range("2024-03-29", periods=5, tz="Europe/Berlin")
    np.testing.assert_allclose(as_power(pd.Series([24.0, 24, 23, 24, 24], days), ENERGY, "kW"), 1)


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=40))
def test_a_net_register_gives_back_what_was_used(used):
    used = [*used, -5, -5, -5]
    register = quarter_hours(np.cumsum([10_000, *used]))
    np.testing.assert_allclose(as_power(register, REGISTER, "kW")[:-1], 4 * np.array(used))


def test_a_reset_a_lost_reading_and_a_gap_are_unknown_and_never_a_peak():
    register = quarter_hours([*range(500, 560), *range(1, 41)])
    register.iloc[20] = 0
    used = consumption(register.drop(register.index[30:35]), REGISTER)
    assert set(used.dropna()) == {1}
    assert used.isna().sum() == 5


def test_an_unknown_or_foreign_unit_gives_no_power():
    assert as_power(quarter_hours([1, 2]), Column(name="load"), "MW") is None
    assert as_power(quarter_hours([1, 2]), ENERGY, "Mvar") is None


def test_a_register_agrees_with_the_meters_own_power(real_data):
    path = sorted((real_data / "quality/charging-site").iterdir())[1]
    table = pd.read_csv(path, index_col=0, parse_dates=True)[["EP_IMP_kWh", "Psum_kW"]]
    power = as_power(table["EP_IMP_kWh"], describe_columns(table)[0], "kW")
    # The power column holds one sample a minute, so it cannot agree exactly.
    assert power.mean() == pytest.approx(table["Psum_kW"].mean(), rel=0.05)


def test_a_signed_sum_is_a_column_like_any_other(gridlens, store, lines):
    terms = ("--add", "in_MW", "--add", "mill_kWh", "--subtract", "out_kW")
    assert gridlens("derive", "lines", "net", *terms, "--json").json["unit"] == "MW"
    dataset = store.named("lines")
    assert dataset.column("net").quantity == Quantity.ACTIVE_POWER
    np.testing.assert_allclose(store.read(dataset, ["net"])["net"], [3.5, 5, np.nan, -2])
    assert pd.read_csv(io.StringIO(gridlens("export", "lines").stdout))["net"][0] == 3.5
    assert gridlens("derive", "lines", "net", "--remove").code == 0
    assert store.named("lines") == lines


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["in_MW", "--add", "out_kW"], "another name"),
        (["x"], "at least one column"),
        (["x", "--add", "in_MW", "--add", "U_kV"], "one quantity"),
        (["x", "--add", "in_MW", "--add", "other"], "has no unit"),
        (["x", "--add", "in_MW", "--unit", "horses"], "a unit that fits"),
        (["x_kW", "--add", "in_MW", "--unit", "MW"], "Change one"),
        (["x", "--add", "nothing"], "has no column"),
        (["in_MW", "--remove"], "is measured"),
    ],
)
def test_a_senseless_signal_is_refused(gridlens, store, lines, arguments, advice):
    outcome = gridlens("derive", "lines", *arguments)
    assert (outcome.code, advice in outcome.stderr) == (2, True)
    assert store.named("lines") == lines


def test_a_derived_signal_follows_its_dataset_into_the_next_file(gridlens, store, tmp_path):
    meter = pd.DataFrame({"reading_kWh": quarter_hours(9000 + 25 * np.arange(8))})
    for name, part in {"first.csv": meter[:4], "next.csv": meter[4:]}.items():
        part.to_csv(tmp_path / name, index_label="time")
    assert gridlens("import", "meter", tmp_path / "first.csv").code == 0
    assert gridlens("derive", "meter", "load_kW", "--add", "reading_kWh").code == 0
    assert gridlens("import", "meter", tmp_path / "next.csv").code == 0
    np.testing.assert_allclose(store.read(store.named("meter"))["load_kW"], [100] * 7 + [np.nan])
