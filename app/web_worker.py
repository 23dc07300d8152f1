"""What a web worker does beside answering: it warms up, and gives memory back."""

import ctypes
import gc
import importlib
import threading
import time

from grid.network.catalogue import DEFAULT_NETWORK, built_in_network
from grid.network.conversion import convert
from grid.network.topology import unsupplied_buses

# Pages import these when first needed, which takes seconds.
_SLOW_IMPORTS = ("scipy.signal", "pandapower")
# After the first page, which needs none of them.
_WARM_UP_AFTER_S = 8
_TIDY_EVERY_S = 5


def start_chores(_worker: object) -> None:
    threading.Thread(target=_do_chores, daemon=True).start()


def _do_chores() -> None:
    time.sleep(_WARM_UP_AFTER_S)
    for name in _SLOW_IMPORTS:
        importlib.import_module(name)
    network = built_in_network(DEFAULT_NETWORK)
    convert(network)
    unsupplied_buses(network)
    # The libraries' own objects last for ever. Without them a collection takes milliseconds.
    gc.collect()
    gc.freeze()
    # Only glibc has it, and only glibc keeps each thread's largest page for good.
    trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _spare: 0)
    while True:
        # Figures are cycles that hold large arrays, which the collector does not weigh.
        gc.collect()
        trim(0)
        time.sleep(_TIDY_EVERY_S)
