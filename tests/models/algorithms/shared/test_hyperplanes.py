import numpy as np
import pytest
import scipy.special

from models.algorithms.shared.hyperplanes import Hyperplanes, softmax
from models.data.problem import Recipe
from models.pipeline import fit
from tests.models.features.frames import frame_of_numbers, mixed_problem, problem_of


@pytest.mark.parametrize("width", [1, 3, 4, 11, 64])
def test_scores_and_distances_follow_their_formulas(width):
    random = np.random.default_rng(width)
    X, weights, intercepts = random.normal(size=(9, width)), random.normal(size=(3, width)), np.arange(3.0)
    planes, expected = Hyperplanes(weights, intercepts), X @ weights.T + intercepts
    np.testing.assert_allclose(planes.scores(X), expected, atol=1e-13)
    np.testing.assert_allclose(planes.distances(X), expected / np.linalg.norm(weights, axis=1), atol=1e-13)


def test_no_weights_means_no_distance():
    assert Hyperplanes(np.zeros((1, 2)), np.ones(1)).distances(np.ones((1, 2))).tolist() == [0]


def test_softmax_keeps_small_probabilities_and_does_not_overflow():
    scores = np.array([-1e4, -50, 0, 1, 50, 1e4])
    np.testing.assert_allclose(softmax(scores), scipy.special.expit(np.column_stack([-scores, scores])))
    table = np.column_stack([scores, scores / 2, -scores])
    np.testing.assert_allclose(softmax(table), scipy.special.softmax(table, axis=1))


@pytest.mark.parametrize("options", [{}, {"scale": "minmax"}, {"scale": "none"}, {"pca": 2}])
def test_described_weights_give_the_scores_from_raw_cells(options):
    X = np.random.default_rng(0).normal([100, -5, 0], [20, 1, 0.01], size=(50, 3))
    fitted = fit(problem_of(X, X[:, 0] > 100), Recipe("perceptron", **options))
    (plane,) = fitted.inspect()["hyperplanes"]
    w, b = np.array([plane["weights"][f"x{j}"] for j in range(3)]), plane["intercept"]
    scores = fitted.predict(frame_of_numbers(X), include=["scores"]).extras["scores"]
    np.testing.assert_allclose(X @ w + b, scores, rtol=1e-9)
    np.testing.assert_allclose(list(plane["unit_normal"].values()), w / np.linalg.norm(w))
    assert plane["origin_distance"] == pytest.approx(b / np.linalg.norm(w))
    assert plane["class"] is True


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("pca", [None, 3])
def test_contributions_are_by_table_column_and_add_up_to_the_score(classes, pca):
    problem = mixed_problem(classes=classes)
    prediction = fit(problem, Recipe("perceptron", pca=pca)).predict(
        problem.frame, include=["scores", "explanations"]
    )
    scores = prediction.extras["scores"].reshape(90, -1).max(axis=1)
    for why, score, label in zip(prediction.extras["explanations"], scores, prediction[0], strict=True):
        assert set(why["contributions"]) == {"height", "colour", "age", "noise"}
        assert why["intercept"] + sum(why["contributions"].values()) == pytest.approx(score)
        assert why["score"] == pytest.approx(score)
        assert why["class"] == problem.classes[label if classes > 2 else 1]
