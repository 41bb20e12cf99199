"""Whatever an algorithm shares between folds or candidates, the answers are those of refitting each fold."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.pipeline import fit
from models.selection import Plan, cross_validate
from models.selection.planning.study import Study
from models.selection.running import fitting
from models.selection.running.across_folds import fit_folds
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter
from tests.models.selection.problems import blobs, with_category

GRIDS = {
    "knn": {
        "k": [1, 4, 7],
        "weights": ["uniform", "distance"],
        "metric": ["euclidean", "manhattan", "hamming"],
    },
    "logistic": {"C": [10, 0.1, 1]},
    "perceptron": {"epochs": [2, 9], "average": [True, False]},
    "linear-svm": {"C": [0.1, 3]},
    "svm": {"C": [0.5, 5], "gamma": [0.1, 1], "tol": [1e-8]},
    "tree": {"max_depth": [1, 3, None], "min_samples_leaf": [1, 3], "ccp_alpha": [0, 0.05]},
    "lda": {"shrinkage": [0, 0.3, "auto"]},
}
TOLERANCES = {"logistic": 1e-4, "linear-svm": 2e-2, "svm": 1e-4}  # these stop near the optimum, not at it


@st.composite
def problems(draw):
    seed, rows, classes = draw(st.integers(0, 10_000)), draw(st.integers(16, 24)), draw(st.integers(2, 3))
    rng = np.random.default_rng(seed)
    problem = blobs(rows, classes, seed=seed)
    numbers = problem.frame.numbers
    numbers *= [1, 100, 0.01]
    if draw(st.booleans()):  # a column that is constant without one row
        numbers[:, 2] = np.arange(rows) == 3
    if draw(st.booleans()):  # missing cells, among values whose median may or may not move
        numbers[:, 1] = np.round(numbers[:, 1] / draw(st.sampled_from([1, 200])))
        numbers[rng.choice(rows, draw(st.integers(1, 4))), 1] = np.nan
    if draw(st.booleans()):  # a category with missing cells and a level of one row
        problem = with_category(problem, "colour", [3, *rng.integers(-1, 3, rows - 1)])
    if draw(st.booleans()):
        problem = replace(problem, weights=rng.uniform(0.5, 3, rows))
    if classes == 3 and draw(st.booleans()):  # a class of one row
        problem = replace(problem, target=np.append(2, problem.target[1:] % 2).astype(np.int32))
    return problem


def assert_equal_to_refitting(problem, recipe, plan):
    study = Study.of(problem, recipe, plan)
    folds, tolerance = study.folds, TOLERANCES.get(recipe.classifier, 1e-7)
    out_of_fold = OutOfFold(study, study.candidates)
    fit_folds(out_of_fold, range(len(folds)), FitCounter(None, 0))
    assert out_of_fold.fitted.all()
    for index, candidate in enumerate(study.candidates):
        answers = out_of_fold.answers(index)
        for fold in range(len(folds)):
            fitted = fit(problem.take(folds.training_rows(fold)), candidate.recipe)
            held_out, entries = problem.frame.take(folds.held_out_rows(fold)), folds.entries(fold)
            expected = fitted.predict(held_out, include=fitted.offers & {"scores"})
            if answers.probabilities is not None:
                np.testing.assert_allclose(
                    answers.probabilities[entries], expected.probabilities, atol=tolerance
                )
            elif answers.scores is not None:
                np.testing.assert_allclose(answers.scores[entries], expected.extras["scores"], atol=tolerance)
            if recipe.classifier not in TOLERANCES:
                np.testing.assert_allclose(answers.predictions[entries], expected.predictions, atol=tolerance)


OPTIONS = st.fixed_dictionaries(
    {
        "scale": st.sampled_from(["standard", "minmax", "none"]),
        "class_weight": st.sampled_from([None, None, "balanced", {"0": 2.5}]),
    }
)


@pytest.mark.parametrize("classifier", GRIDS)
@settings(derandomize=True, deadline=None, max_examples=10)
@given(problem=problems(), options=OPTIONS)
def test_sweeps_equal_refitting(classifier, problem, options):
    assert_equal_to_refitting(problem, Recipe(classifier, **options), Plan(3, grid=GRIDS[classifier]))


@pytest.mark.parametrize(
    ("classifier", "grid"),
    [
        ("knn", {"k": [1, 4], "weights": ["uniform", "distance"]}),
        pytest.param(
            "knn",
            {"metric": ["manhattan", "chebyshev", "cosine", "hamming", "mahalanobis"]},
            marks=pytest.mark.slow,
        ),
        ("lda", None),
        pytest.param("lda", GRIDS["lda"], marks=pytest.mark.slow),
    ],
)
@settings(derandomize=True, deadline=None, max_examples=15)
@given(problem=problems(), options=OPTIONS)
def test_leave_one_out_equals_refitting(classifier, grid, problem, options):
    assert_equal_to_refitting(problem, Recipe(classifier, **options), Plan("loo", grid=grid))


@pytest.mark.parametrize(
    ("classifier", "plan"),
    [("knn", Plan("loo", grid={"k": [1, 4]})), ("knn", Plan(3, grid="auto")), ("tree", Plan(3, grid="auto"))],
)
@settings(derandomize=True, deadline=None, max_examples=6)
@given(problem=problems())
def test_regression_equals_refitting(classifier, plan, problem):
    problem = replace(problem, classes=None, target=problem.frame.numbers[:, 0] ** 2 + problem.target)
    assert_equal_to_refitting(problem, Recipe(classifier), plan)


@pytest.mark.parametrize(
    ("options", "plan"),
    [
        ({}, {}),
        ({}, {"metric": "log_loss"}),
        ({}, {"inner_folds": 2}),
        ({"calibrate": True}, {"inner_folds": 2}),
        ({"class_weight": "balanced"}, {"repeats": 2}),
    ],
)
def test_probabilities_left_until_needed_change_no_answer(options, plan, monkeypatch):
    problem = blobs(300, 6)
    problem.target[0], problem.target[1:] = 5, problem.target[1:] % 5  # one fold trains without a class
    recipe, plan = Recipe("tree", **options), Plan(3, grid={"max_depth": [1, 3, 5]}, predictions=True, **plan)
    swept = cross_validate(problem, recipe, plan)
    monkeypatch.setitem(ALGORITHMS, "tree", replace(ALGORITHMS["tree"], sweep=None))
    assert swept == cross_validate(problem, recipe, plan)


@pytest.mark.parametrize("classifier", ["knn", "lda"])
def test_leave_one_out_refits_only_the_rows_that_change_the_features(classifier, monkeypatch):
    sizes, prepare = [], fitting.prepare
    monkeypatch.setattr(
        fitting, "prepare", lambda rows, *rest: sizes.append(len(rows)) or prepare(rows, *rest)
    )
    problem = with_category(blobs(50), "colour", [2, *np.arange(49) % 2])
    cross_validate(problem, Recipe(classifier), Plan("loo"))
    assert sizes == [50, 49]
