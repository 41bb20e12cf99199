"""The defaults for a rare class, thresholds from a goal, and the warnings that point to them."""

import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score

from models.data.problem import Recipe
from models.errors import InvalidInput
from models.selection import Plan, compare, cross_validate, evaluate, train
from models.selection.scoring.cut_offs import CutOffs
from tests.models.selection.problems import blobs, noise, problem_of, warning_codes

COSTS = {"false_positive": 1, "false_negative": 20}


def frauds(rows=3000, rate=0.05, shift=1.2, seed=0):
    rng = np.random.default_rng(seed)
    is_fraud = rng.random(rows) < rate
    X = rng.normal(size=(rows, 3)) + np.outer(is_fraud, [shift, 0, 0])
    return problem_of(X, np.where(is_fraud, "fraud", "legit"))


@pytest.mark.parametrize(
    ("counts", "positive"),
    [
        ({"fraud": 39, "legit": 61}, "fraud"),
        ({"fraud": 40, "legit": 60}, "legit"),
        ({"no": 5, "yes": 95}, "yes"),
        ({"N": 5, "Y": 95}, "Y"),
        ({0: 5, 1: 95}, 1),
        ({1: 70, 2: 30}, 2),
    ],
)
def test_the_positive_class_is_the_one_that_means_yes_or_else_the_clearly_rarer(counts, positive):
    problem = problem_of(np.arange(100), np.repeat(list(counts), list(counts.values())))
    assert train(problem, Recipe("lda"), None).fitted.positive == positive


@pytest.mark.parametrize(
    ("problem", "options", "plan", "metric"),
    [
        (frauds(300), {}, Plan(), "average_precision"),
        (frauds(100, 0.1), {}, Plan("loo"), "balanced_accuracy"),
        (frauds(300), {"costs": COSTS}, Plan(), "cost"),
        (frauds(300, 0.3), {}, Plan(), "accuracy"),
        (frauds(300), {}, Plan(metric="f1"), "f1"),
    ],
)
def test_the_default_metric_suits_the_problem(problem, options, plan, metric):
    assert compare(problem, [Recipe("lda", **options)], plan, 500)["metric"] == metric


@pytest.mark.parametrize("goal", [{"recall": 0.8}, {"precision": 0.3}, {"share": 0.1}])
@pytest.mark.parametrize("options", [{"classifier": "logistic"}, {"classifier": "lda", "calibrate": True}])
@pytest.mark.parametrize("plan", [Plan(adaptive=True), Plan(3, inner_folds=3)])
def test_a_threshold_from_a_goal_meets_it_on_new_rows(goal, options, plan):
    trained, fresh = train(frauds(8000), Recipe(threshold=goal, **options), plan), frauds(40_000, seed=1)
    flagged, is_fraud = trained.fitted.predict(fresh.frame).predictions == 0, fresh.target == 0
    reached = {
        "recall": recall_score(is_fraud, flagged),
        "precision": precision_score(is_fraud, flagged),
        "share": flagged.mean(),
    }
    ((name, wanted),) = goal.items()
    assert reached[name] == pytest.approx(wanted, rel=0.15)
    assert trained.validation["metrics"]["recall"] == pytest.approx(reached["recall"], abs=0.08)


def test_a_folds_own_labels_do_not_set_its_threshold():
    recipe = Recipe("lda", positive=1, threshold={"recall": 0.8})
    answers = [cross_validate(noise(60, 3, seed), recipe, Plan()) for seed in range(10)]
    assert min(answer["metrics"]["recall"] for answer in answers) < 0.8


@pytest.mark.parametrize("plan", [Plan(), Plan(adaptive=True), Plan(adaptive=True, grid="auto")])
def test_an_unreachable_goal_is_refused_with_the_best_reachable(plan):
    with pytest.raises(InvalidInput, match=r"best reachable is 0\.\d") as refusal:
        train(frauds(shift=0.3), Recipe("logistic", threshold={"precision": 0.99}), plan)
    assert refusal.value.field == "threshold"


@pytest.mark.parametrize("seed", range(20))
def test_a_goals_threshold_is_the_one_that_trying_them_all_finds(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.integers(30, size=200) / 30
    member = rng.random(200) < probabilities
    flags = [probabilities >= value for value in np.unique(probabilities)]
    wanted = {
        "recall": min((each for each in flags if each[member].mean() >= 0.7), key=sum),
        "precision": max(
            (each for each in flags if member[each].mean() >= 0.7),
            key=lambda each: (each[member].sum(), -each.sum()),
        ),
        "share": max((each for each in flags if each.mean() <= 0.7), key=sum),
    }
    for name, flagged in wanted.items():
        assert np.array_equal(
            probabilities >= CutOffs.of(probabilities, member).threshold_for({name: 0.7}), flagged
        )


def test_each_operating_point_is_what_its_threshold_gives():
    fitted, fresh = train(frauds(), Recipe("logistic"), None).fitted, frauds(seed=1)
    points = evaluate(fitted, fresh)["operating_points"]
    assert len(points) == 20 and points[-1]["recall"] == 1
    for point in points:
        flagged = fitted.predict(fresh.frame, point["threshold"]).predictions == 0
        hits = np.count_nonzero(flagged & (fresh.target == 0))
        expected = (hits / flagged.sum(), hits / np.sum(fresh.target == 0), flagged.mean())
        assert (point["precision"], point["recall"], point["share"]) == pytest.approx(expected)
    assert cross_validate(blobs(classes=3), Recipe("lda"), Plan())["operating_points"] is None


@pytest.mark.parametrize("metric", [None, "accuracy"])
def test_a_model_that_ranks_well_and_flags_few_is_told_of_threshold(metric):
    answer = cross_validate(frauds(), Recipe("logistic"), Plan(metric=metric))
    assert warning_codes(answer) == ["few_flagged"] and "threshold" in answer["warnings"][0]["message"]
    assert cross_validate(frauds(), Recipe("logistic", threshold=0.4), Plan(metric=metric))["warnings"] == []


def test_poor_probabilities_are_reported_and_compare_repeats_its_winners_warnings():
    problem = blobs(300, spread=1.5)
    answer = compare(problem, [Recipe("knn", {"k": 1})], Plan(grid={}), 500)
    assert warning_codes(answer) == warning_codes(answer["ranking"][0]) == ["poor_probabilities"]
    assert cross_validate(problem, Recipe("knn", {"k": 1}, calibrate=True), Plan())["warnings"] == []
