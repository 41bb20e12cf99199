"""ROC, precision-recall and calibration curves of out-of-fold answers, small enough to keep with a model."""

from typing import Any

import numpy as np

from models.selection.scoring.scorecard import Answers, Scorecard, ranking_scores

POINTS = 101
BINS = 10
MOST_SCORES = 50_000  # beyond this the curves come from an even sample of the entries


def curves(card: Scorecard) -> dict[str, Any]:
    """Folds are pooled. Beyond two classes, so are the classes, each against the rest."""
    truth = card.truth
    if not truth.n_classes:
        return {}
    classes = np.arange(truth.n_classes) if truth.positive is None else np.array([truth.positive])
    every = slice(None, None, -(-len(truth.target) * len(classes) // MOST_SCORES))
    answers = Answers._make(None if values is None else values[every] for values in card.answers)
    member = truth.target[every, None] == classes
    if member.all() or not member.any():
        return {}
    found = _ranking_curves(ranking_scores(answers, truth.positive).ravel(), member.ravel())
    if answers.probabilities is not None:
        found["calibration"] = _reliability(answers.probabilities[:, classes].ravel(), member.ravel())
    return found


def _ranking_curves(scores: np.ndarray, member: np.ndarray) -> dict[str, Any]:
    order = np.argsort(-scores)
    last_of_tie = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    hits = np.cumsum(member[order])[last_of_tie]
    false_alarms = last_of_tie + 1 - hits
    recall, false_rate = hits / hits[-1], false_alarms / false_alarms[-1]
    kept = np.unique(np.searchsorted(recall + false_rate, np.linspace(0, 2, POINTS)))  # evenly along the ROC
    precision = (hits / (last_of_tie + 1))[kept]
    return {
        "roc": {
            "false_positive_rate": _rounded(np.append(0, false_rate[kept])),
            "true_positive_rate": _rounded(np.append(0, recall[kept])),
        },
        "precision_recall": {
            "recall": _rounded(np.append(0, recall[kept])),
            "precision": _rounded(np.append(precision[0], precision)),
        },
    }


def _reliability(probabilities: np.ndarray, member: np.ndarray) -> dict[str, Any]:
    bins = np.minimum((probabilities * BINS).astype(np.int64), BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    return {
        "predicted": _rounded(np.bincount(bins, probabilities)[used] / counts[used]),
        "observed": _rounded(np.bincount(bins, member)[used] / counts[used]),
        "rows": counts[used].tolist(),
    }


def _rounded(values: np.ndarray) -> list[float]:
    return values.round(4).tolist()
