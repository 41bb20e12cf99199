import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime
from models.selection import Plan, cross_validate, train, training
from models.selection.running.fitting import Fitter
from tests.models.selection.problems import blobs, noise, problem_of


def codes(trained):
    return [warning.code for warning in trained.warnings]


def test_train_refits_the_best_candidate_and_carries_its_validation():
    problem, plan, reports = blobs(spread=2), Plan(grid={"k": [1, 15]}), []
    trained = train(problem, Recipe("knn"), plan, lambda *report: reports.append(report))
    assert trained.validation == cross_validate(problem, Recipe("knn"), plan)
    assert trained.fitted.params["k"] == trained.validation["best_params"]["k"] == 15
    assert reports[-1] == (11, 11)
    assert train(problem, Recipe("knn"), None).validation is None


@pytest.mark.parametrize("classifier", ALGORITHMS)
@pytest.mark.parametrize("grid", [None, "auto"])
def test_default_folds_adapt_to_a_table_of_two_rows(classifier, grid):
    trained = train(problem_of([0, 1], ["a", "b"]), Recipe(classifier), Plan(adaptive=True, grid=grid))
    assert len(trained.validation["folds"]) == 2
    assert "fewer_folds" in codes(trained)
    json.dumps([trained.validation, trained.curves], allow_nan=False)


@pytest.mark.parametrize(("params", "grid"), [({"k": 10}, None), ({}, {"k": [10, 9]})])
def test_default_folds_never_fail_a_model_that_the_whole_table_can_bear(params, grid):
    trained = train(blobs(10), Recipe("knn", params), Plan(adaptive=True, grid=grid))
    assert (trained.fitted.params["k"], trained.validation, codes(trained)) == (
        10,
        None,
        ["validation_skipped"],
    )
    with pytest.raises(InvalidInput, match="smallest fold"):
        train(blobs(10), Recipe("knn", params), Plan(grid=grid))
    with pytest.raises(InvalidInput):
        train(blobs(9), Recipe("knn", params), Plan(adaptive=True, grid=grid))


@pytest.mark.parametrize("grid", [None, "auto"])
def test_default_folds_that_run_out_of_time_still_give_a_model(grid, monkeypatch):
    monkeypatch.setattr(training, "seconds_left", lambda: 0.0)
    trained = train(blobs(), Recipe("logistic"), Plan(adaptive=True, grid=grid))
    assert (trained.validation, codes(trained)) == (None, ["validation_skipped"])
    with pytest.raises(OutOfTime):
        train(blobs(), Recipe("logistic"), Plan(grid=grid))


def test_default_folds_calibrate_and_validate_as_stated_ones_do():
    problem, recipe = blobs(classes=3), Recipe("perceptron", calibrate=True)
    default, stated = (train(problem, recipe, Plan(adaptive=adaptive)) for adaptive in (True, False))
    assert default.validation == stated.validation
    np.testing.assert_array_equal(default.fitted.calibration.slopes, stated.fitted.calibration.slopes)


def test_default_folds_that_run_out_of_time_calibrate_from_those_that_finished(monkeypatch):
    fit_fold = Fitter.fit_fold

    def only_the_first(fitter, fold, wanted):
        if fold:
            raise OutOfTime
        return fit_fold(fitter, fold, wanted)

    monkeypatch.setattr(Fitter, "fit_fold", only_the_first)
    fresh = blobs(1000, seed=1)
    for grid in (None, "auto"):
        trained = train(blobs(500), Recipe("linear-svm", calibrate=True), Plan(adaptive=True, grid=grid))
        assert (trained.validation, codes(trained)) == (None, ["validation_skipped"])
        assert log_loss(fresh.target, trained.fitted.predict(fresh.frame).probabilities) < 0.9 * np.log(2)


def test_calibration_with_no_time_for_one_fold_is_refused(monkeypatch):
    monkeypatch.setattr(training, "seconds_left", lambda: 0.0)
    with pytest.raises(InvalidInput, match="before one fold") as refusal:
        train(blobs(), Recipe("perceptron", calibrate=True), Plan(adaptive=True))
    assert refusal.value.field == "calibrate"


@pytest.mark.parametrize("positive", [0, 1])
def test_calibration_is_scikit_learns(positive):
    problem = blobs(400, spread=2)
    X = problem.frame.numbers
    fitted = train(problem, Recipe("lda", calibrate=True, positive=positive), Plan(shuffle=False)).fitted
    peer = CalibratedClassifierCV(LinearDiscriminantAnalysis(), ensemble=False).fit(X, problem.target)
    np.testing.assert_allclose(fitted.predict(problem.frame).probabilities, peer.predict_proba(X), atol=2e-3)


@pytest.mark.parametrize("classifier", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
def test_calibrated_probabilities_hold_on_new_rows_and_decide_the_labels(classifier, classes):
    fresh = blobs(1000, classes, seed=1)
    trained = train(blobs(300, classes), Recipe(classifier, calibrate=True), Plan())
    found = trained.fitted.predict(fresh.frame)
    assert np.array_equal(found.predictions, found.probabilities.argmax(axis=1))
    low, high = trained.validation["intervals"]["log_loss"]
    assert low - 0.05 < log_loss(fresh.target, found.probabilities) < min(high + 0.05, np.log(classes))


@pytest.mark.parametrize("classifier", ["logistic", "lda"])
def test_calibration_does_not_spoil_probabilities_that_were_sound(classifier):
    problem = blobs(600, 4)
    plain, calibrated = (
        cross_validate(problem, Recipe(classifier, calibrate=c), Plan()) for c in (False, True)
    )
    assert calibrated["metrics"]["log_loss"] < plain["metrics"]["log_loss"] + 0.02


def test_calibration_needs_no_validation_to_be_asked_for():
    trained = train(blobs(), Recipe("perceptron", calibrate=True), None)
    assert trained.fitted.has_probabilities and trained.validation is None


@pytest.mark.parametrize("inner_folds", [None, 2])
def test_a_folds_own_labels_do_not_set_its_calibration(inner_folds):
    problem = replace(blobs(90), times=np.arange(90.0))  # no model trains on the last forward fold
    flipped = replace(problem, target=np.append(problem.target[:75], 1 - problem.target[75:]))
    plan, recipe = Plan(predictions=True, inner_folds=inner_folds), Recipe("perceptron", calibrate=True)
    first, second = (cross_validate(each, recipe, plan)["probabilities"] for each in (problem, flipped))
    assert first[75:] == second[75:]


def test_calibrated_noise_scores_at_chance():
    recipe = Recipe("lda", calibrate=True)
    scores = [cross_validate(noise(60, 5, seed), recipe, Plan())["metrics"]["accuracy"] for seed in range(60)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.03)


def test_costs_set_the_threshold_that_the_validation_is_scored_at():
    problem, costs = blobs(400, spread=2), {"false_positive": 1, "false_negative": 9}
    trained = train(problem, Recipe("linear-svm", calibrate=True, costs=costs), Plan(predictions=True))
    answer = trained.validation
    assert trained.fitted.threshold == pytest.approx(0.1)
    assert answer["predictions"] == [int(row[1] >= 0.1) for row in answer["probabilities"]]
    (_, false_alarms), (misses, _) = answer["confusion_matrix"]
    assert answer["metrics"]["cost"] == pytest.approx((false_alarms + 9 * misses) / 400)


def test_curves_are_small_and_agree_with_the_metrics():
    trained = train(blobs(3000, spread=2), Recipe("logistic"), Plan())
    roc, reliability = trained.curves["roc"], trained.curves["calibration"]
    area = np.trapezoid(roc["true_positive_rate"], roc["false_positive_rate"])
    assert area == pytest.approx(trained.validation["metrics"]["roc_auc"], abs=0.005)
    assert (roc["true_positive_rate"][-1], trained.curves["precision_recall"]["precision"][-1]) == (1, 0.5)
    gaps = np.abs(np.subtract(reliability["observed"], reliability["predicted"]))
    assert np.average(gaps, weights=reliability["rows"]) < 0.04
    assert len(json.dumps(trained.curves)) < 5000


@pytest.mark.parametrize("classifier", ["lda", "knn"])
def test_curves_of_many_uneven_classes_have_the_areas_that_the_metrics_state(classifier):
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 1000, p=[0.9, 0.06, 0.04])
    trained = train(problem_of(rng.normal(size=1000) + labels / 2, labels), Recipe(classifier), Plan())
    roc, precision_recall = trained.curves["roc"], trained.curves["precision_recall"]
    areas = {
        "roc_auc": np.trapezoid(roc["true_positive_rate"], roc["false_positive_rate"]),
        "average_precision": np.trapezoid(precision_recall["precision"], precision_recall["recall"]),
    }
    assert areas == pytest.approx({name: trained.validation["metrics"][name] for name in areas}, abs=0.002)
