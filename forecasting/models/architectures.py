"""The studies' layers. Each function turns the recent window into one vector.

The window arrives cut into patches of several steps, which keeps recurrent layers short.
"""

from collections.abc import Callable
from functools import partial

from keras import KerasTensor, layers

Architecture = Callable[[KerasTensor], KerasTensor]

_DROPOUT = 0.25


def feed_forward(window: KerasTensor) -> KerasTensor:
    x = layers.Flatten()(window)
    for units in (5, 7, 15):
        x = layers.Dense(units, activation="relu", kernel_initializer="he_normal")(x)
    return x


def rnn(window: KerasTensor) -> KerasTensor:
    return layers.SimpleRNN(48)(window)


def lstm(window: KerasTensor) -> KerasTensor:
    return layers.Dropout(_DROPOUT)(layers.LSTM(32)(layers.LSTM(64, return_sequences=True)(window)))


def gru(window: KerasTensor) -> KerasTensor:
    return layers.GRU(128)(window)


def bi_rnn(window: KerasTensor) -> KerasTensor:
    return layers.Bidirectional(layers.SimpleRNN(48))(window)


def bi_gru(window: KerasTensor) -> KerasTensor:
    return layers.Bidirectional(layers.GRU(64))(window)


def bi_lstm(window: KerasTensor) -> KerasTensor:
    x = layers.GRU(128, return_sequences=True)(window)
    x = layers.Bidirectional(layers.LSTM(64, return_sequences=True))(x)
    return layers.Dropout(_DROPOUT)(layers.Bidirectional(layers.LSTM(32))(x))


def dilated_cnn(window: KerasTensor) -> KerasTensor:
    return layers.LSTM(32)(_convolved(window, (1, 1, 2, 4, 8)))


def _cnn_then(recurrent: type[layers.RNN], window: KerasTensor) -> KerasTensor:
    return recurrent(32)(recurrent(64, return_sequences=True)(_convolved(window, (1, 1, 1))))


cnn_lstm = partial(_cnn_then, layers.LSTM)
cnn_gru = partial(_cnn_then, layers.GRU)


def attention_rnn(window: KerasTensor) -> KerasTensor:
    x = layers.Dense(64)(window)
    return gru(x + layers.MultiHeadAttention(num_heads=8, key_dim=8)(x, x))


def cnn_gru_lstm(window: KerasTensor) -> KerasTensor:
    x = _convolved(window, (1, 2, 4, 8, 16), normalised=True)
    return lstm(layers.GRU(128, return_sequences=True)(x))


def furnace_hybrid(window: KerasTensor) -> KerasTensor:
    x = layers.GRU(64, return_sequences=True)(_convolved(window, (1,), normalised=True))
    x = layers.Dropout(_DROPOUT)(layers.LSTM(64, return_sequences=True)(x))
    return layers.Dense(32, activation="elu")(layers.Bidirectional(layers.LSTM(32))(x))


def lstm_autoencoder(window: KerasTensor) -> KerasTensor:
    code = layers.Dense(16, activation="relu")(layers.LSTM(32)(window))
    decoded = layers.LSTM(32, return_sequences=True)(layers.RepeatVector(4)(code))
    return layers.Flatten()(layers.Dense(8)(decoded))


def nodal_lstm(window: KerasTensor) -> KerasTensor:
    return _selu_block(layers.LSTM(32)(window), 32)


def eresnet(window: KerasTensor) -> KerasTensor:
    x = layers.Dense(64)(layers.Flatten()(window))
    for _ in range(3):
        x = _selu_block(x, 32)
    return x


def _selu_block(x: KerasTensor, inner_units: int) -> KerasTensor:
    """Two SELU layers with an identity shortcut."""
    dense = partial(layers.Dense, activation="selu", kernel_initializer="lecun_normal")
    return x + dense(x.shape[-1])(dense(inner_units)(x))


def _convolved(
    x: KerasTensor, dilations: tuple[int, ...], *, normalised: bool = False
) -> KerasTensor:
    for dilation in dilations:
        x = layers.Conv1D(
            32, 3, dilation_rate=dilation, padding="causal", kernel_initializer="he_normal"
        )(x)
        x = layers.ELU()(layers.BatchNormalization(momentum=0.9)(x) if normalised else x)
    return layers.AveragePooling1D(2, padding="same")(x)
