"""Authors, descriptions, tags, comments and history, and a key with a prefix."""

from typing import get_args

import pytest
from flask import Flask, get_template_attribute

from service.console.app import add_console
from service.console.example import churn_csv
from service.store.events import Action
from tests.console.pages import faults_of, fields_of, finished, text_of, upload
from tests.console.tables import MARKUP, train


def test_notes_and_comments_are_saved_and_stay_text(server, admin):
    train(server, "lda", "console-notes", churn_csv(), "Churn", cv=False)
    model = "/console/models/console-notes"
    form = {"description": f"{MARKUP}\r\nagain", "tags": f"ticket: ML-42: x\r\n\r\nowner: {MARKUP}"}
    page = admin.post(f"{model}/1/notes", data=form)
    record = server.get("/v1/models/console-notes").json()
    assert record["description"] == f"{MARKUP}\nagain"
    assert record["tags"] == {"ticket": "ML-42: x", "owner": MARKUP}
    moved = admin.post(f"{model}/aliases", data={"alias": "live", "version": "1", "comment": f"why {MARKUP}"})
    assert f"by CLASSIFYD_API_KEY why {MARKUP}" in text_of(moved)
    history = admin.get(f"{model}/history")
    assert [
        text_of(history).count(words)
        for words in ("Trained console-notes:1", "Changed the description and tags")
    ] == [1, 1]
    assert f"CLASSIFYD_API_KEY Pointed live at console-notes:1 why {MARKUP}" in text_of(history)
    for shown in (
        page,
        moved,
        history,
        admin.get("/console/history"),
        admin.get("/console/models?prefix=console-notes"),
    ):
        assert MARKUP in text_of(shown) and MARKUP not in shown.text
    assert "same name" in faults_of(admin.post(f"{model}/1/notes", data={"tags": "a: 1\na: 2"}))["notes-tags"]
    admin.post(f"{model}/1/notes")
    assert [server.get("/v1/models/console-notes").json()[key] for key in form] == [None, {}]


@pytest.mark.parametrize("tags", [{"a": "1", "b": ""}, {"a": "two\nlines"}, {"a": " spaced "}])
def test_saving_the_form_as_it_is_changes_no_tag(server, admin, tags):
    version = train(server, "lda", "console-tags", churn_csv(), "Churn", cv=False, tags=tags)["version"]
    path = f"/console/models/console-tags/{version}"
    assert admin.post(f"{path}/notes", data=fields_of(admin.get(path), "/notes")).status_code == 200
    assert server.get("/v1/models/console-tags").json()["tags"] == tags


def test_a_key_with_a_prefix_is_offered_a_name_of_its_own_and_shown_as_the_author(server, visit, awkward):
    key = server.run(
        "keys", "create", "--scope", "train", "--prefix", "fleet-", "--name", "fleet-ann"
    ).strip()
    visitor = visit(key)
    table = finished(server, visitor, visitor.post("/console/example"))
    form = fields_of(table) | {"classifier": "lda"}
    assert form["name"] == ["fleet-churn"] and "by fleet-ann" in text_of(table)
    refused = visitor.post(f"{table.url}/train", data=form | {"name": "churn"})
    assert "'fleet-'" in faults_of(refused)["learn-name"]
    version = finished(server, visitor, visitor.post(f"{table.url}/train", data=form))
    for page in (version, visitor.get("/console/models"), visitor.get("/console/jobs")):
        assert "by fleet-ann" in text_of(page) and awkward not in page.text
    history = text_of(visitor.get("/console/history"))
    assert "fleet-ann Stored the table “churn.csv”" in history and awkward not in history


@pytest.mark.parametrize(("prefix", "stem"), [("sea_", "boats"), ("air-", "b" * 70), ("p" * 60, "boats")])
def test_each_target_of_a_table_is_offered_a_valid_name_of_its_own(server, visit, prefix, stem):
    visitor = visit(server.run("keys", "create", "--scope", "train", "--prefix", prefix).strip())
    rows = "".join(f"{at},{'ab'[at % 2]},{'cde'[at % 3]},{'fg'[at // 15]}\n" for at in range(30))
    table = upload(server, visitor, f"size,port,颜色,形状\n{rows}".encode(), f"{stem}.csv")
    for target in (1, 2, 3):
        form = fields_of(visitor.get(f"{table.url}/train?target={target}"))
        [name] = form["name"]
        assert name.startswith(prefix) and prefix[:3] not in name.removeprefix(prefix)
        if len(prefix) < 60:  # which leaves no room to tell names apart
            assert server.get(f"/v1/models/{name}").status_code == 404
        finished(
            server,
            visitor,
            visitor.post(f"{table.url}/train", data=form | {"classifier": "lda", "new_target": "1"}),
        )


def test_every_kind_of_event_has_a_sentence():
    add_console(app := Flask("console"))
    details = {
        "version": 2,
        "rows": 3,
        "keep_days": 9,
        "reason": "Why.",
        "columns": ["a"],
        "id": "7",
        "name": "n",
    }
    with app.test_request_context():
        sentence = get_template_attribute("parts/events.html", "sentence")
        said = {
            action: sentence({"action": action, "model": "m", "details": details})
            for action in get_args(Action)
        }
    assert [action for action, text in said.items() if action in text] == []
