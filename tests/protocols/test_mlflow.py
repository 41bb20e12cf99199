"""MLflow's scoring payloads, written as its callers write them."""

import json

import pandas as pd
import pytest

from tests.protocols.conftest import FEATURES, POINTS, ROWS, predict

FRAME = pd.DataFrame(ROWS, columns=FEATURES)[FEATURES[::-1]]


def invoke(server, ref, payload):
    """json.dumps writes pandas' missing numbers as NaN, which MLflow's own server takes."""
    headers = {"Content-Type": "application/json"}
    return server.post(f"/v1/models/{ref}/invocations", data=json.dumps(payload), headers=headers)


@pytest.mark.parametrize(
    "payload",
    [
        {"dataframe_split": FRAME.to_dict("split")},
        {"dataframe_split": {"data": ROWS}, "params": {}},
        {"dataframe_split": pd.DataFrame(ROWS).to_dict("split"), "params": None},
        {"dataframe_records": FRAME.to_dict("records")},
        {"instances": FRAME.to_dict("records")},
        {"instances": ROWS},
        {"inputs": ROWS},
        {"inputs": FRAME.to_dict("list")},
    ],
)
def test_each_payload_predicts_as_predict_does(server, churn, payload):
    answer, expected = invoke(server, churn, payload), predict(server, churn, ROWS)["predictions"]
    assert len(set(expected)) == 2
    assert answer.json() == {"predictions": expected}
    assert answer.headers["X-Model"] == f"{churn}:1"


@pytest.mark.parametrize("field", ["inputs", "instances"])
def test_many_rows_of_numbers_predict_as_a_few_do(server, points, field):
    expected = predict(server, points, POINTS)["predictions"]
    assert invoke(server, points, {field: POINTS * 500}).json() == {"predictions": expected * 500}
    assert "Send one of" in invoke(server, points, {"rows": POINTS * 500}).json()["detail"]


def test_csv(server, churn):
    sent = {"data": FRAME.to_csv(index=False), "headers": {"Content-Type": "text/csv; charset=utf-8"}}
    answer = server.post(f"/v1/models/{churn}/invocations", **sent)
    assert answer.json() == {"predictions": predict(server, churn, ROWS)["predictions"]}


def test_one_row_as_an_object_and_labels_in_their_own_type(server, points):
    assert invoke(server, points, {"inputs": {"x1": 0, "x0": 9}}).json() == {"predictions": [9]}


def test_warnings_travel_in_a_header(server, churn):
    assert invoke(server, churn, {"inputs": [[1, 50, "Weekly"]]}).headers["X-Warnings"] == "unseen_category"


@pytest.mark.parametrize(
    ("payload", "words"),
    [
        ({}, "Send one of"),
        ({"inputs": POINTS, "instances": POINTS}, "Send one of"),
        ({"dataframe_record": POINTS}, "Did you mean 'dataframe_records'"),
        ({"dataframe_split": {"columns": ["x0"]}}, "dataframe_split.data"),
        ({"inputs": POINTS, "params": {"threshold": 0.1}}, "call /predict"),
        ({"dataframe_split": {"data": 7}}, "dataframe_split.data: Must be a list of rows"),
        ({"dataframe_records": None}, "dataframe_records: Must be a list of rows"),
        ({"inputs": "text"}, "Must be a list of rows"),
        ({"inputs": {"x0": [1, 2], "x1": [1]}}, "differ in length"),
        ({"inputs": [1, 2]}, "the model has 2 features"),
        ({"instances": [[1, 2], [1, "many"]]}, "Row 1, column 'x1'"),
    ],
)
def test_a_refusal_names_its_cause(server, points, payload, words):
    answer = invoke(server, points, payload)
    assert answer.status_code == 422 and words in answer.json()["detail"], answer.text
