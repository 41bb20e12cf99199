from dataclasses import replace

import pytest

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.selection import Plan, check_request, cross_validate
from models.selection.planning.grid import settings
from tests.models.selection.problems import blobs, line


def test_a_parameter_is_dropped_from_the_candidates_that_it_does_not_apply_to():
    grid = {"kernel": ["linear", "rbf"], "gamma": [0.1, 1, 1.0]}
    assert settings(Recipe("svm", {"C": 2}), Plan(grid=grid)) == [
        {"C": 2, "kernel": "linear"},
        {"C": 2, "kernel": "rbf", "gamma": 0.1},
        {"C": 2, "kernel": "rbf", "gamma": 1},
    ]


@pytest.mark.parametrize(
    ("recipe", "left_out"),
    [
        (Recipe("svm", {"kernel": "linear"}), "gamma"),
        (Recipe("svm", {"sigma": 2}), "gamma"),
        (Recipe("svm", {"lambda": 0.1}), "C"),
        (Recipe("logistic", {"penalty": "none"}), "C"),
    ],
)
def test_auto_keeps_what_is_fixed_and_leaves_out_what_does_not_apply(recipe, left_out):
    assert any(left_out in each for each in settings(replace(recipe, params={}), Plan(grid="auto")))
    for setting in settings(recipe, Plan(grid="auto")):
        assert left_out not in setting
        assert recipe.params.items() <= setting.items()


@pytest.mark.parametrize("classifier", ALGORITHMS)
def test_auto_suits_a_tiny_table_and_the_limit(classifier):
    answer = cross_validate(blobs(8), Recipe(classifier), Plan(folds=2, grid="auto"))
    assert all(each["params"].get("k", 1) <= 4 and each["score"] is not None for each in answer["candidates"])
    assert len(settings(Recipe(classifier), Plan(grid="auto", max_grid=2))) <= 2


@pytest.mark.parametrize(
    ("recipe", "plan", "field", "words"),
    [
        (Recipe("knn"), Plan(metric="acuracy"), "metric", "Did you mean 'accuracy'"),
        (Recipe("svm"), Plan(metric="log_loss"), "metric", "calibrate"),
        (Recipe("knn"), Plan(metric="cost"), "metric", "costs"),
        (Recipe("knn"), Plan(folds="loo", metric="roc_auc", grid={"k": [1, 2]}), "metric", "pool"),
        (Recipe("knn"), Plan(grid={"k": range(1, 1002)}), "grid", "1,001 candidates"),
        (Recipe("knn"), Plan(grid={"weight": ["uniform"]}), "grid.weight", "Did you mean 'weights'"),
        (Recipe("knn"), Plan(grid={"k": []}), "grid.k", "no value"),
        (Recipe("knn"), Plan(grid={"k": [1, 0]}), "grid.k", "at least 1"),
        (Recipe("knn", {"k": 1}), Plan(grid={"k": [3]}), "grid.k", "both"),
        (Recipe("knn", {"kk": 1}), Plan(grid="auto"), "params.kk", "Unknown"),
        (Recipe("svm", {"kernel": "linear"}), Plan(grid={"gamma": [1]}), "grid.gamma", "no candidate"),
        (Recipe("svm", {"kernel": "linear", "gamma": 1}), Plan(grid="auto"), "params.gamma", "not apply"),
        (Recipe("svm", {"lambda": 1}), Plan(grid={"C": [1]}), "params.lambda", "not both"),
        (Recipe("knn"), Plan(folds=1), "cv.folds", "at least 2"),
        (Recipe("knn"), Plan(shuffle=False, repeats=2), "cv.repeats", "same in every repeat"),
    ],
)
def test_a_request_that_no_table_could_satisfy_is_refused(recipe, plan, field, words):
    with pytest.raises(InvalidInput, match=words) as refusal:
        check_request(recipe, plan)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("problem", "plan", "field"),
    [
        (blobs(10), Plan(folds=11), "cv.folds"),
        (blobs(10), Plan(grid={"k": [1, 9]}), "grid.k"),
        (blobs(10), Plan(grid={"k": [1, 2]}, inner_folds=9), "cv.inner_folds"),
        (blobs(10), Plan(metric="rmse"), "metric"),
        (line(10), Plan(metric="accuracy"), "metric"),
    ],
)
def test_a_request_that_this_table_cannot_satisfy_is_refused_before_any_fit(problem, plan, field):
    reports = []
    with pytest.raises(InvalidInput) as refusal:
        cross_validate(problem, Recipe("knn"), plan, lambda *report: reports.append(report))
    assert (refusal.value.field, reports) == (field, [])
