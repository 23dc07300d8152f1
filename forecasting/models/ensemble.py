"""Weights for a blend of models, chosen on their validation forecasts."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

_ROUNDS = 20


def blend_weights(
    forecasts: Mapping[str, np.ndarray], error: Callable[[np.ndarray], float]
) -> dict[str, float]:
    """Add, round by round, the model that helps most (Caruana et al., 2004).

    Weights come in twentieths, which is too coarse to fit the validation span's noise.
    """
    picks: list[str] = []
    total = np.zeros_like(next(iter(forecasts.values())))
    for count in range(1, _ROUNDS + 1):
        errors = {name: error((total + forecast) / count) for name, forecast in forecasts.items()}
        picks.append(min(errors, key=errors.__getitem__))
        total += forecasts[picks[-1]]
    return {name: count / _ROUNDS for name, count in Counter(picks).most_common()}


def blend(forecasts: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weight * forecasts[name] for name, weight in weights.items()], axis=0)
