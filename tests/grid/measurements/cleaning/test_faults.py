import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

from grid.measurements.cleaning.dbscan import EPSILON, MIN_POINTS, in_main_clusters
from grid.measurements.cleaning.findings import survey
from grid.measurements.cleaning.reasons import FAULTS, Reason
from grid.measurements.meaning import describe_columns
from tests.injected_faults import faulty_values, inject_faults
from tests.sound_signals import sound_signals

SOUND = sound_signals()
NOON = 48 * 9 + 24


def found(table, *reasons):
    """Each span as its column, reason, start and stop."""
    spans = survey(table, describe_columns(table))
    spans = spans[spans["reason"].isin(reasons or FAULTS)]
    return [tuple(span) for span in spans.drop(columns="size").to_numpy()]


def changed(name, rows, change):
    table = SOUND[[name]].copy()
    table.iloc[rows, 0] = change(table[name].to_numpy()[rows])
    return table


def test_binned_slices_cluster_as_plain_dbscan_does():
    random = np.random.default_rng(0)
    slices = [np.round(random.standard_t(2, 400) * 8) / 8 for _ in range(3)]
    plain = [DBSCAN(EPSILON, min_samples=MIN_POINTS).fit_predict(s[:, None]) for s in slices]
    expected = np.concatenate([labels == pd.Series(labels).mode()[0] for labels in plain])
    actual = in_main_clusters(
        np.concatenate(slices), np.repeat(range(3), 400), MIN_POINTS, least_share=0.5
    )
    np.testing.assert_array_equal(actual, expected)
    assert not expected.all()


def test_night_reverse_flow_and_shift_work_are_no_faults():
    assert found(SOUND, *FAULTS, Reason.LEVEL_SHIFT) == []
    assert len(found(SOUND[["solar_MW"]], Reason.IDLE)) == 71


def test_a_heat_wave_and_a_holiday_are_no_faults():
    heat = changed("town_MW", slice(960, 1200), lambda mw: mw * (1 + 0.7 * np.hanning(240)))
    holiday = changed(
        "factory_kW", slice(48 * 9, 48 * 10), lambda kw: SOUND["factory_kW"][240:288].to_numpy()
    )
    assert found(heat, *FAULTS, Reason.LEVEL_SHIFT) == found(holiday) == []


def test_a_holiday_in_daily_data_is_no_spike():
    daily = sound_signals(days=200)[["factory_kW"]].resample("D").mean() + 100
    daily.iloc[100] = daily.iloc[5]
    assert found(daily) == []


@given(
    st.integers(0, len(SOUND) - 1),
    st.integers(1, 4),
    st.sampled_from([-1, 0.1, 0.5, 1.5, 3, 1000]),
)
def test_a_spike_is_found_wherever_it_falls(start, rows, factor):
    stop = min(start + rows, len(SOUND))
    table = changed("town_MW", slice(start, stop), lambda mw: mw * factor)
    assert found(table) == [("town_MW", Reason.SPIKE, start, stop)]


@pytest.mark.parametrize("name", SOUND.columns)
def test_dropouts_and_stuck_meters_are_found_in_every_kind_of_signal(name):
    rows = slice(NOON, NOON + 6)
    assert found(changed(name, rows, lambda _: 0)) == [(name, Reason.DROPOUT, NOON, NOON + 6)]
    assert found(changed(name, rows, lambda v: v[0])) == [(name, Reason.STUCK, NOON + 1, NOON + 6)]


def test_a_meter_that_is_out_for_weeks_is_no_idle_plant():
    table = changed("town_MW", slice(1000, 2000), lambda _: 0)
    assert found(table) == [("town_MW", Reason.DROPOUT, 1000, 2000)]


def test_a_shutdown_is_idle():
    table = changed("factory_kW", slice(1008, 1680), lambda _: 0)
    assert found(table, *FAULTS, Reason.IDLE) == [("factory_kW", Reason.IDLE, 1008, 1680)]


@pytest.mark.parametrize("name", ["town_MW", "net_MW"])
def test_a_loggers_error_code_is_found_however_often_and_long(name):
    rows = np.r_[100:102, 500:506, 900:1000, 1500:1530, 2000:2009]
    is_faulty = faulty_values(changed(name, rows, lambda _: -9999))
    np.testing.assert_array_equal(np.flatnonzero(is_faulty), rows)


def test_a_limit_a_coarse_meter_and_a_schedule_are_not_stuck():
    table = pd.DataFrame(
        {
            "clipped_MW": SOUND["solar_MW"].clip(upper=9),
            "coarse_MW": SOUND["town_MW"].round(),
            "rating_MW": np.repeat(np.arange(20.0, 50), [48] * 29 + [len(SOUND) - 48 * 29]),
        }
    )
    assert found(table) == []


def test_a_banks_switching_is_no_spike():
    minutes = pd.date_range("2024-03-04", periods=len(SOUND), freq="min")
    is_off = np.isin(np.arange(len(SOUND)) // 120, [3, 9, 10, 17, 22])
    noise = np.random.default_rng(0).normal(0, 0.03, len(SOUND))
    assert found(pd.DataFrame({"Q_Mvar": 1 + 2 * is_off + noise}, minutes)) == []


def test_an_interruption_that_reads_nearly_zero_is_a_dropout():
    table = changed("town_MW", slice(500, 503), lambda mw: mw / 1000)
    assert found(table) == [("town_MW", Reason.DROPOUT, 500, 503)]


@pytest.mark.parametrize("header", ["THD_I_pct", "H5_UL1_[%]", "P_max_kW", "Price", "Ang_Ia"])
def test_some_quantities_keep_their_spikes(header):
    table = changed("town_MW", slice(500, 501), lambda mw: 3 * mw)
    assert found(table.set_axis([header], axis=1)) == []


def test_a_lasting_step_is_a_possible_transfer_and_no_fault():
    table = changed("town_MW", slice(48 * 40, None), lambda mw: mw + 5)
    (shift,) = survey(table, describe_columns(table)).itertuples()
    assert (shift.reason, table.index[shift.start].date()) == (
        Reason.LEVEL_SHIFT,
        table.index[48 * 40].date(),
    )
    assert shift.size == pytest.approx(5, rel=0.05)


@given(st.lists(st.sampled_from([0, 1, 2.5, -7, 1e12, np.nan, np.inf]), min_size=1, max_size=60))
def test_any_values_can_be_surveyed(values):
    table = pd.DataFrame({"P_MW": values}, SOUND.index[: len(values)], dtype=float)
    assert all(0 <= start < stop <= len(table) for *_, start, stop in found(table, *Reason))


def read_task(real_data, name):
    return pd.read_csv(real_data / "tasks" / f"{name}.csv.gz", index_col=0, parse_dates=True)


def test_faults_in_real_loads_are_found(real_data):
    sound = read_task(real_data, "zone-loads").tz_convert("America/New_York")
    faulty, truth = inject_faults(sound, seed=11)
    is_found = faulty_values(faulty)
    assert is_found[truth > 0].mean() >= 0.95
    assert is_found[truth == 0].mean() <= 0.002
    kept = sound.mask(faulty_values(sound))
    pd.testing.assert_frame_equal(kept.resample("YE").max(), sound.resample("YE").max())


def test_a_transfer_between_real_loads_is_told_from_the_weather(real_data):
    table = read_task(real_data, "zone-loads").tz_convert("America/New_York")
    table.iloc[20_000:, :2] += [400, -400]
    table = table.drop(table.index[9000:9020])
    assert [span[0] for span in found(table, Reason.LEVEL_SHIFT)] == list(table.columns[:2])


@pytest.mark.parametrize("task", ["steel-plant", "substation-flow"])
def test_rough_real_signals_keep_their_peaks(real_data, task):
    table = read_task(real_data, task)
    is_found = faulty_values(table)
    assert is_found.mean() <= 0.005
    extremes = ["min", "max"]
    pd.testing.assert_frame_equal(table.mask(is_found).agg(extremes), table.agg(extremes))
