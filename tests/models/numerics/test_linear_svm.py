import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.sparse import csr_array

from models.numerics.linear_svm.coordinates import CoordinateSolver
from models.numerics.linear_svm.directions import WIDEST_FACTORED
from models.numerics.linear_svm.exact import MANY_CELLS, ROUGH_GAP, ExactSolver
from models.numerics.linear_svm.newton import NewtonSolver
from models.numerics.linear_svm.problem import Hinge, Inseparable
from models.numerics.runtime.deadline import OutOfTime, time_budget
from tests.models.algorithms.margin_problems import DISTORTIONS, mostly_zero, two_classes


def assert_optimal(X, problem, found, intercept, tolerance):
    """The KKT conditions and the duality gap, from nothing but the answer."""
    signs, weights, C = problem
    a, centre = found.multipliers, X.mean(axis=0) * intercept
    margins = signs * (X @ found.w + found.b)
    blur = tolerance + 1e-14 * (np.abs(X) @ np.abs(found.w)).max()
    assert found.converged
    assert ((a >= 0) & (a <= C * weights)).all()
    assert (margins[a < C * weights] >= 1 - blur).all()
    assert (margins[a > 0] <= 1 + blur).all()
    assert abs(a @ signs) <= tolerance * a.sum() if intercept else found.b == 0
    implied = (a * signs) @ (X - centre)
    rounding = 1e-13 * a.sum() * np.linalg.norm(X - centre, axis=1).max()
    excess = max(0, np.linalg.norm(implied - found.w) - rounding)
    primal = found.w @ found.w / 2 + C * weights @ np.where(margins < 1 - blur, 1 - margins, 0)
    dual = a.sum() - (np.linalg.norm(found.w) + excess) ** 2 / 2
    assert primal == pytest.approx(dual, rel=10 * blur)
    assert found.primal == pytest.approx(dual, rel=10 * blur)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    seed=st.integers(0, 9999),
    rows=st.sampled_from([2, 3, 7, 30, 200]),
    width=st.sampled_from([1, 2, 5, 40]),
    noise=st.sampled_from([0, 0.3, 3]),
    kind=st.sampled_from(list(DISTORTIONS)),
    C=st.sampled_from([1e-3, 1, 1e3, 1e6]),
    intercept=st.booleans(),
)
def test_solutions_meet_the_optimality_conditions(seed, rows, width, noise, kind, C, intercept):
    X, signs = two_classes(seed, rows, width, noise, kind)
    problem = Hinge(signs, np.random.default_rng(seed).uniform(0.1, 5, rows), C)
    found = ExactSolver(X, intercept).solve(problem)
    assert_optimal(X, problem, found, intercept, 2e-6)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("C", [0.1, 10.0])
def test_coordinate_ascent_and_newton_agree_on_a_wide_table(C, intercept):
    X, signs = mostly_zero(0, 400, 300)
    problem = Hinge(signs, np.random.default_rng(0).uniform(0.5, 2, 400), C)
    found = CoordinateSolver(csr_array(X), intercept).solve(problem, 1e-4)
    assert_optimal(X, problem, found, intercept, 1e-4)
    assert found.primal == pytest.approx(NewtonSolver(X, intercept).solve(problem).primal, rel=2e-6)


def test_a_wide_table_that_defeats_coordinate_ascent_is_still_solved():
    X, signs = mostly_zero(1, 300, 260)
    X[:, 0] = np.random.default_rng(0).normal(size=300) * 1e6
    problem = Hinge(signs, np.ones(300), 1.0)
    assert not CoordinateSolver(X, True).solve(problem, 1e-4).converged
    assert_optimal(X, problem, ExactSolver(X).solve(problem), True, 2e-6)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.integers(0, 9999), st.integers(2, 40), st.integers(1, 8), st.booleans(), st.booleans())
def test_a_hard_margin_exists_exactly_when_a_linear_program_finds_one(seed, rows, width, intercept, units):
    X, signs = two_classes(seed, rows, width)
    sides = signs[:, None] * np.column_stack([X, np.full(rows, float(intercept))])
    separable = linprog(np.zeros(width + 1), -sides, -np.ones(rows), bounds=(None, None)).success
    if units:
        X = DISTORTIONS["mixed units"](X, np.random.default_rng(seed))
    problem = Hinge(signs, np.ones(rows), math.inf)
    if not separable:
        with pytest.raises(Inseparable):
            ExactSolver(X, intercept).solve(problem)
        return
    found = ExactSolver(X, intercept).solve(problem)
    assert found.converged
    assert (signs * (X @ found.w + found.b)).min() == pytest.approx(1, abs=1e-6)
    assert found.multipliers.sum() == pytest.approx(found.w @ found.w, rel=1e-4)


@pytest.mark.parametrize("shape", [(50, 3), (300, 300)])
def test_a_spent_time_budget_ends_the_solver(shape):
    X, signs = two_classes(0, *shape)
    with pytest.raises(OutOfTime), time_budget(0):
        ExactSolver(X).solve(Hinge(signs, np.ones(len(X)), 1.0))


@pytest.mark.parametrize("C", [1e-2, 1, 1e4])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_newton_is_optimal_on_many_rows_of_indicators_beside_an_offset_number(C, offset):
    random = np.random.default_rng(0)
    shares = np.append(0.9, np.full(29, 0.1 / 29))
    levels = [np.eye(30)[random.choice(30, 6000, p=shares)] for _ in range(3)]
    X = np.column_stack([random.normal(size=6000), *levels])
    signs = np.sign(X @ random.normal(size=91) + random.normal(size=6000))
    X[:, 0] += offset
    problem = Hinge(signs, np.ones(6000), C)
    assert_optimal(X, problem, NewtonSolver(X, True).solve(problem), True, 1e-5)


@pytest.mark.parametrize("width", [60, WIDEST_FACTORED + 200])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("unit", "C"), [(1, 1.0), (1, 1e4), (1e4, 1.0)])
def test_newton_is_optimal_on_sparse_rows_beside_a_number(width, intercept, unit, C):
    X, signs = mostly_zero(2, 300, width)
    X[:, 0] = unit * np.random.default_rng(0).normal(100 * intercept, 1, 300)
    problem = Hinge(signs, np.random.default_rng(0).uniform(0.5, 2, 300), C)
    assert_optimal(X, problem, NewtonSolver(csr_array(X), intercept).solve(problem), intercept, 1e-5)


@pytest.mark.parametrize("width", [200, WIDEST_FACTORED + 200])
def test_many_sparse_cells_are_solved_to_the_rough_gap(width):
    X, signs = mostly_zero(3, int(1.1 * MANY_CELLS / (0.03 * width)), width)
    found = ExactSolver(csr_array(X)).solve(Hinge(signs, np.ones(len(X)), 1.0))
    primal = found.w @ found.w / 2 + np.maximum(1 - signs * (X @ found.w + found.b), 0).sum()
    implied = (found.multipliers * signs) @ X
    dual = found.multipliers.sum() - implied @ implied / 2 - found.b * (found.multipliers @ signs)
    assert found.converged
    assert 0 <= primal - dual <= ROUGH_GAP * dual
