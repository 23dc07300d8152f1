"""Studies that vary the window and split, the inputs, or the seed."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from forecasting.features import Encoder
from forecasting.studies.bench import Bench
from forecasting.studies.results import Finding
from grid.errors import GridLensError

_WINDOWS = (12, 48, 200, 400)
_TRAINING_SHARES = (0.6, 0.75, 0.85)
_SEEDS = 5


def sweep(bench: Bench) -> Finding:
    """Every cell is scored on the same origins, or a split would win by having an easier span."""
    backtest = bench.backtest
    first, rows = backtest.first_lesson, backtest.spans["test"].fit_rows
    last_rows = min(int(rows * _TRAINING_SHARES[-1]), int(first.coming_origins[-1]) + 1)
    is_scored = first.coming_origins >= last_rows - 1
    windows = [window for window in _WINDOWS if window <= max(rows // 10, _WINDOWS[0])]
    cells = list(product(windows, _TRAINING_SHARES))

    def error(cell: tuple[int, float]) -> float:
        encoding = backtest.encoder.encoding.model_copy(update={"window": cell[0]})
        lesson = first.moved(
            Encoder(encoding, backtest.history), min(int(rows * cell[1]), last_rows)
        )
        return float(backtest.validation_errors(bench.forecast(lesson))[is_scored].mean())

    errors = bench.each(error, cells)
    window, share = cells[int(np.argmin(errors))]
    return Finding(
        sentence=f"A window of {window} steps with {share:.0%} of the rows for training did best. "
        f"The worst setting's error was {_excess(max(errors), min(errors)):.1%} higher.",
        rows=tuple(
            {"window": window, "training_share": share, "error": error}
            for (window, share), error in zip(cells, errors, strict=True)
        ),
        recipe=bench.recipe(window=window),
    )


def rank_inputs(bench: Bench) -> Finding:
    inputs, ahead = bench.backtest.inputs, bench.task.known_ahead
    if not inputs and not ahead:
        raise GridLensError(
            "This task has no inputs to leave out. Choose some under Settings, and retrain."
        )

    def error(left_out: str | None) -> float:
        kept = {
            "inputs": tuple(name for name in inputs if name != left_out),
            "known_ahead": tuple(name for name in ahead if name != left_out),
        }
        return replace(bench, task=bench.task.model_copy(update=kept)).error(bench.plan.recipe)

    with_all, *errors = bench.each(error, [None, *inputs, *ahead])
    rises = pd.Series([_excess(error, with_all) for error in errors], [*inputs, *ahead])
    sentence = "No input lowers the error by itself."
    if rises.max() > 0:
        sentence = f'"{rises.idxmax()}" matters most: without it the error rises {rises.max():.1%}.'
    return Finding(
        sentence=f"{sentence} Inputs that tell the same thing hide each other's worth.",
        rows=tuple(
            {"input": name, "error_rise_pct": 100 * rise}
            for name, rise in rises.sort_values(ascending=False).items()
        ),
    )


def repeat_seeds(bench: Bench) -> Finding:
    errors = bench.each(lambda seed: bench.error(bench.recipe(seed=seed)), range(_SEEDS))
    return Finding(
        sentence=f"Over {_SEEDS} seeds the error is {np.mean(errors):,.4g}, with a standard "
        f"deviation of {np.std(errors, ddof=1):,.2g}. A smaller difference between models is luck.",
        rows=tuple({"seed": seed, "error": error} for seed, error in enumerate(errors)),
    )


def _excess(error: float, reference: float) -> float:
    return error / reference - 1 if reference else 0.0
