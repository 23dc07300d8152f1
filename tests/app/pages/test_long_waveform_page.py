from plotly.io.json import to_json_plotly

from app.page import Visit
from app.pages.data import PAGE, preview
from grid.measurements import blocks
from grid.measurements.importing import import_files, read_for
from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.options import ReadOptions
from tests.waveforms import three_phase


def test_the_preview_and_the_page_count_every_sample_though_they_draw_few(
    store, tmp_path, monkeypatch
):
    monkeypatch.setattr(blocks, "LONG_BYTES", 10_000)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 15_000)
    three_phase(5, {1: (230, 0)}).rename_axis("time").to_parquet(tmp_path / "a.parquet")
    files = [InputFile(tmp_path / "a.parquet", "a.parquet")]
    reading = read_for(store, None, files, ReadOptions())
    assert len(reading.measurements.table) < reading.measurements.rows
    dataset = import_files(store, "long", files, ReadOptions()).dataset
    for part in (preview._what_was_read(reading, {}), PAGE.report(Visit(store, dataset, {}))):
        text = to_json_plotly(part)
        assert "a waveform of 32,000 samples" in text
        assert "6,400 Hz" in text
        assert '"5 s"' in text
