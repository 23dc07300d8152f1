import numpy as np
import pytest

from grid.network.topology import bus_coordinates, feeders
from tests.grid.network.cases import cigre


def test_feeders_and_distances_of_cigre_mv():
    lines = feeders(cigre()).set_index("bus")
    assert lines.groupby("feeder").size().to_dict() == {"Line 1-2": 10, "Line 12-13": 2}
    assert lines.loc[6, "km"] == pytest.approx(2.82 + 4.42 + 0.61 + 0.56 + 1.54)


def test_without_coordinates_every_bus_gets_its_own_place():
    places = bus_coordinates(cigre(bus__geo=None, trafo__in_service=[True, False]))
    assert len(np.unique(places, axis=0)) == 15
