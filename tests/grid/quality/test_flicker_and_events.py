import numpy as np
import pandas as pd
import pytest

from grid.quality.spectrum.frequency import Timebase
from grid.quality.study import open_study
from grid.quality.survey.measures import Key
from grid.quality.waveform.flicker import Flickermeter
from tests.waveforms import FLICKER_POINTS, flickering, quiet_log, store_table, three_phase

MAINS = {1: (230.94, 0)}


@pytest.mark.parametrize(("volts", "frequency_hz"), FLICKER_POINTS)
def test_the_rectangular_test_points_give_a_pst_of_one(volts, frequency_hz):
    meter = Flickermeter(Timebase(1 / 3_200, frequency_hz))
    points = FLICKER_POINTS[volts, frequency_hz].items()
    for times_s in np.array_split(np.arange(-10 * 3_200, 600 * 3_200) / 3_200, 7):
        meter.feed(
            times_s, np.array([flickering(times_s, volts, frequency_hz, *p) for p in points])
        )
    ((start_s, pst),) = meter.short_term(-10)
    assert start_s == 0
    assert pst == pytest.approx(1, abs=0.05)


def test_a_long_record_gives_pst_plt_and_three_second_values(store):
    times_s = np.arange(7_200 * 400) / 400
    table = pd.DataFrame({"U [V]": flickering(times_s, 230, 50, 110, 2 * 0.722)}, times_s)
    survey = open_study(store, store_table(store, table)).survey
    pst, plt = (survey.values[Key(measure, "v", "L1")] for measure in ("pst", "plt"))
    assert pst[~np.isnan(pst)] == pytest.approx([2] * 12, abs=0.1)
    assert plt[~np.isnan(plt)] == pytest.approx([2], abs=0.1)
    assert (survey.step_s, len(survey.times_s)) == (3, 2_400)


def test_dips_swells_and_interruptions(store):
    table = three_phase(6, MAINS)
    table.loc[1.0:1.2, "U L2 [V]"] *= 0.6
    table.loc[2.5:2.6, "U L3 [V]"] *= 1.2
    table.loc[4.0:4.8] = 0.0
    study = open_study(store, store_table(store, table, nominal_v=400))
    assert [event.kind for event in study.events] == ["dip", "swell", "interruption"]
    assert [event.where for event in study.events[:2]] == ["L2", "L3"]
    assert [event.extreme_pct for event in study.events] == pytest.approx([60, 120, 0], abs=0.2)
    assert [event.start_s for event in study.events] == pytest.approx([1, 2.5, 4], abs=0.011)
    assert [e.end_s - e.start_s for e in study.events] == pytest.approx([0.2, 0.1, 0.8], abs=0.021)
    assert study.survey.overall()[Key("thd", "v", "L2")] < 0.05


def test_a_dip_lasts_until_the_voltage_is_past_the_hysteresis(store):
    table = three_phase(3, MAINS)
    table.loc[1.0:1.5, "U L1 [V]"] *= 0.91
    table.loc[1.0:1.1, "U L1 [V]"] *= 0.9
    (dip,) = open_study(store, store_table(store, table, nominal_v=400)).events
    assert dip.end_s == pytest.approx(1.5, abs=0.02)


def test_bursts_cannot_tell_of_events_or_flicker(store):
    table = three_phase(10, MAINS)
    study = open_study(store, store_table(store, table[table.index % 2 < 0.25]))
    assert study.events is None
    assert not study.survey.places("pst", "v")


def test_a_logs_minima_give_its_dips(store):
    log = quiet_log(1).assign(**{f"UL{phase}_min_[V]": 229.0 for phase in "123"})
    log.loc["2024-01-01 05:00", "UL2_min_[V]"] = 184.75
    (dip,) = open_study(store, store_table(store, log, kind="trend", nominal_v=400)).events
    assert (dip.kind, dip.where, dip.start_s, round(dip.extreme_pct)) == ("dip", "L2", 18_000, 80)
