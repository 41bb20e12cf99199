import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.selection import Budget, Plan, Study, count_parts, cross_validate, run_part
from models.selection.running import search
from tests.models.selection.problems import blobs, line, noise, problem_of, warning_codes

ONE_NEIGHBOUR = Recipe("knn", {"k": 1}, scale="none")


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


def test_a_class_of_one_row_keeps_its_probability_column():
    problem = problem_of([0, 1, 10, 11, 30], list("bbcca"))
    answer = cross_validate(problem, ONE_NEIGHBOUR, Plan(folds="loo", predictions=True))
    assert answer["metrics"]["accuracy"] == 0.8
    assert answer["predictions"] == list("bbccc")
    assert answer["probabilities"] == [[0, 1, 0]] * 2 + [[0, 0, 1]] * 3
    assert [fold["metrics"]["accuracy"] for fold in answer["folds"]] == [1, 1, 1, 1, 0]
    assert {"small_class", "pooled_ranking"} <= set(warning_codes(answer))


def test_leave_one_out_pools_its_predictions():
    answer = cross_validate(problem_of([0, 1, 2, 10, 11, 12], [0, 0, 0, 1, 1, 1]), ONE_NEIGHBOUR, Plan("loo"))
    assert [answer["metrics"][name] for name in ("accuracy", "f1", "roc_auc")] == [1, 1, 1]


@pytest.mark.parametrize("positive", [0, 1])
def test_probabilities_and_the_mean_of_the_folds_aucs_are_scikit_learns(positive):
    problem = blobs(103, spread=2)
    X, y, peer = problem.frame.numbers, problem.target, scaled(LogisticRegression(tol=1e-10))
    plan = Plan(shuffle=False, predictions=True)
    answer = cross_validate(problem, Recipe("logistic", positive=positive), plan)
    aucs = cross_val_score(peer, X, y, scoring="roc_auc")
    assert [fold["metrics"]["roc_auc"] for fold in answer["folds"]] == pytest.approx(aucs)
    assert answer["metrics"]["roc_auc"] == pytest.approx(aucs.mean())
    expected = cross_val_predict(peer, X, y, method="predict_proba")
    np.testing.assert_allclose(answer["probabilities"], expected, atol=1e-4)


def test_folds_of_one_class_are_left_out_of_the_mean_auc():
    y = np.array([0] * 10 + [0, 1] * 10)
    problem = problem_of(np.random.default_rng(0).normal(size=30) + y, y)
    answer = cross_validate(problem, Recipe("lda"), Plan(3, shuffle=False, stratify=False, predictions=True))
    scores = np.array(answer["probabilities"])[:, 1]
    aucs = [roc_auc_score(y[rows], scores[rows]) for rows in (slice(10, 20), slice(20, 30))]
    assert answer["folds"][0]["metrics"]["roc_auc"] is None
    assert answer["metrics"]["roc_auc"] == pytest.approx(np.mean(aucs))


def test_raw_scores_and_nested_predictions_are_scikit_learns():
    problem, grid = blobs(100, spread=2), [1, 7, 15]
    X, y = problem.frame.numbers, problem.target
    plan = Plan(shuffle=False, grid={"k": grid}, inner_folds=4, predictions=True)
    answer = cross_validate(problem, Recipe("knn"), plan)

    def peer(folds):
        return GridSearchCV(
            scaled(KNeighborsClassifier()), {"kneighborsclassifier__n_neighbors": grid}, cv=folds
        )

    flat = peer(5).fit(X, y)
    assert [each["score"] for each in answer["candidates"]] == pytest.approx(
        flat.cv_results_["mean_test_score"]
    )
    assert answer["best_params"] == {"k": grid[flat.best_index_]}
    nested = cross_val_predict(peer(4), X, y, cv=StratifiedKFold(5))
    assert (answer["predictions"], answer["correction"]) == (nested.tolist(), "nested")
    assert answer["metrics"]["accuracy"] == np.mean(nested == y)


def test_regression_chooses_the_lowest_error():
    problem = line()
    plan = Plan(shuffle=False, grid={"k": [80, 5, 40]}, predictions=True)
    answer = cross_validate(problem, Recipe("knn"), plan)
    expected = cross_val_predict(scaled(KNeighborsRegressor(5)), problem.frame.numbers, problem.target)
    assert (answer["metric"], answer["best_params"], answer["classes"]) == ("rmse", {"k": 5}, None)
    assert answer["predictions"] == pytest.approx(expected)
    assert answer["metrics"]["rmse"] == pytest.approx(np.sqrt(np.mean((expected - problem.target) ** 2)))


@pytest.mark.parametrize(
    ("metric", "inner_folds"),
    [("accuracy", None), ("roc_auc", None), pytest.param("accuracy", 3, marks=pytest.mark.slow)],
)
def test_noise_scores_at_chance_however_well_the_best_of_a_large_grid_does(metric, inner_folds):
    grid = {"k": list(range(1, 21, 5 if inner_folds else 2)), "metric": ["euclidean", "cosine", "chebyshev"]}
    plan = Plan(grid=grid | {"weights": ["uniform", "distance"]}, metric=metric, inner_folds=inner_folds)
    answers = [cross_validate(noise(40, 8, seed), Recipe("knn"), plan) for seed in range(40)]
    assert np.mean([max(each["score"] for each in answer["candidates"]) for answer in answers]) > 0.58
    assert np.mean([answer["metrics"][metric] for answer in answers]) == pytest.approx(0.5, abs=0.04)
    assert sum("no_better_than_baseline" in warning_codes(answer) for answer in answers) >= 35


def test_rows_before_the_first_forward_fold_have_no_prediction():
    problem = replace(blobs(60), times=np.arange(60.0)[::-1])
    answer = cross_validate(problem, Recipe("lda"), Plan(predictions=True))
    assert [label is None for label in answer["predictions"]] == [False] * 50 + [True] * 10
    assert np.sum(answer["confusion_matrix"]) == 50


@pytest.mark.parametrize("classifier", ALGORITHMS)
@pytest.mark.parametrize("calibrate", [False, True])
def test_folds_that_train_on_one_class_predict_it(classifier, calibrate):
    problem = problem_of([0, 1, 5, 6], list("aabb"))
    plan = Plan(2, shuffle=False, stratify=False, predictions=True)
    answer = cross_validate(problem, Recipe(classifier, calibrate=calibrate), plan)
    json.dumps(answer, allow_nan=False)
    assert calibrate or answer["predictions"] == list("bbaa")


def test_a_candidate_that_cannot_be_fitted_does_not_sink_the_grid():
    problem = noise(40, 1, 0)
    answer = cross_validate(problem, Recipe("linear-svm"), Plan(grid={"margin": ["hard", "soft"]}))
    assert (answer["candidates"][0]["score"], answer["best_params"]) == (None, {"margin": "soft"})
    assert "candidate_failed" in warning_codes(answer)
    with pytest.raises(InvalidInput, match="margin"):
        cross_validate(problem, Recipe("linear-svm", {"margin": "hard"}), Plan())


@pytest.mark.parametrize("plan", [Plan(3, repeats=2), Plan(folds="loo"), Plan(3, inner_folds=2)])
@pytest.mark.parametrize("recipe", [Recipe("logistic"), Recipe("knn", calibrate=True)])
def test_parts_threads_and_progress_change_nothing(recipe, plan, monkeypatch):
    problem, plan, reports = blobs(18, 3), replace(plan, grid="auto", max_grid=4, predictions=True), []
    monkeypatch.setenv("CLASSIFYD_THREADS", "1")
    whole = cross_validate(problem, recipe, plan)
    monkeypatch.setenv("CLASSIFYD_THREADS", "3")
    monkeypatch.setattr("models.selection.running.across_folds.WORTH_A_THREAD", 0)
    assert cross_validate(problem, recipe, plan, lambda *report: reports.append(report)) == whole
    parts = [run_part([Study.of(problem, recipe, plan)], Budget(), part, 3) for part in range(3)]
    assert cross_validate(problem, recipe, plan, parts=parts) == whole
    done, totals = zip(*reports, strict=True)
    assert list(done) == sorted(done)
    assert (done[0], {done[-2]}) == (0, set(totals))


def test_only_large_searches_are_worth_spreading():
    plan = Plan(grid={"k": list(range(1, 41))})
    assert count_parts([Study.of(blobs(100), Recipe("knn"), plan)], 4) == 1
    large = [Study.of(blobs(20_000, columns=10), Recipe("knn"), plan)]
    assert [count_parts(large, n) for n in (1, 4, 9)] == [1, 4, 5]


def test_a_grid_run_in_batches_gives_the_same_answer(monkeypatch):
    problem, plan = blobs(90, 3, spread=2), Plan(grid={"k": [1, 9, 3, 15, 2, 4, 5]}, predictions=True)
    whole = cross_validate(problem, Recipe("knn"), plan)
    monkeypatch.setattr(search, "BATCH_BYTES", 6000)
    assert cross_validate(problem, Recipe("knn"), plan) == whole
    parts = [run_part([Study.of(problem, Recipe("knn"), plan)], Budget(), part, 2) for part in range(2)]
    assert cross_validate(problem, Recipe("knn"), plan, parts=parts) == whole
