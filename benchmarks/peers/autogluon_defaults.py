"""AutoGluon's default preset, from a CSV file to a fitted model. It has no PyTorch, so it fits no network."""

from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

from benchmarks.task import Task


def train(training: str, held_out: str, target: str, task: str, seconds: float, folder: str) -> Task:
    """The task's quality is the loss on the held-out rows: log loss, or RMSE."""
    is_regression = task == "regression"
    metric = "root_mean_squared_error" if is_regression else "log_loss"

    def work() -> TabularPredictor:
        predictor = TabularPredictor(
            target,
            problem_type="regression" if is_regression else None,
            eval_metric=metric,
            path=str(Path(folder, "autogluon", Path(training).name)),
            verbosity=0,
        )
        return predictor.fit(
            pd.read_csv(training), time_limit=seconds, excluded_model_types=["FASTAI", "NN_TORCH"]
        )

    def loss(predictor: TabularPredictor) -> str:
        scores = predictor.evaluate(pd.read_csv(held_out), auxiliary_metrics=False)
        return str(-scores[metric])  # it negates a loss, so that more is always better

    return Task(work, loss)
