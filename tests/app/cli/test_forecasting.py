from io import StringIO

import pandas as pd
import pytest

from tests.small_loads import write_loads


@pytest.fixture
def loads(gridlens, tmp_path):
    assert gridlens("import", "loads", write_loads(tmp_path / "loads.csv")).code == 0


def test_train_then_forecast_and_study(gridlens, loads):
    options = ["--horizon", 4, "--gap", 2, "--test-steps", 96, "--models", "ridge", "--json"]
    result = gridlens("train", "loads", "--target", "North [MW]", *options).json
    assert result["champion"] == result["leaderboard"][0]["model"] == "ridge"
    assert result["leaderboard"][0]["test"]["mae"] == pytest.approx(0.27, abs=0.07)
    assert all(0.5 < row["test"]["coverage_80"] <= 1 for row in result["leaderboard"])

    forecast = pd.read_csv(StringIO(gridlens("forecast", "loads").stdout), index_col="time")
    assert forecast.index[[0, -1]].tolist() == [
        "2024-01-31T02:00:00+00:00",
        "2024-01-31T05:00:00+00:00",
    ]
    assert forecast["North [MW]"].tolist() == pytest.approx([11.5, 12.12, 12.6, 12.9], abs=0.4)
    assert (forecast["North [MW]_low_95"] < forecast["North [MW]_high_80"]).all()
    assert len(gridlens("forecast", "loads", "--steps", 50).stdout.splitlines()) == 51
    assert gridlens("tasks", "loads", "--json").json["tasks"][0]["task"] == result["task"]
    assert len(gridlens("study", "loads", "sweep", "--model", "ridge", "--json").json["rows"]) == 6


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["train", "loads", "--horizon", 400], "Too few rows"),
        (["train", "loads", "--horizon", 4, "--target", "East"], 'no column "East"'),
        (["train", "loads", "--horizon", 4, "--models", "oracle"], "Choose from"),
        (["train", "loads", "--horizon", 4, "--preset", "none"], "Choose from"),
        (["train", "loads", "--horizon", 4, "--step", "often"], "not a step"),
        (["train", "loads", "--horizon", 4, "--test-steps", 2], "Lengthen the test span"),
        (["forecast", "loads"], "run gridlens train"),
    ],
)
def test_what_cannot_be_done_gets_a_sentence_and_stores_nothing(gridlens, loads, arguments, advice):
    outcome = gridlens(*arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert advice in outcome.stderr
    assert gridlens("tasks", "loads", "--json").json["tasks"] == []
