"""Expected metrics and the paired verdict, by simulation and against scikit-learn."""

from collections import Counter

import numpy as np
import pytest
from sklearn import metrics

from models.monitoring.performance import expected_metrics, paired_verdict, realised_metrics
from models.selection.scoring.scorecard import Answers, Scorecard, Truth
from tests.models.selection.problems import problem_of

COSTS = {"false_positive": 1, "false_negative": 4}


@pytest.mark.parametrize(("classes", "positive", "costs"), [(2, 0, COSTS), (2, 1, None), (4, None, None)])
def test_true_probabilities_expect_what_the_outcomes_then_show(classes, positive, costs):
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.arange(1, classes + 1) / 2, 100_000)
    outcomes = (rng.random((100_000, 1)) > probabilities.cumsum(axis=1)).sum(axis=1).astype(np.int32)
    answers = Answers(probabilities.argmax(axis=1), None, probabilities)
    expected = expected_metrics(answers.predictions, probabilities, positive, costs)
    realised = realised_metrics(answers, outcomes, tuple(range(classes)), positive, costs)["metrics"]
    assert len(expected) == (8 if positive is None else 10 + bool(costs))
    assert expected == pytest.approx({name: realised[name] for name in expected}, abs=0.01)
    assert realised["log_loss"] == pytest.approx(metrics.log_loss(outcomes, probabilities))


def test_labels_without_probabilities_have_no_ranking_metrics():
    outcomes, predictions = np.array([0, 1, 1, 0], np.int32), np.array([0, 1, 0, 0])
    scores = realised_metrics(Answers(predictions), outcomes, (0, 1), 1, None)["metrics"]
    assert (scores["accuracy"], scores["recall"], scores["roc_auc"], scores["log_loss"]) == (
        0.75,
        0.5,
        None,
        None,
    )


def verdicts(rows, noises, metric, trials):
    """Two models see the same signal through noise of their own."""
    found = Counter()
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        signal = rng.normal(-0.5, 2, rows)
        problem = problem_of(signal, signal + rng.logistic(size=rows) > 0)
        truth, cards = Truth.of(problem, np.arange(rows), np.array([0, rows]), 1), []
        for noise in noises:
            share = 1 / (1 + np.exp(-signal - rng.normal(0, 1, rows) * noise))
            cards.append(Scorecard(truth, Answers((share > 0.5).astype(int), None, np.c_[1 - share, share])))
        found[paired_verdict(*cards, metric).verdict] += 1 / trials
    return found


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["accuracy", "f1", "roc_auc", "average_precision", "log_loss"])
@pytest.mark.parametrize("rows", [40, 400])
def test_an_equally_good_model_is_seldom_called_better(rows, metric):
    assert verdicts(rows, (0.7, 0.7), metric, 300)["better"] <= 0.05


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "log_loss"])
def test_a_real_difference_is_found_whichever_way_the_metric_runs(metric):
    assert verdicts(2000, (0.3, 2), metric, 5).keys() == {"better"}
    assert verdicts(2000, (2, 0.3), metric, 5).keys() == {"worse"}
    assert verdicts(2000, (0, 0), metric, 2).keys() == verdicts(20, (0, 9), metric, 5).keys() == {"undecided"}
