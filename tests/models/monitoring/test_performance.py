"""Expected and realised metrics, by simulation and against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from models.monitoring.performance import expected_metrics, falls_short, realised_metrics
from models.monitoring.reliability import Reliability
from models.selection.scoring.scorecard import Answers

COSTS = {"false_positive": 1, "false_negative": 4}


@pytest.mark.parametrize(("classes", "positive", "costs"), [(2, 0, COSTS), (2, 1, None), (4, None, None)])
def test_true_probabilities_expect_what_the_outcomes_then_show(classes, positive, costs):
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.arange(1, classes + 1) / 2, 100_000)
    outcomes = (rng.random((100_000, 1)) > probabilities.cumsum(axis=1)).sum(axis=1).astype(np.int32)
    answers = Answers(probabilities.argmax(axis=1), None, probabilities)
    expected = expected_metrics(answers.predictions, probabilities, positive, costs, Reliability.as_stated())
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


def drawn(rows, classes, seed, stated=lambda chances: chances):
    """What a model states for rows whose true chances it knows, and their outcomes."""
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet(np.arange(classes, 0, -1) / 2, rows)
    outcomes = (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1).astype(np.int32)
    return stated(chances), outcomes


def compared(probabilities, outcomes, reliability):
    classes = probabilities.shape[1]
    positive = 1 if classes == 2 else None
    answers = Answers(probabilities.argmax(axis=1), None, probabilities)
    expected = expected_metrics(answers.predictions, probabilities, positive, None, reliability)
    return expected, realised_metrics(answers, outcomes, tuple(range(classes)), positive, None)


def as_a_grown_tree(chances):
    return np.eye(chances.shape[1])[chances.argmax(axis=1)]


def with_weighted_classes(chances):
    weighted = chances * 8.0 ** np.arange(chances.shape[1])
    return weighted / weighted.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("stated", [as_a_grown_tree, with_weighted_classes])
def test_false_probabilities_are_expected_to_do_as_they_did_in_validation(classes, stated):
    reliability = Reliability.fit(*drawn(20_000, classes, 0, stated))
    later = drawn(20_000, classes, 1, stated)
    expected, realised = compared(*later, reliability)
    for name in {"accuracy", "brier", "recall", "roc_auc"} & expected.keys():
        assert expected[name] == pytest.approx(realised["metrics"][name], abs=0.025)
    assert falls_short(expected, realised, 20_000) is False
    assert compared(*later, Reliability.as_stated())[0]["accuracy"] > expected["accuracy"] + 0.05


@pytest.mark.parametrize("classes", [2, 5])
def test_true_probabilities_are_seldom_corrected(classes):
    assert sum(Reliability.fit(*drawn(1000, classes, seed)).stated.size > 0 for seed in range(100)) <= 4


def test_outcomes_of_the_flagged_rows_alone_meet_what_is_expected_of_those_rows():
    probabilities, outcomes = drawn(20_000, 2, 0)
    flagged = probabilities[:, 1] > 0.5
    expected, realised = compared(probabilities[flagged], outcomes[flagged], Reliability.as_stated())
    assert expected["roc_auc"] == pytest.approx(realised["metrics"]["roc_auc"], abs=0.02)
    of_all_rows = compared(probabilities, outcomes, Reliability.as_stated())[0]
    assert (falls_short(expected, realised, 5000), falls_short(of_all_rows, realised, 5000)) == (False, True)


def test_the_intervals_of_repeated_customers_are_as_wide_as_those_of_the_customers():
    probabilities, outcomes = drawn(200, 2, 0)

    def width(rows, *groupings):
        answers = Answers(probabilities[rows].argmax(axis=1), None, probabilities[rows])
        scores = realised_metrics(answers, outcomes[rows], (0, 1), 1, None, groupings)
        return np.ptp(scores["intervals"]["accuracy"])

    customers = np.arange(200).repeat(30)
    assert width(customers, customers) == pytest.approx(width(np.arange(200)), rel=0.15)
    assert width(customers) < width(customers, customers) / 3
