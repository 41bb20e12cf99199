import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC

from models.errors import InvalidInput
from tests.models.algorithms import margin_problems
from tests.models.algorithms.margin_problems import ask, mostly_zero, two_classes


def train(X, y, weights=None, **params):
    return margin_problems.train("linear-svm", X, y, params, weights)


def objective(X, signs, w, b, C, weights=1):
    return w @ w / 2 + C * (weights * np.maximum(0, 1 - signs * (X @ w + b))).sum()


@pytest.mark.parametrize(("unit", "offset"), [(1e5, 0), (1e9, 0), (1e3, 1.7e9)])
@pytest.mark.parametrize("C", [1, 1e6])
def test_unscaled_overlapping_rows_get_the_exact_boundary(unit, offset, C):
    fitted = train(offset + unit * np.arange(1, 7), list("aababb"), C=C)
    [plane] = fitted.inspect()["hyperplanes"]
    assert fitted.converged
    assert -plane["intercept"] / plane["weights"]["x0"] - offset == pytest.approx(3.5 * unit, rel=1e-7)
    assert plane["mean_slack"] * 6 == pytest.approx(8 / 3, rel=1e-7)


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("shape", [(150, 4), (30, 80)])
def test_it_agrees_with_scikit_learn_under_row_weights(shape, C):
    X, signs = two_classes(1, *shape)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(X))
    oracle = SVC(kernel="linear", C=C, tol=1e-8).fit(X, signs, sample_weight=weights)
    np.testing.assert_allclose(
        ask(train(X, signs, weights, C=C), X, "scores"), oracle.decision_function(X), atol=2e-3
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("C", [1, 1e6])
def test_its_objective_on_an_unscaled_table_is_no_worse_than_scikit_learns(C):
    X, y = load_breast_cancer(return_X_y=True)
    model, oracle = train(X, y, C=C).model, SVC(kernel="linear", C=C, max_iter=200_000).fit(X, y)
    ours = objective(X, 2 * y - 1, model.weights[0], model.intercepts[0], C)
    assert model.converged
    assert ours == pytest.approx(model.objectives[0], rel=1e-7)
    assert ours <= objective(X, 2 * y - 1, oracle.coef_[0], oracle.intercept_[0], C)


def test_without_an_intercept_it_agrees_with_liblinear_on_a_mostly_zero_table():
    X, signs = mostly_zero(0, 500, 400)
    model = train(X, signs, intercept=False).model
    oracle = LinearSVC(loss="hinge", fit_intercept=False, tol=1e-8, max_iter=10**6, random_state=0)
    np.testing.assert_allclose(model.weights, oracle.fit(X, signs).coef_, atol=2e-3)
    assert model.intercepts[0] == 0


def test_each_class_is_fitted_against_the_rest():
    X, y = load_wine(return_X_y=True)
    X = scale(X)
    expected = [SVC(kernel="linear", tol=1e-8).fit(X, y == own).decision_function(X) for own in range(3)]
    np.testing.assert_allclose(ask(train(X, y), X, "scores"), np.transpose(expected), atol=1e-4)


def test_lambda_is_c_by_another_name():
    X, signs = two_classes(0, 80, 3)
    by_lambda = train(X, signs, **{"lambda": 0.05})
    assert by_lambda.inspect()["C"] == pytest.approx(0.25)
    np.testing.assert_allclose(by_lambda.model.weights, train(X, signs, C=0.25).model.weights)


def test_a_hard_margin_lies_midway_between_the_nearest_rows():
    fitted = train([[0, 0], [-3, 1], [2, 2], [5, 4]], list("aabb"), margin="hard")
    [plane] = fitted.inspect()["hyperplanes"]
    assert plane["weights"] == pytest.approx({"x0": 0.5, "x1": 0.5})
    assert (plane["intercept"], plane["margin"], plane["objective"]) == pytest.approx((-1, 8**0.5, 0.25))
    assert plane["rows"] == {"outside": [1, 3], "on": [0, 2], "inside": [], "misclassified": []}
    np.testing.assert_allclose(ask(fitted, [[2, 2], [0, 0]], "distances"), [2**0.5, -(2**0.5)])


@pytest.mark.parametrize(("x", "labels"), [([1, 2, 3], "aba"), ([1, 2, 2, 3], "aabb"), ([1, 2, 3], "abc")])
def test_a_hard_margin_on_inseparable_rows_is_refused(x, labels):
    with pytest.raises(InvalidInput, match="not linearly separable") as refusal:
        train(x, list(labels), margin="hard")
    assert refusal.value.field == "params.margin"


def test_with_no_row_on_the_margin_the_intercept_is_the_middle_of_its_interval():
    X, signs = np.array([[0.0], [1], [3], [9]]), np.array([-1, -1, 1, 1])
    oracle = SVC(kernel="linear", C=1e-3).fit(X, signs)
    assert train(X, signs, C=1e-3).model.intercepts == pytest.approx(oracle.intercept_)


def test_inspect_sorts_rows_by_their_place_and_says_when_it_cuts_the_lists():
    X, signs = two_classes(0, 9000, 2, noise=0.1)
    fitted = train(X, signs)
    [plane] = fitted.inspect()["hyperplanes"]
    margins = signs * ask(fitted, X, "scores")
    assert plane["rows"]["misclassified"] == np.flatnonzero(margins < 0).tolist()
    assert plane["rows"]["inside"] == np.flatnonzero((margins > 0) & (margins < 1 - 1e-4)).tolist()
    assert sum(plane["row_counts"].values()) == 9000
    assert plane["rows_cut"]
    assert len(plane["rows"]["outside"]) < plane["row_counts"]["outside"]


@pytest.mark.parametrize("intercept", [True, False])
def test_subgradient_descent_returns_the_best_iterate_of_the_textbook_loop(intercept):
    X, signs = two_classes(3, 40, 3)
    step, penalty, w, b, iterates = 3.0, 0.05, np.zeros(3), 0.0, []
    for _ in range(25):
        short = signs * (X @ w + b) < 1
        w = (1 - step * penalty) * w + step / 40 * signs[short] @ X[short]
        b += step / 40 * signs[short].sum() * intercept
        iterates.append((objective(X, signs, w, b, 1 / (penalty * 40)), *w, b))
    assert min(iterates) != iterates[-1]
    params = {"solver": "subgradient", "step": step, "epochs": 25, "lambda": penalty, "intercept": intercept}
    model = train(X, signs, **params).model
    np.testing.assert_allclose([*model.objectives, *model.weights[0], *model.intercepts], min(iterates))
    np.testing.assert_allclose(model.loss[1:], [iterate[0] for iterate in iterates])


@pytest.mark.parametrize("solver", ["subgradient", "pegasos"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("table", ["cancer", "separable", "mostly zero"])
def test_the_defaults_of_descent_come_within_one_percent(solver, intercept, table):
    if table == "mostly zero":
        X, signs = mostly_zero(0, 200, 100)
    else:
        X, y = (load_breast_cancer if table == "cancer" else load_wine)(return_X_y=True)
        X, signs = scale(X), np.where(y == 0, 1, -1)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))
    fitted = train(X, signs, weights, solver=solver, intercept=intercept)
    reached = objective(X, signs, fitted.model.weights[0], fitted.model.intercepts[0], 1, weights)
    assert reached <= 1.01 * train(X, signs, weights, intercept=intercept).model.objectives[0]
    assert fitted.converged
    assert 1 < len(fitted.inspect()["loss"]) <= 200


def test_pegasos_follows_its_seed():
    X, signs = two_classes(0, 60, 3)
    first, again, other = (train(X, signs, solver="pegasos", seed=seed).model.weights for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


@pytest.mark.parametrize("params", [{"epochs": 1, "step": 1e-3}, {"step": 1e200}])
def test_descent_that_falls_short_or_diverges_says_so(params):
    fitted = train(*two_classes(0, 60, 3), solver="subgradient", **params)
    assert not fitted.converged
    assert [warning.code for warning in fitted.warnings()] == ["not_converged"]
    assert np.isfinite(fitted.model.weights).all()


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"C": 1, "lambda": 1}, "lambda"),
        ({"C": 1, "margin": "hard"}, "C"),
        ({"C": 0}, "C"),
        ({"step": 0.1}, "step"),
        ({"epochs": 5}, "epochs"),
        ({"solver": "pegasos", "step": 0.1}, "step"),
        ({"solver": "pegasos", "margin": "hard"}, "solver"),
    ],
)
def test_a_parameter_that_does_not_apply_is_refused(params, field):
    with pytest.raises(InvalidInput) as refusal:
        train([0, 1], [0, 1], **params)
    assert refusal.value.field == f"params.{field}"
