"""IDs are exact and belong to their column, and no column of a row is lost on its way out."""

import csv
import io
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.http.calls import codes, fault, predict, send, train
from tests.operations.helpers import ok
from tests.operations.log.helpers import erase, items, predict_for, rows_of, send_outcomes, start_logging

LONG = 12345678901234567890123


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def outcomes(api, name, **query):
    return {item["id"]: item["outcome"] for item in items(api, name, **query)}


@pytest.mark.parametrize("id", ["a\0b", "a\nb", "a&b=c %41+", "Ünï 客户", "'; --", "x" * 5000, "-0", "1e5"])
def test_any_id_is_found_matched_and_erased(api, id):
    name = start_logging(api)
    predict_for(api, name, id, "a")
    assert send_outcomes(api, name, id)["matched"] == 1
    assert outcomes(api, name, id=id) == {id: "yes"}
    assert erase(api, name, id).status_code == 204
    assert outcomes(api, name) == {"a": None}


def test_a_long_number_keeps_every_digit(api):
    name = start_logging(api)
    path = f"/v1/models/{name}"
    predict_for(api, name, LONG), predict_for(api, name, LONG + 1, LONG + 2)
    ok(api.post(f"{path}/invocations", json={"dataframe_records": rows_of(LONG + 3)}))
    predict(api, path, f"who,x0,x1,x2\n{LONG + 4},1,2,3\n")
    predict(api, path, "".join(f'{{"who": {LONG + at}, "x0": 1, "x1": 2, "x2": 3}}\n' for at in (5, 6)))
    predict(api, path, [[LONG + 7, 1, 2, 3]], columns=["who", "x0", "x1", "x2"])
    predict(api, path, parquet(pa.Table.from_pylist(rows_of(Decimal(LONG + 8)))))
    padded = [
        row | {"note": "x" * 1_500_000} for row in rows_of(LONG + 9, LONG + 10)
    ]  # built a batch at a time
    predict(api, path, padded)
    assert send_outcomes(api, name, LONG + 1, LONG + 4, LONG + 11)["matched"] == 2
    assert outcomes(api, name) == {str(LONG + at): "yes" if at in (1, 4) else None for at in range(11)}
    assert erase(api, name, LONG + 1).status_code == 204 and len(items(api, name)) == 10
    for rounded in (rows_of(float(LONG)), parquet(pa.Table.from_pylist(rows_of(2.0**53)))):
        assert "as a string" in fault(send(api, f"{path}/predict", rounded))["detail"]


def test_a_row_without_an_id_is_logged_beside_those_that_have_one(api):
    name = start_logging(api)
    rows = rows_of("a", "b")
    del rows[0]["who"]
    assert codes(predict(api, f"/v1/models/{name}", rows)) == {"missing_id"}
    assert [item["id"] for item in items(api, name)] == [None, "b"]


def test_an_id_counts_only_within_its_own_column(api):
    name = start_logging(api)
    predict_for(api, name, 17, 18), send_outcomes(api, name, 18, y="no")
    ok(api.put(f"/v1/models/{name}/log", json={"id": "order"}))
    assert send_outcomes(api, name, 17, column="order")["matched"] == 0
    predict_for(api, name, 18, column="order"), send_outcomes(api, name, 18, column="order")
    assert send_outcomes(api, name, 17, y="no", id_column="who")["matched"] == 1

    def everything():
        return {(item["id_column"], item["id"], item["outcome"]) for item in items(api, name)}

    assert everything() == {("who", "17", "no"), ("who", "18", "no"), ("order", "18", "yes")}
    assert (outcomes(api, name, id=18), outcomes(api, name, id=18, id_column="WHO")) == (
        {"18": "yes"},
        {"18": "no"},
    )
    assert ok(erase(api, name, 18), 200)["other_columns"] == ["who"]
    assert everything() == {("who", "17", "no"), ("who", "18", "no")}
    assert erase(api, name, 18, id_column="who").status_code == 204
    assert everything() == {("who", "17", "no")}


def test_a_csv_page_has_every_feature_whatever_it_is_called(api):
    names = ["time", "row_time", "row_row_time", "id", "probability_a", "outcome"]
    random = np.random.default_rng(0)
    rows = [dict(zip(names, random.random(6), strict=True)) | {"y": "ab"[at % 2]} for at in range(30)]
    path = f"/v1/models/{train(api, 'logistic', rows, target='y', features=names, cv=False)['name']}"
    ok(api.put(f"{path}/log", json={}))
    predict(api, path, [dict(zip(names, range(1, 7), strict=True))])
    [line] = csv.DictReader(io.StringIO(api.get(f"{path}/predictions", headers={"Accept": "text/csv"}).text))
    headings = ["row_row_row_time", "row_time", "row_row_time", "row_id", "row_probability_a", "row_outcome"]
    assert [float(line[heading]) for heading in headings] == [1, 2, 3, 4, 5, 6]
    assert line["time"].endswith("Z") and float(line["probability_a"]) <= 1


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True)])  # stored as Parquet, and as JSON lines
def test_dates_at_the_ends_of_time_reach_a_dataset(api, labels):
    rows = [{"when": f"2024-03-{at % 28 + 1:02}T08:00:00Z", "y": labels[at % 2]} for at in range(40)]
    name = train(api, "logistic", rows, target="y", cv=False)["name"]
    ok(api.put(f"/v1/models/{name}/log", json={"id": "who"}))
    dates = ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "0001-01-01", "9999-12-31", None]
    predict(api, f"/v1/models/{name}", [{"who": at, "when": date} for at, date in enumerate(dates)])
    send_outcomes(api, name, *range(5), y=labels[0])
    assert [item["row"]["when"] for item in items(api, name)][2:] == dates[2:]
    dataset = ok(api.post("/v1/datasets", json={"log": name}), 201)
    [when] = [column for column in dataset["columns"] if column["name"] == "when"]
    assert (dataset["rows"], when["type"], when["missing"]) == (5, "date", 1)
    assert (when["min"][:10], when["max"][:10]) == ("0001-01-01", "9999-12-31")
