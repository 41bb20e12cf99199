import numpy as np
import pytest

from models.data.problem import Recipe
from models.selection import Plan, Study, cross_validate
from models.selection.diagnostics.leaks import copies_across_folds, revealing_columns
from models.selection.diagnostics.warnings import model_warnings
from tests.models.selection.problems import blobs, line, noise, problem_of, warning_codes, with_category


def warnings_as_json(problem, classifier="lda", params=None, **plan):
    answer = cross_validate(problem, Recipe(classifier, params or {}), Plan(**plan))
    return {warning["code"]: warning["message"] for warning in answer["warnings"]}


def test_a_sound_table_draws_no_warning():
    assert warnings_as_json(blobs(200, 3)) == warnings_as_json(line(200), "knn") == {}


def test_a_column_that_gives_the_target_away_is_named():
    problem = blobs(200, 3)
    assert (
        "'outcome'" in warnings_as_json(with_category(problem, "outcome", 2 - problem.target))["target_leak"]
    )


@pytest.mark.parametrize("rate", [0.5, 0.002])
def test_amounts_and_missing_cells_can_give_even_a_rare_class_away(rate):
    rng = np.random.default_rng(0)
    y, X = rng.random(30_000) < rate, rng.normal(size=(30_000, 4))
    X[:, 0] = y * rng.exponential(size=len(y))
    X[~y, 1] = np.nan
    X[:, 2] += 2 * y
    assert revealing_columns(problem_of(X, y)) == ["x0", "x1"]


def test_a_transformed_copy_gives_a_regression_target_away():
    values = line(300).target
    X = np.column_stack([np.exp(values), values + np.random.default_rng(1).normal(size=300) / 2])
    assert revealing_columns(problem_of(X, values, regression=True)) == ["x0"]


def test_constant_and_distinct_columns_of_a_sorted_table_give_nothing_away():
    y = np.arange(200) // 100
    problem = with_category(with_category(problem_of(np.ones(200), y), "name", np.arange(200)), "same", 0 * y)
    assert revealing_columns(problem) == []
    assert not any(revealing_columns(noise(rows, 300, rows)) for rows in range(4, 44, 4))


def test_copies_count_only_when_they_match_in_everything_and_cross_folds():
    X = [[1, np.nan], [1, np.nan], [1, np.nan], [2, 0], [2, 0], [3, 0], [3, 0], [4, 0], [4, 0], [0, 4]]
    problem = with_category(problem_of(X, [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]), "colour", [0] * 8 + [1, 0])
    assert copies_across_folds(problem, np.array([0, 0, 1, 1, 1, 0, 1, 0, 1, 1])) == 2


def test_duplicate_rows_are_reported_unless_groups_keep_them_together():
    base, rows = blobs(60), np.tile(np.arange(60), 2)
    X, y = base.frame.numbers[rows], base.target[rows]
    assert "duplicate_rows" in warnings_as_json(problem_of(X, y))
    assert "duplicate_rows" not in warnings_as_json(problem_of(X, y, groups=rows.astype(np.int32)))


def test_a_class_with_fewer_rows_than_folds_is_named():
    problem = problem_of(blobs(43).frame.numbers, ["a", "b"] * 20 + ["rare"] * 3)
    assert "'rare' (3)" in warnings_as_json(problem)["small_class"]
    assert "small_class" not in warnings_as_json(problem, folds=3)


@pytest.mark.parametrize("metric", ["accuracy", "recall", "log_loss", "roc_auc"])
def test_only_a_model_that_learned_nothing_is_called_no_better_than_the_baseline(metric):
    assert "no_better_than_baseline" in warnings_as_json(noise(200, 3, 0), metric=metric)
    assert "no_better_than_baseline" not in warnings_as_json(blobs(200), metric=metric)


def test_folds_that_stopped_early_are_counted():
    recipe = Recipe("linear-svm", {"solver": "subgradient", "epochs": 1})
    assert "folds_not_converged" in warning_codes(cross_validate(blobs(), recipe, Plan()))


@pytest.mark.parametrize(
    ("loss", "interval", "warns"),
    [
        (0.45, [0.4, 0.5], False),
        (0.52, [0.47, 0.57], False),
        (0.52, [0.51, 0.53], True),
        (0.7, [0.4, 1], True),
    ],
)
def test_probabilities_are_called_poor_only_if_far_or_surely_worse_than_the_baseline(loss, interval, warns):
    study = Study.of(blobs(200), Recipe("lda"), Plan())
    report = cross_validate(study.problem, study.recipe, study.plan)
    for key, value in (("metrics", loss), ("intervals", interval), ("baseline", 0.5)):
        report[key]["log_loss"] = value
    assert [warning.code for warning in model_warnings(study, report)] == ["poor_probabilities"] * warns
