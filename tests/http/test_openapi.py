"""The description is fresh, valid and true of the running service."""

import re
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest
import schemathesis
import yaml

from tests.http.calls import CHURN, CLASSIFIERS, CUSTOMER, answer, fit, new_name, send, try_train
from tests.server import Server

COMMITTED = Path(__file__).resolve().parents[2] / "openapi.yaml"


@pytest.fixture(scope="module")
def document(server):
    return yaml.load(server.get("/openapi.yaml", key="").text, yaml.CSafeLoader)


@pytest.fixture(scope="module")
def schema(document):
    return schemathesis.openapi.from_dict(document)


def test_the_committed_description_is_the_served_one(server):
    is_fresh = server.get("/openapi.yaml").text == COMMITTED.read_text()
    assert is_fresh, "openapi.yaml is stale: run `make openapi`"


def test_the_description_is_valid_openapi(document, schema):
    assert document["openapi"].startswith("3.1.")
    schema.validate()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_has_three_routes_and_its_own_parameters(server, document, classifier):
    def resolved(reference):
        return document["components"]["schemas"][reference["$ref"].rpartition("/")[2]]

    declared = {param["name"] for param in answer(server.get(f"/v1/classifiers/{classifier}"))["params"]}
    assert f"/v1/classifiers/{classifier}/predict" in document["paths"]
    for verb in ("train", "cross-validate"):
        content = document["paths"][f"/v1/classifiers/{classifier}/{verb}"]["post"]["requestBody"]["content"]
        params = resolved(resolved(content["application/json"]["schema"])["properties"]["params"])
        assert set(params["properties"]) == declared


def test_an_exclusive_bound_is_described_as_one(document):
    cost = document["components"]["schemas"]["Costs"]["properties"]["false_positive"]
    assert cost["exclusiveMinimum"] == 0 and "minimum" not in cost


@pytest.mark.parametrize("cv", [3, "loo", {"folds": 3}, False, 1, 2.5, "3", True, [3]])
@pytest.mark.parametrize(("verb", "title"), [("train", "Train"), ("cross-validate", "CrossValidate")])
def test_cv_is_described_as_it_is_accepted(server, document, verb, title, cv):
    request = {"rows": [[n] for n in range(6)], "labels": [0, 1] * 3, "cv": cv}
    described = {"$ref": f"#/components/schemas/Tree{title}Request", "components": document["components"]}
    response = server.post(f"/v1/classifiers/tree/{verb}", json=request)
    assert response.ok == jsonschema_rs.is_valid(described, request), response.text
    assert response.ok == (cv in (3, "loo", {"folds": 3}) or (cv is False and verb == "train"))


@pytest.fixture
def conforms(document, schema):
    def check(path, response, status=None):
        method = response.request.method
        assert response.status_code == status if status else response.ok, response.text
        assert str(response.status_code) in document["paths"][path][method.lower()]["responses"]
        schema[path][method].validate_response(response)
        return response

    return check


@pytest.mark.parametrize(
    ("classifier", "options", "include"),
    [
        ("knn", {"target": "tenure", "task": "regression"}, ["neighbors"]),
        ("tree", {"target": "Churn", "grid": {"max_depth": [2, None]}}, []),
        ("svm", {"target": "Contract"}, ["scores"]),
        ("lda", {"target": "Churn"}, ["scores", "distances"]),
    ],
)
def test_a_models_answers_conform(server, conforms, classifier, options, include):
    own = f"/v1/classifiers/{classifier}"
    model = conforms(f"{own}/train", try_train(server, classifier, CHURN, **options)).headers["Location"]
    path = f"{own}/cross-validate"
    conforms(path, send(server, path, CHURN, include=["predictions"], **options))
    conforms("/v1/models/{ref}", server.get(model))
    conforms("/v1/models/{ref}/inspect", server.get(f"{model}/inspect"))
    conforms(
        "/v1/models/{ref}/predict",
        send(server, f"{model}/predict", CHURN, include=[*include, "explanations"]),
    )
    conforms("/v1/models/{ref}/evaluate", send(server, f"{model}/evaluate", CHURN, include=["importance"]))
    projected = send(server, f"{model}/transform", CHURN)
    conforms("/v1/models/{ref}/transform", projected, 200 if classifier == "lda" else 422)


def test_the_other_answers_conform(server, conforms):
    name = new_name()
    queued = try_train(server, "tree", CHURN, target="Churn", name=name, headers={"Prefer": "respond-async"})
    job = conforms("/v1/classifiers/tree/train", queued, 202).headers["Location"]
    conforms("/v1/jobs/{job_id}", server.get(job, headers={"Prefer": "wait=100"}))
    conforms("/v1/classifiers/tree/train", try_train(server, "tree", "x,y\n1,a\n2\n", target="y"), 422)
    alias, route = f"/v1/models/{name}/aliases/live", "/v1/models/{name}/aliases/{alias}"
    conforms(route, server.put(alias, json={"version": 1}))
    conforms(route, server.put(alias, json={"version": 1, "expect": 2}), 409)
    conforms(route, server.get(alias))
    for listing in ("versions", "aliases"):
        conforms(f"/v1/models/{{name}}/{listing}", server.get(f"/v1/models/{name}/{listing}"))
    conforms(route, server.delete(alias), 204)
    dataset = conforms("/v1/datasets", send(server, "/v1/datasets", [CUSTOMER])).headers["Location"]
    conforms("/v1/datasets/{dataset_id}", server.get(dataset))
    conforms(
        "/v1/compare", send(server, "/v1/compare", CHURN, target="Churn", classifiers=["lda", "logistic"])
    )
    conforms("/v1/kernels/gram", send(server, "/v1/kernels/gram", [[1, 2], [3, 4]]))
    for path in ("/v1/classifiers", "/v1/models", "/v1/datasets", "/v1/jobs", "/healthz", "/readyz"):
        conforms(path, server.get(path))
    conforms("/v1/models", server.get("/v1/models", key=""), 401)


def test_swagger_ui_needs_nothing_from_outside(server):
    page = server.get("/docs", key="").text
    assert '"validatorUrl": null' in page and '"url": "/openapi.yaml"' in page
    assert "://" not in page.replace(server.url, "")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert any(asset.endswith(".js") for asset in assets)
    for asset in assets:
        response = server.get(asset, key="")
        assert response.status_code == 200
        if asset.endswith(".css"):
            assert not re.search(r"""@import|url\(["']?(https?:)?//""", response.text)


SCHEMATHESIS = """
# Half of the requests name a model that exists, to get past the 404.
[dictionaries.models]
values = ["churn"]

[parameters]
"path.ref" = { dictionary = "models", probability = 0.5 }
"path.name" = { dictionary = "models", probability = 0.5 }
"""


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_schemathesis_finds_no_server_error_and_no_disagreement(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SCHEMATHESIS)
    with Server(
        tmp_path / "data", env={"CLASSIFYD_JOB_NICENESS": "0"}
    ) as server:  # its own: this deletes things
        fit(server, "lda", CHURN, target="Churn", name="churn")
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.yaml"]
        command += ["--header", f"Authorization: Bearer {server.key}", "--checks", "all", "--seed", "0"]
        command += ["--max-examples", "20", "--request-timeout", "90", "--generation-database", "none"]
        # No schema can say that rows must hold a model's features, that a target needs two classes or that
        # a cursor came from a page, and the answer to such a well-formed request has to be a 422.
        command += ["--exclude-checks", "positive_data_acceptance"]
        done = subprocess.run(command, cwd=tmp_path, env=server.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
