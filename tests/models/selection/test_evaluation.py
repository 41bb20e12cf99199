import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import fit
from models.selection import Segments, evaluate, evaluation
from models.selection.scoring import model_scorecard
from tests.models.selection.problems import blobs, line, problem_of, warning_codes, with_category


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


@pytest.mark.parametrize("classifier", ["logistic", "linear-svm"])
@pytest.mark.parametrize("classes", [2, 7])
def test_reading_the_rows_in_blocks_changes_no_figure(classifier, classes, monkeypatch):
    fitted, fresh = fit(blobs(200, classes), Recipe(classifier)), blobs(300, classes, seed=1)
    whole = evaluate(fitted, fresh)
    monkeypatch.setattr(model_scorecard, "BLOCK_CELLS", 100)
    monkeypatch.setattr(model_scorecard, "MOST_KEPT_CELLS", 0)
    in_blocks = evaluate(fitted, fresh)
    assert in_blocks["metrics"] == pytest.approx(whole["metrics"])
    assert in_blocks["intervals"]["average_precision"] == pytest.approx(
        whole["intervals"]["average_precision"]
    )
    if classifier == "logistic" and classes > 2:
        expected = roc_auc_score(fresh.target, fitted.predict(fresh.frame).probabilities, multi_class="ovr")
        assert in_blocks["metrics"]["roc_auc"] == pytest.approx(expected)


def test_memory_stays_below_one_copy_of_the_probabilities(monkeypatch):
    monkeypatch.setattr(model_scorecard, "BLOCK_CELLS", 50_000)
    monkeypatch.setattr(model_scorecard, "MOST_KEPT_CELLS", 0)
    fitted, fresh = fit(blobs(1000, 100), Recipe("lda")), blobs(40_000, 100, seed=1)
    evaluate(fitted, fresh.take(np.arange(1000)))  # compiles
    tracemalloc.start()
    evaluate(fitted, fresh)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 100 * 8 / 2


@pytest.mark.parametrize("classes", [2, 3])
def test_labels_that_the_model_never_learned_count_as_errors(classes):
    fitted, fresh = fit(blobs(200, classes), Recipe("logistic")), blobs(100, classes, seed=1)
    target = np.where(np.arange(100) < 10, classes, fresh.target).astype(np.int32)
    answer = evaluate(fitted, replace(fresh, target=target, classes=(*fresh.classes, "new")))
    assert answer["metrics"]["accuracy"] == np.mean(fitted.predict(fresh.frame).predictions == target)
    assert (warning_codes(answer), sum(answer["confusion_matrix"][-1])) == (["unknown_labels"], 10)
    json.dumps(answer, allow_nan=False)


def test_costs_and_segments():
    fitted, fresh = fit(blobs(spread=2), Recipe("logistic")), blobs(spread=2, seed=1)
    costs, codes = {"false_positive": 1, "false_negative": 7}, np.repeat([1, -1, 0], [20, 40, 60])
    answer = evaluate(fitted, fresh, costs=costs, by=Segments("region", ["north", "south", "unused"], codes))
    paid = (fitted.predict(fresh.frame).predictions != fresh.target) * np.where(fresh.target == 1, 7, 1)
    assert answer["metrics"]["cost"] == pytest.approx(paid.mean())
    assert [(each["level"], each["rows"], each["metrics"]["cost"]) for each in answer["segments"]] == [
        (level, np.sum(codes == code), pytest.approx(paid[codes == code].mean()))
        for level, code in (("north", 0), (None, -1), ("south", 1))
    ]
    with pytest.raises(InvalidInput, match="two classes"):
        evaluate(fit(blobs(classes=3), Recipe("lda")), blobs(classes=3), costs=costs)
    with pytest.raises(InvalidInput, match="300 levels"):
        evaluate(fitted, blobs(300), by=Segments("id", [*map(str, range(300))], np.arange(300)))
