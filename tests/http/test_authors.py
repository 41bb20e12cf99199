"""Who made each thing, and what people say about versions and releases."""

import pytest

from tests.http.calls import CHURN, CUSTOMER, answer, fault, new_name, predict, send, train, try_train

NOTES = {"description": "March's <b>table</b> & más", "tags": {"ticket": "=1+1", "owner": "growth"}}


def notes_of(record):
    return {name: record[name] for name in NOTES}


def test_versions_datasets_and_jobs_name_the_key_that_made_them(server):
    author = new_name()
    key = server.run("keys", "create", "--name", author, "--scope", "train").strip()
    headers = {"Authorization": f"Bearer {key}"}
    dataset = answer(send(server, "/v1/datasets", [CUSTOMER | {"id": author}], headers), 201)
    job = answer(
        try_train(server, "lda", CHURN, target="Churn", headers=headers | {"Prefer": "respond-async"}), 202
    )
    version = answer(server.get(f"/v1/jobs/{job['id']}", headers={"Prefer": "wait=300"}))["result"]
    [summary] = answer(server.get(f"/v1/models/{version['name']}/versions"))["items"]
    assert {made["created_by"] for made in (dataset, job, version, summary)} == {author}


def test_notes_belong_to_one_version_and_only_they_can_change(server):
    first = train(server, "lda", CHURN, target="Churn", **NOTES)
    path = f"/v1/models/{first['id']}"
    before = predict(server, path, [CUSTOMER])
    assert notes_of(first) == NOTES
    assert notes_of(answer(send(server, f"{path}/retrain", CHURN), 201)) == {"description": None, "tags": {}}

    retagged = answer(server.request("PATCH", path, json={"tags": {"stage": "approved"}}))
    assert retagged == first | {"tags": {"stage": "approved"}} == answer(server.get(path))
    cleared = answer(server.request("PATCH", path, json={"description": None}))
    assert cleared == retagged | {"description": None}
    assert notes_of(answer(server.get(f"/v1/models/{first['name']}/versions"))["items"][1]) == notes_of(
        cleared
    )
    assert fault(server.request("PATCH", path, json={"threshold": 0.9}))["field"] == "threshold"
    assert predict(server, path, [CUSTOMER]) == before


@pytest.mark.parametrize(
    ("notes", "field"),
    [
        ({"description": "x" * 2001}, "description"),
        ({"tags": ["a"]}, "tags"),
        ({"tags": {"a": 1}}, "tags.a"),
        ({"tags": {"a": "x" * 501}}, "tags.a"),
        ({"tags": {"": "a"}}, "tags"),
        ({"tags": dict.fromkeys(map(str, range(51)), "")}, "tags"),
    ],
)
def test_notes_are_short_texts(server, churn, notes, field):
    assert fault(server.request("PATCH", churn, json=notes))["field"] == field
    assert fault(try_train(server, "lda", CHURN, target="Churn", **notes))["field"] == field


def test_each_move_of_an_alias_keeps_its_comment(server):
    name = train(server, "lda", CHURN, target="Churn", cv=False)["name"]
    train(server, "lda", CHURN, target="Churn", cv=False, name=name)
    alias = f"/v1/models/{name}/aliases/live"
    answer(server.put(alias, json={"version": 1}))
    assert fault(server.put(alias, json={"version": 2, "comment": "a\0b"}))["field"] == "comment"
    answer(server.put(alias, json={"version": 2, "comment": "Approved"}))
    answer(server.post(f"{alias}/rollback", json={"expect": 2, "comment": "Too slow"}))
    stale = answer(server.delete(alias, params={"expect": 2}), 409)
    assert (stale["code"], stale["facts"]) == ("alias_moved", {"current": 1})
    assert server.delete(alias, params={"expect": 1, "comment": "Retired"}).status_code == 204
    moves = answer(server.get(f"{alias}/history"))["items"]
    assert [move.get("comment") for move in moves] == ["Retired", "Too slow", "Approved", None]


def test_a_table_stored_again_keeps_its_name_if_asked_to(server):
    rows = [{"id": new_name()}]
    asked = [{}, {"name": "a", "rename": False}, {"name": "b", "rename": False}, {"name": "c"}]
    names = [answer(send(server, "/v1/datasets", rows, **options), 201)["name"] for options in asked]
    assert names == [None, "a", "a", "c"]
