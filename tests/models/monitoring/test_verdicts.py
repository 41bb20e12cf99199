"""The verdict of a challenge, by simulation."""

from collections import Counter

import numpy as np
import pytest

from models.monitoring.ties import Ties
from models.monitoring.verdicts import paired_verdict, pairs_of, verdict_on_goal
from models.selection.scoring.scorecard import Answers, Scorecard, Truth
from tests.models.selection.problems import problem_of

METRICS = ["accuracy", "f1", "roc_auc", "average_precision", "log_loss"]


def scored(labels, scores, ties, thresholds=(0.5, 0.5)):
    rows = len(labels)
    truth = Truth.of(problem_of(scores[0], labels), np.arange(rows), np.array([0, rows]), 1)
    answers = []
    for score, threshold in zip(scores, thresholds, strict=True):
        share = 1 / (1 + np.exp(-score))
        answers.append(Answers((share > threshold).astype(int), None, np.c_[1 - share, share]))
    return pairs_of(*(Scorecard(truth, given) for given in answers), ties)


def independent(rng, rows, noises):
    """Two models see the same signal through noise of their own."""
    signal = rng.normal(-0.5, 2, rows)
    return signal + rng.logistic(size=rows) > 0, [signal + rng.normal(0, by, rows) for by in noises], Ties()


def customers(rng, rows, noises, each=12):
    labels, scores, _ = independent(rng, rows // each, noises)
    ids = np.arange(rows // each).repeat(each)
    return labels[ids], [score[ids] + rng.normal(0, 0.1, len(ids)) for score in scores], Ties((ids + 1,))


def hospitals(rng, rows, noises):
    """Each model suits some of eight hospitals better than others."""
    labels, scores, _ = independent(rng, rows, noises)
    ids = rng.integers(8, size=rows)
    return labels, [score + rng.normal(0, 1, 8)[ids] for score in scores], Ties((ids + 1,))


def days(rng, rows, noises):
    labels, scores, _ = independent(rng, rows, noises)
    day = rng.integers(30, size=rows)
    return labels, [score + rng.normal(0, 1, 30)[day] for score in scores], Ties((), day * 86_400.0)


def rare(rng, rows, noises):
    """One row in 300 is positive, and the models err on either side of that."""
    labels = np.arange(rows) % 300 == 0
    signal = rng.normal(2 * labels, 1)
    return labels, [2 * (signal + rng.normal(0, by, rows)) - 8.5 for by in noises], Ties()


def verdicts(traffic, rows, noises, metric, trials):
    found = Counter()
    for seed in range(trials):
        pairs = scored(*traffic(np.random.default_rng(seed), rows, noises))
        found[paired_verdict(pairs, metric)["verdict"]] += 1 / trials
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("traffic", "rows"),
    [
        *((independent, rows) for rows in (40, 400)),
        *((traffic, 1200) for traffic in (customers, hospitals, days)),
        *((rare, rows) for rows in (300, 3000)),
    ],
)
def test_an_equally_good_model_is_seldom_called_better(traffic, rows):
    shares = {metric: verdicts(traffic, rows, (0.7, 0.7), metric, 200)["better"] for metric in METRICS}
    assert max(shares.values()) <= 0.05, shares


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "log_loss"])
def test_a_real_difference_is_found_whichever_way_the_metric_runs(metric):
    def found(rows, noises, trials):
        return set(verdicts(independent, rows, noises, metric, trials))

    assert found(2000, (0.3, 2), 5) == {"better"}
    assert found(2000, (2, 0.3), 5) == {"worse"}
    assert found(2000, (0, 0), 2) == found(20, (0, 9), 5) == {"undecided"}


@pytest.mark.parametrize("traffic", [customers, hospitals, days, rare])
def test_a_real_difference_is_found_among_tied_or_rare_rows_too(traffic):
    assert verdicts(traffic, 6000, (0.2, 3), "log_loss", 5).keys() == {"better"}


def test_a_goal_is_lost_by_missing_it_and_not_won_by_overshooting_it():
    labels, scores, ties = independent(np.random.default_rng(0), 3000, (0, 0))

    def by_goal(thresholds, **goal):
        found = verdict_on_goal(scored(labels, scores, ties, thresholds), goal)
        return found and found["verdict"]

    assert [by_goal(pair, recall=0.8) for pair in [(0.7, 0.42), (0.42, 0.7)]] == ["worse", "better"]
    assert [by_goal(pair, recall=0.8) for pair in [(0.45, 0.42), (0.42, 0.1), (0, 0.7)]] == [None] * 3
    assert by_goal((0.5, 0.8), precision=0.9) == "worse"
    assert [by_goal((threshold, 0.8), share=0.17) for threshold in (0.5, 0.95)] == ["worse"] * 2
