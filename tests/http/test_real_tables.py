"""Files as people have them, from the raw bytes and the target's name alone."""

import pytest

from tests.data import REFERENCE_SCORES, data_file
from tests.http.calls import (
    CLASSIFIERS,
    answer,
    codes,
    cross_validate,
    fault,
    fit,
    messages,
    predict,
    send,
    train,
    try_train,
)

TARGETS = {
    "Telco-Customer-Churn.csv": "Churn",
    "titanic.csv": "Survived",
    "bank.csv": "y",
    "credit.csv": "default",
    "adult-train.csv": "target",
    "adult-test.csv": "target",
    "mushrooms.csv": "type",
    "sms_spam.csv": "type",
    "penguins.csv": "species",
    "letter.csv": "lettr",
}
HEADERLESS = {"abalone.csv": "x8", "auto-mpg.data": "x0"}


def table(name):
    return data_file(f"tables/{name}")


@pytest.mark.parametrize(("name", "classifier", "metric", "reference"), REFERENCE_SCORES)
def test_defaults_reach_what_scikit_learn_does_on_prepared_columns(
    server, name, classifier, metric, reference
):
    result = cross_validate(server, classifier, table(name), target=TARGETS[name])
    assert len(result["folds"]) == 5
    assert result["metrics"][metric] >= reference - 0.01


def test_an_identifier_is_left_out_and_blank_charges_are_missing_numbers(server):
    record = train(server, "logistic", table("Telco-Customer-Churn.csv"), target="Churn", cv=False)
    types = {feature["name"]: feature["type"] for feature in record["features"]}
    assert "customerID" not in types and types["TotalCharges"] == "number"
    assert "identifier_column" in codes(record) and "customerID" in messages(record)
    assert (record["rows"], record["classes"]) == (7043, ["No", "Yes"])


def test_labels_that_end_in_a_dot_are_unknown_to_evaluate(server):
    model = fit(server, "lda", table("adult-train.csv"), target="target")
    assert "<=50K." in fault(send(server, f"{model}/evaluate", table("adult-test.csv")))["message"]


@pytest.mark.slow
@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("name", TARGETS)
def test_every_table_trains_with_every_classifier(server, name, classifier):
    at_once = {"Prefer": "respond-async"}
    queued = try_train(server, classifier, table(name), target=TARGETS[name], cv=False, headers=at_once)
    job = answer(server.get(queued.headers["Location"], headers={"Prefer": "wait=540"}, timeout=570))
    assert job["status"] == "succeeded", job
    record = job["result"]
    first_rows = b"".join(table(name).read_bytes().splitlines(keepends=True)[:21])
    predictions = predict(server, f"/v1/models/{record['id']}", first_rows)["predictions"]
    assert len(predictions) == 20 and set(predictions) <= set(record["classes"])


@pytest.mark.parametrize("classifier", ["knn", "tree"])
@pytest.mark.parametrize("name", HEADERLESS)
def test_tables_without_a_header_train_regressions(server, name, classifier):
    params = {"max_depth": 4} if classifier == "tree" else {}
    options = {"target": HEADERLESS[name], "header": False, "task": "regression", "params": params}
    validation = train(server, classifier, table(name), **options)["validation"]
    assert validation["metrics"]["rmse"] < 0.85 * validation["baseline"]["rmse"]
