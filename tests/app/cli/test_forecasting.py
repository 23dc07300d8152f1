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


def test_a_newer_file_replaces_the_weather_ahead_and_nothing_measured(gridlens, tmp_path):
    table = pd.read_csv(write_loads(tmp_path / "loads.csv"), index_col="time")
    table = table.set_axis(["Load [MW]", "Wind"], axis=1)

    def import_until(end, wind_error):
        rows = table.iloc[:end].add([0, wind_error])
        rows.iloc[-12:, 0] = None
        rows.to_csv(tmp_path / "part.csv")
        return gridlens("import", "site", tmp_path / "part.csv", "--json").json

    def wind_errors():
        stored = pd.read_csv(StringIO(gridlens("export", "site").stdout))["Wind"]
        return (stored - table["Wind"].iloc[: len(stored)].to_numpy()).round(6).tolist()

    import_until(700, 0)
    options = ["--known-ahead", "Wind", "--horizon", 4, "--models", "ridge"]
    assert gridlens("train", "site", *options).code == 0
    assert len(gridlens("forecast", "site").stdout.splitlines()) == 1 + 12
    assert import_until(704, 1)["differing_values"] == 688
    assert wind_errors() == [0] * 688 + [1] * 16
    import_until(700, 0)
    assert wind_errors() == [0] * 688 + [1] * 16
