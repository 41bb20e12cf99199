import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from models import pipeline
from models.algorithms.lda import ALGORITHM as LDA
from models.algorithms.shared.params import resolve
from models.data.problem import Recipe
from models.errors import InvalidInput
from tests.models.algorithms.refitting import (
    assert_same_outputs,
    check_leave_one_out,
    fitted,
    published,
    through_pipeline,
    training_of,
)
from tests.models.features.frames import frame_of, mixed_problem, problem_of


def blobs(rows, width, classes, seed=0):
    random = np.random.default_rng(seed)
    y = np.concatenate([np.arange(classes), random.integers(0, classes, rows - classes)])
    X = random.normal(size=(rows, width)) + random.normal(size=(classes, width))[y] / width**0.25
    return X + X[:, :1] / 2, y


def class_means(X, y):
    return np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])


def pooled_covariance(X, y):
    gaps = X - class_means(X, y)[y]
    return gaps.T @ gaps / (len(y) - y.max() - 1)


def gaussian_rule(X, y, queries, covariance):
    gaps = queries[:, None] - class_means(X, y)
    squared = ((gaps @ np.linalg.inv(covariance)) * gaps).sum(axis=2)
    return softmax(np.log(np.bincount(y)) - squared / 2, axis=1)


def chances(model, X):
    return model.predict(np.array(X, float)).probabilities


def matrix(by_name):
    return np.array([list(row.values()) for row in by_name])


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1.7e9, 1), (1e14, 1), (0, 1e-200), (0, 1e90)])
def test_a_column_with_no_spread_inside_classes_separates_them_midway(offset, unit):
    model = fitted(LDA, offset + unit * np.array([2, 2, 7, 7]), list("aabb"))
    assert chances(model, offset + unit * np.array([[4.45], [4.55]])).tolist() == [[1, 0], [0, 1]]
    assert -model.intercepts[0] / model.weights[0, 0] + model.centre[0] == pytest.approx(
        offset + 4.5 * unit, rel=1e-15, abs=0
    )
    assert [warning.code for warning in model.warnings()] == ["no_spread_within_classes"]


def test_the_floor_leaves_other_columns_to_part_the_classes_that_it_cannot():
    X = np.array([[0, 0], [0, 2], [0, 4], [0, 6], [1, 2], [1, 4]]) + 1e9
    model = fitted(LDA, X, list("aabbcc"))
    expected = [[0.268941, 0.731059, 0], [0, 0, 1]]
    np.testing.assert_allclose(chances(model, np.array([[0, 3.5], [1, 0]]) + 1e9), expected, atol=1e-3)


@pytest.mark.parametrize("offset", [0, 1.7e9])
@pytest.mark.parametrize(
    "widen",
    [
        lambda x: [x],
        lambda x: [x, 2 * x + 1],
        lambda x: [x, 0 * x + 0.1],
        lambda x: [x / 3, x, -x, x * 1e-9] * 3,
    ],
    ids=["alone", "collinear", "constant", "wide"],
)
def test_collinear_and_constant_columns_change_nothing(widen, offset):
    X, asked = (np.column_stack(widen(offset + np.array(x))) for x in ([0.0, 2, 4, 6], [3.5]))
    model = fitted(LDA, X, list("aabb"))
    assert chances(model, asked)[0, 1] == pytest.approx(0.731059, abs=1e-6)
    assert model.warnings() == []


def test_copies_of_a_column_share_its_weight():
    X, y = blobs(60, 2, 2)
    alone, copied = fitted(LDA, X, y).weights[0], fitted(LDA, X[:, [0, 1, 1]], y).weights[0]
    np.testing.assert_allclose(copied, [alone[0], alone[1] / 2, alone[1] / 2])


def test_a_small_difference_between_large_columns_still_counts():
    X, y = blobs(200, 2, 2)
    start = 1.7e9 + 1e6 * X[:, 0]
    times = np.column_stack([start, start + 30 * X[:, 1]])
    np.testing.assert_allclose(
        chances(fitted(LDA, times, y), times), chances(fitted(LDA, X, y), X), atol=1e-4
    )


@pytest.mark.parametrize("shrinkage", [0, 0.3, "auto"])
@pytest.mark.parametrize("x", [[5, 5, 5, 5, 5], [1, 3, 2, 0, 4]], ids=["constant", "equal means"])
def test_without_any_signal_the_priors_decide(x, shrinkage):
    model = through_pipeline(LDA, {"x": x}, list("aaabb"), shrinkage=shrinkage)
    np.testing.assert_allclose(model.predict(frame_of({"x": [9]})).probabilities, [[0.6, 0.4]])
    assert model.inspect()["axes"] == []


@pytest.mark.parametrize("shrinkage", [0, 1e-300, 0.3, 1, "auto"])
@pytest.mark.parametrize("width", [2, 20])
def test_classes_of_one_row_are_told_apart(width, shrinkage):
    X = np.random.default_rng(0).normal(size=(4, width))
    np.testing.assert_allclose(chances(fitted(LDA, X, list("abcd"), shrinkage=shrinkage), X), np.eye(4))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 2**30), st.integers(1, 8), st.integers(2, 6))
def test_probabilities_are_the_gaussian_rule_in_any_units(seed, width, classes):
    X, y = blobs(50, width, classes, seed)
    random = np.random.default_rng(seed)
    moved = (X + 1e5 * random.normal(size=width)) * 10 ** random.uniform(-60, 60, width)
    model = fitted(LDA, moved, y)
    np.testing.assert_allclose(
        chances(model, moved), gaussian_rule(X, y, X, pooled_covariance(X, y)), atol=1e-8
    )

    coordinates = model.transform(moved)
    assert coordinates.shape == (50, min(width, classes - 1))
    np.testing.assert_allclose(pooled_covariance(coordinates, y), np.eye(len(model.axes)), atol=1e-8)
    between = np.atleast_2d(np.cov(class_means(coordinates, y)[y].T))
    np.testing.assert_allclose(between / between.trace(), np.diag(np.sort(model.explained)[::-1]), atol=1e-8)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("shrinkage", [0, 0.2])
def test_answers_agree_with_scikit_learn_but_for_its_divisor(classes, shrinkage):
    X, y = blobs(20_000, 6, classes)
    X *= [1, 2, 3, 0.5, 10, 1]
    oracle = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage).fit(X, y)
    np.testing.assert_allclose(
        chances(fitted(LDA, X, y, shrinkage=shrinkage), X), oracle.predict_proba(X), atol=3e-4
    )


@pytest.mark.parametrize("width", [8, 90], ids=["tall", "wide"])
@pytest.mark.parametrize("shrinkage", [0.01, 0.6, 1, "auto"])
def test_shrinkage_is_the_gaussian_rule_with_the_shrunk_covariance(width, shrinkage):
    X, y = blobs(40, width, 3)
    X *= np.linspace(1, 9, width)
    covariance, amount = pooled_covariance(X, y), shrinkage
    target = np.full(width, covariance.trace() / width)
    if shrinkage == "auto":
        target = covariance.diagonal()
        amount = ledoit_wolf_shrinkage((X - class_means(X, y)[y]) / np.sqrt(target))
    queries = X.mean(axis=0) + np.random.default_rng(1).normal(size=(30, width)) / 10
    model = fitted(LDA, X, y, shrinkage=shrinkage)
    assert model.shrinkage == pytest.approx(amount)
    expected = gaussian_rule(X, y, queries, (1 - amount) * covariance + amount * np.diag(target))
    np.testing.assert_allclose(np.log(chances(model, queries)), np.log(expected), atol=1e-7)


@pytest.mark.parametrize("width", [31, 400])
def test_with_more_columns_than_rows_each_class_collapses_to_a_point(width):
    X, y = blobs(30, width, 3)
    model = fitted(LDA, X, y)
    np.testing.assert_array_equal(chances(model, X), np.eye(3)[y])
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    shortest = np.linalg.pinv(standard, 1e-10) @ model.transform(X)
    np.testing.assert_allclose((model.axes * X.std(axis=0)).T, shortest, atol=1e-7 * np.abs(shortest).max())
    assert pooled_covariance(model.transform(X), y).max() < 1e-9


def test_whole_weights_count_as_repeated_rows_and_small_ones_by_their_ratio():
    X, y = blobs(40, 3, 3)
    counts = np.random.default_rng(0).integers(1, 4, 40)
    repeated = fitted(LDA, X.repeat(counts, axis=0), y.repeat(counts))
    assert_same_outputs(fitted(LDA, X, y, counts.astype(float)).predict(X), repeated.predict(X))
    assert_same_outputs(fitted(LDA, X, y, np.full(40, 1e-9)).predict(X), fitted(LDA, X, y).predict(X))


@pytest.mark.parametrize("positive", ["a", "b"])
@pytest.mark.parametrize(
    ("priors", "expected"),
    [("proportional", 0.4), ("uniform", 0.5), ([9, 1], 0.1), ({"b": 0.8, "a": 0.2}, 0.8)],
)
def test_priors_are_the_probabilities_midway_between_the_means(priors, expected, positive):
    problem = problem_of({"x": [0, 1, 2, 4, 6]}, list("aaabb"))
    model = pipeline.fit(problem, Recipe("lda", {"priors": priors}, positive=positive))
    assert model.predict(frame_of({"x": [3]})).probabilities[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ([1, 1, 1], "2 classes; got 3"),
        ({"ant": 1}, "2 classes; got 1"),
        ({"ant": 1, "bees": 1}, "Did you mean 'bee'"),
    ],
)
def test_priors_must_cover_the_classes(priors, message):
    with pytest.raises(InvalidInput, match=message):
        fitted(LDA, [0, 1, 2, 3], ["ant", "ant", "bee", "bee"], priors=priors)


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_published_iris_axes_hold(scale):
    X, y = published("iris", "Species")
    model = through_pipeline(LDA, X, y, scale)
    report = model.inspect()
    assert np.round(report["explained"], 4).tolist() == [0.9912, 0.0088]
    np.testing.assert_allclose(
        -matrix(report["axes"])[0], [0.8293776, 1.5344731, -2.2012117, -2.8104603], atol=1e-7
    )
    predictions = model.predict(problem_of(X, y).frame).predictions
    assert (np.array(model.classes)[predictions] != y).sum() == 3


def test_the_published_vowel_errors_hold():
    tables = [published(name, "y") for name in ("vowel_train", "vowel_test")]
    model = fitted(LDA, *tables[0])
    assert [round(np.mean(chances(model, X).argmax(axis=1) + 1 != y), 2) for X, y in tables] == [0.32, 0.56]


def test_the_published_wine_leave_one_out_accuracy_holds():
    training = training_of(*published("wine", "cultivar"))
    left_out = LDA.leave_one_out(training, None, [resolve(LDA.params, {})])
    assert not left_out.refit.any()
    assert (left_out.outputs[0].probabilities.argmax(axis=1) == training.y).sum() == 176


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_inspect_speaks_in_the_columns_own_units(scale):
    X, y = blobs(80, 4, 3)
    X = X * [1, 10, 0.1, 3] + 50
    model, frame = through_pipeline(LDA, X, y, scale), problem_of(X, y).frame
    report = json.loads(json.dumps(model.inspect(), allow_nan=False))
    np.testing.assert_allclose(matrix(each["means"] for each in report["class_means"]), class_means(X, y))
    np.testing.assert_allclose(report["scatter"]["within"], pooled_covariance(X, y) * 77)
    np.testing.assert_allclose(report["scatter"]["between"], np.cov(class_means(X, y)[y].T) * 79)
    coordinates = (X - matrix([report["centre"]])) @ matrix(report["axes"]).T
    np.testing.assert_allclose(model.transform(frame)[1], coordinates, atol=1e-9)
    planes = report["hyperplanes"]
    scores = X @ matrix(each["weights"] for each in planes).T + [each["intercept"] for each in planes]
    np.testing.assert_allclose(model.predict(frame, include=["scores"]).extras["scores"], scores, atol=1e-9)


def test_thousands_of_sparse_columns_fit_with_or_without_shrinkage():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    rates = np.full((2, 3000), 0.004)
    rates[0, :20] = rates[1, 20:40] = 0.3
    X = (random.random((400, 3000)) < rates[y]).astype(float)
    for shrinkage in (0, 0.5, "auto"):
        model = fitted(LDA, X[:300], y[:300], shrinkage=shrinkage)
        assert np.mean(chances(model, X[300:]).argmax(axis=1) == y[300:]) > 0.95


@pytest.mark.parametrize("shape", [(50, 5), (20, 150), (400, 320)])
def test_the_pca_axes_are_scikit_learns(shape):
    X, y = blobs(*shape, 3)
    report, oracle = through_pipeline(LDA, X, y).inspect(), PCA(2, svd_solver="full").fit(X)
    np.testing.assert_allclose(matrix(report["pca_axes"]), oracle.components_, atol=1e-8)
    np.testing.assert_allclose(report["pca_explained"], oracle.explained_variance_ratio_)
    assert ("left_out" in report["scatter"]) == (shape[1] > 100)


@pytest.mark.parametrize("classes", [2, 3])
def test_contributions_add_up_to_the_score(classes):
    problem = mixed_problem(classes=classes)
    extras = (
        pipeline.fit(problem, Recipe("lda")).predict(problem.frame, include=["scores", "explanations"]).extras
    )
    totals = [each["intercept"] + sum(each["contributions"].values()) for each in extras["explanations"]]
    np.testing.assert_allclose(totals, extras["scores"].reshape(len(totals), -1).max(axis=1))


def test_a_sweep_gives_each_candidate_its_own_fit():
    X, y = blobs(60, 5, 3)
    training = training_of(X, y)
    candidates = [resolve(LDA.params, {"shrinkage": s, "priors": [1, 2, 3]}) for s in (0.5, 0, "auto", 0.1)]
    for trial, params in zip(LDA.sweep(training, X, candidates), candidates, strict=True):
        assert_same_outputs(trial.outputs, LDA.fit(training, params).predict(X), tolerance=0)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    st.integers(0, 2**30),
    st.integers(2, 4),
    st.sampled_from(["none", "standard"]),
    st.sampled_from([None, 0.01, 5]),
)
def test_leave_one_out_equals_refitting(seed, classes, scale, weight):
    X, y = blobs(30, 3, classes, seed)
    random = np.random.default_rng(seed)
    table = {
        **{f"x{j}": X[:, j] for j in range(3)},
        "sum": X[:, 0] + X[:, 1],
        "constant": np.full(30, 0.1),
        "set once": np.arange(30.0) == 7,
        "colour": random.choice(["red", "green", "blue"], 30).tolist(),
    }
    problem = problem_of(table, y, weight and weight * random.uniform(0.2, 2, 30))
    assert 0.8 < check_leave_one_out(LDA, problem, scale, [{}, {"priors": "uniform"}]) < 1


@pytest.mark.parametrize(
    ("X", "params"),
    [([2, 2, 7, 7], {}), (np.eye(4, 9), {}), ([0, 2, 4, 7], {"shrinkage": 0.1})],
    ids=["floored", "wide", "shrunk"],
)
def test_leave_one_out_declines_where_it_would_not_be_exact(X, params):
    assert LDA.leave_one_out(training_of(X, list("aabb")), None, [resolve(LDA.params, params)]) is None
