import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import Blend, restore_predictor
from models.pipeline.explanations.sampled_shapley import References
from models.selection import (
    Plan,
    best_model,
    best_model_studies,
    count_parts,
    cross_validate,
    evaluate,
    run_part,
    train_best,
)
from models.selection.planning import lineup
from models.selection.running.blending import fit_mixture
from tests.models.selection.problems import blobs, line, noise, problem_of, warning_codes, with_category

PLAN = Plan(adaptive=True)


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    for name in ("FOR_CLASSES", "FOR_QUANTITIES"):
        entries = [
            each._replace(grid={"rounds": (1, 25, 75)}) if each.classifier == "boosting" else each
            for each in getattr(lineup, name)
        ]
        monkeypatch.setattr(lineup, name, entries)
    monkeypatch.setattr(best_model, "MOST_ROWS_NESTED", 60)


def best(problem, plan=PLAN, recipe=None, **options):
    return train_best(problem, Recipe("boosting", **recipe or {}), plan, **options)


def slope_and_steps(rows=600, classes=2, seed=0):
    """A linear part that trees fit badly, and steps and a category that a line cannot fit."""
    rng = np.random.default_rng(seed)
    X, colours = rng.normal(size=(rows, 8)), rng.integers(3, size=rows)
    signal = X[:, 2:].sum(axis=1) + 3 * ((X[:, 0] > 0) == (colours == 1)) - 1.5 + rng.logistic(size=rows) / 2
    labels = np.digitize(signal, [0] if classes == 2 else [-1, 1]) if classes else signal
    return with_category(problem_of(X, labels, regression=not classes), "colour", colours)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_blend_beats_its_members_and_reports_what_new_rows_get(classes):
    problem, fresh = slope_and_steps(classes=classes), slope_and_steps(4000, classes, seed=1)
    trained, leaderboard = best(problem, classifiers=["boosting", "logistic", "forest"])
    blend = trained.fitted
    assert isinstance(blend, Blend) and sum(each["weight"] for each in leaderboard) == pytest.approx(1)
    losses = [
        log_loss(fresh.target, each.predict(fresh.frame).probabilities) for each in (blend, *blend.members)
    ]
    assert losses[0] < min(losses[1:])
    assert losses[0] < trained.validation["intervals"]["log_loss"][1]
    assert evaluate(blend, fresh)["metrics"]["log_loss"] == pytest.approx(losses[0])
    assert [each["score"] for each in leaderboard] == sorted(each["score"] for each in leaderboard)
    json.dumps([trained.validation, leaderboard, blend.inspect()], allow_nan=False)

    restored, rows = restore_predictor(blend.to_state()), fresh.frame.take(slice(5))
    answer = restored.predict(rows, include=["explanations"])
    np.testing.assert_array_equal(answer.probabilities, blend.predict(rows).probabilities)
    for explanation, probabilities in zip(answer.extras["explanations"], answer.probabilities, strict=True):
        parts = explanation["contributions"]
        assert explanation["intercept"] + sum(parts.values()) == pytest.approx(
            probabilities[explanation["class"]]
        )
        assert parts.keys() == explanation["values"].keys()


@pytest.mark.parametrize("rows", [1, 50])
def test_sampled_parts_of_an_additive_model_are_its_terms_less_their_means(rows):
    training, fresh = (slope_and_steps(count, seed=count).frame for count in (5000, rows))

    def terms(frame):
        is_red = np.array(frame.levels[0])[frame.codes[:, 0]] == "level 1"
        return np.column_stack([frame.numbers * np.arange(8) / 8, is_red])

    _, parts = References.of(training).shapley(fresh, lambda steps, _: terms(steps).sum(axis=1), 1)
    np.testing.assert_allclose(parts, terms(fresh) - terms(training).mean(axis=0), atol=0.04)


@pytest.mark.slow
def test_small_tables_of_noise_score_at_chance():
    """A table's chance pattern helps any classifier, so one that chooses nothing marks what chance gives."""
    tables = [noise(60, 5, seed) for seed in range(30)]
    reports = [best(table).trained.validation["metrics"] for table in tables]
    untuned = [cross_validate(table, Recipe("logistic"), Plan())["metrics"] for table in tables]
    assert np.mean([each["log_loss"] for each in reports]) > np.log(2) - 0.005
    for metric in ("accuracy", "roc_auc"):
        assert (
            np.mean([each[metric] for each in reports]) < np.mean([each[metric] for each in untuned]) + 0.02
        )


def test_a_folds_own_labels_choose_nothing_about_its_answers():
    problem = replace(
        blobs(120, spread=2), times=np.arange(120.0)
    )  # no model trains on the last forward fold
    # So few that the blend still beats the constant: that last choice is made on all the folds.
    flipped = replace(problem, target=np.append(problem.target[:115], 1 - problem.target[115:]))
    first, second = (
        best(each, Plan(predictions=True), classifiers=["logistic", "forest"]).trained.validation[
            "probabilities"
        ]
        for each in (problem, flipped)
    )
    np.testing.assert_allclose(first[100:], second[100:], atol=1e-6)
    assert not np.allclose(first[20:100], second[20:100], atol=1e-3)


@pytest.mark.parametrize("recipe", [{}, {"calibrate": True}, {"class_weight": {"1": 3}}])
def test_nested_folds_are_answered_by_the_best_model_of_their_training_rows(recipe):
    problem, options = blobs(48, spread=2), {"classifiers": ["logistic", "forest"], "recipe": recipe}
    plan = Plan(2, shuffle=False, stratify=False, predictions=True)
    validation = best(problem, plan, **options).trained.validation
    of_first_half = best(problem.take(np.arange(24)), replace(plan, folds=5), **options).trained.fitted
    assert validation["correction"] == "nested"
    np.testing.assert_allclose(
        validation["probabilities"][24:], of_first_half.predict(problem.frame).probabilities[24:]
    )


@pytest.mark.slow
def test_parts_and_threads_change_nothing(monkeypatch):
    problem = slope_and_steps(150)
    monkeypatch.setenv("CLASSIFYD_THREADS", "1")
    whole = best(problem)
    monkeypatch.setenv("CLASSIFYD_THREADS", "3")
    parts = [run_part(*best_model_studies(problem, Recipe("boosting"), PLAN, 1000), at, 2) for at in range(2)]
    spread = best(problem, parts=parts)
    assert (spread.leaderboard, spread.trained.validation) == (whole.leaderboard, whole.trained.validation)


@pytest.mark.parametrize(("folds_fitted", "shares"), [(1, [[1], [1]]), (5, [[2, 3], [3, 2]])])
def test_two_parts_get_equal_shares_of_one_fold_or_of_five(folds_fitted, shares, monkeypatch):
    monkeypatch.setattr("models.selection.running.parts.WORTH_SPREADING", 0)
    problem, plan, classifiers = blobs(400, spread=2), Plan(folds_fitted=folds_fitted), ["logistic", "svm"]
    studies, budget = best_model_studies(problem, Recipe("boosting"), plan, 1000, classifiers)
    parts = [run_part(studies, budget, at, count_parts(studies, 2)) for at in range(2)]
    assert [[own["batches"][0]["fitted"].shape[1] for own in part.values()] for part in parts] == shares
    whole, spread = (best(problem, plan, classifiers=classifiers, parts=each) for each in ((), parts))
    assert (spread.leaderboard, spread.trained.validation) == (whole.leaderboard, whole.trained.validation)


def test_a_candidate_that_runs_out_of_memory_is_left_out_with_that_reason(monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setitem(ALGORITHMS, "svm", replace(ALGORITHMS["svm"], fit=exhaust, sweep=None))
    trained, _ = best(blobs(100, spread=2), classifiers=["logistic", "svm"])
    assert trained.warnings == [("candidate_failed", "svm was left out. It ran out of memory.")]


@pytest.mark.parametrize("classifiers", [["tree"], ["perceptron", "knn"], ["logistic", "svm"]])
def test_without_a_blend_the_best_candidate_is_published_as_itself_with_probabilities(classifiers):
    trained, leaderboard = best(blobs(150, spread=2), classifiers=classifiers, blend=False)
    assert (trained.fitted.classifier, leaderboard[0]["weight"]) == (leaderboard[0]["classifier"], 1)
    fresh = blobs(1000, spread=2, seed=1)
    assert evaluate(restore_predictor(trained.fitted.to_state()), fresh)["metrics"]["log_loss"] < np.log(2)


@pytest.mark.parametrize("problem", [blobs(100), line(100), problem_of([0, 1], ["a", "b"])])
def test_a_model_is_published_however_little_time_there_is(problem):
    trained, leaderboard = best(problem, seconds=0)
    assert "grid_cut_short" in warning_codes(trained.validation) and len(leaderboard) == 1


def test_regression():
    trained, _ = best(line(400))
    assert trained.validation["metric"] == "rmse"
    assert evaluate(trained.fitted, line(400, seed=1))["metrics"]["r2"] > 0.85


def test_a_quantity_that_is_linear_in_many_columns_is_left_mostly_to_ridge():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 15))
    _, leaderboard = best(problem_of(X, X.sum(axis=1) + random.normal(size=400), regression=True))
    assert leaderboard[0]["classifier"] == "ridge" and leaderboard[0]["weight"] > 0.8
    assert "forest" not in [each["classifier"] for each in leaderboard]


@pytest.mark.slow
def test_a_blend_takes_costs_and_a_thresholds_goal():
    problem, fresh = slope_and_steps(), slope_and_steps(3000, seed=1)
    options = {"classifiers": ["logistic", "forest"]}
    trained, _ = best(problem, recipe={"costs": {"false_positive": 1, "false_negative": 9}}, **options)
    assert (trained.validation["metric"], trained.fitted.threshold) == ("cost", pytest.approx(0.1))
    trained, _ = best(problem, recipe={"threshold": {"recall": 0.5}}, **options)
    assert evaluate(trained.fitted, fresh)["metrics"]["recall"] == pytest.approx(0.5, abs=0.1)
    with pytest.raises(InvalidInput, match="best reachable"):
        best(noise(300, 2, 0), recipe={"threshold": {"precision": 0.99}}, **options)


def test_the_leaderboard_scores_each_candidate_at_the_goals_threshold():
    plan, recipe = replace(PLAN, metric="recall"), {"threshold": {"recall": 0.3}}
    _, leaderboard = best(blobs(400, spread=2), plan, recipe, classifiers=["logistic", "svm"], blend=False)
    assert [each["score"] for each in leaderboard] == pytest.approx([0.3, 0.3], abs=0.04)


def test_a_large_table_fits_only_the_folds_that_hold_enough_rows(monkeypatch):
    monkeypatch.setattr(lineup, "ENOUGH_HELD_OUT", 200)
    validation = best(blobs(2000, 3), classifiers=["logistic", "svm"]).trained.validation
    assert ([fold["size"] for fold in validation["folds"]], validation["warnings"]) == ([200], [])


@pytest.mark.parametrize(("rows", "classes", "folds"), [(30_000, 2, 5), (400_000, 2, 1), (10_000, 77, 2)])
def test_the_default_folds_follow_the_size_of_the_work(rows, classes, folds):
    studies, _ = best_model_studies(blobs(rows, classes), Recipe("boosting"), PLAN, 1000)
    assert {len(study.folds) for study in studies} == {folds}


def test_a_large_table_with_a_clock_fits_only_the_latest_folds():
    problem = replace(blobs(300_000), times=np.arange(300_000.0))
    studies, _ = best_model_studies(problem, Recipe("boosting"), PLAN)
    assert {(len(study.folds), study.folds.rows.min()) for study in studies} == {(2, 200_000)}


def test_the_mixture_finds_the_weights_and_temperature_that_made_the_labels():
    rng = np.random.default_rng(0)
    first, second, unrelated = rng.dirichlet([0.5, 0.5], (3, 20_000))
    mean = 0.7 * first + 0.3 * second
    weights, temperature = fit_mixture(
        [first, second, unrelated], (rng.random(20_000) < mean[:, 1]) * 1, np.ones(20_000)
    )
    assert (weights.tolist(), temperature) == (
        pytest.approx([0.7, 0.3, 0], abs=0.04),
        pytest.approx(1, abs=0.06),
    )
    sharp = mean**2 / (mean**2).sum(axis=1, keepdims=True)
    found = fit_mixture([sharp], (rng.random(20_000) < mean[:, 1]) * 1, np.ones(20_000))
    assert found.temperature == pytest.approx(2, abs=0.1)
