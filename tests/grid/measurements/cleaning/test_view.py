import numpy as np
import pandas as pd
import pytest

from grid.errors import GridLensError
from grid.measurements.cleaning import apply_decisions, cleaned_view
from grid.measurements.cleaning.completeness import absent_rows, daily_completeness_pct
from grid.measurements.cleaning.decisions import Decision, decide, parse_span, undo
from grid.measurements.cleaning.health import column_health, dataset_health, explained_spans
from grid.measurements.cleaning.reasons import FAULTS, Reason
from grid.measurements.dataset import Site
from grid.measurements.derived.editing import add_signal
from grid.measurements.meaning import describe_columns
from tests.sound_signals import sound_signals

SOUND = sound_signals(days=35)
SPIKE, SHORT_GAP, LONG_GAP, DROPOUT = 100, slice(200, 202), slice(300, 303), slice(400, 410)


@pytest.fixture
def raw():
    table = SOUND[["town_MW", "solar_MW"]].assign(Flag=None).rename_axis("time")
    for rows, value in ((SPIKE, 50), (SHORT_GAP, np.nan), (LONG_GAP, np.nan), (DROPOUT, 0)):
        table.iloc[rows, 0] = value
    table.iloc[600:603, 2] = "X"
    return table.drop(table.index[700:724])


@pytest.fixture
def dataset(store, raw):
    site = Site(timezone="Europe/Berlin")
    return store.create("feeders", "trend", raw, describe_columns(raw), site=site)


def decision(action, rows, column="town_MW"):
    times = SOUND.index[rows]
    return Decision(action=action, column=column, start=times[0], end=times[-1])


def test_only_faults_change_and_only_short_gaps_are_filled(store, dataset, raw):
    cleaned = cleaned_view(store, dataset)
    town = cleaned["town_MW"].to_numpy()
    assert town[SPIKE] == pytest.approx((town[SPIKE - 1] + town[SPIKE + 1]) / 2)
    np.testing.assert_allclose(town[199:203], np.linspace(town[199], town[202], 4))
    np.testing.assert_array_equal(np.flatnonzero(np.isnan(town)), np.r_[LONG_GAP, DROPOUT])
    touched = raw.index[np.r_[SPIKE, SHORT_GAP, DROPOUT]]
    pd.testing.assert_frame_equal(cleaned.drop(touched), raw.drop(touched))
    pd.testing.assert_frame_equal(store.read(dataset), raw)


def test_kept_findings_give_the_same_view(store, dataset):
    fresh = cleaned_view(store, dataset)
    dataset_health(store, dataset)
    pd.testing.assert_frame_equal(cleaned_view(store, dataset), fresh)


def test_the_latest_decision_holds_until_it_is_undone(store, dataset, raw):
    exclusion = decision("exclude", slice(SPIKE, SPIKE + 1), column=None)
    decide(store, dataset, decision("restore", slice(90, 110)))
    decide(store, dataset, exclusion)
    assert cleaned_view(store, dataset).iloc[SPIKE, :2].isna().all()
    assert apply_decisions(store, dataset, raw, raw).iloc[SPIKE, :2].isna().all()
    undo(store, dataset, exclusion)
    assert cleaned_view(store, dataset).iloc[SPIKE, 0] == 50
    assert apply_decisions(store, dataset, raw, raw.shift()).iloc[SPIKE, 0] == 50


def test_a_derived_signal_is_cleaned_through_its_terms(store, dataset):
    dataset = add_signal(store, dataset, "net", add=["town_MW"], subtract=["solar_MW"])
    decide(store, dataset, decision("exclude", slice(500, 501)))
    terms = cleaned_view(store, dataset, ["town_MW", "solar_MW"])
    net = cleaned_view(store, dataset, ["net"])["net"]
    np.testing.assert_allclose(
        net.drop(net.index[SPIKE]), (terms["town_MW"] - terms["solar_MW"]).drop(net.index[SPIKE])
    )
    assert net.iloc[SPIKE] < 12


def test_a_typed_span_is_on_the_sites_clock(store, dataset):
    start, end = parse_span("2024-03-31 00:00", "2024-03-31", dataset)
    decide(store, dataset, Decision(action="exclude", column="solar_MW", start=start, end=end))
    assert cleaned_view(store, dataset)["solar_MW"].isna().sum() == 46


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("", ""),
        ("01/04/2024", "2024-04-02"),
        ("2024-04-02", "2024-03-20"),
        ("2030-01-01", "2031-01-01"),
    ],
)
def test_a_senseless_span_is_refused(store, dataset, first, last):
    def exclude():
        start, end = parse_span(first, last, dataset)
        decide(store, dataset, Decision(action="exclude", column=None, start=start, end=end))

    with pytest.raises(GridLensError, match="span"):
        exclude()


def test_health_counts_and_explains_every_span(store, dataset):
    health = dataset_health(store, dataset)
    assert (health.total(*FAULTS), health.total(Reason.MISSING)) == (11, 5 + 2 * 24)
    assert (health.expected_rows, health.flagged_rows) == (len(SOUND), 3)
    spans = explained_spans(column_health(store, dataset, "town_MW"), limit=10)
    assert spans[["reason", "rows", "outcome"]].to_numpy().tolist() == [
        [Reason.SPIKE, 1, "Interpolated"],
        [Reason.DROPOUT, 10, "Left empty"],
        [Reason.MISSING, 2, "Interpolated"],
        [Reason.MISSING, 3, "Left empty"],
        [Reason.MISSING, 24, "Left out"],
        [Reason.ANALYSER_FLAG, 3, "Kept"],
    ]
    assert "to 50 MW" in spans["why"][0]


def test_a_transfer_names_the_load_that_moved_the_other_way(store):
    moved = 3.0 * (SOUND.index >= "2024-03-20")
    table = pd.DataFrame(
        {"a_MW": SOUND["town_MW"] + moved, "b_kW": 1e3 * (SOUND["town_MW"] - moved)}
    )
    dataset = store.create("pair", "trend", table, describe_columns(table))
    (why,) = explained_spans(column_health(store, dataset, "a_MW"), limit=10)["why"]
    assert "rose by about 3 MW" in why
    assert '"b_kW" moved the other way' in why


def test_completeness_knows_clock_changes_and_absent_rows(raw):
    complete_pct = daily_completeness_pct(raw["solar_MW"])
    assert complete_pct[complete_pct != 100].to_dict() == {
        pd.Timestamp("2024-03-18"): pytest.approx(100 * 28 / 48, abs=0.01),
        pd.Timestamp("2024-03-19"): pytest.approx(100 * 44 / 48, abs=0.01),
    }
    assert absent_rows(raw.index).to_numpy().tolist() == [[SOUND.index[700], SOUND.index[723], 24]]


def test_a_column_with_a_longer_step_lacks_nothing(store):
    table = SOUND[["town_MW"]].assign(hourly_MWh=SOUND["town_MW"][::2])
    dataset = store.create("mixed", "trend", table, describe_columns(table))
    dataset = add_signal(store, dataset, "hourly", add=["hourly_MWh"])
    assert dataset_health(store, dataset).total(Reason.MISSING) == 0
    assert (daily_completeness_pct(table["hourly_MWh"]) == 100).all()
    cleaned = cleaned_view(store, dataset)
    np.testing.assert_allclose(cleaned["hourly_MWh"], table["hourly_MWh"])
    np.testing.assert_allclose(cleaned["hourly"], table["hourly_MWh"])
