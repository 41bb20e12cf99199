import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as oracle

from models.selection.scoring.auc import rank
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.report import summarise
from models.selection.scoring.scorecard import Answers, Scorecard, Truth
from tests.models.selection.problems import problem_of


def summary_of(problem, answers, positive=None, rows=None):
    rows = np.arange(len(problem)) if rows is None else rows
    card = Scorecard(Truth.of(problem, rows, np.array([0, len(rows)]), positive), answers)
    return summarise(card, estimate([card], card.truth.metrics[0]), problem.classes)


def guesses(rows, classes, seed):
    """Labels, and informative probabilities with many ties."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.append(np.arange(classes), rng.integers(classes, size=rows - classes)))
    votes = rng.integers(1, 6, size=(rows, classes)) + np.eye(classes)[y]
    return y, votes / votes.sum(axis=1, keepdims=True)


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(20, 900), st.integers(2, 6), st.integers(0, 1), st.integers(0, 999))
def test_classification_metrics_are_scikit_learns(rows, classes, positive, seed):
    y, probabilities = guesses(rows, classes, seed)
    predicted = probabilities.argmax(axis=1)
    positive = positive if classes == 2 else None
    average = {"pos_label": positive} if classes == 2 else {"average": "macro", "zero_division": 0}
    member, scores = np.eye(classes)[y], probabilities
    if classes == 2:
        member, scores = member[:, positive], scores[:, positive]
    found = summary_of(problem_of(y, y), Answers(predicted, None, probabilities), positive)
    assert found["metrics"] == pytest.approx(
        {
            "accuracy": oracle.accuracy_score(y, predicted),
            "balanced_accuracy": oracle.balanced_accuracy_score(y, predicted),
            "precision": oracle.precision_score(y, predicted, **average),
            "recall": oracle.recall_score(y, predicted, **average),
            "f1": oracle.f1_score(y, predicted, **average),
            "mcc": oracle.matthews_corrcoef(y, predicted),
            "roc_auc": oracle.roc_auc_score(member, scores),
            "average_precision": oracle.average_precision_score(member, scores),
            "log_loss": oracle.log_loss(y, probabilities),
            "brier": oracle.brier_score_loss(y, probabilities),
        }
    )
    assert found["confusion_matrix"] == oracle.confusion_matrix(y, predicted).tolist()
    recalls = oracle.recall_score(y, predicted, average=None)
    assert [entry["recall"] for entry in found["per_class"]] == pytest.approx(recalls)


def test_regression_metrics_survive_a_huge_offset():
    rng = np.random.default_rng(0)
    y = 1e12 + rng.normal(size=200)
    predicted = y + rng.normal(size=200) / 2
    found = summary_of(problem_of(y, y, regression=True), Answers(predicted))
    y, predicted = y - 1e12, predicted - 1e12
    assert found["metrics"] == pytest.approx(
        {
            "rmse": oracle.root_mean_squared_error(y, predicted),
            "mae": oracle.mean_absolute_error(y, predicted),
            "r2": oracle.r2_score(y, predicted),
        }
    )
    assert found["baseline"] == pytest.approx({"rmse": y.std(), "mae": np.abs(y - y.mean()).mean(), "r2": 0})


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, None)])
def test_the_baseline_is_what_a_constant_answer_scores(classes, positive):
    y, _ = guesses(101, classes, 1)
    shares = np.bincount(y) / len(y)
    constant = Answers(np.full(len(y), shares.argmax()), None, np.tile(shares, (len(y), 1)))
    found = summary_of(problem_of(y, y), constant, positive)
    assert found["baseline"] == pytest.approx(found["metrics"])
    assert found["baseline"]["mcc"] is None


def test_a_certain_mistake_costs_a_finite_log_loss():
    found = summary_of(problem_of([0, 1], [0, 1]), Answers(np.array([0, 0]), None, np.eye(2)[[0, 0]]), 1)
    assert found["metrics"]["log_loss"] == pytest.approx(-np.log(1e-15) / 2)
    assert found["metrics"]["precision"] is None


def test_influences_are_the_derivatives_by_each_rows_weight():
    y, probabilities = guesses(20, 3, 2)
    blocks = [slice(0, 7), slice(7, 20)]
    _, influence = rank(probabilities.__getitem__, blocks, y, probabilities[np.arange(20), y])
    for column, metric in enumerate((oracle.roc_auc_score, oracle.average_precision_score)):
        values = [metric(np.eye(3)[y], probabilities, sample_weight=w) for w in 1 + 1e-6 * np.eye(21, 20)]
        assert influence[column] == pytest.approx((np.array(values[:20]) - values[20]) / 1e-6, abs=1e-6)


@pytest.mark.parametrize("rows", [300, 5000])
def test_intervals_are_as_wide_as_the_textbook_formulas(rows):
    y, probabilities = guesses(rows, 2, 3)
    found = summary_of(problem_of(y, y), Answers(probabilities.argmax(axis=1), None, probabilities), 1)
    accuracy = found["metrics"]["accuracy"]
    wins = (1 + np.sign(probabilities[y == 1, 1, None] - probabilities[y == 0, 1])) / 2
    delong = wins.mean(axis=1).var() / wins.shape[0] + wins.mean(axis=0).var() / wins.shape[1]
    for name, variance in (("accuracy", accuracy * (1 - accuracy) / rows), ("roc_auc", delong)):
        assert np.ptp(found["intervals"][name]) == pytest.approx(3.92 * variance**0.5, rel=0.15)


def test_neither_repeats_nor_a_groups_copies_narrow_an_interval():
    y, probabilities = guesses(200, 2, 4)
    rows = np.tile(np.arange(200), 5)
    answers = Answers(probabilities.argmax(axis=1)[rows], None, probabilities[rows])
    once = summary_of(problem_of(y, y), Answers(probabilities.argmax(axis=1), None, probabilities), 1)
    repeated = summary_of(problem_of(y, y), answers, 1, rows)
    grouped = summary_of(problem_of(y[rows], y[rows], groups=rows.astype(np.int32)), answers, 1)
    for name, bounds in once["intervals"].items():
        assert repeated["intervals"][name] == pytest.approx(bounds) == grouped["intervals"][name]


def test_a_perfect_score_on_few_rows_is_not_called_certain():
    y = np.arange(10) % 2
    found = summary_of(problem_of(y, y), Answers(y, y - 0.5), 1)
    assert found["intervals"]["accuracy"] == pytest.approx([0.6915, 1], abs=1e-4)  # Clopper-Pearson
