"""What a caller may ask of a prediction: the likeliest classes, abstention and kept columns."""

import csv
import io

import numpy as np
import pytest

from tests.http.calls import CHURN, CUSTOMER, fault, fit, predict, send

random = np.random.default_rng(0)
ROWS = [{"id": f"r{at}", "x": float(x)} for at, x in enumerate(random.uniform(0, 4, 120).round(2))]
TRAINING = [{"x": row["x"], "y": "abcd"[int(row["x"] + random.normal(0, 0.4)) % 4]} for row in ROWS]


@pytest.fixture(scope="module")
def model(server):
    return fit(server, "logistic", TRAINING, target="y")


def as_csv(server, model, table, **options):
    response = send(server, f"{model}/predict", table, {"Accept": "text/csv"}, **options)
    assert response.ok, response.text
    return list(csv.DictReader(io.StringIO(response.text)))


@pytest.mark.parametrize("count", [1, 3, 9])
def test_top_lists_the_likeliest_classes_in_place_of_all_probabilities(server, model, count):
    plain, top = predict(server, model, ROWS), predict(server, model, ROWS, top=count)
    assert "probabilities" not in top and top["predictions"] == plain["predictions"]
    for listed, shares in zip(top["top"], plain["probabilities"], strict=True):
        ranked = sorted(zip(plain["classes"], shares, strict=True), key=lambda pair: -pair[1])
        assert [(entry["class"], entry["probability"]) for entry in listed] == ranked[:count]


def test_top_in_csv_has_two_columns_for_each_place(server, model):
    [row], [top] = as_csv(server, model, ROWS[:1], top=2), predict(server, model, ROWS[:1], top=2)["top"]
    assert list(row) == ["prediction", "top_1", "top_1_probability", "top_2", "top_2_probability"]
    assert (row["top_2"], float(row["top_2_probability"])) == (top[1]["class"], top[1]["probability"])


def test_an_unsure_row_gets_no_prediction_but_keeps_its_probabilities(server, model):
    plain, wary = predict(server, model, ROWS), predict(server, model, ROWS, abstain_below=0.6)
    pairs = zip(plain["predictions"], plain["probabilities"], strict=True)
    expected = [label if max(shares) >= 0.6 else None for label, shares in pairs]
    assert None in expected and set(expected) != {None}
    assert wary == plain | {"predictions": expected}
    assert [row["prediction"] or None for row in as_csv(server, model, ROWS, abstain_below=0.6)] == expected


@pytest.mark.parametrize("option", [{"top": 1}, {"abstain_below": 0.0}])
def test_a_model_without_probabilities_names_calibrate(server, option):
    model = fit(server, "perceptron", CHURN, target="Churn")
    error = fault(send(server, f"{model}/predict", [CUSTOMER], **option))
    assert error["field"] in option and "calibrate" in error["message"]


def test_kept_columns_come_back_as_they_were_sent(server, model):
    rows = [{"id": "007", "x": 1.5, "count": 3}, {"id": None, "x": 2, "count": 4}]
    kept = predict(server, model, rows, keep=["id", "count"])["kept"]
    assert kept == [{"id": "007", "count": 3}, {"id": None, "count": 4}]
    assert predict(server, model, "id,x\n007,1\n008,2\n", keep=["id"])["kept"] == [
        {"id": "007"},
        {"id": "008"},
    ]
