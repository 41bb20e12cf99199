"""Two teams on one service. To each, whatever the other has is missing, through every route and page."""

import json
import re

import pytest

from service.api.app import create_app
from service.console.app import add_console
from tests.http.description import Description
from tests.http.test_monitoring import customers
from tests.http.test_refresh import deployed, live_through, refresh, turned
from tests.operations.helpers import ASYNC, ROWS, SETTINGS, ended, ok, table, train
from tests.server import Server

TENSOR = {"name": "input", "datatype": "FP64", "shape": [1, 3], "data": [1.0, 2.0, 3.0]}
LABELLED = [
    {"who": at, "x0": at - 5.5, "x1": at % 3, "x2": at % 4, "y": "yes" if at > 5 else "no"}
    for at in range(12)
]
# A sound value for each field that some route requires. A route that requires another fails until it is here.
REQUIRED = {"version": 1, "expect": 1, "id": "7", "cron": "0 0 1 * *", "inputs": [TENSOR]}
PATH_PARTS = {"version": "1", "number": "1", "alias": "production", "classifier": "lda", "kind": "roc"}
# The fields of a body that name something stored, and the parts of a path that do.
NAMING_FIELDS = ("dataset", "model", "champion", "log")
NAMING_PARTS = ("name", "ref", "dataset_id", "job_id")


def references(name, dataset, job):
    to_model = {
        "name": name,
        "log": name,
        "ref": f"{name}:1",
        "model": name,
        "champion": f"{name}@production",
    }
    return to_model | {"dataset": dataset, "dataset_id": dataset, "job_id": job, "job": job}


MISSING = references("risk-absent", "0" * 32, "0" * 24)


class Team:
    """An admin key with a prefix, and one of everything that it can make."""

    def __init__(self, server, prefix):
        self.key = key = server.run("keys", "create", "--scope", "admin", "--prefix", prefix).strip()
        self.name = name = f"{prefix}secret"
        upload = {"files": {"file": table()}, "data": {"name": f"{name}.csv"}}
        self.dataset = ok(server.post("/v1/datasets", key=key, **upload))["id"]
        request = {"dataset": self.dataset, "target": "y", "name": name}
        self.job = ok(server.post("/v1/classifiers/lda/train", json=request, headers=ASYNC, key=key))["id"]
        assert ended(server, self.job)["status"] == "succeeded"
        ok(server.put(f"/v1/models/{name}/aliases/production", json={"version": 1}, key=key))
        ok(server.put(f"/v1/models/{name}/log", json={"id": "who"}, key=key))
        self.references = references(name, self.dataset, self.job)
        self.load(server)

    def load(self, server):
        """Puts the model where the express lane finds it, under each of its refs."""
        for ref in (self.name, f"{self.name}:1", f"{self.name}@production"):
            ok(server.post(f"/v1/models/{ref}/predict", json={"rows": LABELLED}, key=self.key))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    env = SETTINGS | {"CLASSIFYD_TRANSFER_SECRET": "a secret of the two installations, long enough"}
    with Server(tmp_path_factory.mktemp("teams") / "data", env=env) as server:
        yield server


@pytest.fixture(scope="module")
def risk(shared):
    return Team(shared, "risk-")


@pytest.fixture(scope="module")
def ads(shared):
    return Team(shared, "ads-")


@pytest.fixture(scope="module")
def description(shared):
    return Description(shared.get("/openapi.yaml").text)


def filled(path, names):
    return re.sub(r"[{<](?:[^>]*:)?(\w+)[>}]", lambda part: (PATH_PARTS | names).get(part[1], "x"), path)


def body_schema(description, operation):
    content = operation.get("requestBody", {}).get("content", {})
    return description.resolved(content.get("application/json", {}).get("schema", {}))


def sound_request(description, operation, own):
    """A query and a body that pass the route's checks, and that name only what the caller has."""
    values = REQUIRED | own
    queried = [
        each["name"] for each in operation["parameters"] if each["in"] == "query" and each.get("required")
    ]
    schema = body_schema(description, operation)
    fields = schema.get("properties", {})
    body = {name: values[name] for name in schema.get("required", ())}
    if "rows" in fields:
        body["rows"] = LABELLED
    if "target" in fields:
        body["target"] = "y"
    if "name" in fields:
        body["name"] = own["name"]
    if "instances" in fields:
        body["instances"] = ROWS["rows"]
    return {name: values[name] for name in queried}, body


def api_calls(description, own, foreign):
    """Each way for a call to name something foreign: in its path, or in one field of its body."""
    for (method, path), operation in description.operations.items():
        query, body = sound_request(description, operation, own)
        if any(f"{{{part}}}" in path for part in NAMING_PARTS):
            yield method, filled(path, foreign), {"params": query, "json": body or None}
        for field in body_schema(description, operation).get("properties", {}).keys() & NAMING_FIELDS:
            displaced = ("rows", "target") if field == "log" else ("rows",) if field == "dataset" else ()
            kept = {name: value for name, value in body.items() if name not in displaced}
            yield method, filled(path, own), {"params": query, "json": kept | {field: foreign[field]}}


def console_calls(own, foreign):
    """Each page and action on a foreign thing, and on the caller's own with foreign ones in its fields."""
    app = create_app(None, None)
    add_console(app)
    form = {"version": "1", "expect": "1", "alias": "production", "target": "3", "id": "7", "now": "1"}
    for rule in app.url_map.iter_rules():
        for method in rule.methods & {"GET", "POST"} if rule.endpoint.startswith("console.") else ():
            place = "params" if method == "GET" else "data"
            if rule.arguments & set(NAMING_PARTS):
                yield method, filled(rule.rule, foreign), {place: form}
            if method == "GET" or rule.rule.endswith(("train", "challenge", "outcomes", "refresh")):
                named = {field: foreign[field] for field in (*NAMING_FIELDS, "job")}
                yield method, filled(rule.rule, own), {place: form | named}


def as_seen(response, names):
    """A response without the names that were asked about, or any random token or time."""
    text = response.text + response.headers.get("Location", "")
    for field in ("name", "dataset", "job"):
        text = text.replace(names[field], field)
    return response.status_code, re.sub(r"\b[0-9a-f]{16}\b|\d{4}-\d\d-\d\d[T ][\d:.]+", "", text)


def belongings(server, team):
    model = f"/v1/models/{team.name}"
    paths = [f"{model}/{part}" for part in ("versions", "aliases/production", "log", "predictions")]
    paths += [f"/v1/datasets/{team.dataset}", "/v1/datasets", "/v1/jobs"]
    return [ok(server.get(path, key=team.key)) for path in paths]


def test_to_another_team_everything_is_missing_through_every_route(shared, description, risk, ads):
    risk.load(shared)
    before = belongings(shared, risk)
    to_theirs = list(api_calls(description, ads.references, risk.references))
    to_nothing = api_calls(description, ads.references, MISSING)
    assert len(to_theirs) > 70
    for (method, path, options), (_, missing_path, missing_options) in zip(
        to_theirs, to_nothing, strict=True
    ):
        theirs = shared.request(method, path, key=ads.key, **options)
        nothing = shared.request(method, missing_path, key=ads.key, **missing_options)
        creates = method == "POST" and path.endswith("/versions")
        assert theirs.status_code == (403 if creates else 404), (method, path, theirs.text)
        assert as_seen(theirs, risk.references) == as_seen(nothing, MISSING), (method, path)
    assert belongings(shared, risk) == before


def test_to_another_team_everything_is_missing_through_every_page(shared, risk, ads):
    before = belongings(shared, risk)
    to_theirs = list(console_calls(ads.references, risk.references))
    to_nothing = console_calls(ads.references, MISSING)
    assert len(to_theirs) > 30
    browser = {"key": ads.key, "allow_redirects": False}
    for (method, path, options), (_, missing_path, missing_options) in zip(
        to_theirs, to_nothing, strict=True
    ):
        theirs = shared.request(method, path, **browser, **options)
        nothing = shared.request(method, missing_path, **browser, **missing_options)
        assert theirs.status_code < 500, (method, path)
        assert as_seen(theirs, risk.references) == as_seen(nothing, MISSING), (method, path)
    assert belongings(shared, risk) == before


def test_no_list_page_or_metric_shows_another_teams_things(shared, description, risk, ads):
    paths = [filled(path, ads.references) for method, path in description.operations if method == "GET"]
    paths += [path for method, path, _ in console_calls(ads.references, ads.references) if method == "GET"]
    paths += ["/v1/models?prefix=risk-", "/v1/models?prefix=r", "/v1/models?after=ads-secret"]
    shown = "".join(shared.get(path, key=ads.key).text for path in dict.fromkeys(paths))
    assert all(own in shown for own in (ads.name, ads.dataset, ads.job))
    assert not [theirs for theirs in ("risk-admin", risk.name, risk.dataset, risk.job) if theirs in shown]
    series = [line for line in shared.get("/metrics", key=ads.key).text.splitlines() if line[0] != "#"]
    assert series and all('model="ads-' in line for line in series)
    assert 'model="risk-secret"' in shared.get("/metrics").text


def test_the_express_lane_serves_the_owner_alone(shared, risk, ads):
    for ref in (risk.name, f"{risk.name}:1", f"{risk.name}@production", f"%72{risk.name[1:]}"):
        for path, body in (
            (f"/v1/models/{ref}/predict", ROWS),
            (f"/v1/models/{ref}/invocations", {"instances": ROWS["rows"]}),
            (f"/v2/models/{ref}/infer", {"inputs": [TENSOR]}),
            (f"/v2/models/{risk.name}/versions/1/infer", {"inputs": [TENSOR]}),
        ):
            statuses = [
                shared.post(path, json=body, key=key).status_code for key in (risk.key, risk.key, ads.key)
            ]
            assert statuses == [200, 200, 404]


@pytest.mark.parametrize("path", ["/v1/train", "/v1/classifiers/lda/train", "/v1/models/ads-secret/retrain"])
def test_making_a_model_under_another_name_is_refused_with_the_prefix(shared, risk, ads, path):
    names = [{"name": risk.name}, {"name": "risk-absent"}, {"name": "ads"}] + (
        [] if "retrain" in path else [{}]
    )
    for name in names:
        problem = ok(
            shared.post(path, json={"dataset": ads.dataset, "target": "y", **name}, key=ads.key), 403
        )
        assert (problem["code"], problem["facts"]) == ("needs_prefix", {"prefix": "ads-"})
        assert "'ads-'" in problem["detail"]


def test_the_same_bytes_and_the_same_idempotency_key_tell_a_team_nothing(shared, risk, ads):
    def store(team, name):
        upload = {"files": {"file": table(33)}, "data": {"name": name}, "headers": {"Idempotency-Key": "one"}}
        return ok(shared.post("/v1/datasets", key=team.key, **upload), 201)

    first, second = store(risk, "first"), store(ads, "second")
    assert first["sha256"] == second["sha256"] and first["id"] != second["id"]
    assert second["created_at"] > first["created_at"]
    assert (first["created_by"], second["created_by"]) == ("risk-admin", "ads-admin")
    assert shared.delete(f"/v1/datasets/{second['id']}", key=ads.key).status_code == 204
    assert ok(shared.get(f"/v1/datasets/{first['id']}", key=risk.key)) == first


def test_a_key_sees_the_tables_and_jobs_whose_prefix_starts_with_its_own(shared, risk):
    narrow = shared.run("keys", "create", "--scope", "train", "--prefix", "risk-eu-").strip()
    keys = {"narrow": narrow, "wide": risk.key, "unlimited": shared.key}
    for maker, seers in (
        ("narrow", set(keys)),
        ("wide", {"wide", "unlimited"}),
        ("unlimited", {"unlimited"}),
    ):
        job = ok(shared.post("/v1/datasets", files={"file": table(34)}, headers=ASYNC, key=keys[maker]))["id"]
        dataset = ended(shared, job)["result"]["id"]
        for home, id in (("/v1/jobs", job), ("/v1/datasets", dataset)):
            assert {name for name, key in keys.items() if shared.get(f"{home}/{id}", key=key).ok} == seers
            assert {name for name, key in keys.items() if id in shared.get(home, key=key).text} == seers


def test_a_filter_of_names_narrows_a_teams_own(shared, ads):
    ok(train(shared, "ads_other", "lda"))  # "_" is a wildcard in SQL

    def names(prefix):
        return [item["name"] for item in ok(shared.get(f"/v1/models?prefix={prefix}", key=ads.key))["items"]]

    assert [names(prefix) for prefix in ("a", "ads-s", "ads-x", "ads_")] == [[ads.name], [ads.name], [], []]


def test_keys_are_listed_with_their_prefixes(shared, risk):
    listed = {key["name"]: key["prefix"] for key in map(json.loads, shared.run("keys", "list").splitlines())}
    assert listed["risk-admin"] == "risk-"


def test_an_erasure_blanks_the_jobs_of_its_team_and_its_model_but_no_others(shared, risk, ads):
    def job(path, key, rows, **options):
        started = ok(shared.post(path, json={"rows": rows, **options}, headers=ASYNC, key=key))
        assert "Lovelace" in json.dumps(ended(shared, started["id"]))
        return f"/v1/jobs/{started['id']}"

    names = [{"who": "Lovelace"}, {"who": "Babbage"}] * 5
    own = job("/v1/datasets", risk.key, names)
    others = job("/v1/datasets", ads.key, names, name=risk.name)
    operators = job(f"/v1/models/{risk.name}/outcomes", shared.key, [{"who": "Lovelace", "y": "yes"}])
    ok(shared.delete(f"/v1/models/{risk.name}/predictions?id=Lovelace", key=risk.key))
    assert ["Lovelace" in shared.get(path).text for path in (own, operators, others)] == [False, False, True]


def test_a_team_cannot_declare_the_machines_of_all_teams_gone(shared, risk):
    path = f"/v1/models/{risk.name}/predictions?id=nobody&forget_machines=true"
    assert "without a prefix" in ok(shared.delete(path, key=risk.key), 403)["detail"]
    assert shared.delete(path).status_code == 204


def test_a_teams_erasure_names_the_dataset_that_an_operators_refresh_made_from_its_log(shared):
    model = deployed(shared, turned(100, 0))
    live_through(shared, model, customers(200, 1))
    dataset = refresh(shared, model)["dataset"]
    key = shared.run("keys", "create", "--scope", "admin", "--prefix", "fresh-").strip()
    assert ok(shared.delete(f"{model}/predictions?id=c1-7", key=key), 200)["datasets"] == [dataset]
    for path in (f"{model}/aliases/production", f"{model}:1?force=true", f"{model}:2"):
        assert shared.delete(path).status_code == 204
    assert ok(shared.delete(f"{model}/predictions?id=c1-7", key=key), 200)["datasets"] == [dataset]
