import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grid.quality.spectrum.frequency import NoFundamentalError, find_timebase
from grid.quality.spectrum.spectra import Spectra, stretch_spectra, window_spectra
from grid.quality.spectrum.windows import cut_blocks
from tests.waveforms import wave, worst_order_error

SECOND = np.arange(6_400) / 6_400


@given(
    frequency_hz=st.floats(47.5, 52.5) | st.floats(57, 63),
    rate_hz=st.floats(5_000, 50_000),
    duration_s=st.sampled_from([0.2, 0.25, 0.7]),
    seed=st.integers(0, 99),
)
@example(49.7, 6_400, 0.7, 0)
@example(47.5, 5_000, 0.2, 1)
@example(63.0, 5_000, 0.2, 2)
def test_every_order_is_within_half_a_percent(frequency_hz, rate_hz, duration_s, seed):
    assert worst_order_error(frequency_hz, rate_hz, duration_s, seed) < 0.005


def test_windows_follow_a_drifting_frequency_without_gaps():
    times_s = np.arange(64_000) / 6_400
    turns = 49.5 * times_s + 0.05 * times_s**2
    spectra = window_spectra(times_s, wave(turns, 1, {1: (100, 0), 35: (1, 0)})[None])
    middles_s = spectra.start_s + spectra.duration_s / 2
    assert spectra.frequency_hz == pytest.approx(49.5 + 0.1 * middles_s, rel=3e-4)
    assert np.diff(spectra.start_s) == pytest.approx(spectra.duration_s[:-1])
    assert spectra.subgroups[:, 0, 35] == pytest.approx(1, rel=0.005)


def test_bands_take_the_bins_that_the_standard_gives_them():
    components = {1: (100, 0), 5: (4, 0), 5.1: (3, 0), 5.3: (2, 0), 5.5: (1, 0)}
    spectra = window_spectra(SECOND, wave(SECOND, 50, components)[None])
    assert spectra.subgroups[1, 0, 5] == pytest.approx(5, rel=1e-3)
    assert spectra.groups[1, 0, 5:7] == pytest.approx(np.sqrt([29.5, 0.5]), rel=1e-3)
    assert spectra.interharmonics[1, 0, 5] == pytest.approx(np.sqrt(5), rel=1e-3)


def test_sixty_hertz_takes_twelve_cycles():
    assert set(window_spectra(SECOND, wave(SECOND, 57, {1: (1, 0)})[None]).cycles) == {12}


def test_orders_beyond_nyquist_are_unknown():
    times_s = np.arange(2_000) / 2_000
    subgroups = window_spectra(times_s, wave(times_s, 50, {1: (1, 0)})[None]).subgroups
    assert not np.isnan(subgroups[..., :20]).any()
    assert np.isnan(subgroups[..., 20:]).all()


@pytest.mark.parametrize(("recorded", "used"), [(2.5, 2), (4.2, 4), (9.6, 9), (10, 10), (12.5, 10)])
def test_a_short_record_uses_its_whole_cycles(recorded, used):
    times_s = np.arange(round(recorded * 200)) / 10_000 - 0.02
    spectra = window_spectra(times_s, wave(times_s, 50, {1: (100, 20), 5: (4, 0)})[None])
    assert spectra.cycles.tolist() == [used]
    assert spectra.thd_pct[0, 0] == pytest.approx(4, rel=0.005)


@given(block_rows=st.integers(500, 9_000))
def test_the_size_of_a_block_does_not_matter(block_rows):
    times_s = np.delete(np.arange(25_000) / 6_400, np.s_[12_000:13_000])
    samples = wave(times_s, 50.3, {1: (100, 0), 7: (3, 0)})[None].astype(np.float32)
    blocks = [
        (times_s[at : at + block_rows], samples[:, at : at + block_rows])
        for at in range(0, 24_000, block_rows)
    ]
    cut = cut_blocks(blocks, find_timebase(times_s, samples), [0])
    streamed = Spectra.join([part for stretches in cut for part in stretch_spectra(stretches)])
    assert streamed.start_s == pytest.approx(window_spectra(times_s, samples).start_s, abs=1e-6)
    assert streamed.thd_pct == pytest.approx(3, rel=1e-3)


def test_each_rate_of_a_record_is_analysed():
    times_s = np.append(SECOND, 1 + np.arange(1_600) / 1_600)
    spectra = window_spectra(times_s, wave(times_s, 50, {1: (100, 0), 5: (4, 0)})[None])
    assert spectra.thd_pct[:, 0] == pytest.approx([4] * 9, rel=1e-3)
    assert np.isnan(spectra.subgroups[:, 0, 25]).tolist() == [False] * 5 + [True] * 4


def test_rounded_time_stamps_do_no_harm():
    times_s = np.arange(12_800) / 12_800
    spectra = window_spectra(times_s.round(5), wave(times_s, 49.9, {1: (100, 0), 5: (4, 0)})[None])
    assert spectra.thd_pct == pytest.approx(4, rel=1e-3)
    assert spectra.frequency_hz.mean() == pytest.approx(49.9, abs=0.002)


def test_a_third_harmonic_stronger_than_the_fundamental_is_not_taken_for_it():
    spectra = window_spectra(SECOND, wave(SECOND, 50, {1: (1, 0), 3: (1.5, 0)})[None])
    assert spectra.thd_pct == pytest.approx(150, rel=1e-3)


@pytest.mark.parametrize("samples", [np.zeros(500), np.sin(np.arange(100) / 20), np.arange(3.0)])
def test_no_spectrum_without_cycles(samples):
    with pytest.raises(NoFundamentalError, match="two whole cycles"):
        window_spectra(SECOND[: len(samples)], samples[None])
