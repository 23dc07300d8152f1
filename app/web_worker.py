"""What a web worker does beside answering: it warms up, and gives memory back."""

import ctypes
import gc
import importlib
import sys
import threading
import time

# Pages import these when first needed, which takes seconds.
_SLOW_IMPORTS = ("scipy.signal", "pandapower")
# After the first page, which needs none of them.
_WARM_UP_AFTER_S = 8
_TIDY_EVERY_S = 5
_M_ARENA_MAX = -8


def start_chores(_worker: object) -> None:
    # With a heap for each thread, glibc never gives back the top of any but the first.
    _glibc("mallopt", _M_ARENA_MAX, 1)
    threading.Thread(target=_do_chores, daemon=True).start()


def _glibc(name: str, *arguments: int) -> None:
    """Other C libraries lack these calls, and give memory back unasked."""
    getattr(ctypes.CDLL(None), name, lambda *_: 0)(*arguments)


def _warm_up() -> None:
    from grid.network.catalogue import DEFAULT_NETWORK, built_in_network
    from grid.network.conversion import convert
    from grid.network.topology import unsupplied_buses

    # Or a page that is being drawn would wait 5 ms for its turn after every NumPy call.
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    for name in _SLOW_IMPORTS:
        importlib.import_module(name)
    network = built_in_network(DEFAULT_NETWORK)
    convert(network)
    unsupplied_buses(network)
    sys.setswitchinterval(usual_s)


def _do_chores() -> None:
    time.sleep(_WARM_UP_AFTER_S)
    _warm_up()
    # The libraries' own objects last for ever. Without them a collection takes milliseconds.
    gc.collect()
    gc.freeze()
    while True:
        # Figures are cycles that hold large arrays, which the collector does not weigh.
        gc.collect()
        _glibc("malloc_trim", 0)
        time.sleep(_TIDY_EVERY_S)
