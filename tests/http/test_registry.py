"""Versions, aliases, datasets and jobs."""

import hashlib

import pytest

from tests.http.calls import (
    CHURN,
    answer,
    every_item,
    fault,
    new_name,
    predict,
    send,
    train,
    try_train,
)

AT_ONCE = {"Prefer": "respond-async"}
ROWS = [[0], [1], [2], [3]]


def add_version(server, name, label="a", classifier="tree"):
    return train(server, classifier, ROWS, labels=[label, label, "z", "z"], name=name, cv=False)


@pytest.fixture
def model(server):
    """The path of a name whose versions 1, 2 and 3 answer a, b and c."""
    name = new_name()
    for label in "abc":
        add_version(server, name, label)
    return f"/v1/models/{name}"


def label_of(server, path):
    return predict(server, path, [[0]])["predictions"][0]


def test_a_name_is_its_newest_version_and_numbers_are_never_reused(server, model):
    assert (label_of(server, model), label_of(server, f"{model}:1")) == ("c", "a")
    for vague in (model, f"{model}@production"):
        assert "ID" in fault(server.delete(vague))["detail"]
    assert server.delete(f"{model}:3").status_code == 204
    fault(server.get(f"{model}:3"), 404)
    fault(send(server, f"{model}:3/predict", [[0]]), 404)
    assert label_of(server, model) == "b"
    assert add_version(server, model.rpartition("/")[2])["version"] == 4


def test_an_alias_moves_only_as_expected_and_rolls_back(server, model):
    alias, live = f"{model}/aliases/production", f"{model}@production"
    fault(server.put(alias, json={"version": 9}), 404)
    fault(server.put(alias, json={"version": 1, "expect": 1}), 409)
    for version, label in enumerate("abc", 1):
        assert answer(
            server.put(alias, json={"version": version, "expect": version - 1 or None, "force": True})
        )
        assert label_of(server, live) == label
    fault(server.put(alias, json={"version": 1, "expect": 2}), 409)
    fault(server.delete(f"{model}:3"), 409)

    assert fault(server.post(f"{alias}/rollback", json={}))["field"] == "expect"
    assert answer(server.post(f"{alias}/rollback", data='{"expect": 3}'))["version"] == 2
    fault(server.post(f"{alias}/rollback", json={"expect": 3}), 409)
    assert answer(server.post(f"{alias}/rollback", json={"expect": 2}))["version"] == 1
    fault(server.post(f"{alias}/rollback", json={"expect": 1}), 409)
    assert [step["version"] for step in answer(server.get(alias))["history"]] == [1, 2, 3, 2, 1]
    assert answer(server.get(live))["aliases"] == ["production"]
    assert [item["alias"] for item in every_item(server, f"{model}/aliases")] == ["production"]

    assert fault(server.delete(alias, json={"expect": 3}))["field"] == "expect"
    assert server.delete(alias).status_code == 204
    assert "/history" in fault(server.get(alias), 404)["detail"]
    assert [step["version"] for step in every_item(server, f"{alias}/history")] == [None, 1, 2, 3, 2, 1]
    fault(send(server, f"{live}/predict", [[0]]), 404)


def test_lists_come_in_pages_and_can_be_filtered(server, model):
    name = model.rpartition("/")[2]
    add_version(server, f"{name}-b", classifier="knn")
    assert [item["version"] for item in every_item(server, f"{model}/versions", limit=2)] == [3, 2, 1]
    assert answer(server.get(f"{model}/versions?limit=3"))["next"] is None
    listed = every_item(server, "/v1/models", prefix=name, limit=1)
    assert [item["id"] for item in listed] == [f"{name}:3", f"{name}-b:1"]
    assert every_item(server, "/v1/models", prefix=name, classifier="knn") == listed[1:]
    fault(server.get(f"/v1/models/{new_name()}/versions"), 404)


def test_a_dataset_is_named_by_its_bytes_and_reading_options(server):
    table = f"size;{new_name()}\n1,5;a\n;b\n4;a\n".encode()
    response = send(server, "/v1/datasets", table)
    stored = answer(response, 201)
    size = stored["columns"][0]
    assert (stored["rows"], size["type"], size["missing"], size["min"], size["max"]) == (
        3,
        "number",
        1,
        1.5,
        4,
    )
    assert answer(server.get(response.headers["Location"])) == stored
    assert answer(server.post("/v1/datasets", data=table), 201) == stored
    other = answer(send(server, "/v1/datasets", table, decimal=","), 201)
    assert other["id"] != stored["id"]
    assert {stored["id"], other["id"]} <= {item["id"] for item in every_item(server, "/v1/datasets", limit=1)}

    request = {"dataset": stored["id"], "labels": [0, 1, 0], "name": new_name(), "cv": False}
    record = answer(server.post("/v1/classifiers/tree/train", json=request), 201)
    assert record["data_sha256"] == hashlib.sha256(table).hexdigest()
    assert server.delete(f"/v1/datasets/{stored['id']}").status_code == 204
    fault(server.get(f"/v1/datasets/{stored['id']}"), 404)
    fault(server.post("/v1/classifiers/tree/train", json=request), 404)
    assert answer(server.get(f"/v1/models/{record['id']}")) == record


def ended(server, response):
    assert response.headers["Location"] == f"/v1/jobs/{answer(response, 202)['id']}"
    return answer(server.get(response.headers["Location"], headers={"Prefer": "wait=100"}))


@pytest.mark.parametrize("prefer", ["respond-async", "wait=0"])
def test_a_call_that_will_not_wait_gets_its_job(server, prefer):
    job = ended(server, try_train(server, "lda", CHURN, target="Churn", headers={"Prefer": prefer}))
    assert (job["status"], job["error"]) == ("succeeded", None)
    assert job["progress"]["done"] == job["progress"]["total"]
    assert job["result"] == answer(server.get(f"/v1/models/{job['result']['id']}"))
    assert answer(server.get("/v1/jobs?status=succeeded&limit=1"))["items"][0]["id"] == job["id"]
    assert answer(server.post(f"/v1/jobs/{job['id']}/cancel")) == job


def test_a_failed_job_polls_as_200_with_the_error_that_a_waiting_call_gets(server):
    job = ended(server, try_train(server, "lda", CHURN, target="Churned", headers=AT_ONCE))
    assert (job["status"], job["result"]) == ("failed", None)
    assert job["error"] == answer(try_train(server, "lda", CHURN, target="Churned"), 422)
    assert "'Churn'" in job["error"]["detail"]


def test_a_long_job_outlasts_the_wait_and_a_cancelled_one_is_a_conflict(server):
    path, once = "/v1/classifiers/svm/cross-validate", {"Idempotency-Key": new_name()}
    options = {"target": "Churn", "grid": {"C": list(range(1, 1000))}, "cv": {"folds": 50, "repeats": 5}}
    job = answer(send(server, path, CHURN, once | {"Prefer": "wait=1"}, **options), 202)
    assert answer(server.post(f"/v1/jobs/{job['id']}/cancel"))["status"] == "cancelled"
    assert job["status"] in ("queued", "running")
    fault(send(server, path, CHURN, once, **options), 409)
    assert answer(server.get(f"/v1/jobs/{job['id']}"))["status"] == "cancelled"


@pytest.mark.parametrize(("table", "other"), [(ROWS, ROWS[::-1]), ("x\n0\n1\n2\n3\n", "x\n3\n2\n1\n0\n")])
def test_a_repeat_under_an_idempotency_key_gets_the_first_job(server, table, other):
    options = {
        "labels": list("aabb"),
        "name": new_name(),
        "cv": False,
        "headers": {"Idempotency-Key": new_name()},
    }
    assert train(server, "tree", table, **options) == train(server, "tree", table, **options)
    for different in (
        try_train(server, "knn", table, **options),
        try_train(server, "tree", other, **options),
        try_train(server, "tree", table, **options, scale="minmax"),
    ):
        assert fault(different)["field"] == "Idempotency-Key"
    assert len(every_item(server, f"/v1/models/{options['name']}/versions")) == 1
