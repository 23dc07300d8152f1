"""Our figures for the published studies' models: `uv run python -m benchmarks.studies`."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.forecast_tasks import TASKS, imported
from forecasting.run_store import RunStore
from forecasting.studies.presets import PRESETS
from forecasting.task import Plan
from forecasting.task_setup import define_task
from forecasting.training import train
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace

# The task, the target reported, and the study's models.
_COMPARISONS = (
    ("gb-daily", "ND_MW", PRESETS["gb-demand"].models),
    ("vertical-flow", None, ("lstm_autoencoder",)),
    ("site-thd", "THD_V_pct", ("cnn_gru_lstm", "furnace_hybrid")),
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = DatasetStore(Workspace.open(Path(folder)))
        for name, target, models in _COMPARISONS:
            known, runs = TASKS[name], RunStore(store, imported(store, name))
            plan = Plan(models=models, test_steps=known.test_steps)
            task = define_task(
                store, runs.dataset, plan, targets=known.targets, horizon=known.horizon
            )
            run = train(runs, task, plan)
            for entry in run.ranked:
                rows = runs.backtest(run, entry.model).of_target(target or task.targets[0]).dropna()
                for leads, part in (("all leads", rows), ("first lead", rows[rows["lead"] == 1])):
                    errors = part["forecast"] - part["measured"]
                    print(
                        f"{name}, {entry.label}, {leads}: MAE {errors.abs().mean():.4g}, "
                        f"RMSE {np.sqrt(np.mean(errors**2)):.4g}, "
                        f"R² {1 - np.mean(errors**2) / part['measured'].var(ddof=0):.3f}, "
                        f"ρ {part['forecast'].corr(part['measured']):.3f}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
