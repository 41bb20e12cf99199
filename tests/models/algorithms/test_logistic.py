import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from models.algorithms.logistic import ALGORITHM
from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import resolve
from models.data.column_meanings import ColumnMeanings
from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, time_budget
from tests.data import data_file

LINE = np.array([[-2.0], [-1.0], [1.0], [2.0]])


def training_of(X, y, weights=None):
    classes, y = np.unique(y, return_inverse=True)
    X = np.ascontiguousarray(X, dtype=float)
    return Training(X, y.astype(np.int32), len(classes), np.zeros(X.shape[1], np.int32), weights)


def fit(X, y, weights=None, **params):
    return ALGORITHM.fit(training_of(X, y, weights), resolve(ALGORITHM.params, params))


def codes(model):
    return [warning.code for warning in model.warnings()]


def noisy_problem(seed, rows, columns, classes):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    y = (X @ rng.normal(size=(columns, classes)) / columns**0.5 + rng.gumbel(size=(rows, classes))).argmax(1)
    y[:classes] = np.arange(classes)
    return X, y


def log_probabilities(X, weights, intercepts):
    scores = X @ weights.T + intercepts
    return log_softmax(np.column_stack([0 * scores, scores]) if len(weights) == 1 else scores, axis=1)


def objective(X, y, weights, intercepts, C):
    return (weights**2).sum() / 2 - C * log_probabilities(X, weights, intercepts)[np.arange(len(y)), y].sum()


def assert_gradient_vanishes(model, X, y, C, weights=None):
    """Each entry of the gradient is tiny beside the terms that could cancel to give it."""
    weights = np.ones(len(y)) if weights is None else weights
    p = np.exp(log_probabilities(X, model.weights, model.intercepts))
    own = np.eye(p.shape[1])[y]
    others = p * (1 - own)  # summed for 1 - p, which subtraction would round away on separable rows
    residuals = ((others - own * others.sum(axis=1, keepdims=True)) * weights[:, None])[
        :, -len(model.weights) :
    ]
    centred = X - X.mean(axis=0)
    size = np.abs(residuals).sum()
    assert model.converged
    assert np.abs(residuals.sum(axis=0)).max() <= 1e-6 * size
    gradient = residuals.T @ centred + model.weights / C
    curvature = size * (centred**2).max(axis=0) + 1 / C  # on a tiny column, it is nearly all the penalty's
    assert (np.abs(gradient) <= 1e-6 * np.sqrt(size * curvature) + 1e-12).all()


@pytest.mark.parametrize("solver", ["auto", "gradient-descent"])
def test_four_points_on_a_line_give_the_known_weight(solver):
    model = fit(LINE, [0, 0, 1, 1], solver=solver)
    assert model.weights[0, 0] == pytest.approx(1.0065943, abs=1e-7)
    assert model.intercepts[0] == pytest.approx(0, abs=1e-12)
    assert model.converged and not codes(model)


@pytest.mark.parametrize("offset", [1.7e9, -1e12])
def test_a_huge_offset_changes_only_the_intercept(offset):
    model = fit(LINE + offset, [0, 0, 1, 1])
    assert model.weights[0, 0] == pytest.approx(1.0065943, abs=1e-7)
    assert -model.intercepts[0] / model.weights[0, 0] == pytest.approx(offset, abs=1e-3)


def test_an_unseen_level_between_two_equal_classes_scores_zero():
    outputs = fit([[1, 0], [1, 0], [0, 1], [0, 1]], [0, 0, 1, 1]).predict(np.zeros((1, 2)))
    assert outputs.probabilities.tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("solver", ["auto", "gradient-descent"])
@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
def test_separable_data_without_a_penalty_gives_finite_weights_and_a_warning(solver, scale):
    model = fit(LINE * scale, [0, 0, 1, 1], penalty="none", solver=solver)
    assert np.isfinite(model.weights).all()
    if solver == "auto" or scale == 1:
        assert codes(model) == ["separable_data"]
        assert (model.scores(LINE * scale) >= 0).tolist() == [False, False, True, True]
    assert codes(model)


@pytest.mark.parametrize("rows", [60, 6000])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("is_reference", [False, True])
def test_a_level_with_one_class_is_reported_as_partly_separable(rows, classes, is_reference):
    X, y = noisy_problem(1, rows, 2, classes)
    assert not codes(fit(X, y, penalty="none"))
    level = np.zeros(rows)
    level[np.flatnonzero(y == 1)[:3]] = 1
    model = fit(np.column_stack([X, 1 - level if is_reference else level]), y, penalty="none")
    assert codes(model) == ["separable_data"]


def test_a_far_outlier_is_not_mistaken_for_separation():
    X, y = noisy_problem(2, 300, 1, 2)
    plain = fit(X, y, penalty="none")
    model = fit(np.vstack([X, [[1e7 * np.sign(plain.weights[0, 0])]]]), [*y, 1], penalty="none")
    assert not codes(model)
    assert model.weights == pytest.approx(plain.weights, rel=1e-6)


def test_constant_and_collinear_columns_change_no_unpenalised_probability():
    X, y = noisy_problem(3, 200, 3, 3)
    wider = np.column_stack([X, 2 * X[:, 0] + 1, np.full(200, 0.1), X[:, 1]])
    model = fit(wider, y, penalty="none")
    expected = fit(X, y, penalty="none").predict(X).probabilities
    assert model.predict(wider).probabilities == pytest.approx(expected, abs=1e-6)
    assert not codes(model) and not model.weights[:, 4].any()


def test_vowel_errors_are_the_published_ones():
    train, test = (pd.read_csv(data_file(f"published/vowel_{part}.csv")) for part in ("train", "test"))
    model = fit(train.drop(columns="y"), train.y, penalty="none")
    wrong = [
        (model.scores(table.drop(columns="y").to_numpy()).argmax(axis=1) + 1 != table.y).sum()
        for table in (train, test)
    ]
    assert wrong == [118, 237] and not codes(model)


def test_heart_disease_weights_are_the_published_ones():
    table = pd.read_csv(data_file("published/saheart.csv"))
    table["famhist"] = table.famhist == "Present"
    columns = ["sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"]
    model = fit(table[columns], table.chd, penalty="none")
    assert model.intercepts.round(3).tolist() == [-4.130]
    assert model.weights[0].round(3).tolist() == [0.006, 0.080, 0.185, 0.939, -0.035, 0.001, 0.043]


@pytest.mark.parametrize("C", [1e-3, 1, 1e6])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("unscaled", [False, True])
def test_agrees_with_scikit_learn(C, classes, unscaled):
    X, y = noisy_problem(4, 400, 6, classes)
    if unscaled:
        X = X * [1e-2, 1, 10, 100, 1, 1] + [0, 20, 0, 300, 0, -3]
    model = fit(X, y, C=C)
    peer = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12, max_iter=500).fit(X, y)
    ours = objective(X, y, model.weights, model.intercepts, C)
    assert ours <= objective(X, y, peer.coef_, peer.intercept_, C) * (1 + 1e-12)
    assert ours == pytest.approx(model.loss[-1], rel=1e-10)
    assert model.predict(X).probabilities == pytest.approx(peer.predict_proba(X), abs=1e-6)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(5, 80),
    columns=st.integers(1, 30),
    classes=st.integers(2, 5),
    exponent=st.integers(-4, 6),
    spread=st.sampled_from([0, 1, 3]),
    weighted=st.booleans(),
)
def test_the_gradient_vanishes_at_the_fit(seed, rows, columns, classes, exponent, spread, weighted):
    X, y = noisy_problem(seed, rows, columns, classes)
    rng = np.random.default_rng(seed)
    X = (X + rng.normal(size=columns) * 10 * spread) * 10 ** rng.uniform(-spread, spread, columns)
    weights = rng.uniform(0.1, 10, rows) if weighted else None
    assert_gradient_vanishes(fit(X, y, weights, C=10.0**exponent), X, y, 10.0**exponent, weights)


@pytest.mark.parametrize(
    ("rows", "columns", "classes", "density"),
    [(30_000, 12, 2, 1), (6000, 8, 26, 1), (800, 3500, 2, 0.005), (8000, 40, 3, 0.02), (900, 40, 120, 1)],
    ids=["sampled Hessian", "many classes", "text", "rare levels", "a block for each class"],
)
def test_large_shapes_reach_the_optimum_at_any_thread_count(rows, columns, classes, density, monkeypatch):
    X, y = noisy_problem(5, rows, columns, classes)
    X *= np.random.default_rng(0).random(X.shape) < density
    monkeypatch.setenv("CLASSIFYD_THREADS", "3")
    model = fit(X, y, C=10)
    assert_gradient_vanishes(model, X, y, 10)
    monkeypatch.setenv("CLASSIFYD_THREADS", "1")
    assert np.array_equal(fit(X, y, C=10).weights, model.weights)


@pytest.mark.parametrize(("classes", "C"), [(2, 1e6), (3, 1)])
def test_a_short_wide_unscaled_table_reaches_the_optimum_in_few_steps(classes, C):
    X, y = noisy_problem(10, 40, 2000, classes)
    X = (X + 50) * 10 ** np.random.default_rng(0).uniform(-3, 2, 2000)
    model = fit(X, y, C=C)
    assert_gradient_vanishes(model, X, y, C)
    assert model.iterations < 80


def test_a_weight_counts_as_that_many_copies_of_a_row():
    X, y = noisy_problem(6, 50, 3, 3)
    copies = np.random.default_rng(0).integers(1, 4, 50)
    repeated = fit(X.repeat(copies, axis=0), y.repeat(copies))
    assert fit(X, y, copies.astype(float)).weights == pytest.approx(repeated.weights, abs=1e-7)


def test_gradient_descent_reaches_the_same_optimum_by_falling_steps():
    X, y = noisy_problem(7, 300, 5, 3)
    model = fit(X, y, solver="gradient-descent")
    assert model.converged and model.loss[-1] < model.loss[1] < model.loss[0]
    assert model.weights == pytest.approx(fit(X, y).weights, abs=1e-5)


def test_gradient_descent_on_unscaled_columns_says_that_it_stopped_short():
    X, y = noisy_problem(8, 60, 3, 2)
    model = fit(X * [1e7, 1, 1e-1], y, solver="gradient-descent")
    assert not model.converged and codes(model) == ["not_converged"]
    assert len(model.loss) <= 200


@pytest.mark.parametrize(("rows", "classes"), [(120, 2), (120, 4), (9000, 2)])
def test_a_sweep_equals_refitting(rows, classes):
    X, y = noisy_problem(9, rows, 8, classes)
    training, held_out = training_of(X[20:], y[20:]), X[:20]
    grid = [{"C": C} for C in (10, 1e-3, 1e5, 1, 1)] + [{"penalty": "none"}, {"solver": "gradient-descent"}]
    candidates = [resolve(ALGORITHM.params, params) for params in grid]
    trials = list(ALGORITHM.sweep(training, held_out, candidates))
    assert sorted(trial.candidate for trial in trials) == list(range(len(grid)))
    for trial in trials:
        refitted = ALGORITHM.fit(training, candidates[trial.candidate]).predict(held_out)
        assert trial.outputs.probabilities == pytest.approx(refitted.probabilities, abs=1e-7)


def test_inspect_gives_odds_ratios_in_own_units_and_the_log_likelihood():
    model = fit(np.hstack([LINE, LINE]), [0, 0, 1, 1])
    names = ["age", "tiny"]
    meanings = ColumnMeanings(
        names, names, np.zeros(2), np.array([10, 1e-9]), [None] * 2, ["no", "yes"], np.arange(4)
    )
    report = json.loads(json.dumps(model.inspect(meanings), allow_nan=False))
    w = model.weights[0, 0]
    assert report["hyperplanes"][0]["odds_ratios"] == {"age": pytest.approx(np.exp(w / 10)), "tiny": None}
    assert report["log_likelihood"] == pytest.approx(-2 * np.log1p(np.exp([-2 * w, -4 * w])).sum())
    assert report["loss"][0] == pytest.approx(4 * np.log(2))


def test_c_without_a_penalty_is_refused():
    with pytest.raises(InvalidInput, match="C does not apply"):
        fit(LINE, [0, 0, 1, 1], penalty="none", C=2)


def test_a_spent_time_budget_ends_the_fit():
    with time_budget(0), pytest.raises(OutOfTime):
        fit(LINE, [0, 0, 1, 1])
