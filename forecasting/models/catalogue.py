"""Every model by name. Importing this costs nothing: a model's library loads when it is built."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from forecasting.models.forecaster import Forecaster
from grid.errors import GridLensError

PERSISTENCE, SEASONAL_NAIVE, ENSEMBLE = "persistence", "seasonal_naive", "ensemble"
NAIVE_MODELS = (PERSISTENCE, SEASONAL_NAIVE)


@dataclass(frozen=True)
class ModelSpec:
    name: str
    label: str
    family: Literal["naive", "classical", "network", "pretrained", "ensemble"]
    # "module.Class" within this package. A network's name is that of its architecture.
    implementation: str
    # Its share of a run's time, against the others. It sets the order and the time left.
    cost: float

    def build(self) -> Forecaster:
        module_name, class_name = self.implementation.split(".")
        try:
            module = importlib.import_module(f"{__package__}.{module_name}")
        except (ImportError, OSError) as error:
            hint = _INSTALL_HINTS.get(module_name, "")
            raise GridLensError(
                f"{self.label} cannot be loaded: {error}. {hint}".strip()
            ) from error
        forecaster = getattr(module, class_name)
        return forecaster(self.name) if self.family == "network" else forecaster()


_INSTALL_HINTS = {
    "boosting": "It needs the system's OpenMP library: libgomp1 on Debian, libomp on macOS.",
    "chronos": "Install the extra with: uv sync --extra chronos",
}


def _network(name: str, label: str, cost: float) -> ModelSpec:
    return ModelSpec(name, label, "network", "network.Network", cost)


CATALOGUE = {
    spec.name: spec
    for spec in (
        ModelSpec(PERSISTENCE, "Persistence", "naive", "naive.Persistence", 0.1),
        ModelSpec(SEASONAL_NAIVE, "Seasonal naive", "naive", "naive.SeasonalNaive", 0.1),
        ModelSpec("ridge", "Ridge", "classical", "ridge.Ridge", 1),
        ModelSpec("additive", "Additive", "classical", "additive.Additive", 1),
        ModelSpec("lightgbm", "LightGBM", "classical", "boosting.Boosting", 10),
        _network("feed_forward", "Feed-forward", 9),
        _network("rnn", "Multi-output RNN", 11),
        _network("lstm", "LSTM", 25),
        _network("gru", "GRU", 25),
        _network("bi_rnn", "Bi-RNN", 14),
        _network("bi_lstm", "Bi-LSTM", 60),
        _network("bi_gru", "Bi-GRU", 25),
        _network("dilated_cnn", "Dilated CNN", 25),
        _network("cnn_lstm", "CNN-LSTM", 25),
        _network("cnn_gru", "CNN-GRU", 25),
        _network("attention_rnn", "Attention RNN", 40),
        _network("cnn_gru_lstm", "CNN-GRU-LSTM", 45),
        _network("furnace_hybrid", "CNN-GRU-LSTM-BiLSTM", 35),
        _network("lstm_autoencoder", "LSTM autoencoder", 18),
        _network("nodal_lstm", "Nodal LSTM", 14),
        _network("eresnet", "eResNet", 11),
        ModelSpec("chronos_2", "Chronos-2", "pretrained", "chronos.Chronos", 150),
        ModelSpec(ENSEMBLE, "Ensemble", "ensemble", "", 0.2),
    )
}
DEFAULT_MODELS = ("ridge", "lightgbm", "feed_forward", "rnn", "nodal_lstm", ENSEMBLE)
ALL_MODELS = tuple(name for name, spec in CATALOGUE.items() if spec.family != "pretrained")


def chosen_models(names: Iterable[str] | None, *, has_known_ahead: bool = False) -> list[ModelSpec]:
    """The named models, with the naive ones that every skill is measured against."""
    wanted = set(NAIVE_MODELS)
    usual = (*DEFAULT_MODELS, "additive") if has_known_ahead else DEFAULT_MODELS
    for name in usual if names is None else names:
        key = name.strip().lower().replace("-", "_").replace(" ", "_")
        if key != "all" and key not in CATALOGUE:
            raise GridLensError(f'There is no model "{name}". Choose from: {", ".join(CATALOGUE)}.')
        wanted.update(ALL_MODELS if key == "all" else [key])
    return [spec for name, spec in CATALOGUE.items() if name in wanted]
