"""ROC, precision-recall and calibration curves of out-of-fold answers, small enough to keep with a model."""

from itertools import pairwise

import numpy as np

from models.selection.scoring.scorecard import Scorecard, ranking_scores

Curves = dict[str, dict[str, list[float]]]  # by kind of curve, then by axis

STEPS = 100
STEPS_AVERAGED = 20  # each step of a curve is the mean of this many finer ones
BINS = 10
MOST_PROBABILITIES = 50_000  # beyond this the calibration curve comes from an even sample of the entries


def curves(card: Scorecard) -> Curves:
    """Return the mean curves over the folds and, beyond two classes, over the classes against the rest.

    The metrics are the same means, so the areas under the curves are roc_auc and average_precision.
    """
    truth = card.truth
    if not truth.n_classes:
        return {}
    classes = np.arange(truth.n_classes) if truth.positive is None else np.array([truth.positive])
    scores = ranking_scores(card.answers, truth.positive)
    by_fold = []
    for start, end in pairwise(truth.starts):
        members = truth.target[start:end] == classes[:, None]
        rankable = np.flatnonzero(members.any(axis=1) & ~members.all(axis=1))
        if len(rankable):
            by_fold.append(np.mean([_heights(scores[start:end, at], members[at]) for at in rankable], axis=0))
    if not by_fold:
        return {}
    true_rate, precision = np.mean(by_fold, axis=0)
    middles = (np.arange(STEPS) + 0.5) / STEPS
    found = {
        "roc": {
            "false_positive_rate": _rounded(np.r_[0, 0, middles, 1]),
            "true_positive_rate": _rounded(np.r_[0, true_rate[0], true_rate, 1]),
        },
        "precision_recall": {
            "recall": _rounded(np.r_[0, middles, 1, 1]),
            "precision": _rounded(np.r_[precision[0], precision, precision[-1], _prevalence(card)]),
        },
    }
    if (probabilities := card.answers.probabilities) is not None:
        every = slice(None, None, -(-len(truth.target) * len(classes) // MOST_PROBABILITIES))
        member = truth.target[every, None] == classes
        found["calibration"] = _reliability(probabilities[every][:, classes].ravel(), member.ravel())
    return found


def _heights(scores: np.ndarray, member: np.ndarray) -> np.ndarray:
    """Return one class's true positive rate by false positive rate, and precision by recall: (2, STEPS)."""
    members, others = np.sort(scores[member]), np.sort(scores[~member])
    levels = np.unique(members)[::-1]

    def counts_above(ordered: np.ndarray) -> np.ndarray:
        """Count the scores above each level and then those at or above it, in turns."""
        places = [np.searchsorted(ordered, levels, "right"), np.searchsorted(ordered, levels, "left")]
        return len(ordered) - np.column_stack(places).ravel()

    hits, false_alarms = counts_above(members), counts_above(others)
    fine = (np.arange(STEPS * STEPS_AVERAGED) + 0.5) / (STEPS * STEPS_AVERAGED)
    true_rate = np.interp(fine, false_alarms / len(others), hits / len(members))
    hits, false_alarms = hits[1::2], false_alarms[1::2]
    precision = (hits / (hits + false_alarms))[np.searchsorted(hits / len(members), fine)]
    return np.reshape([true_rate, precision], (2, STEPS, STEPS_AVERAGED)).mean(axis=2)


def _prevalence(card: Scorecard) -> float:
    """Return the precision of flagging every row, averaged over the classes beyond two."""
    counts, positive = card["actual"].sum(axis=0), card.truth.positive
    return 1 / np.count_nonzero(counts) if positive is None else counts[positive] / counts.sum()


def _reliability(probabilities: np.ndarray, member: np.ndarray) -> dict[str, list[float]]:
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
