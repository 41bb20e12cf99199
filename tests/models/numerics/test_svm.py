import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from models.numerics.linear_svm.problem import Hinge
from models.numerics.runtime.deadline import OutOfTime, time_budget
from models.numerics.svm.dual import solve_dual
from models.numerics.svm.smo import Smo
from models.numerics.svm.sparse import SparseKernelSums
from models.numerics.svm.sums import FEW_ROWS, KernelSums, RememberedKernelSums, kernel_sums
from models.numerics.svm.values import (
    DISTANCES,
    PRODUCTS,
    Kernel,
    kernel_matrix,
    radial_kernel,
)
from tests.models.algorithms.margin_problems import DISTORTIONS, two_classes


def naive_kernel(A, B, kernel):
    if kernel.degree:
        return (kernel.gamma * A @ B.T + kernel.coef0) ** kernel.degree
    return np.exp(-kernel.gamma * cdist(A, B, "sqeuclidean"))


def solve_and_check(X, problem, kernel, tolerance, sums=None):
    signs, weights, C = problem
    machine = solve_dual(sums or kernel_sums(X, np.arange(len(X))), problem, kernel, tolerance)
    sums = naive_kernel(X, X[machine.support], kernel) @ machine.coefficients
    a = np.zeros(len(X))
    a[machine.support] = machine.coefficients * signs[machine.support]
    margins, blur = signs * (sums + machine.intercept), tolerance + 1e-13 * a.sum()
    assert machine.converged
    assert ((a >= 0) & (a <= C * weights)).all()
    assert abs(a @ signs) <= 1e-12 * a.sum()
    assert (margins[a < C * weights] >= 1 - blur).all()
    assert (margins[a > 0] <= 1 + blur).all()
    square = (a * signs) @ sums
    primal, dual = square / 2 + C * weights @ np.maximum(1 - margins, 0), a.sum() - square / 2
    assert -1e-9 * dual <= primal - dual <= blur * C * weights.sum()
    assert machine.dual == pytest.approx(dual, rel=1e-6)
    assert machine.primal == pytest.approx(primal, rel=1e-4)
    assert -machine.loss[-1] == pytest.approx(dual, rel=1e-6)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    seed=st.integers(0, 9999),
    rows=st.sampled_from([2, 3, 10, 60, 250]),
    width=st.sampled_from([1, 2, 5, 40]),
    kind=st.sampled_from(list(DISTORTIONS)),
    C=st.sampled_from([1e-3, 1, 1e3, 1e6]),
    tolerance=st.sampled_from([1e-3, 1e-5]),
)
def test_rbf_solutions_meet_the_optimality_conditions(seed, rows, width, kind, C, tolerance):
    X, signs = two_classes(seed, rows, width, kind=kind)
    problem = Hinge(signs, np.random.default_rng(seed).uniform(0.1, 5, rows), C)
    solve_and_check(X, problem, radial_kernel(X, 1 / (X.shape[1] * X.var() or 1)), tolerance)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 9999), st.integers(2, 200), st.integers(1, 6), st.integers(1, 4), st.sampled_from([1, 1e4])
)
def test_polynomial_solutions_meet_the_optimality_conditions(seed, rows, width, degree, C):
    X, signs = two_classes(seed, rows, width)
    kernel = Kernel(1 / width, float(seed % 2), degree, PRODUCTS)
    solve_and_check(X, Hinge(signs, np.ones(rows), float(C)), kernel, 1e-3)


@pytest.mark.parametrize(("rows", "width"), [(1000, 3), pytest.param(3000, 5, marks=pytest.mark.slow)])
def test_a_huge_c_converges_where_smo_alone_would_crawl(rows, width):
    X, signs = two_classes(0, rows, width, noise=0.3)
    solve_and_check(X, Hinge(signs, np.ones(rows), 1e6), radial_kernel(X, 1 / width), 1e-3)


def test_the_finest_tolerance_can_be_met():
    X, signs = two_classes(0, 300, 5)
    solve_and_check(X, Hinge(signs, np.ones(300), 1.0), radial_kernel(X, 0.2), 1e-9)


def test_rows_set_aside_by_shrinking_still_meet_the_conditions(monkeypatch):
    parts, optimise_part = [], Smo._optimise_part
    monkeypatch.setattr(Smo, "_optimise_part", lambda *args: parts.append(optimise_part(*args)))
    X, signs = two_classes(0, FEW_ROWS + 500, 6, noise=0.3)
    solve_and_check(X, Hinge(signs, np.ones(len(X)), 3.0), radial_kernel(X, 0.2), 1e-3)
    assert parts


@pytest.mark.parametrize("width", [9, 37, 150, 480])
@pytest.mark.parametrize("filled", [0.04, 1])
def test_remembered_and_sparse_sums_equal_fresh_ones_as_the_kernel_changes(width, filled):
    random, rows = np.random.default_rng(0), np.arange(30, 480)
    X = random.normal(size=(500, width)) * (random.random((500, width)) < filled) / np.sqrt(width * filled)
    fresh, remembered = KernelSums(X, rows), [RememberedKernelSums(X, rows, many) for many in (False, True)]
    sparse = SparseKernelSums(csr_array(X), rows)
    kernels = [radial_kernel(csr_array(X), gamma) for gamma in (0.5, 2.0, 1e4)] + [
        Kernel(0.5, 1.0, 3, PRODUCTS)
    ]
    assert len({kernel.measure for kernel in kernels}) == 3
    for kernel in kernels * 2:
        positions, coefficients = random.permutation(len(rows))[:300], random.normal(size=300)
        sums, square = fresh.of(positions, coefficients, kernel), kernel_matrix(X, rows[positions], kernel)
        expected = coefficients @ naive_kernel(X[rows[positions]], X[rows], kernel)
        np.testing.assert_allclose(sums, expected, atol=1e-11, rtol=1e-12)
        np.testing.assert_allclose(
            sparse.of(positions, coefficients, kernel), expected, atol=1e-11, rtol=1e-12
        )
        np.testing.assert_allclose(sparse.square(positions, kernel)[:, :300], square[:, :300], atol=1e-12)
        for other in remembered:
            np.testing.assert_array_equal(other.of(positions, coefficients, kernel), sums)
            if other.has_square:
                np.testing.assert_array_equal(other.square(positions, kernel)[:, :300], square[:, :300])


def test_many_sparse_rows_meet_the_conditions_through_their_index():
    random, count = np.random.default_rng(0), FEW_ROWS + 100
    X = random.random((count, 200)) * (random.random((count, 200)) < 0.02)
    signs = np.where(X @ random.normal(size=200) + 0.1 * random.normal(size=count) > 0, 1.0, -1.0)
    sums = SparseKernelSums(csr_array(X), np.arange(count))
    solve_and_check(X, Hinge(signs, np.ones(count), 1.0), radial_kernel(csr_array(X), 0.3), 1e-3, sums)


def test_wide_rows_with_near_copies_meet_the_conditions_at_a_large_c():
    X, signs = two_classes(0, 100, 200)
    X, signs = np.vstack([X, X[:20] + 1e-3]), np.append(signs, -signs[:20])
    kernel = radial_kernel(X, 1 / (200 * X.var()))
    assert kernel.measure != DISTANCES and radial_kernel(X + 1e3, kernel.gamma).measure == DISTANCES
    solve_and_check(X, Hinge(signs, np.ones(120), 1e6), kernel, 1e-3)


def test_a_spent_time_budget_ends_the_solver():
    X, signs = two_classes(0, 50, 3)
    with pytest.raises(OutOfTime), time_budget(0):
        solve_dual(kernel_sums(X, np.arange(50)), Hinge(signs, np.ones(50), 1.0), radial_kernel(X, 1.0), 1e-3)


def test_rbf_values_are_right_to_the_last_bits_until_they_vanish():
    X = np.arange(0, 30, 1 / 64)[:, None]  # whose squares are exact
    values = KernelSums(X, np.arange(len(X))).of(np.array([0]), np.ones(1), radial_kernel(X, 1.0))
    np.testing.assert_allclose(values, np.exp(-(X[:, 0] ** 2)), rtol=1e-15, atol=1e-290)
    assert values[0] == 1
    assert values[-1] == 0


@pytest.mark.parametrize("width", [1, 64, 65, 100, 200])
def test_a_rows_kernel_values_do_not_depend_on_the_rows_beside_it(width):
    X = np.random.default_rng(0).normal(size=(39, width))
    rows, kernel = np.arange(len(X)), radial_kernel(X, 1 / width)
    together = kernel_matrix(X, rows, kernel)[:, : len(X)]
    alone = [KernelSums(X, rows).of(rows[row : row + 1], np.ones(1), kernel) for row in rows]
    np.testing.assert_array_equal(together, alone)
    np.testing.assert_allclose(together, naive_kernel(X, X, kernel), rtol=1e-13)
