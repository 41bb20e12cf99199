import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import Calibration, Fitted, fit
from models.pipeline import fitted as fitted_module
from service.store.blobs import artifacts
from tests.data import data_file
from tests.models.features.frames import frame_of, frame_of_numbers, mixed_problem, problem_of


def test_a_constant_column_does_not_sway_the_neighbours():
    problem = problem_of({"x1": [1, 2, 3, 7, 8, 9], "x2": [0.1] * 6}, list("aaabbb"))
    prediction = fit(problem, Recipe("knn", {"k": 1})).predict(
        frame_of({"x1": [8], "x2": [0.2]}), include=["neighbors"]
    )
    assert prediction.predictions.tolist() == [1]
    assert prediction.extras["neighbors"] == [[{"row": 4, "distance": 0, "label": "b"}]]


def test_an_unseen_level_is_undecided_and_named_in_a_warning():
    problem = problem_of({"colour": ["amber", "amber", "teal", "teal"]}, ["no", "no", "yes", "yes"])
    prediction = fit(problem, Recipe("logistic")).predict(frame_of({"colour": ["violet"]}))
    np.testing.assert_allclose(prediction.probabilities, [[0.5, 0.5]], atol=1e-9)
    (warning,) = prediction.warnings
    assert "'colour'" in warning.message and "violet" not in warning.message


def test_a_parameter_left_to_the_data_is_recorded_unless_it_does_not_apply():
    problem = problem_of(np.eye(3), list("aab"))
    assert fit(problem, Recipe("knn")).params["k"] == 3
    assert fit(problem, Recipe("svm", {"kernel": "linear"})).params["gamma"] is None
    assert fit(problem, Recipe("svm", {"sigma": 2})).params["gamma"] is None


def test_neighbours_keep_their_row_numbers_in_the_callers_table():
    problem = problem_of({"x": [0, 1, 2, 3]}, list("aabb")).take(np.array([1, 3]))
    prediction = fit(problem, Recipe("knn", {"k": 1})).predict(problem.frame, include=["neighbors"])
    assert [found[0]["row"] for found in prediction.extras["neighbors"]] == [1, 3]


def test_a_large_frame_goes_by_blocks_with_the_same_answers_warnings_and_row_numbers(monkeypatch):
    problem, include = mixed_problem(), ["scores", "explanations"]
    frame = frame_of({"height": range(150, 200), "colour": ["new"] * 50, "age": [30] * 50, "noise": [0] * 50})
    whole = fit(problem, Recipe("logistic")).predict(frame, include=include)
    monkeypatch.setattr(fitted_module, "_BLOCK_CELLS", 64)
    fitted = fit(problem, Recipe("logistic"))
    np.testing.assert_equal(tuple(fitted.predict(frame, include=include)), tuple(whole))
    frame.numbers[43, 1] = 1e308
    with pytest.raises(InvalidInput) as refusal:
        fitted.predict(frame)
    assert (refusal.value.row, refusal.value.column) == (43, "age")


def test_labels_follow_calibrated_probabilities_and_the_threshold():
    problem = mixed_problem()
    fitted = fit(problem, Recipe("perceptron", positive="a", calibrate=True, threshold=0.9))
    fitted = replace(
        fitted, calibration=Calibration(np.array([0.5]), np.array([-1.0]), positive=fitted.rule.positive)
    )
    stored, asked = (fitted.predict(problem.frame, threshold, ["scores"]) for threshold in (None, 0.1))
    chance = 1 / (1 + np.exp(1 - stored.extras["scores"] / 2))
    np.testing.assert_allclose(stored.probabilities[:, 0], chance)
    np.testing.assert_array_equal(stored.predictions == 0, chance >= 0.9)
    np.testing.assert_array_equal(asked.predictions == 0, chance >= 0.1)
    assert fitted.has_probabilities and (stored.predictions != asked.predictions).any()


def test_every_kind_of_column_survives_storage(tmp_path):
    columns = {
        "n": [1, None, 3, 4],
        "t": ["good day", "bad day", None, "good"],
        "d": [0, 1e9, None, 1.7e9],
        "c": ["x", "y", None, "x"],
    }
    problem = problem_of(frame_of(columns, t="text", d="date"), [0, 1, 1, 0])
    fitted = fit(problem, Recipe("perceptron", polynomial=2, pca=3, calibrate=True))
    fitted = replace(fitted, calibration=Calibration(np.ones(1), np.zeros(1)))
    with (tmp_path / "model").open("wb") as file:
        artifacts.dump(fitted.to_state(), file)
    loaded = Fitted.from_state(artifacts.load(tmp_path / "model"))
    again = frame_of(columns, t="text", d="date")
    np.testing.assert_equal(tuple(loaded.predict(again)), tuple(fitted.predict(problem.frame)))
    np.testing.assert_equal(loaded.transform(again), fitted.transform(problem.frame))
    assert loaded.inspect() == fitted.inspect() and loaded.features == problem.frame.features
    assert loaded.transform(again)[0] == ["pc1", "pc2", "pc3"]


def test_inspect_gives_the_scaling_behind_polynomial_terms():
    x = np.linspace(10, 30, 21)
    fitted = fit(problem_of({"x": x}, np.abs(x - 20) > 5), Recipe("perceptron", polynomial=2))
    learned = fitted.inspect()
    (plane,), scaling = learned["hyperplanes"], learned["scaling"]["x"]
    square = ((x - scaling["offset"]) / scaling["scale"]) ** 2
    by_hand = plane["intercept"] + plane["weights"]["x"] * x + plane["weights"]["scaled(x)^2"] * square
    np.testing.assert_allclose(
        fitted.predict(frame_of({"x": x}), include=["scores"]).extras["scores"], by_hand
    )


def test_what_a_model_does_not_offer_is_refused():
    fitted, frame = fit(problem_of(np.eye(2), [0, 1]), Recipe("perceptron")), frame_of_numbers(np.eye(2))
    with pytest.raises(InvalidInput, match="offers distances, explanations, scores"):
        fitted.predict(frame, include=["neighbors"])
    with pytest.raises(InvalidInput, match="pca"):
        fitted.transform(frame)
    with pytest.raises(InvalidInput, match="same class"):
        fit(problem_of(np.eye(2), [0, 1]).take(np.array([0])), Recipe("perceptron"))


def read_columns(name):
    with data_file(name).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {name: [cell or None for cell in cells] for name, *cells in zip(header, *rows, strict=True)}


def held_out_scores(problem, classifier):
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(problem.target, problem.target):
        fitted = fit(problem.take(train), Recipe(classifier))
        yield (
            problem.target[test],
            fitted.predict(problem.frame.take(test), include=["scores"]).extras["scores"],
        )


def test_passengers_names_and_tickets_do_not_hurt_the_titanic_model():
    columns = read_columns("tables/titanic.csv")
    labels, _ = columns.pop("Survived"), columns.pop("PassengerId")
    numbers = dict.fromkeys(["Pclass", "Age", "SibSp", "Parch", "Fare"], "number")
    problem = problem_of(frame_of(columns, Name="text", **numbers), labels)
    assert np.mean([roc_auc_score(*fold) for fold in held_out_scores(problem, "logistic")]) > 0.835


@pytest.mark.slow
def test_spam_is_found_from_its_text():
    columns = read_columns("tables/sms_spam.csv")
    problem = problem_of(frame_of({"text": columns["text"]}, text="text"), columns["type"])
    accuracy = np.mean([np.mean((scores >= 0) == y) for y, scores in held_out_scores(problem, "linear-svm")])
    assert accuracy == pytest.approx(0.986, abs=0.01)
