from tests.kills import Kills
from tests.small_loads import RIDGE


def test_kills_lose_nothing_and_leave_no_process(store, tmp_path):
    """benchmarks/crashes.py does this fifty times, at random moments."""
    kills = Kills(store, tmp_path, RIDGE, days=30)
    kills.kill_import(0.05)
    kills.kill_command(0.5)
    kills.kill_server(0.0)
    assert sum(count for name, count in kills.outcomes.items() if "retries" not in name) == 3
