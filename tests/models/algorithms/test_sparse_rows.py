"""The algorithms that take sparse rows learn from them what they learn from the same rows when dense."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from models.algorithms import ALGORITHMS
from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import resolve
from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.pipeline import fit as fit_recipe

# Classifier, parameters, and how far the scores or probabilities may differ.
SETTINGS = [
    ("logistic", {}, 1e-6),
    ("logistic", {"C": 100.0}, 1e-5),
    ("logistic", {"solver": "gradient-descent"}, 1e-3),
    ("perceptron", {"epochs": 5}, 1e-9),
    ("linear-svm", {}, 1e-4),
    ("linear-svm", {"C": 30.0, "intercept": False}, 1e-4),
    ("linear-svm", {"solver": "pegasos", "epochs": 3}, 1e-9),
    ("linear-svm", {"solver": "subgradient", "epochs": 9}, 1e-9),
    ("svm", {"tol": 1e-8}, 1e-5),
    ("svm", {"tol": 1e-8, "gamma": 3000.0}, 1e-5),
    ("svm", {"tol": 1e-8, "kernel": "polynomial", "coef0": 1.0}, 1e-5),
    ("svm", {"tol": 1e-8, "kernel": "linear"}, 1e-4),
    ("knn", {}, 0),
    ("knn", {"metric": "manhattan", "weights": "distance"}, 1e-12),
    ("knn", {"metric": "cosine", "weights": "distance"}, 1e-9),
]


def fit(name, X, y, weights=None, /, **params):
    algorithm = ALGORITHMS[name]
    params = resolve(algorithm.params, params)
    assert algorithm.takes_sparse(params)
    classes = y.max() + 1 if y.dtype == np.int32 else 0
    return algorithm.fit(Training(X, y, int(classes), np.zeros(X.shape[1], np.int32), weights), params)


def terms_and_a_number(seed, rows, width, classes):
    random = np.random.default_rng(seed)
    y = (np.arange(rows) % classes).astype(np.int32)
    X = random.random((rows, width)) * (random.random((rows, width)) < 4 / width)
    X[np.arange(rows), 1 + y] += random.random(rows) < 0.6
    X[:, 0] = random.normal(size=rows) * 0.5
    return X, y


def answers(outputs):
    return outputs.scores if outputs.probabilities is None else outputs.probabilities


@pytest.mark.parametrize(("name", "params", "tolerance"), SETTINGS)
@settings(derandomize=True, deadline=None, max_examples=6)
@given(
    st.integers(0, 9999),
    st.sampled_from([30, 90]),
    st.sampled_from([8, 50, 1100]),
    st.integers(2, 4),
    st.booleans(),
)
def test_sparse_and_dense_fits_agree(name, params, tolerance, seed, rows, width, classes, weighted):
    X, y = terms_and_a_number(seed, rows + 20, width, classes)
    weights = np.random.default_rng(seed).uniform(0.5, 2, rows) if weighted else None
    dense, sparse = (fit(name, form(X[:rows]), y[:rows], weights, **params) for form in (np.array, csr_array))
    found, asked = answers(sparse.predict(csr_array(X[rows:]))), csr_array(X[rows:])
    assert sparse.converged == dense.converged
    np.testing.assert_allclose(found, answers(dense.predict(X[rows:])), atol=tolerance, rtol=0)
    np.testing.assert_array_equal(answers(sparse.predict(asked[7:8])), found[7:8])
    assert len(answers(sparse.predict(asked[:0]))) == 0


@pytest.mark.parametrize("classes", [2, 5])
def test_logistic_matches_scikit_learn_over_several_blocks_and_beside_an_offset(classes, monkeypatch):
    monkeypatch.setattr("models.numerics.logistic.sparse._BLOCK_SCORES", 300)
    monkeypatch.setattr("models.numerics.logistic.sparse._TASK_WORK", 2000)
    X, y = terms_and_a_number(0, 700, 80, classes)
    expected = LogisticRegression(tol=1e-12, solver="newton-cg").fit(X, y).predict_proba(X)
    X[:, 0] += 1e7
    model = fit("logistic", csr_array(X), y)
    assert model.converged
    np.testing.assert_allclose(model.predict(csr_array(X)).probabilities, expected, atol=1e-6)


@pytest.mark.parametrize(("width", "separable"), [(6, False), (400, True)])
def test_unpenalised_logistic_tells_whether_sparse_rows_are_separable(width, separable):
    X, y = terms_and_a_number(0, 200, width, 2)
    y[::5] ^= 1
    dense, sparse = (fit("logistic", form(X), y, penalty="none") for form in (np.array, csr_array))
    assert sparse.separable == dense.separable == separable
    assert separable or sparse.log_likelihood == pytest.approx(dense.log_likelihood, rel=1e-10)


@pytest.mark.parametrize("name", ["linear-svm", "svm"])
def test_a_hard_margin_on_sparse_rows_is_found_or_refused(name):
    X, y = terms_and_a_number(0, 60, 1100, 2)
    scores = fit(name, csr_array(X), y, margin="hard").predict(csr_array(X)).scores
    assert ((2 * y - 1) * scores).min() == pytest.approx(1, abs=2e-3)
    X[1] = X[0]
    with pytest.raises(InvalidInput, match="separable"):
        fit(name, csr_array(X), y, margin="hard")


@pytest.mark.parametrize(
    ("name", "params"),
    [(name, {}) for name in ("logistic", "perceptron", "linear-svm", "svm", "knn")]
    + [("svm", {"kernel": "linear"})],
)
def test_memory_follows_the_cells_and_not_the_width(name, params):
    rows, width, classes = 600, 30_000, 8
    X, y = terms_and_a_number(0, rows, 300, classes)
    narrow = csr_array(X)
    wide = csr_array((narrow.data, narrow.indices * 100, narrow.indptr), shape=(rows, width))
    fit(name, narrow, y, **params).predict(narrow)  # loads the kernels
    tracemalloc.start()
    fit(name, wide, y, **params).predict(wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * classes * width * 8 < rows * width * 8 / 5


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_knn_answers_an_empty_row_by_all_the_rows(metric):
    X, y = terms_and_a_number(0, 30, 20, 3)
    weights, asked = 1.0 + y, csr_array(np.vstack([np.zeros(20), X[0]]))
    outputs = fit("knn", csr_array(X), y, weights, metric=metric, k=1).predict(asked)
    np.testing.assert_allclose(outputs.probabilities, [[1 / 6, 2 / 6, 3 / 6], [1, 0, 0]])
    assert outputs.labels.tolist() == [2, 0]
    values = fit("knn", csr_array(X), y * 6.0, weights, metric=metric, k=1).predict(asked).values
    np.testing.assert_allclose(values, [8, 0])


def messages(texts):
    distinct, codes = np.unique(texts, return_inverse=True)
    return Frame(
        (Feature("message", "text"),),
        np.empty((len(texts), 0)),
        codes[:, None].astype(np.int32),
        (distinct.tolist(),),
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("knn", {"metric": "cosine"}),
        *(("svm", {"kernel": kernel}) for kernel in ("rbf", "polynomial", "linear")),
    ],
)
def test_explanations_name_the_word_that_decided(name, params, classes):
    random, topics = np.random.default_rng(0), ["refund", "parcel", "password"][:classes]
    y = np.arange(90, dtype=np.int32) % classes
    texts = [" ".join([topics[own], *(f"w{word}" for word in random.choice(6, 2))]) for own in y]
    fitted = fit_recipe(Problem(messages(texts), y, tuple(topics), np.arange(90)), Recipe(name, params))
    known, unknown = fitted.predict(messages(["zzz parcel", "zzz"]), include=("explanations",)).extras[
        "explanations"
    ]
    [term] = known["terms"]
    assert term["term"] == "parcel" and term.get("contribution", term.get("weight")) > 0
    assert unknown["terms"] == []
    if name == "knn":
        assert {each["label"] for each in known["neighbors"]} == {"parcel"} and unknown["neighbors"] == []
    elif params["kernel"] == "linear":
        assert known["intercept"] + known["contributions"]["message"] == pytest.approx(known["score"])
