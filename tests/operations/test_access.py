"""Who may call what, asked of a real service over every rule of its URL map."""

import json
import re
import stat

import pytest

from service.api.app import create_app
from service.console.app import add_console
from tests.operations.helpers import (
    ROWS,
    connection_to_each_worker,
    log_entries,
    ok,
    predict,
    send,
    table,
    train,
)
from tests.server import Server, wait_until

OPEN = {
    *("/healthz", "/readyz", "/readyz/predict", "/v2/health/live", "/v2/health/ready"),
    *("/openapi.yaml", "/docs/", "/docs/<path:path>"),
    *("/console/sign-in", "/console/static/<filename>"),
}
FOR_PREDICT_KEYS = re.compile(
    r"GET /metrics|GET /v1/classifiers(/<classifier>)?|POST /v1/classifiers/[\w-]+/predict"
    r"|GET /v1/models(/<ref>|/<name>/(versions|aliases|aliases/<alias>(/history)?))?"
    r"|POST /v1/models/<ref>/(predict|evaluate|transform|invocations)|\w+ /v2.*"
    r"|GET /|GET /console/(<path:rest>|models|models/<name>)?|POST /console/sign-out"
    r"|\w+ /console/models/<name>/<[^>]*number>"
)
FOR_ADMINS = re.compile(r"(DELETE|PUT) .*|POST .*/(delete|rollback|aliases)")
PARTS = {
    "ref": "guarded:1",
    "name": "guarded",
    "version": "1",
    "number": "1",
    "alias": "production",
    "classifier": "knn",
    "kind": "confusion",
    "dataset_id": "0" * 32,
    "job_id": "0" * 24,
}
# Bodies that the express lane answers by itself, once the model is loaded.
TENSOR = {"name": "input", "datatype": "FP64", "shape": [1, 3], "data": [1.0, 2.0, 3.0]}
EXPRESS = {
    "/v1/models/guarded:1/predict": ROWS,
    "/v1/models/guarded:1/invocations": {"instances": ROWS["rows"]},
    "/v2/models/guarded/infer": {"inputs": [TENSOR]},
    "/v2/models/guarded/versions/1/infer": {"inputs": [TENSOR]},
}


@pytest.fixture(scope="module")
def routes():
    """(method, rule, a path that it matches), for the application that gunicorn loads."""
    app = create_app(None, None)
    add_console(app)
    return [
        (method, rule.rule, re.sub(r"<(?:[^>]*:)?(\w+)>", lambda part: PARTS.get(part[1], "x"), rule.rule))
        for rule in app.url_map.iter_rules()
        for method in sorted(rule.methods)
    ]


@pytest.fixture(scope="module")
def keys(service):
    ok(train(service, "guarded", "knn"))
    ok(train(service, "guarded-svm", "svm"))
    return {scope: service.run("keys", "create", "--scope", scope).strip() for scope in ("predict", "train")}


def statuses(server, routes, **options):
    return {
        f"{method} {rule}": server.request(method, path, allow_redirects=False, **options).status_code
        for method, rule, path in routes
    }


def plain(routes):
    return [route for route in routes if route[0] not in ("HEAD", "OPTIONS") and route[1] not in OPEN]


@pytest.mark.parametrize("key", ["", "cfd_unknown"])
def test_only_probes_the_description_and_signing_in_are_open(service, routes, keys, key):
    answers = statuses(service, routes, key=key)
    assert {route.split()[1] for route, status in answers.items() if status != 401} == OPEN


def test_the_express_lane_asks_for_a_key_too(service, keys):
    with connection_to_each_worker(service) as sessions:
        for session in sessions:
            for path, body in EXPRESS.items():
                for key, status in ((keys["predict"], 200), (None, 401), ("cfd_unknown", 401)):
                    headers = {"Authorization": key and f"Bearer {key}"}
                    assert session.post(service.url + path, json=body, headers=headers).status_code == status


def test_a_predict_key_reaches_only_the_routes_meant_for_it(service, routes, keys):
    answers = statuses(service, plain(routes), key=keys["predict"])
    reached = {route for route, status in answers.items() if status != 403}
    assert reached == set(filter(FOR_PREDICT_KEYS.fullmatch, answers))
    assert not {401, 500} & set(answers.values())


def test_a_train_key_cannot_delete_or_release(service, routes, keys):
    guarded = [route for route in plain(routes) if FOR_ADMINS.fullmatch(f"{route[0]} {route[1]}")]
    assert len(guarded) >= 10
    assert set(statuses(service, guarded, key=keys["train"]).values()) == {403}


@pytest.mark.parametrize(
    ("classifier", "model", "include"),
    [
        ("knn", "guarded", "neighbors"),
        ("knn", "guarded", "explanations"),
        ("svm", "guarded-svm", "explanations"),
    ],
)
def test_a_predict_key_is_shown_no_training_row(service, keys, classifier, model, include):
    own, body = f"/v1/models/{model}/predict", ROWS | {"include": [include]}
    for path, options in (
        (own, {"json": body}),
        (own, {"json": body, "headers": {"Accept": "text/csv"}}),
        (f"{own}?include={include}", {"json": ROWS}),
        (own, {"files": {"file": table()}, "data": {"include": include}}),
        (f"/v1/classifiers/{classifier}/predict", {"json": body | {"model": model}}),
    ):
        assert service.post(path, key=keys["train"], **options).status_code == 200
        assert service.post(path, key=keys["predict"], **options).status_code == 403
    asked = {"inputs": [TENSOR], "outputs": [{"name": include}]}
    assert not service.post(f"/v2/models/{model}/infer", json=asked, key=keys["predict"]).ok


@pytest.mark.parametrize("verb", ["predict", "evaluate", "transform"])
def test_a_predict_key_cannot_read_a_dataset_through_a_model(service, keys, verb):
    dataset = ok(service.post("/v1/datasets", files={"file": table()}))["id"]
    ok(train(service, "guarded-lda", "lda"))
    for scope, status in (("train", 200), ("predict", 403)):
        answer = service.post(f"/v1/models/guarded-lda/{verb}", json={"dataset": dataset}, key=keys[scope])
        assert answer.status_code == status


def test_a_key_works_on_every_worker_from_its_creation_to_its_revocation(service, keys):
    secret = service.run("keys", "create", "--name", "billing").strip()
    listing = service.run("keys", "list")
    [record] = [record for record in map(json.loads, listing.splitlines()) if record["name"] == "billing"]
    assert (record["scope"], record["revoked_at"]) == ("predict", None)
    assert secret not in listing
    assert not any(secret.encode() in path.read_bytes() for path in service.data_dir.glob("classifyd.db*"))

    def answers():
        with connection_to_each_worker(service) as sessions:
            url, headers = f"{service.url}/v1/models/guarded/predict", {"Authorization": f"Bearer {secret}"}
            return {session.post(url, json=ROWS, headers=headers).status_code for session in sessions * 2}

    assert answers() == {200}
    service.run("keys", "revoke", record["id"])
    assert answers() == {401}


def test_the_admin_key_is_for_its_owners_eyes_and_only_its_path_is_logged(service):
    path = service.data_dir / "admin.key"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(service.data_dir.stat().st_mode) == 0o700
    assert str(path) in service.log_path.read_text()
    assert service.key not in service.log_path.read_text()


def test_keys_and_cells_never_reach_the_log(service, keys):
    cell = "private-cell"
    data = "size,kind,y\n" + "".join(f"{row},{cell}-{row % 3},{cell}-{row % 2}\n" for row in range(40))
    traced = {"X-Request-Id": "trace-1"}
    ok(train(service, "private", data=data.encode(), positive=f"{cell}-1", key=keys["train"], headers=traced))
    url = "/v1/models/private/predict"
    ok(service.post(url, json={"rows": [[1, f"{cell}-new"]]}, key=keys["predict"], headers=traced))
    refused = [
        train(service, "private", data=data.encode(), types={"kind": "number"}),
        send(service, f"/v1/compare?positive={cell}", data.encode()),
        service.post(url, json={"rows": [[cell, cell]]}),
        service.post(url, data=f'{{"rows": [["{cell}'),
        service.get(f"/v1/models/{cell}?key={keys['train']}"),
        service.get(f"/{keys['train']}"),
        service.post("/console/sign-in", data={"key": cell}, headers={"Origin": service.url}, key=""),
        predict(service, "private", key=cell, headers={"X-Request-Id": "trace-2"}),
    ]
    assert all(400 <= answer.status_code < 500 for answer in refused)

    def told(request_id):
        entries = log_entries(service.log_path)
        return " ".join(entry["message"] for entry in entries if entry.get("request_id") == request_id)

    # Each process logs after it has answered.
    for message in ("Job succeeded", "POST /v1/models/{ref}/predict 200"):
        wait_until(lambda message=message: message in told("trace-1"))
    wait_until(lambda: told("trace-2"))
    log = service.log_path.read_text()
    assert [secret for secret in (cell, service.key, *keys.values()) if secret in log] == []


def test_an_untraced_prediction_is_not_logged(service, keys):
    answer = predict(service, "guarded")
    ok(service.get("/healthz", headers={"X-Request-Id": "trace-3"}))
    wait_until(lambda: "trace-3" in service.log_path.read_text())
    assert answer.ok and answer.headers["X-Request-Id"] not in service.log_path.read_text()


def test_without_keys_only_local_callers_are_served(service, routes, keys):
    foreign = [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
    ]
    with Server(service.data_dir, "--no-auth", "--no-worker") as local:
        for headers in foreign:
            assert set(statuses(local, routes, key="", headers=headers).values()) == {403}
            for path, body in EXPRESS.items():
                ok(local.post(path, json=body, key="", headers={"Origin": local.url}))
                ok(local.post(path, json=body, key="", headers=headers), 403)


@pytest.mark.slow
def test_revoking_the_last_key_opens_nothing_even_after_a_restart(tmp_path, routes):
    server = Server(tmp_path / "data", "--no-worker", env={"CLASSIFYD_API_KEY": ""})
    with server:
        secret = (server.data_dir / "admin.key").read_text().strip()
        ok(server.get("/v1/models", key=secret))
        server.run("keys", "revoke", json.loads(server.run("keys", "list"))["id"])
        assert set(statuses(server, plain(routes), key="").values()) == {401}
        (server.data_dir / "admin.key").unlink()
    with server:
        assert {server.get("/v1/models", key=key).status_code for key in ("", secret)} == {401}
        assert not (server.data_dir / "admin.key").exists()
