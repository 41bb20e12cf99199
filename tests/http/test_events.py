"""Every change leaves an event with its author, which only its own team sees and which a backup keeps."""

from datetime import UTC, datetime

import pytest

from service.settings import Settings
from service.store import Store, restore
from tests.http.calls import CHURN, CUSTOMER, answer, every_item, fault, new_name, send

MARKUP = "<b>=1+1</b>"


@pytest.fixture(scope="module")
def team(server):
    """A team's prefix, its key's secret and name, and its model, after one change of each kind."""
    prefix, author = f"{new_name()}-", new_name()
    key = server.run("keys", "create", "--name", author, "--scope", "admin", "--prefix", prefix).strip()
    name, headers = f"{prefix}churn", {"Authorization": f"Bearer {key}"}
    model, alias = f"/v1/models/{name}", f"/v1/models/{name}/aliases/production"
    dataset = answer(send(server, "/v1/datasets", CHURN, headers), 201)["id"]
    training = {"dataset": dataset, "target": "Churn", "name": name, "cv": False}
    changes = [
        ("POST", "/v1/classifiers/lda/train", training),
        ("POST", "/v1/classifiers/lda/train", training),
        ("PATCH", f"{model}:1", {"description": MARKUP}),
        ("PUT", alias, {"version": 1}),
        ("PUT", alias, {"version": 2, "comment": MARKUP}),
        ("POST", f"{alias}/rollback", {"expect": 2}),
        ("PUT", f"{model}/log", {"id": "who"}),
        ("POST", f"{model}:1/predict", {"rows": [CUSTOMER | {"who": "private-id"}]}),
        ("POST", f"{model}/outcomes", {"rows": [{"who": "private-id", "Churn": "Yes"}]}),
        ("DELETE", f"{model}/predictions?id=private-id", None),
        ("DELETE", f"{model}/log", None),
        ("DELETE", alias, None),
        ("DELETE", f"{model}:2?force=true", None),
        ("DELETE", f"/v1/datasets/{dataset}", None),
    ]
    for method, path, body in changes:
        response = server.request(method, path, key=key, json=body)
        assert response.ok, response.text
    assert server.put(alias, key=key, json={"version": 1, "expect": 5}).status_code == 409
    return key, author, name


def test_each_change_is_listed_with_its_author_and_a_refused_one_is_not(server, team):
    key, author, name = team
    listed = answer(server.get("/v1/events", key=key))["items"]
    assert [event["action"] for event in reversed(listed)] == [
        *("key.created", "dataset.created", "version.created", "version.created", "version.updated"),
        *("alias.set", "alias.set", "alias.rolled_back", "log.changed", "outcomes.added", "log.erased"),
        *("log.stopped", "alias.deleted", "version.deleted", "dataset.deleted"),
    ]
    assert [event["actor"] for event in listed] == [author] * 14 + ["command line"]
    assert {event["model"] for event in listed} == {name, None}
    assert "private-id" not in str(listed) and key not in str(listed)


def test_events_are_filtered_and_paged(server, team):
    _, author, name = team
    own = every_item(server, "/v1/events", actor=author, limit=4)
    assert len(own) == 14
    assert every_item(server, "/v1/events", model=name) == [event for event in own if event["model"]]
    later, earlier = every_item(server, "/v1/events", model=name, action="alias.set")
    assert (later["details"]["comment"], earlier["details"]["version"]) == (MARKUP, 1)
    assert every_item(server, "/v1/events", actor=author, since=own[3]["time"]) == own[:4]
    assert every_item(server, "/v1/events", actor=author, since=datetime.now(UTC).isoformat()) == []
    assert every_item(server, "/v1/events", since="9999-12-31T23:59:59-05:00") == []
    assert every_item(server, "/v1/events", actor="a\0b") == []
    assert fault(server.get("/v1/events?action=renamed"))["field"] == "action"
    assert server.delete("/v1/events").status_code == 405


@pytest.mark.slow
def test_a_restored_backup_has_the_events_and_sends_none_again(server, team, tmp_path):
    server.run("backup", str(tmp_path / "backup"))
    settings = Settings(data_dir=tmp_path / "restored")
    restore(settings, tmp_path / "backup")
    store = Store(settings)
    assert store.events.list("", 100, model=team[2])["items"] == every_item(
        server, "/v1/events", model=team[2]
    )
    assert not store.events.any_unsent()
