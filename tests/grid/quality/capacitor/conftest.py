import numpy as np
import pytest

from grid.demo import mill
from tests.grid.quality.capacitor.planted import TRACES, real_trace


@pytest.fixture(scope="session")
def operation():
    return mill.mill_operation(7, np.random.default_rng(3))


@pytest.fixture(scope="session")
def state(operation):
    return mill.busy_spells(operation.p_mw, np.random.default_rng(4), 100)


@pytest.fixture
def log(operation, state):
    return mill.meter(operation, state)


@pytest.fixture(scope="session", params=TRACES)
def trace(request, real_data):
    return real_trace(real_data, request.param)
