import numpy as np
import pandas as pd

from grid.measurements.cache import kept_arrays
from grid.measurements.derived.editing import add_signal
from grid.measurements.meaning import describe_columns
from grid.measurements.outline import Outline


def test_arrays_come_back_as_they_were_and_are_made_once(tmp_path):
    arrays = {
        "table": np.arange(6, dtype=np.float32).reshape(2, 3),
        "strided": np.arange(9.0)[::2],
        "flags": np.array([True, False]),
        "text": np.array("Zähler"),
        "empty": np.array([]),
    }
    kept_arrays(tmp_path / "kept" / "old", lambda: arrays)
    kept_arrays(tmp_path / "kept" / "new", lambda: arrays)
    kept = kept_arrays(tmp_path / "kept" / "new", dict)
    assert list(kept) == list(arrays)
    for name, array in arrays.items():
        np.testing.assert_array_equal(kept[name], array, strict=True)
    assert {path.name for path in (tmp_path / "kept").iterdir()} - {".lock"} == {"new"}


def test_an_outline_follows_its_dataset(store):
    table = pd.DataFrame({"P_kW": [1, 5, np.nan, 2]}, pd.date_range("2024", periods=4, name="time"))
    dataset = store.create("site", "trend", table, describe_columns(table))
    assert Outline.kept(store, dataset).missing_share.tolist() == [0.25]
    add_signal(store, dataset, "export_kW", subtract=["P_kW"])
    assert np.nanmin(Outline.kept(store, store.named("site")).lows, axis=1).tolist() == [1, -5]
