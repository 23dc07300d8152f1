"""Weights for a blend of models, chosen on their validation forecasts."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

_ROUNDS = 20
_CLOSE_SHARE, _MOST_SEEDED, _SEED_PICKS = 0.03, 4, 3


def blend_weights(
    forecasts: Mapping[str, np.ndarray], error: Callable[[np.ndarray], float]
) -> dict[str, float]:
    """Add, round by round, the model that helps most (Caruana et al., 2004).

    Weights come in twentieths, and the models nearly as good as the best start with a share, so
    that the blend does not fit the validation span's noise.
    """
    alone = {name: error(forecast) for name, forecast in forecasts.items()}
    best = sorted(alone, key=alone.__getitem__)[:_MOST_SEEDED]
    picks = [n for n in best if alone[n] <= (1 + _CLOSE_SHARE) * alone[best[0]]] * _SEED_PICKS
    total = np.sum([forecasts[name] for name in picks], axis=0)
    for count in range(len(picks) + 1, _ROUNDS + 1):
        errors = {name: error((total + forecast) / count) for name, forecast in forecasts.items()}
        picks.append(min(errors, key=errors.__getitem__))
        total += forecasts[picks[-1]]
    return {name: count / _ROUNDS for name, count in Counter(picks).most_common()}


def blend(forecasts: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weight * forecasts[name] for name, weight in weights.items()], axis=0)
