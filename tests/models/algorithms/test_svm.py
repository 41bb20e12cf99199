import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import resolve
from models.algorithms.svm import ALGORITHM
from models.errors import InvalidInput
from tests.data import data_file
from tests.models.algorithms import margin_problems
from tests.models.algorithms.margin_problems import ask, mostly_zero, two_classes
from tests.models.features.frames import frame_of_numbers

KERNELS = [
    {},
    {"gamma": 2.0},
    {"kernel": "linear"},
    {"kernel": "polynomial"},
    {"kernel": "polynomial", "degree": 2, "coef0": 1.0, "gamma": 0.5},
]
XOR = [[0, 0], [1, 1], [0, 1], [1, 0]], list("aabb")


def train(X, y, weights=None, scale="none", **params):
    return margin_problems.train("svm", X, y, params, weights, scale)


def libsvm(**params):
    kernel = params.get("kernel", "rbf").replace("polynomial", "poly")
    return SVC(**(params | {"kernel": kernel, "tol": 1e-7}))


def overlapping(classes, rows=240, width=3):
    X, y = make_blobs(rows, width, centers=classes, cluster_std=5, random_state=0)
    return X / 5, y


@pytest.mark.parametrize(
    ("scale", "C", "gamma", "accuracy"),
    [("none", 1, 0.25, 66.925), ("minmax", 1, 0.25, 96.15), ("minmax", 2, 2, 96.875)],
)
def test_the_libsvm_guides_figures_are_reproduced(scale, C, gamma, accuracy):
    rows, asked = (
        np.loadtxt(data_file(f"published/svmguide1_{part}.csv"), delimiter=",", skiprows=1)
        for part in ("train", "test")
    )
    fitted = train(rows[:, :4], rows[:, 4], scale=scale, C=C, gamma=gamma)
    predictions = fitted.predict(frame_of_numbers(asked[:, :4])).predictions
    assert 100 * (predictions == asked[:, 4]).mean() == pytest.approx(accuracy)


@pytest.mark.parametrize("C", [1e-3, 1, 30])
@pytest.mark.parametrize("params", KERNELS)
def test_two_classes_agree_with_scikit_learn_under_row_weights(params, C):
    X, signs = two_classes(2, 160, 4)
    weights = np.random.default_rng(0).uniform(0.2, 3, 160)
    fitted = train(X, signs, weights, C=C, tol=1e-7, **params)
    oracle = libsvm(C=C, **params).fit(X, signs, sample_weight=weights)
    np.testing.assert_allclose(ask(fitted, X, "scores"), oracle.decision_function(X), atol=3e-3)
    learned, order = fitted.inspect(), np.argsort(oracle.support_)
    assert learned["support_vectors"] == oracle.support_[order].tolist()
    np.testing.assert_allclose(learned["dual_coefficients"], oracle.dual_coef_[0, order], atol=3e-3 * C)
    assert learned["primal_objective"] == pytest.approx(learned["dual_objective"], rel=1e-5)


@pytest.mark.parametrize("params", KERNELS)
def test_many_classes_vote_as_libsvm_does(params):
    X, y = overlapping(5)
    asked = np.random.default_rng(0).normal(size=(500, 3))
    fitted, oracle = train(X, y, tol=1e-7, **params), libsvm(**params).fit(X, y)
    prediction = fitted.predict(frame_of_numbers(asked), include=("scores",))
    np.testing.assert_array_equal(prediction.predictions, oracle.predict(asked))
    np.testing.assert_allclose(prediction.extras["scores"], oracle.decision_function(asked), atol=1e-3)
    assert fitted.inspect()["support_vectors"] == sorted(oracle.support_)


def test_a_mostly_zero_table_agrees_with_scikit_learn():
    X, signs = mostly_zero(0, 400, 90)
    expected = libsvm().fit(X[:300], signs[:300]).decision_function(X)
    np.testing.assert_allclose(ask(train(X[:300], signs[:300], tol=1e-7), X, "scores"), expected, atol=1e-5)


def test_a_huge_offset_changes_nothing():
    X, signs = two_classes(0, 150, 3)
    X = np.round(X * 64) / 64
    near, far = (ask(train(X + offset, signs, gamma=1), X + offset, "scores") for offset in (0, 1.7e9))
    np.testing.assert_array_equal(near, far)


def test_a_huge_c_on_overlapping_rows_converges_to_a_dual_no_worse_than_scikit_learns():
    X, signs = two_classes(0, 120, 2)
    fitted, oracle = train(X, signs, C=1e6, gamma=0.5), SVC(C=1e6, gamma=0.5).fit(X, signs)
    vectors, c = oracle.support_vectors_, oracle.dual_coef_[0]
    K = np.exp(-0.5 * np.square(vectors[:, None] - vectors).sum(axis=2))
    assert fitted.converged
    assert fitted.inspect()["dual_objective"] >= np.abs(c).sum() - c @ K @ c / 2


def test_the_linear_kernel_gets_the_exact_boundary_of_unscaled_rows():
    fitted = train(1e5 * np.arange(1, 7), list("aababb"), kernel="linear")
    [plane] = fitted.inspect()["hyperplanes"]
    assert fitted.converged
    assert -plane["intercept"] / plane["weights"]["x0"] == pytest.approx(350_000)
    assert fitted.inspect()["primal_objective"] == pytest.approx(8 / 3)


def test_a_kernel_that_rounding_defeats_stops_with_advice_to_scale():
    fitted = train(1e5 * np.arange(1, 7), list("abaabb"), kernel="polynomial", degree=2, gamma=1)
    [warning] = fitted.warnings()
    assert not fitted.converged
    assert (warning.code, "Scale" in warning.message) == ("not_converged", True)


def test_sigma_and_lambda_are_gamma_and_c_by_other_names():
    X, y = overlapping(3, rows=100)
    renamed = train(X, y, sigma=2, **{"lambda": 0.005})
    np.testing.assert_allclose(ask(renamed, X, "scores"), ask(train(X, y, gamma=0.125, C=2), X, "scores"))


def test_a_hard_margin_solves_exclusive_or_as_the_textbooks_do():
    X = 2 * np.array(XOR[0]) - 1
    fitted = train(X, XOR[1], kernel="polynomial", degree=2, gamma=1, coef0=1, margin="hard", tol=1e-9)
    learned = fitted.inspect()
    assert learned["dual_coefficients"] == pytest.approx([-1 / 8, -1 / 8, 1 / 8, 1 / 8])
    assert (learned["margin"], learned["dual_objective"]) == pytest.approx((8**0.5, 1 / 4))
    np.testing.assert_allclose(ask(fitted, X, "distances"), 2**0.5 * np.array([-1, -1, 1, 1]))


@pytest.mark.parametrize(
    ("X", "y", "params"),
    [
        (*XOR, {"kernel": "linear"}),
        ([0, 1, 1, 2], list("aabb"), {}),
        (range(8), list("abababab"), {"kernel": "polynomial", "coef0": 1}),
    ],
)
def test_a_hard_margin_on_inseparable_rows_is_refused(X, y, params):
    with pytest.raises(InvalidInput, match="not separable") as refusal:
        train(X, y, margin="hard", **params)
    assert refusal.value.field == "params.margin"


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_an_explanation_is_made_of_the_deciding_machines_terms(classes, kernel):
    X, y = overlapping(classes)
    fitted = train(X, y, kernel=kernel)
    learned, predictions = fitted.inspect(), fitted.predict(frame_of_numbers(X[:15])).predictions
    for x, prediction, why in zip(X, predictions, ask(fitted, X[:15], "explanations"), strict=False):
        pair = sorted([why["class"], why["against"]])
        [machine] = [found for found in learned.get("pairs", [learned]) if found["classes"] == pair]
        vectors, sign = X[machine["support_vectors"]], 1 if why["class"] == pair[1] else -1
        if kernel == "linear":  # measured from the mean row
            values, at_mean = vectors @ (x - X.mean(axis=0)), vectors @ X.mean(axis=0)
        else:
            values, at_mean = np.exp(-learned["gamma"] * ((vectors - x) ** 2).sum(1)), np.zeros(len(vectors))
        intercept = sign * (machine["intercept"] + at_mean @ machine["dual_coefficients"])
        terms = dict(
            zip(machine["support_vectors"], sign * values * machine["dual_coefficients"], strict=True)
        )
        largest = sorted(terms, key=lambda row: -abs(terms[row]))[:10]
        assert why["class"] == (1 if classes == 2 else prediction)
        assert why["support_vectors"] == [
            {"row": row, "label": y[row], "contribution": pytest.approx(terms[row])} for row in largest
        ]
        assert why["score"] == pytest.approx(sum(terms.values()) + intercept, abs=1e-5)
        assert why["others"] == pytest.approx(sum(terms[row] for row in terms.keys() - largest), abs=1e-5)
        if kernel == "linear":
            assert sum(why["contributions"].values()) + why["intercept"] == pytest.approx(why["score"])


def test_among_many_classes_a_distance_is_to_the_nearest_boundary():
    fitted = train([0, 2, 10], list("abc"), kernel="linear", margin="hard")
    np.testing.assert_allclose(ask(fitted, [[4.5]], "distances"), [[-3.5, 1.5, -1.5]], atol=1e-6)


@pytest.mark.parametrize(("classes", "rows"), [(2, 500), (4, 300)])
def test_a_sweep_equals_refitting_bit_for_bit(classes, rows):
    X, y = overlapping(classes, rows)
    weights = np.random.default_rng(0).uniform(0.5, 2, rows)
    training = Training(X[50:], y[50:].astype(np.int32), classes, np.zeros(3, np.int32), weights[50:])
    candidates = [resolve(ALGORITHM.params, {"C": C, **params}) for C in (0.1, 50) for params in KERNELS]
    trials = list(ALGORITHM.sweep(training, X[:50], candidates))
    assert sorted(trial.candidate for trial in trials) == list(range(len(candidates)))
    for trial in trials:
        refitted = ALGORITHM.fit(training, candidates[trial.candidate]).predict(X[:50])
        np.testing.assert_array_equal(trial.outputs.scores, refitted.scores)
        np.testing.assert_array_equal(trial.outputs.labels, refitted.labels)


def test_many_rows_need_no_square_matrix_and_give_one_model_on_any_threads(monkeypatch):
    X, signs = two_classes(0, 9000, 8, noise=0.3)
    scores = []
    for threads in "12":
        monkeypatch.setenv("CLASSIFYD_THREADS", threads)
        tracemalloc.start()
        fitted = train(X, signs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 9000**2 * 8 / 20
        scores.append(ask(fitted, X[:700], "scores"))
    np.testing.assert_array_equal(*scores)
    np.testing.assert_array_equal([ask(fitted, [x], "scores")[0] for x in X[:700:7]], scores[0][::7])


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"kernel": "linear", "gamma": 1}, "gamma"),
        ({"gamma": 1, "sigma": 1}, "sigma"),
        ({"kernel": "polynomial", "sigma": 1}, "sigma"),
        ({"degree": 2}, "degree"),
        ({"coef0": 1}, "coef0"),
        ({"margin": "hard", "lambda": 1}, "lambda"),
    ],
)
def test_a_parameter_that_does_not_apply_is_refused(params, field):
    with pytest.raises(InvalidInput) as refusal:
        train(*XOR, **params)
    assert refusal.value.field == f"params.{field}"
