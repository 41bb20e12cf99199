"""Bad input gets a problem document that names the place, never a 500, and stores nothing."""

import gzip
import json

import pytest

from tests.http.calls import (
    CHURN,
    CLASSIFIERS,
    CUSTOMER,
    answer,
    assert_no_upload_stays,
    fault,
    new_name,
    newest_job,
    predict,
    send,
    train,
    try_train,
)

TRAIN = "/v1/classifiers/tree/train"
SMALL = {"rows": [[0, "p"], [1, "q"], [2, "p"], [3, "q"]], "labels": [0, 0, 1, 1]}
COSTS = {"false_positive": 1, "false_negative": 2}


@pytest.mark.parametrize(
    ("classifier", "options", "field"),
    [
        ("tree", {"labels": [1]}, "target"),
        ("tree", {"name": "Churn"}, "name"),
        ("tree", {"name": "churn\n"}, "name"),
        ("tree", {"name": "a" * 64}, "name"),
        ("tree", {"dataset": "0" * 32}, "rows"),
        ("tree", {"types": {"tenure": "integer"}}, "types.tenure"),
        ("tree", {"class_weight": {"Yes": -1}}, "class_weight.Yes"),
        ("tree", {"cv": {"folds": 1}}, "cv.folds"),
        ("tree", {"cv": {"folds": "5"}}, "cv.folds"),
        ("tree", {"cv": {"shuffle": "yes"}}, "cv.shuffle"),
        ("tree", {"cv": False, "grid": "auto"}, "cv"),
        ("tree", {"pca": 1e300}, "pca"),
        ("tree", {"metric": "auc"}, "metric"),
        ("tree", {"metric": "rmse"}, "metric"),
        ("tree", {"threshold": 2}, "threshold"),
        ("tree", {"threshold": 0.2, "costs": COSTS}, "costs"),
        ("tree", {"costs": {"false_positive": 1}}, "costs.false_negative"),
        ("tree", {"task": "regression", "calibrate": True}, "calibrate"),
        ("tree", {"params": {"max_depth": 10**30}}, "params.max_depth"),
        ("knn", {"params": {"k": 1.7}}, "params.k"),
        ("knn", {"params": {"k": True}}, "params.k"),
        ("knn", {"grid": {"k": [1, 0]}}, "grid.k.1"),
        ("knn", {"grid": {"k": []}}, "grid.k"),
        ("knn", {"grid": {"k": list(range(1, 1002))}}, "grid"),
        ("logistic", {"task": "regression"}, "task"),
        ("logistic", {"params": {"C": 0}}, "params.C"),
        ("svm", {"threshold": 0.2}, "threshold"),
        ("svm", {"params": {"kernel": "linear", "gamma": 1}}, "params.gamma"),
        ("svm", {"params": {"C": 1, "lambda": 1}}, "params.lambda"),
    ],
)
def test_a_bad_option_is_refused_before_a_job_is_queued(server, classifier, options, field):
    before = newest_job(server)
    for table in (CHURN, [CUSTOMER]):
        assert fault(try_train(server, classifier, table, target="Churn", **options))["field"] == field
    assert newest_job(server) == before
    assert_no_upload_stays(server)


@pytest.mark.parametrize(
    ("options", "field", "meant"),
    [
        ({"targett": "Churn"}, "targett", "target"),
        ({"target": "Churn", "params": {"maxdepth": 2}}, "params.maxdepth", "max_depth"),
        ({"target": "Churn", "cv": {"fold": 2}}, "cv.fold", "folds"),
        ({"target": "Chrun"}, "target", "Churn"),
        ({"target": "Churn", "features": ["tenur"]}, "features", "tenure"),
        ({"target": "Churn", "exclude": ["tenur"]}, "exclude", "tenure"),
        ({"target": "Churn", "types": {"tenur": "number"}}, "types", "tenure"),
        ({"target": "Churn", "weight": "tenur"}, "weight", "tenure"),
        ({"target": "Churn", "cv": {"groups": "tenur"}}, "cv.groups", "tenure"),
        ({"target": "Churn", "positive": "Yess"}, "positive", "Yes"),
    ],
)
def test_an_unknown_name_suggests_the_nearest_and_stores_nothing(server, options, field, meant):
    name = new_name()
    refusal = fault(try_train(server, "tree", CHURN, name=name, **options))
    assert refusal["field"] == field and f"Did you mean {meant!r}?" in refusal["message"]
    fault(server.get(f"/v1/models/{name}"), 404)
    assert_no_upload_stays(server)


@pytest.mark.parametrize(("option", "home"), [("max_depth", "params"), ("folds", "cv")])
def test_an_option_at_the_wrong_level_is_shown_its_place(server, option, home):
    assert f"inside `{home}`" in fault(server.post(TRAIN, json=SMALL | {option: 2}))["message"]


def test_a_file_sent_as_the_body_without_a_target_is_shown_the_query(server):
    assert "?target=" in fault(server.post(TRAIN, data=CHURN.read_bytes()))["message"]


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/v1/models?limt=1", "limt"),
        ("/v1/models?limit=0", "limit"),
        ("/v1/models?limit=1&limit=2", "limit"),
        ("/v1/jobs?after=last", "after"),
        ("/v1/jobs?status=done", "status"),
        ("/v1/classifiers/knn?version=1", "version"),
    ],
)
def test_a_bad_query_names_its_field(server, path, field):
    assert fault(server.get(path))["field"] == field


def test_an_option_in_the_query_joins_those_in_the_body_once(server, churn):
    assert "scores" in answer(server.post(f"{churn}/predict?include=scores", json={"rows": [CUSTOMER]}))
    assert (
        fault(send(server, f"{churn}/predict?threshold=0.1", [CUSTOMER], threshold=0.2))["field"]
        == "threshold"
    )
    assert "'include'" in fault(send(server, f"{churn}/predict?includes=scores", [CUSTOMER]))["message"]


@pytest.mark.parametrize(
    "path",
    [
        "/v1/nothing",
        "/v1/models/absent",
        "/v1/models/Upper",
        "/v1/models/a:0",
        "/v1/models/a:99999999999999999999",
        "/v1/models/a%00",
        "/v1/models/a%0A",
        "/v1/models/%ED%A0%80",
        "/v1/models/a:1/versions",
        "/v1/models/absent/aliases",
        "/v1/classifiers/bayes",
        "/v1/datasets/..%2F..",
        "/v1/datasets/" + "0" * 32,
        "/v1/jobs/absent",
    ],
)
def test_a_path_that_names_nothing_is_not_found(server, path):
    fault(server.get(path), 404)


def test_an_unknown_classifier_is_answered_with_the_known_ones(server):
    message = fault(server.post("/v1/classifiers/linear_svm/train", json=SMALL), 404)["message"]
    assert all(name in message for name in CLASSIFIERS)


def test_a_new_alias_with_a_bad_name_is_invalid(server, churn):
    assert (
        fault(server.put(f"{churn.partition(':')[0]}/aliases/Live", json={"version": 1}))["field"] == "alias"
    )


def test_a_wrong_method_lists_the_right_ones(server):
    response = server.get(TRAIN)
    assert "POST" in fault(response, 405)["message"]
    assert "POST" in response.headers["Allow"]


def typed(media_type):
    return {"Content-Type": media_type}


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"", {}, 422),
        (b'{"rows": [', {}, 400),
        (b'{"rows": [["\\ud800"]]}', {}, 400),
        (b'{"rows": [["\xff"]]}', {}, 400),
        (b"null", typed("application/json"), 400),
        (b'{"rows": [[]]}', {}, 422),
        (b'{"rows": {"a": 1}}', {}, 422),
        (b'{"rows": [[[1]]]}', {}, 422),
        (b"<table/>", typed("application/xml"), 415),
        (b"%PDF-1.7", {}, 415),
        (b"\x80\x04\x95pickle", {}, 415),
        (b"PAR1 cut PAR1", {}, 400),
        (b"PK\x03\x04 cut", {}, 400),
        (b"a,b\n1,2\n", typed("multipart/form-data"), 400),
        (
            b'--b\r\nContent-Disposition: form-data; name="file"; filename="t"\r\n\r\na,b',
            typed("multipart/form-data; boundary=b"),
            400,
        ),
        (b"a,b\n1,2\n", {"Content-Encoding": "gzip"}, 400),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-6], {"Content-Encoding": "gzip"}, 400),
    ],
)
def test_a_body_that_cannot_be_read_has_its_status(server, churn, body, headers, status):
    fault(server.post(f"{churn}/predict", data=body, headers=headers), status)
    fault(server.post(TRAIN, params={"target": "b"}, data=body, headers=headers), status)
    assert_no_upload_stays(server)


def test_an_unknown_encoding_of_a_compressed_body_is_named(server, churn):
    path, packed = f"{churn}/predict", gzip.compress(CHURN.read_bytes())
    refusal = fault(server.post(path, data=packed, headers={"Content-Encoding": "br"}), 415)
    assert (
        refusal["field"] == "Content-Encoding"
        and "'br'" in refusal["message"]
        and "gzip" in refusal["message"]
    )
    refusal = fault(server.post(f"{path}?encoding=runes", data=packed, headers={"Content-Encoding": "gzip"}))
    assert refusal["field"] == "encoding" and "runes" in refusal["message"]


@pytest.mark.parametrize("depth", [40, 300, 100_000])
@pytest.mark.parametrize("field", ["rows", "labels", "params"])
def test_deep_nesting_is_refused_in_json_and_in_a_form(server, field, depth):
    fields = {name: json.dumps(value) for name, value in SMALL.items()} | {field: "[" * depth + "]" * depth}
    body = "{" + ",".join(f'"{name}": {text}' for name, text in fields.items()) + "}"
    form = {name: (None, text) for name, text in fields.items()}
    assert server.post(TRAIN, data=body).status_code in (400, 422)
    assert server.post(TRAIN, files=form).status_code in (400, 422)


ODD_VALUES = [2**63, 2**64, -(10**30), 1e308, 5e-324, "\0", "é" * 70_000, "", None, [], {}, True]
PLACES = {
    "number cell": lambda odd: {"rows": [[odd, "p"], *SMALL["rows"][1:]]},
    "category cell": lambda odd: {"rows": [[0, odd], *SMALL["rows"][1:]]},
    "label": lambda odd: {"labels": [odd, odd, 1, 1]},
    "column": lambda odd: {"columns": [odd, "b"]},
    "positive": lambda odd: {"positive": odd},
    "missing": lambda odd: {"missing": [odd]},
    "class weight": lambda odd: {"class_weight": {"0": odd}},
    "cost": lambda odd: {"costs": COSTS | {"false_negative": odd}},
    "folds": lambda odd: {"cv": {"folds": odd}},
}


def assert_no_server_error(server, classifier, changes):
    """Trains under an idempotency key, which hashes the request, and uses the model if there is one."""
    request = SMALL | {"name": new_name(), "cv": False} | changes
    headers = {"Idempotency-Key": new_name()}
    response = server.post(f"/v1/classifiers/{classifier}/train", json=request, headers=headers)
    statuses = [response.status_code]
    if response.status_code == 201:
        model = response.headers["Location"]
        statuses += [
            send(server, f"{model}/predict", request["rows"], include=["explanations"]).status_code,
            send(server, f"{model}/predict", request["rows"], {"Accept": "text/csv"}).status_code,
            send(server, f"{model}/evaluate", request["rows"], labels=request["labels"]).status_code,
            server.get(f"{model}/inspect").status_code,
        ]
    assert set(statuses) <= {200, 201, 422}, f"{statuses} for {changes!r:.200}"


@pytest.mark.parametrize("place", PLACES)
def test_odd_json_values_never_give_a_server_error(server, place):
    for odd in ODD_VALUES:
        assert_no_server_error(server, "logistic", PLACES[place](odd))


@pytest.mark.slow
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_extreme_parameters_and_weights_never_give_a_server_error(server, classifier):
    for odd in (1e308, 5e-324, -1e308, 2**31 - 1):
        for param in answer(server.get(f"/v1/classifiers/{classifier}"))["params"]:
            if param["type"] == "number" or (param["type"] == "integer" and param["name"] != "epochs"):
                needed = {name: values[0] for name, values in param["requires"].items()}
                assert_no_server_error(server, classifier, {"params": needed | {param["name"]: odd}})
        assert_no_server_error(server, classifier, PLACES["class weight"](odd))
        assert_no_server_error(server, classifier, PLACES["number cell"](odd) | {"scale": "none"})


def test_unusual_labels_return_as_sent(server):
    for labels in (["a\0b", "😀"], [2**53 + 1, -(2**63)]):
        record = train(server, "tree", [[0], [1]], labels=labels, cv=False)
        assert predict(server, f"/v1/models/{record['id']}", [[0], [1]])["predictions"] == labels


def test_a_callers_request_id_comes_back(server):
    assert server.get("/v1/nothing", headers={"X-Request-Id": "trace-1"}).headers["X-Request-Id"] == "trace-1"
    assert server.get("/healthz").headers["X-Request-Id"] != server.get("/healthz").headers["X-Request-Id"]


@pytest.mark.parametrize(
    ("classifier", "limits"),
    [("logistic", "above 0 and at most 10^15"), ("svm", "at least 10^-12 and at most 10^12")],
)
def test_a_parameters_limits_are_written_for_people(server, classifier, limits):
    refusal = fault(try_train(server, classifier, CHURN, target="Churn", params={"C": -1}))
    assert refusal["message"] == f"C must be a number, {limits}; got -1."
