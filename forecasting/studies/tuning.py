"""Studies that choose a network's settings. Importing this loads TensorFlow."""

from forecasting.models.network import Network  # isort: skip

import tempfile

import numpy as np
import pandas as pd
from keras_tuner import HyperParameters, Objective
from keras_tuner.oracles import HyperbandOracle

from forecasting.studies.bench import Bench
from forecasting.studies.results import Finding
from forecasting.task import Recipe
from grid.errors import GridLensError

_MAX_EPOCHS, _FACTOR = 10, 3
# What those two come to.
_TRIALS = 30
_RATES = np.geomspace(1e-6, 1, 49)
_TUNED = ("units", "activation", "learning_rate")


def hyperband(bench: Bench) -> Finding:
    """A promoted trial starts afresh, since the cosine schedule depends on its length."""
    space = HyperParameters()
    space.Choice("units", [32, 64, 128, 256, 512])
    space.Choice("activation", ["relu", "gelu", "elu", "tanh"])
    space.Float("learning_rate", 1e-4, 2e-2, sampling="log")
    oracle = HyperbandOracle(
        Objective("error", "min"),
        _MAX_EPOCHS,
        _FACTOR,
        seed=bench.plan.recipe.seed + 1,
        hyperparameters=space,
    )
    tried: list[tuple[float, Recipe]] = []
    with tempfile.TemporaryDirectory() as folder:
        oracle._set_project_dir(folder, "hyperband")
        oracle.verbose = 0
        while (trial := oracle.create_trial("gridlens")).status != "STOPPED":
            values = trial.hyperparameters.values
            recipe = bench.recipe(epochs=values["tuner/epochs"], **{n: values[n] for n in _TUNED})
            tried.append((bench.error(recipe), recipe))
            oracle.update_trial(trial.trial_id, {"error": tried[-1][0]})
            trial.status = "COMPLETED"
            oracle.end_trial(trial)
            bench.report(min(len(tried) / _TRIALS, 1), f"Trial {len(tried)} of about {_TRIALS}")
    error, best = min(tried, key=lambda pair: pair[0])
    return Finding(
        sentence=f"The best of {len(tried)} trials has {best.units} {best.activation} units and a "
        f"learning rate of {best.learning_rate:.2g}. Its error is {error:,.4g}.",
        rows=tuple(
            recipe.model_dump(include={*_TUNED, "epochs"}) | {"error": error}
            for error, recipe in tried
            if np.isfinite(error)
        ),
        recipe=best.model_copy(update={"epochs": max(best.epochs, _MAX_EPOCHS)}),
    )


def range_test(bench: Bench) -> Finding:
    """Smith's test: raise the rate as training goes on, and see where the error turns."""
    errors = Network(bench.model.name).errors_by_rate(
        bench.backtest.first_lesson,
        _RATES,
        lambda done, _: bench.report(done, "Raising the learning rate"),
    )
    curve = pd.Series(errors, _RATES).loc[lambda curve: curve <= 4 * errors[0]]
    if curve.empty:
        raise GridLensError("The network did not learn at any rate. Check the targets' values.")
    turn = float(curve.rolling(3, center=True, min_periods=1).mean().idxmin())
    # At the turn training is already on the edge of diverging.
    rate = float(f"{turn / 2:.1g}")
    return Finding(
        sentence=f"The error is lowest at a rate of {turn:.2g}. Train from {rate:g}.",
        rows=tuple({"learning_rate": rate, "error": error} for rate, error in curve.items()),
        recipe=bench.recipe(learning_rate=rate),
    )
