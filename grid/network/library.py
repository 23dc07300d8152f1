"""The networks that a dataset can use: the built-in ones, and those stored with it."""

import hashlib
from functools import lru_cache
from pathlib import Path

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.network.catalogue import BUILT_IN, built_in_network
from grid.network.files import network_json, read_network
from grid.network.model import Network
from grid.network.settings import LossSettings, update_settings
from grid.workspace.files import atomic_path, is_id


def network_titles(settings: LossSettings) -> dict[str, str]:
    own = {key: one.filename for key, one in settings.networks.items() if one.filename}
    return {key: built_in.title for key, built_in in BUILT_IN.items()} | own


def add_network(store: DatasetStore, dataset: Dataset, content: bytes, filename: str) -> str:
    """Store a network file and return its key. The same file again keeps its placement."""
    key = hashlib.sha256(content).hexdigest()[:12]
    path = _path(store, dataset, key)
    if not path.exists():
        text = network_json(read_network(content, filename))
        with atomic_path(path) as draft:
            draft.write_text(text, encoding="utf-8")
    update_settings(store, dataset, lambda settings: settings.with_network(key, filename=filename))
    return key


def load_network(
    store: DatasetStore, dataset: Dataset, settings: LossSettings, key: str
) -> Network:
    """The network, with the no-load losses that the operator entered."""
    if key not in network_titles(settings) or not (key in BUILT_IN or is_id(key)):
        raise GridLensError("That network is not stored with this dataset. Choose another one.")
    source = key if key in BUILT_IN else _path(store, dataset, key)
    return _loaded(source, tuple(settings.of_network(key).no_load_kw.items()))


@lru_cache(maxsize=8)
def _loaded(source: str | Path, no_load_kw: tuple[tuple[int, float], ...]) -> Network:
    """A stored file is named by its content, so what is remembered here cannot go stale."""
    if no_load_kw:
        net = _loaded(source, ()).copy_of_net()
        for number, loss_kw in no_load_kw:
            net.trafo.loc[number, "pfe_kw"] = loss_kw
        return Network(net)
    if isinstance(source, Path):
        return read_network(source.read_bytes(), source.name)
    return built_in_network(source)


def _path(store: DatasetStore, dataset: Dataset, key: str) -> Path:
    return store.folder(dataset) / "networks" / f"{key}.json"
