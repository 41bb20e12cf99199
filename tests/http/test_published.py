"""Figures from books and papers, reproduced through HTTP from the raw files."""

import numpy as np
import pytest

from tests.data import data_file
from tests.http.calls import LEAVE_ONE_OUT, answer, cross_validate, evaluate, fit, inspect, send

OPTDIGITS = [98.00, 97.38, 97.83, 97.61, 97.89, 97.77, 97.66, 97.66, 97.72, 97.55, 97.89]
HEART = {
    "sbp": 0.006,
    "tobacco": 0.080,
    "ldl": 0.185,
    "famhist=Present": 0.939,
    "obesity": -0.035,
    "alcohol": 0.001,
    "age": 0.043,
}


def published(name):
    return data_file(f"published/{name}.csv")


def accuracy(server, model, name):
    return evaluate(server, model, published(name))["metrics"]["accuracy"]


@pytest.mark.parametrize(("k", "percent"), list(enumerate(OPTDIGITS, 1)))
def test_neighbours_read_digits_as_alpaydin_and_kaynak_report(server, k, percent):
    params = {"k": k, "ties": "first-class"}
    model = fit(server, "knn", published("optdigits_train"), target="digit", scale="none", params=params)
    assert round(100 * accuracy(server, model, "optdigits_test"), 2) == percent


@pytest.mark.parametrize(
    ("scale", "C", "gamma", "percent"),
    [("none", 1, 0.25, 66.925), ("minmax", 1, 0.25, 96.15), ("minmax", 2, 2, 96.875)],
)
def test_the_svm_follows_the_libsvm_guide(server, scale, C, gamma, percent):
    params = {"C": C, "gamma": gamma}
    model = fit(server, "svm", published("svmguide1_train"), target="label", scale=scale, params=params)
    assert 100 * accuracy(server, model, "svmguide1_test") == pytest.approx(percent)


@pytest.mark.parametrize(
    ("classifier", "params", "errors"),
    [("lda", {}, [0.32, 0.56]), ("logistic", {"penalty": "none"}, [0.22, 0.51])],
)
def test_vowel_errors_are_those_of_the_elements_of_statistical_learning(server, classifier, params, errors):
    model = fit(server, classifier, published("vowel_train"), target="y", params=params)
    assert [round(1 - accuracy(server, model, f"vowel_{part}"), 2) for part in ("train", "test")] == errors


def test_heart_disease_coefficients_are_those_of_the_elements_of_statistical_learning(server):
    features = [name.partition("=")[0] for name in HEART]
    model = fit(
        server, "logistic", published("saheart"), target="chd", features=features, params={"penalty": "none"}
    )
    (plane,) = inspect(server, model)["hyperplanes"]
    assert round(plane["intercept"], 3) == -4.130
    assert {name: round(weight, 3) for name, weight in plane["weights"].items() if weight} == HEART


def test_the_axes_of_iris_are_those_of_r(server):
    model = fit(server, "lda", published("iris"), target="Species")
    learned = inspect(server, model)
    assert learned["explained"] == pytest.approx([0.9912, 0.0088], abs=5e-5)
    axis = np.array(list(learned["axes"][0].values()))
    assert axis * np.sign(axis[0]) == pytest.approx([0.8293776, 1.5344731, -2.2012117, -2.8104603], abs=1e-7)
    assert np.trace(evaluate(server, model, published("iris"))["confusion_matrix"]) == 150 - 3
    projected = answer(send(server, f"{model}/transform", published("iris")))
    assert projected["columns"] == ["ld1", "ld2"]
    assert np.abs(projected["coordinates"][0]) == pytest.approx([8.0617998, 0.3004206], abs=1e-6)


def test_leaving_one_wine_out_misses_two(server):
    result = cross_validate(server, "lda", published("wine"), target="cultivar", cv=LEAVE_ONE_OUT)
    assert result["metrics"]["accuracy"] == pytest.approx(176 / 178)
