"""Each published study's models, window, split and optimiser."""

from dataclasses import dataclass

from forecasting.task import Plan, Recipe
from grid.errors import GridLensError


@dataclass(frozen=True)
class Preset:
    title: str
    models: tuple[str, ...]
    test_share: float
    recipe: Recipe

    def plan(self, rows: int) -> Plan:
        """For a task with this many rows. The window shrinks where they cannot hold it."""
        window = min(self.recipe.window or 1, max(rows // 10, 1))
        return Plan(
            models=self.models,
            test_steps=max(round(rows * self.test_share), 1),
            recipe=self.recipe.model_copy(update={"window": window}),
        )

    @property
    def summary(self) -> str:
        recipe = self.recipe
        return (
            f"window {recipe.window}, last {self.test_share:.0%} for testing, {recipe.loss} loss, "
            f"learning rate {recipe.learning_rate:g}, batch {recipe.batch_size}"
        )


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The cosine schedule stands in for the studies' hundreds of epochs.
PRESETS = {
    "rolling-mill": Preset(
        "Rolling mill: THD",
        _names("feed_forward rnn gru lstm bi_lstm dilated_cnn attention_rnn cnn_gru_lstm"),
        0.25,
        Recipe(window=200, batch_size=128, learning_rate=0.008, loss="squared"),
    ),
    "arc-furnace": Preset(
        "Arc furnace: powers and THD",
        ("furnace_hybrid",),
        0.25,
        Recipe(window=350, batch_size=128, loss="squared"),
    ),
    "gb-demand": Preset(
        "Great Britain: daily demand",
        _names("rnn bi_rnn lstm bi_lstm gru bi_gru cnn_lstm cnn_gru"),
        0.2,
        Recipe(window=12, batch_size=1, learning_rate=0.0003, epsilon=1e-4, loss="huber"),
    ),
    "power-flow": Preset(
        "Grid cluster: signed power flow",
        _names("lstm_autoencoder rnn lstm gru bi_lstm"),
        0.1,
        Recipe(window=24, batch_size=32, learning_rate=0.001, loss="squared"),
    ),
    "network-losses": Preset(
        "Distribution losses: nodal loads",
        ("nodal_lstm", "eresnet"),
        0.1,
        Recipe(window=48, batch_size=256),
    ),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise GridLensError(f'There is no preset "{name}". Choose from: {", ".join(PRESETS)}.')
    return PRESETS[name]
