"""Under the folds that a table chooses, the best model's score is the one that later rows get."""

from dataclasses import replace

import numpy as np
import pytest

from models.data.problem import Recipe
from models.pipeline import restore_predictor
from models.selection import Plan, Study, choose_folds, cross_validate, evaluate, train_best
from models.selection.running.finalists import blended
from models.selection.running.members import Member
from tests.models.selection.problems import noise, problem_of, warning_codes
from tests.models.selection.structured import dates, drifting, of_entities, plain, with_column


def best(problem, classifiers=("logistic", "boosting"), **options):
    choice = choose_folds(problem, Plan(adaptive=True))
    return train_best(choice.problem, Recipe("boosting"), choice.plan, classifiers=classifiers, **options)


def reported_and_real(trained, later, metric="log_loss"):
    return trained.validation["metrics"][metric], evaluate(trained.fitted, later)["metrics"][metric]


def timed(X, labels, regression=False, days_a_row=0.1):
    days = dates(np.arange(len(labels)) * days_a_row)
    return with_column(problem_of(X, labels, regression), "date", days, "date")


def halves(problem, training_rows):
    return problem.take(np.arange(training_rows)), problem.take(np.arange(training_rows, len(problem)))


def test_a_fingerprint_of_the_entity_or_of_the_period_is_not_taken_for_skill():
    of_patients, entities = of_entities(400)
    spells = drifting(6000)
    for problem in (
        with_column(of_patients, "patient", entities * 1.0),
        timed(spells.frame.numbers, spells.target),
    ):
        training, later = halves(problem, 900)
        shuffled = train_best(training, Recipe("boosting"), Plan(), classifiers=["boosting"]).trained
        reported, real = reported_and_real(shuffled, later)
        assert real > 1.5 * reported
        reported, real = reported_and_real(best(training).trained, later)
        assert reported == pytest.approx(real, rel=0.1) and real < 1.05 * np.log(2)


@pytest.mark.parametrize("regression", [False, True])
def test_with_nothing_to_learn_the_model_is_the_constant(regression):
    problem, entities = of_entities(regression=regression)
    problem = replace(problem, groups=entities.astype(np.int32))
    trained, leaderboard = train_best(problem, Recipe("forest"), Plan(), classifiers=["forest"])
    answer = restore_predictor(trained.fitted.to_state()).predict(plain(5).frame, include=["explanations"])
    given = answer.predictions if regression else answer.probabilities[:, 1]
    np.testing.assert_allclose(given, problem.target.mean(), atol=1e-3)
    assert {each["classifier"]: each["weight"] for each in leaderboard} == {"constant": 1, "forest": 0}
    assert "constant_model" in warning_codes(trained.validation)
    single = train_best(problem, Recipe("forest"), Plan(), classifiers=["forest"], blend=False).trained
    assert single.fitted.classifier == "forest"


def test_tables_of_noise_do_no_worse_than_a_constant():
    losses = [
        reported_and_real(best(noise(400, 5, seed)).trained, noise(4000, 5, 99))[1] for seed in range(8)
    ]
    assert np.mean(losses) < 1.01 * np.log(2)


def variants_used(leaderboard):
    return {each.get("variant") for each in leaderboard if each["weight"]}


def test_recent_rows_are_favoured_when_the_rule_turns():
    rng = np.random.default_rng(0)
    X, angle = rng.normal(size=(3300, 2)), np.linspace(0, np.pi, 3300)
    problem = problem_of(
        X, X[:, 0] * np.cos(angle) + X[:, 1] * np.sin(angle) + rng.logistic(size=3300) / 4 > 0
    )
    training, later = halves(replace(problem, times=np.arange(3300.0)), 3000)
    trained, leaderboard = train_best(training, Recipe("boosting"), Plan(), classifiers=["boosting"])
    assert variants_used(leaderboard) == {"recent rows"}
    alike = train_best(replace(training, times=None), Recipe("boosting"), Plan(), classifiers=["boosting"])
    assert reported_and_real(trained, later)[1] < 0.8 * reported_and_real(alike.trained, later)[1]


@pytest.mark.slow
def test_a_clock_tells_the_hour_and_a_trend_if_there_is_one():
    rng = np.random.default_rng(0)
    hours = np.arange(2400)
    demand = 10 * np.sin(hours * 2 * np.pi / 24) + rng.normal(size=2400)
    training, later = halves(timed(rng.normal(size=2400), demand, True, 1 / 24), 2000)
    assert reported_and_real(best(training, ["boosting"]).trained, later, "rmse")[1] < 1.5
    training, later = halves(timed(rng.normal(size=2400), demand + hours / 100, True, 1 / 24), 2000)
    trained, leaderboard = best(training, ["boosting"])
    assert variants_used(leaderboard) & {"trend", "seasons"}  # both have the elapsed time
    assert reported_and_real(trained, later, "rmse")[1] < 4


def test_intervals_of_forward_folds_count_periods():
    """The noise is shared within each of 36 spells, so the rows are far fewer than they seem."""
    covered = {"periods": 0, "rows": 0}
    for seed in range(40):
        rng = np.random.default_rng(seed)
        target = np.repeat(rng.normal(size=36), 30) + rng.normal(size=1080) / 10
        problem = problem_of(np.zeros(1080), target, regression=True)
        for unit, times in (("periods", np.arange(1080.0)), ("rows", None)):
            report = cross_validate(replace(problem, times=times), Recipe("tree"), Plan())
            low, high = report["intervals"]["rmse"]
            covered[unit] += low <= np.hypot(1, 0.1) <= high
    assert covered["periods"] >= 34 and covered["rows"] <= 20


@pytest.mark.parametrize("variant_first", [False, True])
@pytest.mark.parametrize(("error", "is_used"), [(1.2, False), (0.8, True)])
def test_under_a_clock_a_variant_joins_the_blend_only_if_it_beats_its_classifier(
    error, is_used, variant_first
):
    """The two err in opposite directions, so a blend would gladly take both."""
    problem = replace(plain(regression=True), times=np.arange(600.0))
    study = Study.of(problem, Recipe("ridge"), Plan())

    def member(variant, offset):
        estimates = study.truth.target + offset
        own = replace(study, plan=Plan(variant=variant))
        return Member(own, study.recipe, None, estimates, [estimates] * len(study.folds), 0.0, False)

    members = [member(None, 1.0), member("meaning", -error)]
    card = blended(study, members[::-1] if variant_first else members).card
    assert card.score("rmse") == pytest.approx(0.0 if is_used else 1.0, abs=0.05)
