"""A monotone model never moves the wrong way, by however little, whatever the data say."""

from dataclasses import replace

import lightgbm
import numpy as np
import pytest

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import Blend, fit
from models.pipeline.explanations.sampled_shapley import References
from models.selection import Plan, train, train_best
from tests.models.export.runtime import columns_of, exported, run
from tests.models.features.frames import frame_of, problem_of

MONOTONE = {"income": "down", "debt": "up"}
STEPS = 120


def loans(random, regression, rows=500):
    """The risk falls with income and rises with debt, but with waves that go the other way."""
    income = random.uniform(0, 10, rows)
    debt = random.integers(0, 12, rows) * 1.0
    age = random.normal(size=rows)
    shop = random.integers(0, 40, rows)
    risk = (
        np.sin(2 * income) * (1 + age)
        - income / 3
        + debt / 4
        + np.cos(debt)
        + shop % 2
        + random.normal(size=rows)
    )
    columns = {
        "shop": [f"s{each}" for each in shop],
        "age": age,
        "income": np.where(random.random(rows) < 0.1, np.nan, income),
        "debt": debt,
    }
    target = risk if regression else np.where(risk > np.median(risk), "bad", "good")
    return problem_of(frame_of(columns), target, random.uniform(0.5, 2, rows), regression)


def sweeps(problem, column):
    """Returns 40 of the rows, each repeated with the column rising from below its range to above it."""
    frame = problem.frame.take(np.arange(40).repeat(STEPS))
    frame.numbers[:, frame.places("number")[column]] = np.tile(np.linspace(-1, 13, STEPS), 40)
    return frame


def assert_monotone(model, problem):
    for column, direction in MONOTONE.items():
        frame = sweeps(problem, column)
        own = model.predict(frame)
        in_onnx = run(exported(model), columns_of(frame))
        if model.classes:
            positive = model.classes.index(model.positive)
            answers = own.probabilities[:, positive], in_onnx["probabilities"][:, positive]
        else:
            answers = own.predictions, in_onnx["value"]
        for each in answers:
            moves = np.diff(each.reshape(-1, STEPS)) * (1 if direction == "up" else -1)
            assert moves.min() >= 0 and moves.max() > 0


@pytest.mark.parametrize("seed", range(12))
def test_boosting_obeys_with_any_settings_and_calibration(seed):
    random = np.random.default_rng(seed)
    problem = loans(random, regression=seed % 3 == 0)
    params = {
        "rounds": 40,
        "learning_rate": random.choice([0.1, 1.0]),
        "max_leaves": int(random.choice([3, 31, 200])),
        "min_samples_leaf": int(random.choice([1, 10])),
        "l2": random.choice([0.0, 1.0]),
        "row_share": random.choice([0.5, 1.0]),
        "splits": ("best", "random")[seed % 2],
    }
    recipe = Recipe("boosting", params, scale=("none", "standard", "minmax")[seed // 4], monotone=MONOTONE)
    if problem.classes:
        recipe = replace(recipe, positive="bad", calibrate=seed % 3 == 1)
    assert_monotone(train(problem, recipe, Plan(folds=3)).fitted, problem)
    with pytest.raises(AssertionError):
        assert_monotone(fit(problem, replace(recipe, monotone=None)), problem)


def test_the_direction_is_that_of_the_positive_class_whichever_sorts_first():
    problem = loans(np.random.default_rng(0), regression=False)
    problem = replace(problem, target=1 - problem.target, classes=("a good one", "bad"))
    assert_monotone(
        fit(problem, Recipe("boosting", {"rounds": 30}, positive="bad", monotone=MONOTONE)), problem
    )


@pytest.mark.parametrize("regression", [False, True])
def test_the_best_model_blends_only_members_that_obey(regression):
    problem = loans(np.random.default_rng(1), regression, rows=1500)
    recipe = Recipe("boosting", positive=None if regression else "bad", monotone=MONOTONE)
    best = train_best(problem, recipe, Plan(folds=3))
    assert {each["classifier"] for each in best.leaderboard} <= {"boosting", "constant"}
    assert_monotone(best.trained.fitted, problem)


@pytest.mark.parametrize("regression", [False, True])
def test_a_tempered_blend_obeys(regression):
    problem = loans(np.random.default_rng(2), regression)
    recipe = Recipe("boosting", positive=None if regression else "bad", monotone=MONOTONE)
    members = tuple(
        fit(problem, replace(recipe, params={"rounds": 30, "splits": each})) for each in ("best", "random")
    )
    assert_monotone(Blend(members, (0.64, 0.36), 0.7, members[0].rule, References.of(problem.frame)), problem)


def test_it_fits_as_well_as_lightgbms_constraint():
    problem, later = (loans(np.random.default_rng(seed), True, 3000) for seed in (0, 1))
    tables = [problem_of(each.frame.numbers, each.target, regression=True) for each in (problem, later)]
    params = {
        "rounds": 150,
        "learning_rate": 0.1,
        "splits": "best",
        "column_share": 1,
        "min_samples_leaf": 20,
    }
    model = fit(tables[0], Recipe("boosting", params, monotone={"x1": "down", "x2": "up"}))
    settings = {"monotone_constraints": [0, -1, 1], "lambda_l2": 1, "num_threads": 1, "verbose": -1}
    peer = lightgbm.train(settings, lightgbm.Dataset(problem.frame.numbers, problem.target), 150)
    ours = np.mean((model.predict(tables[1].frame).predictions - later.target) ** 2)
    assert ours < 1.02 * np.mean((peer.predict(later.frame.numbers) - later.target) ** 2)


@pytest.mark.parametrize("name", sorted(ALGORITHMS.keys() - {"boosting"}))
def test_other_classifiers_refuse_it(name):
    with pytest.raises(InvalidInput, match=f"{name} cannot obey monotone. Use boosting") as caught:
        fit(loans(np.random.default_rng(0), False, 50), Recipe(name, monotone=MONOTONE))
    assert caught.value.field == "monotone"


@pytest.mark.parametrize(
    ("options", "classes", "words"),
    [
        ({"monotone": {"incme": "up"}}, 2, "not a feature. Did you mean 'income'"),
        ({"monotone": {"shop": "up"}}, 2, "'shop' is a category"),
        ({"monotone": MONOTONE}, 3, "two classes, or regression"),
        ({"monotone": MONOTONE, "pca": 2}, 2, "pca or polynomial"),
        ({"monotone": MONOTONE, "polynomial": 2}, 2, "pca or polynomial"),
    ],
)
def test_a_promise_that_cannot_be_kept_is_refused(options, classes, words):
    problem = problem_of(loans(np.random.default_rng(0), False, 60).frame, np.arange(60) % classes)
    for learn in (fit, lambda *given: train_best(*given, Plan())):
        with pytest.raises(InvalidInput, match=words):
            learn(problem, Recipe("boosting", **options))
