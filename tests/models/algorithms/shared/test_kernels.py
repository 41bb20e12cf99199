import numpy as np
import pytest
from scipy.spatial.distance import cdist

from models.algorithms.shared.kernels import KERNEL_PARAMS, describe_gram, gram_matrix
from models.algorithms.shared.params import resolve
from models.errors import InvalidInput
from tests.models.algorithms.margin_problems import mostly_zero


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (193, 4), (450, 9)])
def test_each_kernel_follows_its_formula(shape):
    X = np.random.default_rng(0).normal(size=shape) + np.arange(shape[1])
    squares, products = cdist(X, X, "sqeuclidean"), X @ X.T
    formulas = [
        ({}, np.exp(-squares / (shape[1] * X.var() or 1))),
        ({"gamma": 0.3}, np.exp(-0.3 * squares)),
        ({"sigma": 2}, np.exp(-squares / 8)),
        ({"kernel": "linear"}, products),
        ({"kernel": "polynomial", "gamma": 0.5}, (products / 2) ** 3),
        ({"kernel": "polynomial", "gamma": 1, "coef0": 1, "degree": 2}, (products + 1) ** 2),
    ]
    for params, expected in formulas:
        matrix = gram_matrix(X, params)
        np.testing.assert_allclose(matrix, expected, rtol=1e-12, atol=1e-12)
        np.testing.assert_array_equal(matrix, matrix.T)
        np.testing.assert_array_equal(matrix, gram_matrix(X, resolve(KERNEL_PARAMS, params)))


def test_the_exponential_is_right_to_rounding_over_its_whole_range():
    x = np.linspace(0, 26, 700)
    np.testing.assert_allclose(gram_matrix(x[:, None], {"gamma": 1})[0], np.exp(-x * x), rtol=5e-16)
    np.testing.assert_array_equal(gram_matrix(np.array([[0], [30], [1e100]]), {"gamma": 1e300}), np.eye(3))


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_distances_survive_a_huge_column_among_mostly_zero_ones(offset):
    X, _ = mostly_zero(0, 60, 50)
    X[:, 0] = offset + np.arange(60) % 3
    matrix = gram_matrix(X, {"gamma": 1})
    np.testing.assert_allclose(matrix, np.exp(-cdist(X, X, "sqeuclidean")), rtol=1e-13)
    np.testing.assert_array_equal(matrix.diagonal(), 1)


@pytest.mark.parametrize(
    ("matrix", "symmetric", "eigenvalues", "semidefinite"),
    [
        ([[2, 1], [1, 2]], True, [3, 1], True),
        ([[1, 2], [2, 1]], True, [3, -1], False),
        ([[1e-20, 2e-20], [2e-20, 1e-20]], True, [3e-20, -1e-20], False),
        ([[2, 2], [0, 2]], False, [3, 1], False),
        ([[0]], True, [0], True),
        ([[-1]], True, [-1], False),
    ],
)
def test_a_matrix_is_described(matrix, symmetric, eigenvalues, semidefinite):
    assert describe_gram(np.array(matrix, float)) == {
        "symmetric": symmetric,
        "eigenvalues": pytest.approx(eigenvalues, rel=1e-12, abs=0),
        "positive_semidefinite": semidefinite,
    }


def test_rounding_does_not_make_a_singular_gram_matrix_indefinite():
    X = np.random.default_rng(0).normal(size=(200, 2)) * 1e4
    assert describe_gram(gram_matrix(X, {"kernel": "linear"}))["positive_semidefinite"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: describe_gram(np.ones((2, 3))), "square"),
        (lambda: describe_gram(np.ones((0, 0))), "at least one row"),
        (lambda: gram_matrix(np.array([[1, 2], [3, np.nan]]), {}), "Row 1, column 1"),
        (lambda: gram_matrix(np.array([[1e60]]), {"kernel": "polynomial", "gamma": 1}), "Scale the columns"),
        (lambda: gram_matrix(np.eye(2), {"kernel": "linear", "gamma": 1}), "does not apply"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(call, words):
    with pytest.raises(InvalidInput, match=words):
        call()
