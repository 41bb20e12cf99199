import numpy as np
import pytest
from scipy.special import expit

from models.algorithms.shared.contract import Outputs
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import Calibration, Rule, calibration_input, decision_rule
from tests.models.features.frames import problem_of

COSTS = {"false_positive": 1, "false_negative": 9}


def rule_for(labels, classifier="logistic", **options):
    return decision_rule(problem_of(np.eye(len(labels)), labels), Recipe(classifier, **options))


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (["fraud", "legit"], {}, Rule(1, 0.5)),
        (["fraud", "legit"], {"positive": "fraud", "costs": COSTS}, Rule(0, 0.1)),
        (["Yes", "no"], {"threshold": 0.2}, Rule(0, 0.2)),
        ([False, True], {"threshold": 0}, Rule(1, 0)),
        ([-1, 1], {"costs": COSTS}, Rule(1, 0.1)),
        ([0.0, 1.0], {"threshold": 1}, Rule(1, 1)),
        ([3, 7], {"positive": "3"}, Rule(0, 0.5)),
        (["3", "7"], {"positive": 3}, Rule(0, 0.5)),
        ([False, True], {"positive": "false"}, Rule(0, 0.5)),
        (["False", "True"], {"positive": False}, Rule(0, 0.5)),
        ([0, 1], {"classifier": "perceptron"}, Rule(1, None)),
        ([0, 1], {"classifier": "perceptron", "calibrate": True}, Rule(1, 0.5)),
        ([0, 1, 2], {}, Rule(None, None)),
    ],
)
def test_the_positive_class_and_threshold(labels, options, expected):
    assert rule_for(labels, **options) == expected


@pytest.mark.parametrize(
    ("labels", "options", "field", "message"),
    [
        (["fraud", "legit"], {"threshold": 0.2}, "positive", "threshold needs positive"),
        (["fraud", "legit"], {"costs": COSTS}, "positive", "costs needs positive"),
        (["fraud", "legit"], {"positive": "Fraud"}, "positive", "Did you mean 'fraud'"),
        ([0, 1], {"threshold": 0.2, "costs": COSTS}, "costs", "not both"),
        ([0, 1], {"threshold": 1.5}, "threshold", "from 0 to 1"),
        ([0, 1], {"costs": {"false_positive": 1}}, "costs", "false_negative"),
        ([0, 1], {"classifier": "perceptron", "costs": COSTS}, "costs", "calibrate"),
        ([0, 1, 2], {"positive": 1}, "positive", "3 classes"),
    ],
)
def test_options_that_cannot_hold_are_refused(labels, options, field, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        rule_for(labels, **options)
    assert refusal.value.field == field


@pytest.mark.parametrize("positive", [0, 1])
def test_the_boundary_goes_to_the_positive_class(positive):
    rule = Rule(positive, 0.5)
    assert rule.decide(Outputs(np.array([0.0, -1e-300]))).tolist() == [positive, 1 - positive]
    assert rule.decide(Outputs(probabilities=np.full((1, 2), 0.5))).tolist() == [positive]


def test_labels_follow_probabilities_and_a_tie_rule_holds_only_at_the_default_threshold():
    outputs = Outputs(-np.ones(2), np.array([[0.5, 0.5], [0.25, 0.75]]), np.zeros(2, np.int32))
    decided = [Rule(1, 0.5).decide(outputs, threshold).tolist() for threshold in (None, 0.4, 0.75, 0.8)]
    assert decided == [[0, 1], [1, 1], [0, 1], [0, 0]]


def test_a_threshold_needs_two_classes_and_probabilities():
    with pytest.raises(InvalidInput, match="calibrate"):
        Rule(1).decide(Outputs(np.ones(1)), 0.3)
    with pytest.raises(InvalidInput, match="two classes"):
        Rule().decide(Outputs(probabilities=np.eye(3)), 0.3)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_neutral_calibration_keeps_native_probabilities(positive):
    outputs = Outputs(probabilities=np.array([[0.2, 0.8], [1.0, 0.0]]))
    assert np.isfinite(calibration_input(outputs, positive)).all()
    calibrated = Calibration(np.ones(1), np.zeros(1), positive).apply(outputs)
    np.testing.assert_allclose(calibrated.probabilities, outputs.probabilities, atol=1e-5)


def test_a_shift_of_a_rows_softmax_scores_does_not_reach_the_calibration():
    probabilities = np.array([[0.2, 0.3, 0.5]])
    shifted = Outputs(np.log(probabilities) + 7, probabilities)
    np.testing.assert_allclose(expit(calibration_input(shifted)), probabilities)


def test_calibrated_classes_are_normalised_sigmoids_even_far_out():
    calibration = Calibration(np.array([1.0, 2, 3]), np.array([0.0, 1, -1]))
    sigmoids = expit([0.5, -1, 5])
    found = calibration.probabilities(np.array([[0.5, -1, 2], [-1e4, -1e4, -1e4]]))
    np.testing.assert_allclose(found, [sigmoids / sigmoids.sum(), [1, 0, 0]])
