"""Predictions as Parquet."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.http.calls import CHURN, CUSTOMER, assert_no_upload_stays, fault, fit, predict, send

PARQUET = "application/vnd.apache.parquet"
AS_PARQUET = {"Accept": PARQUET}


def table_in(response):
    assert (response.status_code, response.headers["Content-Type"]) == (200, PARQUET), response.text
    return pq.read_table(io.BytesIO(response.content))


def test_the_answers_are_the_json_ones_in_order(server, churn):
    include = ["scores", "explanations"]
    response = send(server, f"{churn}/predict", CHURN, AS_PARQUET, keep=["Churn"], include=include)
    found, expected = table_in(response).to_pydict(), predict(server, churn, CHURN, include=include)
    assert list(found) == ["Churn", "prediction", "probability_No", "probability_Yes", "score", "explanation"]
    assert (found["prediction"], found["score"]) == (expected["predictions"], expected["scores"])
    assert found["probability_Yes"] == [yes for _, yes in expected["probabilities"]]
    assert list(map(json.loads, found["explanation"])) == expected["explanations"]
    assert response.headers["X-Model"] == expected["model"]


def test_one_plain_row_gets_parquet_too_with_its_warnings(server, churn):
    predict(server, churn, [CUSTOMER])  # a loaded model would answer it in the express lane
    response = send(server, f"{churn}/predict", [CUSTOMER | {"Contract": "Ten years"}], AS_PARQUET)
    assert len(table_in(response)) == 1 and response.headers["X-Warnings"] == "unseen_category"


@pytest.mark.parametrize(
    ("labels", "kind"), [([3, 7], pa.int64()), ([False, True], pa.bool_()), (["=a", "b"], pa.string())]
)
def test_labels_keep_their_type_even_if_no_row_gets_one(server, labels, kind):
    model = fit(server, "logistic", [{"x": x, "y": labels[x > 4]} for x in range(10)], target="y")
    best = table_in(send(server, f"{model}/predict", [{"x": 0}, {"x": 9}], AS_PARQUET, top=1))
    assert best["prediction"].to_pylist() == best["top_1"].to_pylist() == labels
    for rows, options in (([{"x": 4.5}], {"abstain_below": 0.9}), ([], {})):
        unanswered = table_in(send(server, f"{model}/predict", rows, AS_PARQUET, **options))["prediction"]
        assert (unanswered.type, unanswered.to_pylist()) == (kind, [None] * len(rows))


def test_a_regression_answers_in_doubles(server):
    model = fit(server, "ridge", [{"x": x, "y": x * 1.5} for x in range(10)], target="y", task="regression")
    found = table_in(send(server, f"{model}/predict", [{"x": 3}], AS_PARQUET))
    assert found.to_pydict() == {"prediction": predict(server, model, [{"x": 3}])["predictions"]}


def test_a_kept_column_that_changes_its_type_in_a_later_batch_loses_nothing(server, churn):
    usual = {"id": 1, "late": None, "price": 2, "code": 5, "long": 2**60 + 1}
    last = {"id": 2, "late": 7, "price": 2.5, "code": "x", "long": 0.5}
    lines = (json.dumps(CUSTOMER | usual) + "\n") * 70_000 + json.dumps(CUSTOMER | last)
    response = send(server, f"{churn}/predict", lines, AS_PARQUET, keep=list(usual))
    assert pq.ParquetFile(io.BytesIO(response.content)).num_row_groups > 1
    found = table_in(response).select(list(usual))
    assert found.take([0, 70_000]).to_pylist() == [
        usual | {"code": "5", "long": str(2**60 + 1)},
        last | {"long": "0.5"},
    ]
    assert found.schema.types[:3] == [pa.int64(), pa.int64(), pa.float64()]


def test_a_bad_last_row_is_an_error_and_not_a_short_answer(server, churn):
    table = "tenure,MonthlyCharges,Contract\n" + "1,2.5,One year\n" * 200_000 + "soon,2.5,One year\n"
    assert fault(send(server, f"{churn}/predict", table, AS_PARQUET))["row"] == 200_000
    assert_no_upload_stays(server)
