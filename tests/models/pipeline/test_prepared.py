from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.class_weight import compute_sample_weight

from models.algorithms.shared.contract import Outputs
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import decision_rule, leave_one_out_rescale, prepare, resolve_params
from tests.models.features.frames import mixed_problem, problem_of


def prepared_for(problem, recipe, encoding="one-hot"):
    return prepare(problem, recipe, encoding, decision_rule(problem, recipe))


def test_an_absent_class_is_squeezed_out_and_comes_back_last():
    prepared = prepared_for(
        problem_of(np.eye(4), list("abcc")).take(np.array([0, 2, 3])), Recipe("perceptron")
    )
    assert (prepared.training.y.tolist(), prepared.order) == ([0, 1, 1], (0, 2))
    assert (prepared.training.class_names, prepared.training.class_positions) == (("a", "b", "c"), (0, 2))
    scores = np.array([-2.0, 0.0, 1e20])
    wide = prepared.widen(Outputs(scores))
    assert prepared.rule.decide(wide).tolist() == [0, 2, 2]
    assert (wide.scores[:, 1] < -np.abs(scores)).all() and np.isfinite(wide.scores).all()
    assert prepared.widen(Outputs(None, np.array([[0.3, 0.7]]))).probabilities.tolist() == [[0.3, 0, 0.7]]


def test_rows_of_one_class_are_flagged():
    prepared = prepared_for(problem_of(np.eye(3), list("abb")).take(np.array([1, 2])), Recipe("logistic"))
    assert prepared.single_class and prepared.order == (1,)


def test_class_and_row_weights_multiply():
    labels, by_row = [False, True, True, True], np.array([1.0, 2, 3, 4])
    problem = problem_of(np.eye(4), labels)

    def weights(problem, class_weight):
        return prepared_for(problem, Recipe("logistic", class_weight=class_weight)).training.weights

    np.testing.assert_allclose(weights(problem, "balanced"), compute_sample_weight("balanced", labels))
    assert weights(replace(problem, weights=by_row), {"true": 10}).tolist() == [1, 20, 30, 40]
    balanced = weights(replace(problem, weights=by_row), "balanced")
    np.testing.assert_allclose(np.bincount(problem.target, balanced), [5, 5])
    for bad in ({"maybe": 2}, {"true": 0}, {"true": 1e308}):
        with pytest.raises(InvalidInput, match="weight"):
            weights(replace(problem, weights=by_row), bad)


def test_a_refusal_gives_the_row_number_in_the_callers_table():
    problem = problem_of({"x": [0, 1, 2, 1e200]}, [0, 1, 0, 1]).take(np.array([2, 3]))
    with pytest.raises(InvalidInput) as refusal:
        prepared_for(problem, Recipe("logistic"))
    assert (refusal.value.row, refusal.value.column) == (3, "x")


@pytest.mark.parametrize(
    ("recipe", "regression", "field"),
    [
        (Recipe("perceptron"), True, "task"),
        (Recipe("percepton"), False, "classifier"),
        (Recipe("perceptron", {"epochs": 0}), False, "params.epochs"),
        (Recipe("perceptron", polynomial=10**9), False, "polynomial"),
        (Recipe("perceptron", pca=0), False, "pca"),
    ],
)
def test_a_recipe_is_checked_before_any_fit(recipe, regression, field):
    with pytest.raises(InvalidInput) as refusal:
        resolve_params(recipe, 10, regression)
    assert refusal.value.field == field


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.integers(0, 999),
    st.sampled_from(["standard", "minmax", "none"]),
    st.sampled_from(["one-hot", "codes"]),
)
def test_leaving_a_row_out_only_rescales_the_columns_unless_it_is_marked(seed, scale, encoding):
    random, rows = np.random.default_rng(seed), 20
    columns = {
        "x": random.lognormal(size=rows) + 1e4,
        "spike": np.eye(rows)[0] * 5,
        "constant": [0.1] * rows,
        "gaps": random.permutation([None] * random.integers(1, 4) + [1, 9] * 3 + [4] * 14)[:rows],
        "c": random.choice(["p", "q", "r", None], rows, p=[0.45, 0.4, 0.05, 0.1]),
    }
    problem, recipe = problem_of(columns, [0, 1] * 9 + [0, 2]), Recipe("logistic", scale=scale)
    prepared = prepared_for(problem, recipe, encoding)
    rescale, refit = leave_one_out_rescale(problem, recipe, prepared)
    assert refit[-1] and refit.sum() < 9
    X = prepared.training.X
    for row in np.flatnonzero(~refit):
        others = problem.take(np.delete(np.arange(rows), row))
        refitted = prepared_for(others, recipe, encoding).encode(problem.frame)
        expected = (X - X[0]) * (1 if rescale is None else rescale[row])
        np.testing.assert_allclose(refitted - refitted[0], expected, atol=1e-9)


@pytest.mark.parametrize("options", [{"pca": 1}, {"polynomial": 2}, {"class_weight": "balanced"}, {}])
def test_leave_one_out_declines_where_every_row_changes_the_features_or_weights(options):
    problem = problem_of(np.eye(6), [0, 1] * 3) if options else mixed_problem()  # whose median age moves
    recipe = Recipe("logistic", **options)
    assert leave_one_out_rescale(problem, recipe, prepared_for(problem, recipe)) is None


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(InvalidInput, match="target exceeds") as refusal:
        prepared_for(problem_of({"x": [0, 1]}, [0.0, 1e200], regression=True), Recipe("tree"))
    assert refusal.value.row == 1
