"""A regression predicts only what its target can be."""

from dataclasses import replace

import numpy as np
import pytest

from models.data.problem import Recipe
from models.pipeline import Blend, Rule, fit
from models.pipeline.bounds import Bounds
from models.pipeline.explanations.sampled_shapley import References
from models.pipeline.fitted import Fitted
from models.selection import Plan, cross_validate, train_best
from tests.models.export.runtime import assert_agrees, columns_of, exported, run
from tests.models.features.frames import frame_of_numbers, problem_of

SHARES_OF_25 = [(a / 25, b / 25, (25 - a - b) / 25) for a in range(1, 24) for b in range(1, 25 - a)]
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (RANDOM.normal(size=500), (-np.inf, np.inf)),
        (RANDOM.lognormal(12, 1, 500), (0, np.inf)),  # prices
        (-RANDOM.lognormal(size=500), (-np.inf, 0)),  # depths
        (RANDOM.geometric(0.05, 500) - 1, (0, np.inf)),  # counts
        (RANDOM.random(500), (0, 1)),
        (RANDOM.uniform(20, 99, 500), (0, 100)),
        (RANDOM.integers(1, 6, 500), (1, 5)),  # ratings
        (RANDOM.normal(size=500).clip(None, 1.5), (-np.inf, 1.5)),  # capped
    ],
)
def test_limits_are_those_that_the_values_give_evidence_of(values, expected):
    assert Bounds.of(values * 1.0) == expected


def visits(seed, rows=400):
    """Counts, which are 0 whenever the shop is closed."""
    random = np.random.default_rng(seed)
    X = np.column_stack([random.random(rows) < 0.5, random.normal(size=(rows, 2))])
    return problem_of(X, X[:, 0] * random.poisson(np.exp(2 + X[:, 1])), regression=True)


@pytest.mark.parametrize("recipe", [Recipe("boosting", {"rounds": 200}), Recipe("ridge")])
def test_no_count_is_negative_in_the_model_its_export_or_its_folds(recipe):
    model, later = fit(visits(0), recipe), visits(1).frame
    unbounded = replace(model, bounds=None).predict(later).predictions
    assert (unbounded < 0).mean() > 0.1
    np.testing.assert_array_equal(model.predict(later).predictions, unbounded.clip(0))
    assert_agrees(model, later)
    assert min(cross_validate(visits(0), recipe, Plan(predictions=True))["predictions"]) == 0


@pytest.mark.parametrize("recipe", [Recipe("boosting", {"rounds": 200}), Recipe("ridge")])
def test_an_explanation_adds_up_to_the_value_before_its_bounds(recipe):
    prediction = fit(visits(0), recipe).predict(visits(1).frame, include=["explanations"])
    explanations = prediction.extras["explanations"]
    scores = np.array([each["score"] for each in explanations])
    sums = [each["intercept"] + sum(each["contributions"].values()) for each in explanations]
    assert scores.min() < 0
    np.testing.assert_allclose(sums, scores, atol=1e-9)
    np.testing.assert_allclose(scores.clip(0), prediction.predictions, atol=1e-9)


def test_a_blends_explanation_adds_up_to_its_bounded_value():
    problem = visits(0)
    members = (fit(problem, Recipe("ridge")), fit(problem, Recipe("boosting", {"rounds": 200})))
    blend = Blend(members, (0.5, 0.5), 1.0, Rule(), References.of(problem.frame))
    prediction = blend.predict(visits(1).frame, include=["explanations"])
    assert prediction.predictions.min() == 0
    scores = [each["score"] for each in prediction.extras["explanations"]]
    np.testing.assert_allclose(scores, prediction.predictions, atol=1e-9)


def test_the_best_model_predicts_no_negative_count():
    model = train_best(visits(0), Recipe("boosting"), Plan(folds=3)).trained.fitted
    assert model.predict(visits(1).frame).predictions.min() >= 0


def test_rounding_does_not_take_a_blend_past_a_limit():
    X = np.linspace(-3, 3, 200)[:, None]
    problem = problem_of(X, X[:, 0].clip(-0.7, 0.7), regression=True)
    members = (fit(problem, Recipe("ridge")),) * 3
    weights = next(each for each in SHARES_OF_25 if sum(weight * 0.7 for weight in each) > 0.7)
    blend = Blend(members, weights, 1.0, Rule(), References.of(problem.frame))
    far = frame_of_numbers([[-9], [9]])
    for found in (blend.predict(far).predictions, run(exported(blend), columns_of(far))["value"]):
        assert np.abs(found).max() <= 0.7


def test_a_trend_goes_on_past_the_training_rows():
    X = np.arange(50.0)[:, None]
    model = fit(problem_of(X, 3 * X[:, 0] + 5, regression=True), Recipe("ridge", {"alpha": 1e-9}))
    assert model.predict(frame_of_numbers([[1000]])).predictions == pytest.approx([3005])


def test_bounds_are_stored_and_a_version_stored_without_them_has_none():
    model, later = fit(visits(0), Recipe("ridge")), visits(1).frame
    state = model.to_state()
    assert Fitted.from_state(state).predict(later).predictions.min() == 0
    del state["bounds"]
    assert Fitted.from_state(state).predict(later).predictions.min() < 0
