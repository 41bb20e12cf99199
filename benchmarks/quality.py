"""One measure of a solution for every contender, from its predictions and weights alone."""

import numpy as np
from scipy.special import logsumexp

from benchmarks.matrices import Split

WITH_OBJECTIVE = ("logistic", "linear-svm")
WITH_LOG_LOSS = ("boosting", "forest")


def score(predicted: np.ndarray, truth: np.ndarray) -> str:
    predicted = np.ravel(predicted)
    if truth.dtype.kind == "f":
        return f"RMSE {np.sqrt(np.mean((predicted - truth) ** 2)):.4f}"
    return f"{np.mean(predicted == truth):.2%}"


def log_loss(probabilities: np.ndarray, truth: np.ndarray) -> str:
    own = probabilities[np.arange(len(truth)), truth]
    return f"log loss {-np.log(np.maximum(own, 1e-15)).mean():.4f}"


def objective(classifier: str, weights: np.ndarray, intercepts: np.ndarray, data: Split) -> str:
    """|w|^2 / 2 plus the summed loss, at C = 1."""
    weights = weights.astype(np.float64)
    scores = data.X @ weights.T + intercepts
    binary = len(weights) == 1
    own = data.y[:, None] == (1 if binary else np.arange(len(weights)))
    margins = np.where(own, scores, -scores)
    if classifier == "linear-svm":
        loss = np.maximum(0, 1 - margins).sum()
    elif binary:
        loss = np.logaddexp(0, -margins).sum()
    else:
        loss = logsumexp(scores, axis=1).sum() - scores[own].sum()
    return f"objective {np.sum(weights**2) / 2 + loss:.7g}"


def best_candidate(accuracy: float) -> str:
    return f"best {accuracy:.2%}"
