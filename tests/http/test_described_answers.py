"""Every route's real answers have the fields that the description names, of its types, and no others."""

import re

import pytest

from tests.http.calls import CHURN, CLASSIFIERS, CUSTOMER, new_name, send, try_train
from tests.http.description import Description

ASYNC = {"Prefer": "respond-async"}
ROWS = [{"who": at, "x": at % 7 + at / 50, "z": at % 5, "y": "ab"[at % 7 > 2]} for at in range(120)]


@pytest.fixture(scope="module")
def description(server):
    return Description(server.get("/openapi.yaml").text)


def learning(server):
    yield send(server, "/v1/train", ROWS, target="y", name=new_name(), classifiers=["logistic", "lda"])
    yield send(server, "/v1/compare", ROWS, target="y", classifiers=["lda", "tree"], include=["predictions"])
    yield send(server, "/v1/kernels/gram", [[1, 2], [3, 4]])
    yield server.get("/v1/classifiers")
    yield server.get("/v1/classifiers/svm")
    for classifier, options, include in (
        ("knn", {"target": "tenure", "task": "regression"}, ["neighbors"]),
        ("tree", {"target": "Churn", "grid": {"max_depth": [2, None]}}, []),
        ("svm", {"target": "Contract", "cv": False}, ["scores"]),
        ("lda", {"target": "Churn"}, ["scores", "distances"]),
    ):
        yield (trained := try_train(server, classifier, CHURN, **options))
        model, own = trained.headers["Location"], f"/v1/classifiers/{classifier}"
        yield send(server, f"{own}/cross-validate", CHURN, **options | {"include": ["predictions"], "cv": 3})
        yield send(server, f"{own}/predict", CHURN, model=trained.json()["id"], keep=["tenure"])
        yield send(server, f"{model}/predict", CHURN, include=[*include, "explanations"])
        yield send(server, f"{model}/evaluate", CHURN, include=["importance"], by="Churn")
        yield from (server.get(f"{model}{part}") for part in ("", "/inspect", "/plots"))
    yield send(server, f"{model}/predict", [CUSTOMER], top=1, abstain_below=1)
    yield send(server, f"{model}/transform", CHURN)


def releasing(server):
    name = new_name()
    model, alias = f"/v1/models/{name}", f"/v1/models/{name}/aliases/production"
    yield (stored := send(server, "/v1/datasets", ROWS[:60], name="first rows"))
    request = {"dataset": stored.json()["id"], "target": "y", "name": name, "features": ["x", "z"]}
    yield (queued := server.post("/v1/classifiers/lda/train", json=request, headers=ASYNC))
    yield server.get(queued.headers["Location"], headers={"Prefer": "wait=300"})
    yield server.post(f"{queued.headers['Location']}/cancel")
    yield send(server, f"{model}/retrain", ROWS[:70])
    yield from (server.put(alias, json={"version": version}) for version in (1, 2))
    yield server.post(f"{alias}/rollback", json={"expect": 2})
    yield server.put(f"{model}/log", json={"id": "who"})
    yield send(server, f"{model}@production/predict", ROWS)
    yield send(server, f"{model}/outcomes", ROWS)
    yield send(server, f"{model}/drift", ROWS)
    yield send(server, f"{model}/challenge", ROWS, champion=f"{name}@production", by="z")
    yield server.post(f"{model}/refresh", json={"min_outcomes": 1})
    yield server.put(f"{model}/refresh/schedule", json={"cron": "@yearly"})
    for part in (
        "refresh/schedule",
        "versions",
        "aliases",
        "log",
        "health",
        "predictions?include=explanations",
    ):
        yield server.get(f"{model}/{part}")
    yield from map(server.get, (alias, f"{alias}/history", stored.headers["Location"]))
    yield server.delete(f"{model}/predictions", params={"id": "7"})
    yield server.request("PATCH", model, json={"description": "Approved", "tags": {"stage": "live"}})
    yield server.post(f"/v1/models/{new_name()}/versions", data=server.get(f"{model}/package").content)
    yield server.post(f"{model}/invocations", json={"dataframe_records": ROWS[:2]})
    tensor = {"name": "input", "datatype": "FP64", "shape": [1, 2], "data": [1.0, 2.0]}
    for path in (f"/v2/models/{name}", f"/v2/models/{name}/versions/1"):
        yield from map(server.get, (path, f"{path}/ready"))
        yield server.post(f"{path}/infer", json={"inputs": [tensor], "id": "1"})
    yield from map(
        server.get, ("/v1/models", "/v1/datasets", "/v1/jobs", "/v1/events", "/healthz", "/readyz")
    )
    yield from map(server.get, ("/readyz/predict", "/v2", "/v2/health/live", "/v2/health/ready"))


def in_general(route):
    """The classifiers' routes answer alike, so one stands for all."""
    return route[0], re.sub(f"/classifiers/({'|'.join(CLASSIFIERS)})/", "/classifiers/any/", route[1])


def answers_json(operation):
    successes = [answer for status, answer in operation["responses"].items() if status < "300"]
    return any("application/json" in answer.get("content", ()) for answer in successes)


def test_each_route_answers_as_it_is_described(server, description):
    responses = [*learning(server), *releasing(server)]
    assert [response.text for response in responses if not response.ok] == []
    assert sorted({fault for response in responses for fault in description.faults(response)}) == []
    called = {in_general(description.route_of(response)) for response in responses}
    described = {in_general(route) for route, each in description.operations.items() if answers_json(each)}
    assert described - called == set(), "Add a call of each new route above."


def test_refusals_are_as_described_and_have_a_code(server, description, churn):
    refusals = {
        "no_key": server.get("/v1/models", key=""),
        "unknown_key": server.get("/v1/models", key="wrong"),
        "not_found": server.get("/v1/models/absent"),
        "malformed": server.post(f"{churn}/predict", data="{"),
        "invalid": try_train(server, "tree", "x,y\n1,a\n2\n", target="y"),
        "alias_moved": server.put(f"{churn.partition(':')[0]}/aliases/a", json={"version": 1, "expect": 2}),
    }
    for code, response in refusals.items():
        assert (response.json()["code"], description.faults(response)) == (code, [])
    assert description.faults(server.get("/v2/models/absent")) == []


def test_a_field_that_is_not_described_is_a_fault(server, churn):
    description = Description(server.get("/openapi.yaml").text)
    del description.components["schemas"]["FeatureJson"]["properties"]["type"]
    assert "'type' was unexpected" in description.faults(server.get(churn))[0]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifiers_reasons_are_as_described(server, description, classifier):
    rows = [row | {"note": f"the {row['y']} word, {row['z']}", "y": "abc"[row["who"] % 3]} for row in ROWS]
    rows[0] |= {"x": None, "note": None}
    trained = try_train(server, classifier, rows, target="y", types={"note": "text"}, cv=False)
    model = trained.headers["Location"]
    explained = send(server, f"{model}/predict", rows[:5], include=["explanations"])
    for response in (explained, server.get(f"{model}/inspect")):
        assert (response.status_code, description.faults(response)) == (200, [])
