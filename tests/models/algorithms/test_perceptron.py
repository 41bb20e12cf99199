import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron

from models.data.problem import Recipe
from models.numerics.runtime.deadline import OutOfTime, time_budget
from models.pipeline import fit
from tests.models.features.frames import frame_of_numbers, problem_of


def train(X, y, weights=None, **params):
    return fit(problem_of(X, y, weights), Recipe("perceptron", params, scale="none"))


def naive_perceptron(X, signs, weights, epochs, average):
    plane, history = np.zeros(X.shape[1] + 1), []
    for _ in range(epochs):
        clean = True
        for x, y, weight in zip(np.column_stack([X, np.ones(len(X))]), signs, weights, strict=True):
            if y * (plane @ x) <= 0:
                plane, clean = plane + weight * y * x, False
            history.append(plane)
        if clean:
            return plane, True
    return np.mean(history, axis=0) if average else plane, False


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 999), st.integers(2, 25), st.integers(1, 9), st.integers(1, 12), st.booleans())
def test_it_equals_the_textbook_loop(seed, rows, width, epochs, average):
    random = np.random.default_rng(seed)
    X, y = random.integers(-3, 4, (rows, width)).astype(float), np.arange(rows) % 2
    weights = random.integers(1, 4, rows).astype(float)
    model = train(X, y, weights, epochs=epochs, average=average, shuffle=False).model
    plane, separated = naive_perceptron(X, 2 * y - 1, weights, epochs, average)
    np.testing.assert_allclose([*model.weights[0], model.intercepts[0]], plane, atol=1e-11)
    assert model.converged == separated == (not model.warnings())


def test_one_vs_rest_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 6)), random.integers(0, 4, 200)
    model = train(X, y, epochs=7, average=False, shuffle=False).model
    oracle = Perceptron(max_iter=7, tol=None, shuffle=False).fit(X, y)
    np.testing.assert_allclose(model.weights, oracle.coef_, atol=1e-10)
    np.testing.assert_allclose(model.intercepts, oracle.intercept_, atol=1e-10)


def test_separable_rows_are_separated_within_novikoffs_bound():
    X = np.random.default_rng(0).uniform(-1, 1, (500, 4))
    X = X[np.abs(X[:, 0]) > 0.1]
    fitted = train(X, X[:, 0] > 0, epochs=1000)
    learned = fitted.inspect()
    np.testing.assert_array_equal(fitted.predict(frame_of_numbers(X)).predictions, X[:, 0] > 0)
    assert learned["separated"] and learned["loss"][-1] == 0 and len(learned["loss"]) == learned["epochs"]
    assert learned["updates"] <= 5 / 0.1**2


def test_exclusive_or_needs_the_polynomial_map():
    problem = problem_of({"p": ["f", "f", "t", "t"], "q": [0, 1, 0, 1]}, [0, 1, 1, 0])
    plain = fit(problem, Recipe("perceptron", {"epochs": 500}))
    assert [warning.code for warning in plain.warnings()] == ["not_converged"]
    assert len(plain.inspect()["loss"]) == 200
    assert fit(problem, Recipe("perceptron", polynomial=2)).predict(problem.frame)[0].tolist() == [0, 1, 1, 0]


def test_the_seed_sets_the_order():
    X, y = np.random.default_rng(0).normal(size=(50, 3)), np.arange(50) % 2
    first, again, other = (train(X, y, seed=seed).model.weights.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_spent_time_budget_stops_it():
    with time_budget(0), pytest.raises(OutOfTime):
        train(np.eye(2), [0, 1])


def test_mostly_zero_rows_equal_the_textbook_loop_in_every_class():
    random = np.random.default_rng(0)
    X, y = random.integers(-3, 4, (60, 80)) * (random.random((60, 80)) < 0.06) * 1.0, np.arange(60) % 3
    model = train(X, y, epochs=9, shuffle=False).model
    for label in range(3):
        plane, _ = naive_perceptron(X, 2 * (y == label) - 1, np.ones(60), 9, True)
        np.testing.assert_allclose([*model.weights[label], model.intercepts[label]], plane, atol=1e-11)
