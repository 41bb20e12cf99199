import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import fit
from models.selection import evaluate, evaluation
from tests.models.selection.problems import blobs, line, problem_of, with_category


@pytest.mark.parametrize("classifier", ALGORITHMS)
def test_rows_of_one_class_have_an_accuracy_and_no_auc(classifier):
    problem = problem_of([0, 1, 2, 10, 11, 12], ["no"] * 3 + ["yes"] * 3)
    answer = evaluate(fit(problem, Recipe(classifier)), problem.take(np.arange(2)))
    assert (answer["metrics"]["accuracy"], answer["metrics"]["roc_auc"]) == (1, None)
    assert answer["confusion_matrix"] == [[2, 0], [0, 0]]
    json.dumps(answer, allow_nan=False)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_threshold_moves_the_labels_and_not_the_auc(positive):
    fitted, fresh = fit(blobs(spread=2), Recipe("logistic", positive=positive)), blobs(spread=2, seed=1)
    probabilities, member = fitted.predict(fresh.frame).probabilities[:, positive], fresh.target == positive
    metrics = evaluate(fitted, fresh, threshold=0.2)["metrics"]
    assert metrics["recall"] == pytest.approx(np.mean(probabilities[member] >= 0.2))
    assert metrics["roc_auc"] == pytest.approx(roc_auc_score(member, probabilities))


def test_importance_is_by_table_column_and_leaves_the_rows_alone():
    rng = np.random.default_rng(0)
    colours = rng.integers(4, size=400)
    problem = with_category(problem_of(rng.normal(size=(400, 2)), colours % 2), "colour", colours)
    fitted = fit(problem, Recipe("logistic"))
    first, *rest = evaluate(fitted, problem, importance=True)["importance"]
    assert (first["column"], first["importance"]) == ("colour", pytest.approx(0.5, abs=0.05))
    assert [(entry["column"], entry["importance"]) for entry in rest] == [("x0", 0), ("x1", 0)]
    assert np.array_equal(problem.frame.codes[:, 0], colours)


def test_importance_in_regression_is_the_error_gained():
    found = evaluate(fit(line(400), Recipe("tree")), line(400, seed=1), importance=True)["importance"]
    assert found[-1]["column"] == "x2"
    assert abs(found[-1]["importance"]) < 0.1 < 0.7 < found[1]["importance"]


def test_importance_that_would_take_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(evaluation, "MULTIPLY_ADDS", 100)
    with pytest.raises(InvalidInput, match="too long"):
        evaluate(fit(blobs(), Recipe("knn")), blobs(), importance=True)
